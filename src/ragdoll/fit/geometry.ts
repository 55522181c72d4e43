// Small geometric helpers for fitting. Everything is in model space.
import { clamp } from '../../common/clamp.js';
import { vec3d } from '../../common/math/index.js';
import type { Numbers } from '../../common/math/numbers.js';

export type Vector = Numbers;

export interface Capsule {
  readonly start: Vector;
  readonly end: Vector;
  readonly radius: number;
}

const line = /* @__PURE__ */ vec3d.create();
const offset = /* @__PURE__ */ vec3d.create();

export const directionTo = (from: Vector, to: Vector): Vector => vec3d.normalize(vec3d.subtract(to, from));

/** A unit vector at right angles to the unit vector `axis`: the nearest to the first hint that is not in line with it. */
export function perpendicular(axis: Vector, ...hints: Vector[]): Vector {
  const isAcross = (hint: Vector): boolean =>
    vec3d.length(vec3d.cross(axis, hint)) > 1e-3 * vec3d.length(hint);
  const hint = [...hints, [1, 0, 0]].find(isAcross) ?? [0, 1, 0];
  return vec3d.normalize(vec3d.addScaled(hint, axis, -vec3d.dot(hint, axis)));
}

export function distanceToAxis({ start, end }: Capsule, point: Vector): number {
  vec3d.subtract(end, start, line);
  vec3d.subtract(point, start, offset);
  const share = clamp(vec3d.dot(offset, line) / vec3d.lengthSq(line) || 0, 0, 1);
  return vec3d.length(vec3d.addScaled(offset, line, -share, offset));
}

/** The distance between two capsules' axes. */
export function distanceBetweenAxes(a: Capsule, b: Capsule): number {
  // The distance to `b` is convex along `a`, so a ternary search finds its minimum.
  const at = (share: number): number => distanceToAxis(b, vec3d.lerp(a.start, a.end, share));
  let [low, high] = [0, 1];
  while (high - low > 0.01) {
    const third = (high - low) / 3;
    if (at(low + third) < at(high - third)) high -= third;
    else low += third;
  }
  return at((low + high) / 2);
}

export function volumeOf({ start, end, radius }: Capsule): number {
  return Math.PI * radius ** 2 * (vec3d.distance(start, end) + (4 / 3) * radius);
}

/** The direction in which points spread most, by power iteration from `start`. */
export function principalAxis(points: readonly Vector[], start: Vector): Vector {
  const sum = points.reduce((total, point) => vec3d.add(total, point, total), vec3d.create());
  const mean = vec3d.divScalar(sum, points.length);
  const covariance = [vec3d.create(), vec3d.create(), vec3d.create()];
  for (const point of points) {
    vec3d.subtract(point, mean, offset);
    covariance.forEach((row, i) => vec3d.addScaled(row, offset, offset[i], row));
  }
  let axis = start;
  for (let step = 0; step < 16; step++) axis = vec3d.normalize(covariance.map((row) => vec3d.dot(row, axis)));
  return vec3d.length(axis) > 0 ? axis : start;
}

/** Many times faster than `flat` on long lists. */
export const joined = (groups: readonly (readonly Vector[])[]): Vector[] =>
  ([] as Vector[]).concat(...groups);

/** For each share from 0 to 1, the value that this share of `values` lies below. */
export function quantiles(values: readonly number[], ...shares: number[]): number[] {
  const sorted = new Float64Array(values).sort();
  return shares.map((share) => sorted[Math.round(share * (sorted.length - 1))]);
}
