import wgsl from '../../../shaders/modifiers/body/lean.wgsl?raw';
import type { WithVectors } from '../../assets/vector-inputs.js';
import { bodyAxes, type BodyAxesOptions } from '../body-axes.js';
import { humanoidShares, sharesAlongChain, type JointShares } from '../joint-shares.js';
import { checkEach } from '../stack/check-values.js';
import { defineModifier, type ModifierOptions } from '../stack/define-modifier.js';

export interface LeanOptions extends ModifierOptions, BodyAxesOptions {
  /** The joints that tilt, and their shares. Default: a humanoid's spine, equally. */
  joints?: JointShares;
}

/**
 * Tilts the upper body, as into a curve or against the wind. Its inputs are 'forward' and 'left', in radians.
 *
 * @example
 * crowd.modifier('lean').set(id, 'left', 0.05 * speed * turnRate);
 */
export const lean = /* @__PURE__ */ defineModifier<LeanOptions, WithVectors<LeanOptions>>({
  kind: 'lean',
  options: ['joints', 'forward', 'up'],
  setup(options, rig) {
    const { joints = humanoidShares(rig, 'joints', { Spine: 1, Chest: 1, UpperChest: 1 }) } = options;
    const bends = sharesAlongChain(rig, 'joints', joints);
    const { forward, up } = bodyAxes(rig, options);
    return {
      wgsl,
      writes: bends.map(({ joint }) => joint),
      rotationOnly: true,
      settings: { forward, up },
      lists: { Bend: bends },
      checkInput: (name, values, operation) => checkEach(operation, name, values, -Math.PI, Math.PI),
    };
  },
});
