// A character's transform as users give it, and its checks.
import { checkNumber, checkNumbers, checkOptions, invalidArgument } from '../common/check.js';
import { PhalanxError } from '../common/errors.js';
import {
  holdsObjects,
  toNumbers,
  type ListInput,
  type Vector3Like,
  type Vector4Like,
} from '../common/vectors.js';
import { yawToRotations } from '../common/yaw.js';

/**
 * A character's world transform. Whatever is left out stays as it is. In a call for many
 * characters, each field is one flat list for all of them, in order, or one value that they all take.
 */
export interface Transform {
  /** xyz, metres. */
  position?: ArrayLike<number>;
  /** A quaternion, xyzw. It is normalised. */
  rotation?: ArrayLike<number>;
  /** Uniform, above 0. Root motion scales with it. */
  scale?: number | ArrayLike<number>;
}

/** What calls take for a `Transform`: each field may also be a vector or quaternion, or a list with one per id. */
export interface TransformInput {
  position?: ListInput<Vector3Like>;
  rotation?: ListInput<Vector4Like>;
  /** In place of `rotation`: radians about world +Y. 0 is the identity, and π/2 turns +Z to +X. */
  yaw?: number | ArrayLike<number>;
  /** A vector's x, y and z must be equal. */
  scale?: number | ListInput<Vector3Like>;
}

const FIELDS = ['position', 'rotation', 'yaw', 'scale'];
export const MIN_SCALE = 1e-9;
export const MAX_SCALE = 1e9;
/** How far apart a scale vector's parts may be, as a share of x. A decomposed matrix has rounding errors. */
const MAX_SCALE_SPREAD = 1e-4;

function checkList(op: string, what: string, values: ArrayLike<number>, width: number, count: number): void {
  checkNumbers(op, what, values, values?.length === width ? width : width * count);
}

function uniformScales(operation: string, vectors: ListInput<Vector3Like>, count: number): number[] {
  const parts = toNumbers(operation, 'scale', vectors, 'vector3', count);
  return Array.from({ length: parts.length / 3 }, (_, index) => {
    const [x, y, z] = [parts[index * 3], parts[index * 3 + 1], parts[index * 3 + 2]];
    if (Math.max(Math.abs(y - x), Math.abs(z - x)) <= Math.abs(x) * MAX_SCALE_SPREAD) return x;
    throw invalidArgument(operation, 'scale', 'the same along x, y and z', { x, y, z });
  });
}

function toFlatTransform(operation: string, input: TransformInput, count: number): Transform {
  const { position, rotation, yaw, scale } = input;
  const hasScaleVectors: boolean = holdsObjects(scale);
  const hasYaw = yaw !== undefined;
  if (!hasYaw && !hasScaleVectors && !holdsObjects(position) && !holdsObjects(rotation))
    return input as Transform;
  if (hasYaw && rotation !== undefined)
    throw new PhalanxError('invalid-argument', `${operation}: give either yaw or rotation, not both.`);
  return {
    position: position && toNumbers(operation, 'position', position, 'vector3', count),
    rotation: hasYaw
      ? yawToRotations(operation, yaw, count)
      : rotation && toNumbers(operation, 'rotation', rotation, 'quaternion', count),
    scale: hasScaleVectors
      ? uniformScales(operation, scale as Vector3Like, count)
      : (scale as Transform['scale']),
  };
}

/** Checks a transform for `count` characters, and returns it as numbers. It is copied only if it holds objects or a yaw. */
export function checkTransform(operation: string, input: TransformInput, count: number): Transform {
  checkOptions(operation, input, FIELDS);
  const transform = toFlatTransform(operation, input, count);
  const { position, rotation, scale } = transform;
  if (position !== undefined) checkList(operation, 'position', position, 3, count);
  if (rotation !== undefined) {
    checkList(operation, 'rotation', rotation, 4, count);
    for (let at = 0; at < rotation.length; at += 4) {
      if (squaredLength(rotation, at) < 1e-30)
        throw invalidArgument(operation, 'rotation', 'a quaternion', [0, 0, 0, 0]);
    }
  }
  if (typeof scale === 'object') {
    checkList(operation, 'scale', scale, 1, count);
    for (let i = 0; i < scale.length; i++) checkNumber(operation, 'scale', scale[i], MIN_SCALE, MAX_SCALE);
  } else if (scale !== undefined) checkNumber(operation, 'scale', scale, MIN_SCALE, MAX_SCALE);
  return transform;
}

/** Of the quaternion that lies in `q` at `at`. */
export function squaredLength(q: ArrayLike<number>, at: number): number {
  return q[at] * q[at] + q[at + 1] * q[at + 1] + q[at + 2] * q[at + 2] + q[at + 3] * q[at + 3];
}
