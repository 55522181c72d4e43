import { defineBuiltIn, type ModifierOptions } from './stack/define-modifier.js';

export interface LimitAngularVelocityOptions extends ModifierOptions {
  /** These joints and all that hang on them. Default: the whole skeleton. */
  joints?: readonly string[];
  /** Leaves out these and all that hang on them. Default none. */
  exclude?: readonly string[];
  /** Radians per second, of each joint against its parent. Default 2π. */
  speed?: number;
}

/**
 * Slows joints that turn too fast, which hides a pop from a modifier before it or from a cut between clips.
 * It takes the pose as it is after a spawn, a teleport, or a pose in which it was off. Its input is 'speed'.
 *
 * @example
 * limitAngularVelocity({ joints: ['RightUpperArm'], exclude: ['RightHand'], speed: 10 });
 */
export const limitAngularVelocity = /* @__PURE__ */ defineBuiltIn<LimitAngularVelocityOptions>({
  kind: 'limitAngularVelocity',
  options: ['joints', 'exclude', 'speed'],
  load: () => import('./limit-angular-velocity-setup.js'),
});
