// Use the result of each `vec3` call, or the build drops the call: see `manualPureFunctions` in vite.config.ts.
import { vec3 } from 'gl-matrix';
import type { Numbers } from './numbers.js';

export function create(x = 0, y = 0, z = 0): Float64Array {
  return set(x, y, z, new Float64Array(3));
}

export function set<Out extends Numbers>(x: number, y: number, z: number, out: Out): Out {
  return vec3.set(out, x, y, z) as Out;
}

export function copy<Out extends Numbers = Float64Array>(v: Numbers, out = create() as Out): Out {
  return vec3.copy(out, v) as Out;
}

export function add<Out extends Numbers = Float64Array>(a: Numbers, b: Numbers, out = create() as Out): Out {
  return vec3.add(out, a, b) as Out;
}

/** a + b × factor */
export function addScaled<Out extends Numbers = Float64Array>(
  a: Numbers,
  b: Numbers,
  factor: number,
  out = create() as Out,
): Out {
  return vec3.scaleAndAdd(out, a, b, factor) as Out;
}

export function subtract<Out extends Numbers = Float64Array>(
  a: Numbers,
  b: Numbers,
  out = create() as Out,
): Out {
  return vec3.subtract(out, a, b) as Out;
}

/** Component by component. */
export function multiply<Out extends Numbers = Float64Array>(
  a: Numbers,
  b: Numbers,
  out = create() as Out,
): Out {
  return vec3.multiply(out, a, b) as Out;
}

export function scale<Out extends Numbers = Float64Array>(
  v: Numbers,
  factor: number,
  out = create() as Out,
): Out {
  return vec3.scale(out, v, factor) as Out;
}

export function divScalar<Out extends Numbers = Float64Array>(
  v: Numbers,
  divisor: number,
  out = create() as Out,
): Out {
  return set(v[0] / divisor, v[1] / divisor, v[2] / divisor, out);
}

export function negate<Out extends Numbers = Float64Array>(v: Numbers, out = create() as Out): Out {
  return vec3.negate(out, v) as Out;
}

/** Zero stays zero. */
export function normalize<Out extends Numbers = Float64Array>(v: Numbers, out = create() as Out): Out {
  return vec3.normalize(out, v) as Out;
}

export function cross<Out extends Numbers = Float64Array>(
  a: Numbers,
  b: Numbers,
  out = create() as Out,
): Out {
  return vec3.cross(out, a, b) as Out;
}

export function lerp<Out extends Numbers = Float64Array>(
  a: Numbers,
  b: Numbers,
  t: number,
  out = create() as Out,
): Out {
  return vec3.lerp(out, a, b, t) as Out;
}

export function transformQuat<Out extends Numbers = Float64Array>(
  v: Numbers,
  q: Numbers,
  out = create() as Out,
): Out {
  return vec3.transformQuat(out, v, q) as Out;
}

export function transformMat4<Out extends Numbers = Float64Array>(
  point: Numbers,
  m: Numbers,
  out = create() as Out,
): Out {
  return vec3.transformMat4(out, point, m) as Out;
}

/** Transforms a direction, which the matrix's translation does not move. */
export function transformMat4Upper3x3<Out extends Numbers = Float64Array>(
  v: Numbers,
  m: Numbers,
  out = create() as Out,
): Out {
  const [x, y, z] = [v[0], v[1], v[2]];
  return set(
    x * m[0] + y * m[4] + z * m[8],
    x * m[1] + y * m[5] + z * m[9],
    x * m[2] + y * m[6] + z * m[10],
    out,
  );
}

export function dot(a: Numbers, b: Numbers): number {
  return vec3.dot(a, b);
}

export function length(v: Numbers): number {
  return vec3.length(v);
}

export function lengthSq(v: Numbers): number {
  return vec3.squaredLength(v);
}

export function distance(a: Numbers, b: Numbers): number {
  return vec3.distance(a, b);
}

export function distanceSq(a: Numbers, b: Numbers): number {
  return vec3.squaredDistance(a, b);
}

/** In radians. */
export function angle(a: Numbers, b: Numbers): number {
  return vec3.angle(a, b);
}
