import { mat3, quat } from 'gl-matrix';
import type { Numbers } from './numbers.js';
import * as vec3d from './vec3.js';
import { create } from './vec4.js';

export { create, dot } from './vec4.js';

/** A quaternion shorter than this has no usable direction. */
const MIN_LENGTH = 1e-5;
/** Directions whose cosine is beyond this count as parallel. */
const PARALLEL = 0.999999;

const basis = new Float64Array(9);
const axis = new Float64Array(3);

export function identity<Out extends Numbers = Float64Array>(out = create() as Out): Out {
  return quat.identity(out) as Out;
}

/** The inverse of a unit quaternion. */
export function conjugate<Out extends Numbers = Float64Array>(q: Numbers, out = create() as Out): Out {
  return quat.conjugate(out, q) as Out;
}

/** The rotation `b`, and then `a`. */
export function multiply<Out extends Numbers = Float64Array>(
  a: Numbers,
  b: Numbers,
  out = create() as Out,
): Out {
  return quat.multiply(out, a, b) as Out;
}

/** Gives the identity for a quaternion that is zero or not a number. */
export function normalize<Out extends Numbers = Float64Array>(q: Numbers, out = create() as Out): Out {
  return quat.length(q) > MIN_LENGTH ? (quat.normalize(out, q) as Out) : identity(out);
}

export function slerp<Out extends Numbers = Float64Array>(
  a: Numbers,
  b: Numbers,
  t: number,
  out = create() as Out,
): Out {
  return quat.slerp(out, a, b, t) as Out;
}

export function fromAxisAngle<Out extends Numbers = Float64Array>(
  unitAxis: Numbers,
  radians: number,
  out = create() as Out,
): Out {
  return quat.setAxisAngle(out, unitAxis, radians) as Out;
}

/** The rotation of a 4×4 matrix that has no scale. */
export function fromMat<Out extends Numbers = Float64Array>(m: Numbers, out = create() as Out): Out {
  return quat.fromMat3(out, mat3.fromMat4(basis, m)) as Out;
}

/** The shortest rotation between two unit vectors. gl-matrix's own rounds its axis to 32 bits. */
export function rotationTo<Out extends Numbers = Float64Array>(
  from: Numbers,
  to: Numbers,
  out = create() as Out,
): Out {
  const cosine = vec3d.dot(from, to);
  if (cosine > PARALLEL) return identity(out);
  if (cosine < -PARALLEL) {
    // Half a revolution about any perpendicular axis.
    if (vec3d.length(vec3d.cross([1, 0, 0], from, axis)) < 1e-6) vec3d.cross([0, 1, 0], from, axis);
    return fromAxisAngle(vec3d.normalize(axis, axis), Math.PI, out);
  }
  vec3d.cross(from, to, axis);
  return normalize(quat.set(out, axis[0], axis[1], axis[2], 1 + cosine) as Out, out);
}
