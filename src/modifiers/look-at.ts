import type { BodyAxesOptions } from './body-axes.js';
import type { JointShares } from './shares.js';
import { defineBuiltIn, type ModifierOptions, type TargetOption } from './stack/define-modifier.js';

export interface LookAtOptions extends ModifierOptions, BodyAxesOptions {
  /** The joints that turn, and their shares. The one farthest out looks. Default `{ Neck: 0.4, Head: 0.6 }`. */
  joints?: JointShares;
  /** For characters that are given none. Default: none, and the head is left as animated. */
  target?: TargetOption;
  /** From the head's joint to between its eyes, in model space at rest. Default none. */
  eyeOffset?: ArrayLike<number>;
  /** Radians to either side, or `[least, most]` with left positive, from the first joint's parent. Default π/2. */
  yaw?: number | readonly [number, number];
  /** The same, with up positive. Default π/3. */
  pitch?: number | readonly [number, number];
  /** Seconds to go half the way: after a target that moves, and when one is set or cleared. Default 0. */
  smoothing?: number;
}

/**
 * Turns a head toward a target, within limits and without tipping it sideways. The neck and spine can take a share.
 *
 * @example
 * lookAt({ joints: { Chest: 1, Neck: 2, Head: 3 }, yaw: 1.2, smoothing: 0.1 });
 * crowd.modifier('lookAt').setTarget(crowd.ids(), cameraPosition);
 */
export const lookAt = /* @__PURE__ */ defineBuiltIn<LookAtOptions>({
  kind: 'lookAt',
  options: ['joints', 'target', 'eyeOffset', 'forward', 'up', 'yaw', 'pitch', 'smoothing'],
  load: () => import('./look-at-setup.js'),
});
