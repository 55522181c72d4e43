import { mat4d } from '../common/math/index.js';

/** Every joint's transform relative to its parent, and every morph's weight. */
export interface Pose {
  /** xyz per joint. */
  readonly translations: Float32Array;
  /** A unit quaternion, xyzw, per joint. */
  readonly rotations: Float32Array;
  /** xyz per joint. */
  readonly scales: Float32Array;
  /** One weight per morph. */
  readonly morphs: Float32Array;
}

/** One joint's column-major 4x4 in its parent's space. */
export function localMatrix(pose: Pose, joint: number, out: Float64Array): Float64Array {
  mat4d.fromQuat(pose.rotations.subarray(joint * 4, joint * 4 + 4), out);
  mat4d.scale(out, pose.scales.subarray(joint * 3, joint * 3 + 3), out);
  out.set(pose.translations.subarray(joint * 3, joint * 3 + 3), 12);
  return out;
}

/** A column-major model-space 4x4 per joint. `parents` lists parents before their children. */
export function modelMatrices(
  parents: ArrayLike<number>,
  pose: Pose,
  out: Float64Array = new Float64Array(parents.length * 16),
): Float64Array {
  for (let joint = 0; joint < parents.length; joint++) {
    const matrix = localMatrix(pose, joint, matrixAt(out, joint));
    if (parents[joint] >= 0) mat4d.multiply(matrixAt(out, parents[joint]), matrix, matrix);
  }
  return out;
}

/** A view of one 4x4 in a list of them. */
export function matrixAt<T extends Float32Array | Float64Array>(matrices: T, index: number): T {
  return matrices.subarray(index * 16, index * 16 + 16) as T;
}
