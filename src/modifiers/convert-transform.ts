import { defineBuiltIn, type ModifierOptions } from './stack/define-modifier.js';

/** One number of a joint's local transform. A rotation's is its twist about the axis, in radians from -π to π. */
export interface TransformScalar {
  joint: string;
  channel: 'translation' | 'rotation' | 'scale';
  axis: 'x' | 'y' | 'z';
  /** Either way round. In `from`, two equal ends make a step: the first of `to` up to there, the second above. */
  range: readonly [number, number];
}

export interface ConvertTransformOptions extends ModifierOptions {
  from: TransformScalar;
  to: TransformScalar;
  /** True, the default, measures both from rest: a translation or a rotation as an offset, a scale as a factor. */
  relative?: boolean;
  /** True puts the result on top of the present transform. Default false. */
  additive?: boolean;
}

/**
 * Drives one number of a joint from one of another, mapping range onto range and clamping at the ends.
 *
 * @example
 * convertTransform({
 *   from: { joint: 'LeftLowerArm', channel: 'rotation', axis: 'x', range: [0, 2] },
 *   to: { joint: 'LeftBiceps', channel: 'scale', axis: 'z', range: [1, 1.4] },
 * });
 */
export const convertTransform = /* @__PURE__ */ defineBuiltIn<ConvertTransformOptions>({
  kind: 'convertTransform',
  options: ['from', 'to', 'relative', 'additive'],
  load: () => import('./convert-transform-setup.js'),
});
