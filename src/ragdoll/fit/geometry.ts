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

export const directionTo = (from: Vector, to: Vector): Vector => vec3d.normalize(vec3d.subtract(to, from));

/** A unit vector at right angles to the unit vector `axis`: the nearest to the first hint that is not in line with it. */
export function perpendicular(axis: Vector, ...hints: Vector[]): Vector {
  const isAcross = (hint: Vector): boolean =>
    vec3d.length(vec3d.cross(axis, hint)) > 1e-3 * vec3d.length(hint);
  const hint = [...hints, [1, 0, 0]].find(isAcross) ?? [0, 1, 0];
  return vec3d.normalize(vec3d.addScaled(hint, axis, -vec3d.dot(hint, axis)));
}

/** The point of a capsule's axis that is nearest to `point`. */
export function nearestOnAxis({ start, end }: Capsule, point: Vector): Vector {
  const line = vec3d.subtract(end, start);
  const share = vec3d.dot(vec3d.subtract(point, start), line) / vec3d.lengthSq(line);
  return vec3d.lerp(start, end, clamp(share || 0, 0, 1));
}

export const distanceToAxis = (capsule: Capsule, point: Vector): number =>
  vec3d.distance(nearestOnAxis(capsule, point), point);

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

/** For each share from 0 to 1, the value that this share of `values` lies below. */
export function quantiles(values: readonly number[], ...shares: number[]): number[] {
  const sorted = Float64Array.from(values).sort();
  return shares.map((share) => sorted[Math.round(share * (sorted.length - 1))]);
}
