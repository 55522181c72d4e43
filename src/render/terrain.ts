import type { Heightfield } from '../index.js';

/** A heightfield as triangles. */
export interface Terrain {
  /** World xyz. */
  readonly corner: readonly number[];
  /** Per vertex, its offset from the corner and its normal. */
  readonly vertices: Float32Array<ArrayBuffer>;
  readonly indices: Uint32Array<ArrayBuffer>;
  readonly lowest: number;
}

export function buildTerrain({ heights, columns, rows, cellSize, origin }: Heightfield): Terrain {
  const vertices = new Float32Array(heights.length * 6);
  const indices = new Uint32Array((columns - 1) * (rows - 1) * 6);
  const slope = (at: number, step: number, place: number, count: number): number => {
    const back = Math.min(place, 1);
    const on = Math.min(count - 1 - place, 1);
    return (heights[at + on * step] - heights[at - back * step]) / ((back + on) * cellSize);
  };
  let lowest = Infinity;
  for (let row = 0, at = 0; row < rows; row++) {
    for (let column = 0; column < columns; column++, at++) {
      const normal = [-slope(at, 1, column, columns), 1, -slope(at, columns, row, rows)];
      vertices.set([column * cellSize, heights[at], row * cellSize, ...normal], at * 6);
      lowest = Math.min(lowest, heights[at]);
      if (row + 1 < rows && column + 1 < columns)
        indices.set([at, at + columns, at + 1, at + 1, at + columns, at + columns + 1], (at - row) * 6);
    }
  }
  return { corner: [origin[0], 0, origin[1]], vertices, indices, lowest };
}
