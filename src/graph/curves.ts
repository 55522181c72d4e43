import type { CurveName } from './graph.js';

export const CURVE_NAMES: readonly CurveName[] = ['linear', 'smooth', 'easeIn', 'easeOut', 'inertial'];

/** This curve's weights come from nodes/inertial-fade.ts, and not from its table. */
export const INERTIAL = CURVE_NAMES.indexOf('inertial');

/** The GPU extrapolates weights linearly, so a curve is cut into straight segments. The error is under 0.3%. */
const SEGMENTS = 16;

const smoothstep = (t: number): number => t * t * (3 - 2 * t);

const SHAPES: Record<CurveName, (t: number) => number> = {
  linear: (t) => t,
  smooth: smoothstep,
  easeIn: (t) => t * t,
  easeOut: (t) => t * (2 - t),
  inertial: smoothstep,
};

/** In the order of `CURVE_NAMES`, each as evenly spaced weights. */
export const NAMED_CURVES: readonly Float64Array[] = /* @__PURE__ */ CURVE_NAMES.map((name) => {
  const segments = name === 'linear' ? 1 : SEGMENTS;
  return Float64Array.from({ length: segments + 1 }, (_, i) => SHAPES[name](i / segments));
});
