import wgsl from '../../../shaders/modifiers/constraints/bone-override.wgsl?raw';
import type { WithVectors } from '../../assets/vector-inputs.js';
import { checkEach } from '../stack/check-values.js';
import { defineModifier, type ModifierOptions, type TargetOption } from '../stack/define-modifier.js';

export interface BoneOverrideOptions extends ModifierOptions {
  joint: string;
  /** The position for characters that have none of their own. Default none. */
  target?: TargetOption;
  /** Model space: the farthest that a position will take the joint, for culling. Default: the skeleton's radius. */
  boundsMargin?: number;
}

const MAX_SCALE = 1e4;

/**
 * Lets the game set one joint: `setTarget` its position and `setRotation` its rotation, in 'world', 'model' or
 * 'local' space, until cleared or `once`. The input 'scale' multiplies its scale. Influence is the weight.
 *
 * @example
 * boneOverride({ name: 'jaw', joint: 'Jaw' });
 * crowd.modifier('jaw').setRotation(id, [0.2, 0, 0, 0.98], { space: 'local', once: true });
 */
export const boneOverride = /* @__PURE__ */ defineModifier<
  BoneOverrideOptions,
  WithVectors<BoneOverrideOptions>
>({
  kind: 'boneOverride',
  options: ['joint', 'target', 'boundsMargin'],
  setup(options, rig) {
    const joint = rig.joint(options.joint, 'joint');
    const { radius } = rig;
    const margin = rig.number('boundsMargin', options.boundsMargin ?? radius, 0);
    let largestScale = 1;
    return {
      wgsl,
      writes: [joint],
      settings: { joint },
      inputs: { scale: [1, 1, 1] },
      targets: [
        { name: 'target', default: options.target, canBeLocal: true },
        { name: 'rotation', kind: 'rotation', canBeLocal: true },
      ],
      boundsMargin: () => margin + (largestScale - 1) * radius,
      checkInput(name, values, operation) {
        checkEach(operation, name, values, -MAX_SCALE, MAX_SCALE);
        for (let i = 0; i < values.length; i++) largestScale = Math.max(largestScale, Math.abs(values[i]));
      },
    };
  },
});
