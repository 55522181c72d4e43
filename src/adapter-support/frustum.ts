// View volumes as column-major matrices into clip space, with depth from 0 to 1.
import { mat4d } from '../common/math/index.js';

export type Frustum = ArrayLike<number>;

/** An axis-aligned cube, such as the six shadow maps of a point light cover together. */
export function cubeAround([x, y, z]: readonly number[], halfSide: number): Frustum {
  const scale = 1 / halfSide;
  return [scale, 0, 0, 0, 0, scale, 0, 0, 0, 0, scale / 2, 0, -x * scale, -y * scale, (1 - z * scale) / 2, 1];
}

export const EVERYWHERE: Frustum = cubeAround([0, 0, 0], 1e11);
export const NOWHERE: Frustum = cubeAround([0, -1e15, 0], 1);

/** The same volume, for points in the space that `transform` starts from. Undefined if the transform is singular. */
export function toLocalSpace(frustum: Frustum, transform: ArrayLike<number>): Frustum | undefined {
  const product = mat4d.multiply(frustum as number[], transform as number[]);
  const areAllFinite = product.every((value) => Number.isFinite(Math.fround(value)));
  return areAllFinite && mat4d.determinant(product) !== 0 ? product : undefined;
}

/** A larger volume about the same centre, in clip space. */
export function widened(frustum: Frustum, across: number, deep: number): Frustum {
  const widen = [1 / across, 0, 0, 0, 0, 1 / across, 0, 0, 0, 0, 1 / deep, 0, 0, 0, (1 - 1 / deep) / 2, 1];
  return mat4d.multiply(widen, frustum as number[]);
}

export function isSame(a: Frustum, b: Frustum): boolean {
  for (let i = 0; i < 16; i++) if (a[i] !== b[i]) return false;
  return true;
}

/** Corners stay homogeneous, so an infinite far plane needs no special case. */
export function encloses(outer: Frustum, inner: Frustum): boolean {
  const SLACK = 1e-5;
  const m = mat4d.multiply(outer as number[], mat4d.inverse(inner as number[]));
  for (let corner = 0; corner < 8; corner++) {
    const at = [corner & 1 ? 1 : -1, corner & 2 ? 1 : -1, corner & 4 ? 1 : 0];
    const [x, y, z, w] = [0, 1, 2, 3].map(
      (i) => m[i] * at[0] + m[i + 4] * at[1] + m[i + 8] * at[2] + m[i + 12],
    );
    const outside = Math.max(Math.abs(x) - w, Math.abs(y) - w, -z, z - w);
    if (!(outside <= SLACK * w)) return false;
  }
  return true;
}
