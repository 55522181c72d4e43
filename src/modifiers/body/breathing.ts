import wgsl from '../../../shaders/modifiers/body/breathing.wgsl?raw';
import type { WithVectors } from '../../assets/vector-inputs.js';
import { bodyAxes, type BodyAxesOptions } from '../body-axes.js';
import { checkEach } from '../stack/check-values.js';
import { defineModifier, type ModifierOptions } from '../stack/define-modifier.js';

export interface BreathingOptions extends ModifierOptions, BodyAxesOptions {
  /** Default: a humanoid's chest, or else its spine. */
  chest?: string;
  /** Counter-rotated, so that the gaze holds. Default: a humanoid's neck or head, if it descends from the chest. */
  neck?: string;
  /** Breaths per second, up to 100. Default 0.25. */
  rate?: number;
  /** Radians that the chest rocks each way, up to 1. Default 0.02. */
  depth?: number;
}

const MAX_INPUT = { rate: 100, depth: 1 };

/**
 * Rocks the chest, each character at its own phase. Its inputs are 'rate' and 'depth'.
 *
 * @example
 * crowd.modifier('breathing').set(runnerId, 'rate', 0.8);
 */
export const breathing = /* @__PURE__ */ defineModifier<BreathingOptions, WithVectors<BreathingOptions>>({
  kind: 'breathing',
  options: ['chest', 'neck', 'rate', 'depth', 'forward', 'up'],
  setup(options, rig) {
    const { humanoid, parents, name } = rig.skeleton;
    const chest =
      options.chest === undefined
        ? (humanoid.get('Chest') ?? humanoid.get('Spine'))
        : rig.joint(options.chest, 'chest');
    if (chest === undefined) throw rig.error(`${name} is not a humanoid. Give \`chest\`.`);
    let neck = humanoid.get('Neck') ?? humanoid.get('Head') ?? -1;
    if (options.neck !== undefined) rig.chain(chest, (neck = rig.joint(options.neck, 'neck')));
    else if (neck === chest || !rig.isWithin(chest, neck)) neck = -1;
    const right = bodyAxes(rig, options).left.map((part) => -part);
    return {
      wgsl,
      writes: [chest, neck],
      rotationOnly: true,
      state: 1,
      settings: {
        chest,
        neck,
        chestAxis: rig.toJointAxis(parents[chest], right),
        neckAxis: rig.toJointAxis(parents[neck] ?? -1, right),
      },
      inputs: {
        rate: rig.number('rate', options.rate ?? 0.25, 0, MAX_INPUT.rate),
        depth: rig.number('depth', options.depth ?? 0.02, 0, MAX_INPUT.depth),
      },
      checkInput: (input, values, operation) =>
        checkEach(operation, input, values, 0, MAX_INPUT[input as keyof typeof MAX_INPUT]),
    };
  },
});
