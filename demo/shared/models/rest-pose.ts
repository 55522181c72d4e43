import type { Skeleton } from 'phalanx-gpu';
import { mat4, type Mat4 } from 'wgpu-matrix';

/** A joint's matrix in model space at rest, for a skeleton without scales. */
export function restMatrix(skeleton: Skeleton, joint: number): Mat4 {
  if (joint < 0) return mat4.identity();
  const { translations, rotations } = skeleton.rest;
  const local = mat4.fromQuat(rotations.subarray(joint * 4, joint * 4 + 4));
  local.set(translations.subarray(joint * 3, joint * 3 + 3), 12);
  return mat4.multiply(restMatrix(skeleton, skeleton.parents[joint]), local);
}
