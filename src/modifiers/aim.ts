import type { JointShares } from './shares.js';
import { defineBuiltIn, type ModifierOptions, type TargetOption } from './stack/define-modifier.js';

export interface AimOptions extends ModifierOptions {
  /** The joint that carries the ray. */
  joint: string;
  /** The ray's direction, in that joint's own space. Default: toward its first child, or else +Y. */
  axis?: ArrayLike<number>;
  /** Where the ray starts in that space, such as a muzzle. Default: at the joint. */
  origin?: ArrayLike<number>;
  /** The joints that turn, and their shares: the joint itself or its ancestors. Default: the joint alone. */
  chain?: JointShares;
  /** An axis in the joint's own space that is rolled toward the pole, or without one upright. Default: no roll. */
  upAxis?: ArrayLike<number>;
  /** The most radians that the chain swings in all, from the animated pose. Default π. */
  maxAngle?: number;
  /** For characters that are given none. Default: none, and the joints are left as animated. */
  target?: TargetOption;
  pole?: TargetOption;
}

/**
 * Turns one joint, or a chain, by the shortest arc so that a ray on a joint passes through a target: a turret,
 * a piston, or a weapon aimed from the spine. Its targets are 'target' and 'pole'.
 *
 * @example
 * aim({ joint: 'RightHand', axis: [0, 1, 0], origin: [0, 0.3, 0.05], chain: { Spine: 1, Chest: 2 } });
 */
export const aim = /* @__PURE__ */ defineBuiltIn<AimOptions>({
  kind: 'aim',
  options: ['joint', 'axis', 'origin', 'chain', 'upAxis', 'maxAngle', 'target', 'pole'],
  load: () => import('./aim-setup.js'),
});
