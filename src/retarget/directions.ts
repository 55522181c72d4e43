// Unit vectors: the six axes, and frames made of them.
import { quatd, vec3d } from '../common/math/index.js';
import type { Rotation, Vector } from './posture.js';

export type Direction = Vector | number[];

/** In body space, where the character stands along +Y and faces +Z. */
export const [LEFT, UP, FORWARD, DOWN, BACK] = [
  [1, 0, 0],
  [0, 1, 0],
  [0, 0, 1],
  [0, -1, 0],
  [0, 0, -1],
];

export const AXES = [UP, FORWARD, LEFT, DOWN, BACK, [-1, 0, 0]];

/** At a tie, +Y wins. */
export function nearestAxis(direction: Direction): Vector {
  const closeness = AXES.map((axis) => vec3d.dot(axis, direction) + (axis === UP ? 0.1 : 0));
  return vec3d.copy(AXES[closeness.indexOf(Math.max(...closeness))]);
}

/** The nearest axis if it is `within` that many radians, or else the direction itself. */
export function snapToAxis(direction: Vector, within: number): Vector {
  const axis = nearestAxis(direction);
  return vec3d.angle(axis, direction) < within ? axis : direction;
}

/** The part of `vector` that is perpendicular to the unit vector `axis`. */
export const flattened = (vector: Direction, axis: Direction): Vector =>
  vec3d.addScaled(vector, axis, -vec3d.dot(vector, axis));

/** The same, as a unit vector; zero if the two are parallel. */
export const across = (vector: Direction, axis: Direction): Vector =>
  vec3d.normalize(flattened(vector, axis));

export function meanOf(vectors: readonly Direction[]): Vector {
  const sum = vec3d.create();
  for (const vector of vectors) vec3d.add(sum, vector, sum);
  return vec3d.divScalar(sum, vectors.length || 1, sum);
}

/** The rotation that takes +Y to the unit vector `up`, and +Z as near to `forward` as it can. */
export function frameOf(up: Direction, forward: Direction): Rotation {
  const front = across(forward, up);
  return quatd.normalize(quatd.fromMat([...vec3d.cross(up, front), 0, ...up, 0, ...front, 0, 0, 0, 0, 1]));
}
