import type { JointShares } from './shares.js';
import { defineBuiltIn, type ModifierOptions } from './stack/define-modifier.js';

export interface TwistDisperserOptions extends ModifierOptions {
  /** The joint whose twist is spread, such as a hand. It keeps its place and its rotation in model space. */
  source: string;
  /**
   * The joints that take it up: ancestors of the source, or twist bones that hang beside them. By name, each
   * number is the part of the twist that the joint ends up with, such as 0.5.
   */
  joints: JointShares;
  /** For a list of joints: 'even', the default, in equal steps, or 'length', by how far along each one lies. */
  spread?: 'even' | 'length';
}

/**
 * Spreads a joint's twist over the bones that lead to it, so that a wrist does not pinch. The twist is measured
 * from rest, about the bone before the source, and wraps at half a turn.
 *
 * @example
 * twistDisperser({ source: 'LeftHand', joints: ['LeftForeArmTwist1', 'LeftForeArmTwist2'] });
 */
export const twistDisperser = /* @__PURE__ */ defineBuiltIn<TwistDisperserOptions>({
  kind: 'twistDisperser',
  options: ['source', 'joints', 'spread'],
  load: () => import('./twist-disperser-setup.js'),
});
