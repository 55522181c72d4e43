import { vec4 } from 'gl-matrix';
import type { Numbers } from './numbers.js';

export function create(): Float64Array {
  return new Float64Array(4);
}

/** a + b × factor */
export function addScaled<Out extends Numbers = Float64Array>(
  a: Numbers,
  b: Numbers,
  factor: number,
  out = create() as Out,
): Out {
  return vec4.scaleAndAdd(out, a, b, factor) as Out;
}

/** Zero stays zero. */
export function normalize<Out extends Numbers = Float64Array>(v: Numbers, out = create() as Out): Out {
  return vec4.normalize(out, v) as Out;
}

export function dot(a: Numbers, b: Numbers): number {
  return vec4.dot(a, b);
}
