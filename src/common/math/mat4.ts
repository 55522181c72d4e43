import { mat4 } from 'gl-matrix';
import type { Numbers } from './numbers.js';
import * as vec3d from './vec3.js';

/** All zeros. */
export function create(): Float64Array {
  return new Float64Array(16);
}

export function identity<Out extends Numbers = Float64Array>(out = create() as Out): Out {
  return mat4.identity(out) as Out;
}

export function copy<Out extends Numbers = Float64Array>(m: Numbers, out = create() as Out): Out {
  return mat4.copy(out, m) as Out;
}

/** The transform `b`, and then `a`. */
export function multiply<Out extends Numbers = Float64Array>(
  a: Numbers,
  b: Numbers,
  out = create() as Out,
): Out {
  return mat4.multiply(out, a, b) as Out;
}

/** All NaN for a matrix that has no inverse. */
export function inverse<Out extends Numbers = Float64Array>(m: Numbers, out = create() as Out): Out {
  return (mat4.invert(out, m) ?? out.fill(NaN)) as Out;
}

export function transpose<Out extends Numbers = Float64Array>(m: Numbers, out = create() as Out): Out {
  return mat4.transpose(out, m) as Out;
}

export function determinant(m: Numbers): number {
  return mat4.determinant(m);
}

export function fromQuat<Out extends Numbers = Float64Array>(q: Numbers, out = create() as Out): Out {
  return mat4.fromQuat(out, q) as Out;
}

export function translation<Out extends Numbers = Float64Array>(v: Numbers, out = create() as Out): Out {
  return mat4.fromTranslation(out, v) as Out;
}

/** Translates in the matrix's local space. */
export function translate<Out extends Numbers = Float64Array>(
  m: Numbers,
  v: Numbers,
  out = create() as Out,
): Out {
  return mat4.translate(out, m, v) as Out;
}

/** Scales the matrix's three axes, and keeps its translation. */
export function scale<Out extends Numbers = Float64Array>(
  m: Numbers,
  factors: Numbers,
  out = create() as Out,
): Out {
  return mat4.scale(out, m, factors) as Out;
}

export function uniformScale<Out extends Numbers = Float64Array>(
  m: Numbers,
  factor: number,
  out = create() as Out,
): Out {
  return scale(m, [factor, factor, factor], out);
}

export function getTranslation<Out extends Numbers = Float64Array>(
  m: Numbers,
  out = vec3d.create() as Out,
): Out {
  return mat4.getTranslation(out, m) as Out;
}

/** The lengths of the three axes. */
export function getScaling<Out extends Numbers = Float64Array>(m: Numbers, out = vec3d.create() as Out): Out {
  return mat4.getScaling(out, m) as Out;
}

/** @param axis 0 for x, 1 for y, 2 for z. */
export function getAxis(m: Numbers, axis: number): Float64Array {
  return vec3d.create(m[axis * 4], m[axis * 4 + 1], m[axis * 4 + 2]);
}

/** A view matrix. */
export function lookAt(eye: Numbers, target: Numbers, up: Numbers): Float64Array {
  return mat4.lookAt(create(), eye, target, up) as Float64Array;
}

/** A projection with depth 0 at `near` and 1 at `far`. */
export function ortho(
  left: number,
  right: number,
  bottom: number,
  top: number,
  near: number,
  far: number,
): Float64Array {
  return mat4.orthoZO(create(), left, right, bottom, top, near, far) as Float64Array;
}

/** A projection with depth 1 at `near` and 0 at `far`, which may be infinite. `fovY` is in radians. */
export function perspectiveReverseZ(
  fovY: number,
  aspect: number,
  near: number,
  far = Infinity,
): Float64Array {
  const m = mat4.perspectiveZO(create(), fovY, aspect, near, far) as Float64Array;
  m[10] = near / (far - near);
  m[14] = near * (1 + m[10]);
  return m;
}
