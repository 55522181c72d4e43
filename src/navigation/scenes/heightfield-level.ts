import { toHeightfield } from '../../assets/heightfield.js';
import type { HeightfieldInput } from '../../assets/vector-inputs.js';
import type { LevelTriangles } from './level-builder.js';

/**
 * The triangles of a heightfield, for `createNavigation`. They are those that `footPlacement` and the renderer see.
 *
 * @example
 * const navigation = await createNavigation([levelFromHeightfield(hills), houses]);
 */
export function levelFromHeightfield(heightfield: HeightfieldInput): LevelTriangles {
  const { heights, columns, rows, cellSize, origin } = toHeightfield('levelFromHeightfield', heightfield);
  const positions = new Float64Array(heights.length * 3);
  const indices = new Uint32Array((rows - 1) * (columns - 1) * 6);
  const cell = [0, columns, 1, 1, columns, columns + 1];
  for (let at = 0, corner = 0; at < heights.length; at++) {
    const column = at % columns;
    const row = Math.floor(at / columns);
    positions[at * 3] = origin[0] + column * cellSize;
    positions[at * 3 + 1] = heights[at];
    positions[at * 3 + 2] = origin[1] + row * cellSize;
    if (column < columns - 1 && row < rows - 1) for (const offset of cell) indices[corner++] = at + offset;
  }
  return { positions, indices };
}
