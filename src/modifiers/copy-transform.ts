import { defineBuiltIn, type ModifierOptions } from './stack/define-modifier.js';

/** All axes, none, or some by letter. A minus sign inverts the axis after it, as in 'x-y-z'. */
export type CopiedAxes = boolean | string;

export interface CopyTransformOptions extends ModifierOptions {
  /** One joint for all of `to`, or one for each. */
  from: string | readonly string[];
  /** Copied to in this order. */
  to: string | readonly string[];
  /** Default false. */
  translation?: CopiedAxes;
  /** One axis copies the twist about it, and two copy all but the twist about the third. Default true. */
  rotation?: CopiedAxes;
  /** Inverted, it is the reciprocal. Default false. */
  scale?: CopiedAxes;
  /** How far the receiver goes toward the copy, from 0 to 1. Default 1. */
  amount?: number;
  /** True, the default, copies the offset from the source's rest onto the receiver's. False copies the value. */
  relative?: boolean;
  /** True puts it on top of the receiver's present transform. Default false. */
  additive?: boolean;
}

/**
 * Copies local transforms from joint to joint. Axes that are left out keep their animation.
 *
 * @example
 * copyTransform({ from: 'LeftUpperArm', to: 'LeftPauldron', amount: 0.5 });
 * copyTransform({ from: 'LeftWing', to: 'RightWing', rotation: 'x-y-z' });
 */
export const copyTransform = /* @__PURE__ */ defineBuiltIn<CopyTransformOptions>({
  kind: 'copyTransform',
  options: ['from', 'to', 'translation', 'rotation', 'scale', 'amount', 'relative', 'additive'],
  load: () => import('./copy-transform-setup.js'),
});
