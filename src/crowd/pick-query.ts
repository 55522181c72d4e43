import { checkOptions } from '../common/check.js';
import { readVector, type MatrixInput, type Vector2Input, type Vector3Input } from '../common/vectors.js';

export type PickQuery =
  /** A ray in world space. The direction may have any length but 0. */
  | { origin: ArrayLike<number>; direction: ArrayLike<number> }
  /** A pixel, from the top left of a picture of `size` pixels that was drawn with this matrix. */
  | { viewProjection: ArrayLike<number>; pixel: ArrayLike<number>; size: ArrayLike<number> };

/** What `pick` takes for a `PickQuery`: its fields may also be vectors and a matrix. */
export type PickInput =
  | { origin: Vector3Input; direction: Vector3Input }
  | { viewProjection: MatrixInput; pixel: Vector2Input; size: Vector2Input };

const RAY = { origin: 'vector3', direction: 'vector3' } as const;
const PIXEL = { viewProjection: 'matrix', pixel: 'vector2', size: 'vector2' } as const;

/** Checks a query, and copies its numbers. */
export function readPickQuery(input: PickInput): PickQuery {
  const kinds = typeof input === 'object' && input !== null && 'viewProjection' in input ? PIXEL : RAY;
  checkOptions('pick', input, Object.keys(kinds));
  const fields = Object.entries(kinds).map(([key, kind]) => [
    key,
    Float64Array.from(readVector('pick', key, input[key as never], kind)),
  ]);
  return Object.fromEntries(fields);
}
