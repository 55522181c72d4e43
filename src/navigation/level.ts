import { PhalanxError } from '../common/errors.js';
import type { Sliced } from '../common/sliced.js';
import { Bins } from './bins.js';
import { borderCells, TILE_CELLS, type NavigationSettings } from './settings.js';

/** A level's triangles in *level space*, which is world space less `origin`. No coordinate is negative. */
export interface LevelMesh {
  /** In whole units. */
  readonly origin: readonly [number, number, number];
  /** No two vertices are at the same place. */
  readonly positions: Float32Array;
  readonly indices: Uint32Array;
}

/** All that is needed to bake any tile. */
export interface Level extends LevelMesh {
  readonly settings: NavigationSettings;
  /** A bin for each tile, with the triangles that its bake reads. */
  readonly tiles: Bins;
}

export const MAX_TRIANGLES = 10_000_000;
export const MAX_TILES_ACROSS = 256;
/** A triangle counts once for each tile that it crosses. */
const MAX_TILE_ENTRIES = 30_000_000;
/**
 * Cells from the grid's corner to the level's. The fraction keeps walls at round coordinates off the lines between
 * cells, where rounding would decide their side. Stored levels depend on it.
 */
const GRID_OFFSET = 0.371;

/** Sorts the triangles into tiles. */
export function* createLevel(
  operation: string,
  mesh: LevelMesh,
  settings: NavigationSettings,
): Sliced<Level> {
  const { positions, indices } = mesh;
  const { cellSize } = settings;
  const [minX, minZ, maxX, maxZ] = yield* measure(positions);
  const tileSize = TILE_CELLS * cellSize;
  const [x, z] = [minX - GRID_OFFSET * cellSize, minZ - GRID_OFFSET * cellSize];
  const [columns, rows] = [Math.ceil((maxX - x) / tileSize), Math.ceil((maxZ - z) / tileSize)];
  if (!(Math.max(columns, rows) <= MAX_TILES_ACROSS + 1))
    throw new PhalanxError(
      'limit-exceeded',
      `${operation}: the level is over ${MAX_TILES_ACROSS} tiles across.`,
    );

  const tiles = new Bins(x, z, tileSize, columns, rows, (borderCells(settings) + 0.5) * cellSize);
  let work = 0;
  for (let at = 0; at < indices.length; at += 3) {
    work += tiles.add(at / 3, positions, indices[at] * 3, indices[at + 1] * 3, indices[at + 2] * 3);
    if (work < 2048) continue;
    if (tiles.entries > MAX_TILE_ENTRIES) {
      throw new PhalanxError(
        'limit-exceeded',
        `${operation}: the level's triangles cross tiles over ${MAX_TILE_ENTRIES} times in all. Pass its collision meshes.`,
      );
    }
    work = 0;
    yield;
  }
  return { ...mesh, settings, tiles };
}

/** The least x and z, and then the greatest. */
function* measure(positions: Float32Array): Sliced<number[]> {
  const bounds = [Infinity, Infinity, -Infinity, -Infinity];
  for (let at = 0; at < positions.length; at += 3) {
    if (at % 0xc000 === 0) yield;
    bounds[0] = Math.min(bounds[0], positions[at]);
    bounds[1] = Math.min(bounds[1], positions[at + 2]);
    bounds[2] = Math.max(bounds[2], positions[at]);
    bounds[3] = Math.max(bounds[3], positions[at + 2]);
  }
  return bounds;
}
