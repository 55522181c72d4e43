// The geometry that binding needs. Matrices are column-major 4x4s.
import { mat4d, quatd, vec3d } from '../../common/math/index.js';
import type { Numbers } from '../../common/math/numbers.js';

export interface Transform {
  readonly translation: Float64Array;
  readonly rotation: Float64Array;
  /** All negative where the matrix mirrors. */
  readonly scale: Float64Array;
}

/** Relative. Exporters round their matrices by less than this. */
export const ROUNDING = 1e-4;
/** `fitRotation` takes 2 to this power steps: enough for vectors a few degrees apart to decide the twist. */
const SQUARINGS = 13;

/** The last matrix applies first. */
export function product(...matrices: Numbers[]): Float64Array {
  return matrices.reduce<Float64Array>((out, matrix) => mat4d.multiply(out, matrix, out), mat4d.identity());
}

export function scaling(factor: number): Float64Array {
  return mat4d.uniformScale(mat4d.identity(), factor);
}

/** The even scale that changes volumes as the matrix does. Negative where it mirrors. */
export function meanScale(matrix: Numbers): number {
  return Math.cbrt(mat4d.determinant(matrix));
}

/** Drops any shear. */
export function decompose(matrix: Numbers): Transform {
  const scale = vec3d.scale(mat4d.getScaling(matrix), meanScale(matrix) < 0 ? -1 : 1);
  const rotation = quatd.fromMat(
    mat4d.scale(
      matrix,
      scale.map((factor) => 1 / factor),
    ),
  );
  return { translation: mat4d.getTranslation(matrix), rotation: quatd.normalize(rotation), scale };
}

/** Whether the axes agree within `tolerance` of their length, and the translations within `distance`. */
export function areNear(a: Numbers, b: Numbers, distance: number, tolerance = ROUNDING): boolean {
  const allowed = tolerance * Math.max(...mat4d.getScaling(a));
  for (let i = 0; i < 15; i++) if (!(Math.abs(a[i] - b[i]) <= (i < 12 ? allowed : distance))) return false;
  return true;
}

/** Whether a matrix only translates, rotates, mirrors and scales evenly. */
export function isSimilarity(matrix: Numbers): boolean {
  const rebuilt = mat4d.uniformScale(mat4d.fromQuat(decompose(matrix).rotation), meanScale(matrix));
  return meanScale(matrix) !== 0 && areNear(rebuilt, matrix, Infinity);
}

/**
 * The rotation that best turns the first vector of each pair onto the second. Where the pairs leave it open, as they do
 * if they lie on one line, it is the one nearest to `prior`.
 *
 * This is power iteration from `prior`, on the matrix of Horn's "Closed-form solution of absolute orientation using
 * unit quaternions".
 */
export function fitRotation(pairs: readonly (readonly [Numbers, Numbers])[], prior: Numbers): Float64Array {
  const sums = new Float64Array(9);
  let bound = 0;
  for (const [from, to] of pairs) {
    for (let i = 0; i < 9; i++) sums[i] += from[Math.floor(i / 3)] * to[i % 3];
    bound += vec3d.length(from) * vec3d.length(to);
  }
  if (!(bound > 0)) return Float64Array.from(prior);
  const [xx, xy, xz, yx, yy, yz, zx, zy, zz] = sums;
  // `bound` on the diagonal makes all eigenvalues positive, so that the greatest is also the dominant one.
  // prettier-ignore
  let power: Float64Array = Float64Array.of(
    bound + xx - yy - zz, xy + yx, zx + xz, yz - zy,
    xy + yx, bound - xx + yy - zz, yz + zy, zx - xz,
    zx + xz, yz + zy, bound - xx - yy + zz, xy - yx,
    yz - zy, zx - xz, xy - yx, bound + xx + yy + zz,
  );
  for (let i = 0; i < SQUARINGS; i++) {
    const trace = power[0] + power[5] + power[10] + power[15];
    power = mat4d.multiply(power, power).map((value) => value / trace ** 2);
  }
  const columns = [0, 4, 8, 12].map((at) => power.slice(at, at + 4));
  const fromPrior = Float64Array.from(columns, (column) => quatd.dot(column, prior));
  if (Math.hypot(...fromPrior) > ROUNDING) return quatd.normalize(fromPrior);
  // The prior is half a revolution from the answer, and so has no part along it.
  return quatd.normalize(columns.reduce((a, b) => (Math.hypot(...a) >= Math.hypot(...b) ? a : b)));
}
