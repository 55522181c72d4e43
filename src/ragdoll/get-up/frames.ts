// Vectors, rotations and rigid transforms as small objects. A get-up takes over a thousand of these operations to plan, and
// common/math, which is called with every kind of array, is several times slower.

export interface Vector {
  readonly x: number;
  readonly y: number;
  readonly z: number;
}

export interface Quaternion extends Vector {
  readonly w: number;
}

/** A rotation, and then a translation. */
export interface Frame {
  readonly position: Vector;
  readonly rotation: Quaternion;
}

export const vector = (x: number, y: number, z: number): Vector => ({ x, y, z });
export const quaternion = (x: number, y: number, z: number, w: number): Quaternion => ({ x, y, z, w });

export const ZERO = vector(0, 0, 0);
export const UP = vector(0, 1, 0);
export const NO_ROTATION = quaternion(0, 0, 0, 1);

export const vectorAt = (from: ArrayLike<number>, at = 0): Vector =>
  vector(from[at], from[at + 1], from[at + 2]);
export const quaternionAt = (from: ArrayLike<number>, at = 0): Quaternion =>
  quaternion(from[at], from[at + 1], from[at + 2], from[at + 3]);
export const xyz = ({ x, y, z }: Vector): number[] => [x, y, z];
export const xyzw = ({ x, y, z, w }: Quaternion): number[] => [x, y, z, w];

export const dot = (a: Vector, b: Vector): number => a.x * b.x + a.y * b.y + a.z * b.z;
export const length = (v: Vector): number => Math.sqrt(dot(v, v));
export const minus = (a: Vector, b: Vector): Vector => plus(a, b, -1);
export const scaled = (v: Vector, factor: number): Vector => plus(ZERO, v, factor);
export const inverse = (q: Quaternion): Quaternion => quaternion(-q.x, -q.y, -q.z, q.w);
export const yawRotation = (yaw: number): Quaternion => about(UP, yaw);

export function plus(a: Vector, b: Vector, timesB: number): Vector {
  return vector(a.x + b.x * timesB, a.y + b.y * timesB, a.z + b.z * timesB);
}

/** @param axis Of any length. Zero gives no rotation. */
export function about(axis: Vector, angle: number): Quaternion {
  const size = length(axis);
  if (size === 0) return NO_ROTATION;
  const factor = Math.sin(angle / 2) / size;
  return quaternion(axis.x * factor, axis.y * factor, axis.z * factor, Math.cos(angle / 2));
}

export function rotated(q: Quaternion, v: Vector): Vector {
  const x = 2 * (q.y * v.z - q.z * v.y);
  const y = 2 * (q.z * v.x - q.x * v.z);
  const z = 2 * (q.x * v.y - q.y * v.x);
  return vector(
    v.x + q.w * x + q.y * z - q.z * y,
    v.y + q.w * y + q.z * x - q.x * z,
    v.z + q.w * z + q.x * y - q.y * x,
  );
}

/** `b`, and then `a`. */
export function product(a: Quaternion, b: Quaternion): Quaternion {
  return quaternion(
    a.w * b.x + a.x * b.w + a.y * b.z - a.z * b.y,
    a.w * b.y + a.y * b.w + a.z * b.x - a.x * b.z,
    a.w * b.z + a.z * b.w + a.x * b.y - a.y * b.x,
    a.w * b.w - dot(a, b),
  );
}

/** The short way round. */
export function slerp(a: Quaternion, b: Quaternion, share: number): Quaternion {
  const turn = product(inverse(a), b);
  return product(a, about(turn, 2 * Math.atan(length(turn) / turn.w) * share));
}

/** A model-space frame in the space that a character's transform leads to. */
export function transformed(frame: Frame, transform: Frame, scale: number): Frame {
  return {
    position: plus(transform.position, rotated(transform.rotation, frame.position), scale),
    rotation: product(transform.rotation, frame.rotation),
  };
}

/** Undoes `transformed`. */
export function untransformed(frame: Frame, transform: Frame, scale: number): Frame {
  const back = inverse(transform.rotation);
  const offset = rotated(back, minus(frame.position, transform.position));
  return { position: scaled(offset, 1 / scale), rotation: product(back, frame.rotation) };
}
