import type { BodyAxesOptions } from './body-axes.js';
import type { JointShares } from './shares.js';
import { defineBuiltIn, type ModifierOptions } from './stack/define-modifier.js';

export interface LeanOptions extends ModifierOptions, BodyAxesOptions {
  /** The joints that tilt, and their shares. Default: a humanoid's spine, equally. */
  joints?: JointShares;
}

/**
 * Tilts the upper body, as into a turn or against the wind. Its inputs are 'forward' and 'left', in radians.
 *
 * @example
 * crowd.modifier('lean').set(id, 'left', 0.05 * speed * turnRate);
 */
export const lean = /* @__PURE__ */ defineBuiltIn<LeanOptions>({
  kind: 'lean',
  options: ['joints', 'forward', 'up'],
  load: () => import('./lean-setup.js'),
});
