import { checkInteger, checkNumber, checkNumbers, checkOptions, invalidArgument } from '../common/check.js';
import { readVector } from '../common/vectors.js';
import type { HeightfieldInput } from './vector-inputs.js';

/** Heights on a square grid, in world space. */
export interface HeightfieldOptions {
  /** Row after row. Columns run along +X and rows along +Z. */
  heights: ArrayLike<number>;
  /** Heights in a row, from 2 to 2,048. The number of rows has the same limits. */
  columns: number;
  /** Metres between neighbours. Default 1. */
  cellSize?: number;
  /** The x and z of the first height. Default [0, 0]. */
  origin?: ArrayLike<number>;
}

const MAX_SIDE = 2048;

/**
 * Ground that the CPU, the modifiers and the built-in renderer all see alike. Each cell is two flat triangles, which
 * meet on the line from its +X corner to its +Z corner. Past an edge, the edge's heights continue. Never changes.
 */
export class Heightfield {
  readonly heights: Float32Array<ArrayBuffer>;
  readonly columns: number;
  readonly cellSize: number;
  readonly origin: readonly number[];

  /** @internal */
  constructor(operation: string, options: HeightfieldInput) {
    checkOptions(`${operation}: heightfield`, options, ['heights', 'columns', 'cellSize', 'origin']);
    const { heights, columns, cellSize = 1, origin = [0, 0] } = options;
    this.columns = checkInteger(operation, 'heightfield.columns', columns, 2, MAX_SIDE);
    const rows = heights?.length / columns;
    if (!Number.isInteger(rows) || rows < 2 || rows > MAX_SIDE)
      throw invalidArgument(operation, 'heightfield.heights', `2 to ${MAX_SIDE} rows of ${columns}`, heights);
    checkNumbers(operation, 'heightfield.heights', heights, rows * columns);
    this.cellSize = checkNumber(operation, 'heightfield.cellSize', cellSize, 1e-6);
    this.heights = new Float32Array(heights);
    this.origin = Array.from(readVector(operation, 'heightfield.origin', origin, 'vector2'));
  }

  get rows(): number {
    return this.heights.length / this.columns;
  }

  /** The ground's y at a world x and z. */
  heightAt(x: number, z: number): number {
    const { heights, columns, rows, cellSize, origin } = this;
    const across = Math.min(
      Math.max((checkNumber('heightAt', 'x', x) - origin[0]) / cellSize, 0),
      columns - 1,
    );
    const down = Math.min(Math.max((checkNumber('heightAt', 'z', z) - origin[1]) / cellSize, 0), rows - 1);
    const column = Math.min(Math.floor(across), columns - 2);
    const row = Math.min(Math.floor(down), rows - 2);
    const at = row * columns + column;
    const u = across - column;
    const v = down - row;
    return u + v <= 1
      ? heights[at] * (1 - u - v) + heights[at + 1] * u + heights[at + columns] * v
      : heights[at + columns + 1] * (u + v - 1) + heights[at + 1] * (1 - v) + heights[at + columns] * (1 - u);
  }
}

/**
 * Ground for `footPlacement`, `standOnGround` and the renderer's `heightfield`. The heights are copied.
 *
 * @example
 * const hills = createHeightfield({ heights, columns: 256, cellSize: 0.5, origin: [-64, -64] });
 * crowd.spawn({ position: [x, hills.heightAt(x, z), z] });
 */
export function createHeightfield(options: HeightfieldInput): Heightfield {
  return new Heightfield('createHeightfield', options);
}

/** Returns a `Heightfield` as it is, and checks and copies plain options. */
export function toHeightfield(operation: string, field: HeightfieldInput): Heightfield {
  return field instanceof Heightfield ? field : new Heightfield(operation, field);
}
