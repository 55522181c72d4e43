import own from '../../../shaders/modifiers/ik/two-bone-ik.wgsl?raw';
import solver from '../../../shaders/modifiers/ik/two-bone-solver.wgsl?raw';
import type { WithVectors } from '../../assets/vector-inputs.js';
import { defineModifier, type ModifierOptions, type TargetOption } from '../stack/define-modifier.js';
import { findLimb, hasRigidJoints, LIMB_OPTIONS, type LimbOptions } from './limb.js';

export interface TwoBoneIkOptions extends ModifierOptions, LimbOptions {
  /** The target for characters that have none of their own. Default: none, and the limb is left as animated. */
  target?: TargetOption;
  /** A point that the middle joint points toward. Default: none, which keeps the animated bend. */
  pole?: TargetOption;
  /** The fraction of its length, from 0 to 1, over which the limb eases into full stretch and falls short. Default 0. */
  softness?: number;
  /** True keeps the tip's animated rotation in model space, as for a foot. Default false. */
  keepTipRotation?: boolean;
}

/**
 * Bends an arm or a leg so that its tip lies on a target, in closed form. A limb that cannot reach points at the
 * target. Its targets are 'target', 'pole' and the tip's 'rotation'. Only rotations change.
 *
 * @example
 * const crowd = await engine.createCrowd({ character, modifiers: [twoBoneIk({ name: 'reach', tip: 'RightHand' })] });
 * crowd.modifier('reach').setTarget(id, [0.3, 1, 0.4]);
 */
export const twoBoneIk = /* @__PURE__ */ defineModifier<TwoBoneIkOptions, WithVectors<TwoBoneIkOptions>>({
  kind: 'twoBoneIk',
  options: /* @__PURE__ */ [LIMB_OPTIONS, ['target', 'pole', 'softness', 'keepTipRotation'] as const].flat(),
  setup(options, rig) {
    const { target, pole, softness = 0, keepTipRotation = false } = options;
    const limb = findLimb(rig, options);
    return {
      wgsl: [solver, own],
      writes: [limb.root, limb.middle, limb.tip],
      rotationOnly: true,
      settings: { limb, softness: rig.number('softness', softness, 0, 1) },
      constants: {
        keepsTipRotation: rig.flag('keepTipRotation', keepTipRotation),
        hasRigidJoints: hasRigidJoints(rig, limb),
      },
      targets: [
        { name: 'target', default: target },
        { name: 'pole', default: pole },
        { name: 'rotation', kind: 'rotation' },
      ],
    };
  },
});
