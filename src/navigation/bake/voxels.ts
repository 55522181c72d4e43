// Turns a tile's triangles into navcat's compact heightfield: the spans of free space over each floor.
import {
  BuildContext,
  buildCompactHeightfield,
  createHeightfield,
  filterLedgeSpans,
  filterLowHangingWalkableObstacles,
  filterWalkableLowHeightSpans,
  NULL_AREA,
  rasterizeTriangles,
  WALKABLE_AREA,
  type CompactHeightfield,
  type Heightfield,
} from 'navcat';
import { PhalanxError } from '../../common/errors.js';
import type { Sliced } from '../../common/sliced.js';
import { borderCells, TILE_CELLS } from '../settings.js';
import type { TileGeometry } from './tile-geometry.js';

/** navcat stores a span's top in 13 bits. */
const MAX_VOXELS_UP = 8190;
/** navcat stores headroom in 8 bits, which must hold an agent's height and the rise across a cell. */
const VOXELS_PER_HEIGHT = 90;
/** Rows that are rasterised at once. A triangle cannot be paused, and the ground may be one. */
const STRIP_ROWS = 13;
/** The work between pauses, in cells. A triangle costs a few more than it covers. */
const BATCH = 1500;
const TRIANGLE_COST = 6;

export interface Voxels {
  readonly field: CompactHeightfield;
  /** Cells on each side of the tile. */
  readonly border: number;
  /** The greatest difference in height between spans that are connected, in world units. */
  readonly climb: number;
  /** For each column, the top of its highest solid, in voxels. */
  readonly tops: Uint16Array;
}

/** @param coarseness Each voxel is this many cells wide. */
export function* voxelize(geometry: TileGeometry, coarseness: number): Sliced<Voxels> {
  const { settings } = geometry.level;
  const { agentHeight, maxStep, maxSlope } = settings;
  const cellSize = settings.cellSize * coarseness;
  const border = coarseness > 1 ? 1 : borderCells(settings);
  const width = TILE_CELLS / coarseness + 2 * border;
  const cellHeight = chooseCellHeight(geometry);
  // Floors are rounded up and ceilings down, so both limits have some slack.
  // The ledge filter compares the cells on both sides of a span.
  const rise = geometry.isLevel ? 0 : (coarseness > 1 ? 1 : 2) * cellSize * Math.tan(maxSlope);
  const climb = Math.floor(Math.max(maxStep, rise) / cellHeight + 1e-6) + 1;
  const headroom = Math.floor(agentHeight / cellHeight + 1e-6) - 2;

  const [x, z] = [geometry.minX - border * cellSize, geometry.minZ - border * cellSize];
  const y = geometry.lowest - cellHeight / 2;
  const createRows = (first: number, rows: number): Heightfield => {
    const [maxX, maxY, maxZ] = [
      x + width * cellSize,
      y + MAX_VOXELS_UP * cellHeight,
      z + (first + rows) * cellSize,
    ];
    return createHeightfield(
      width,
      rows,
      [x, y, z + first * cellSize, maxX, maxY, maxZ],
      cellSize,
      cellHeight,
    );
  };
  const solids = createRows(0, width);
  const tops = new Uint16Array(width * width);
  for (let row = 0; row < width; row += STRIP_ROWS) {
    const strip = createRows(row, Math.min(STRIP_ROWS, width - row));
    yield* rasterize(strip, geometry, geometry.floors, WALKABLE_AREA, climb);
    yield* rasterize(strip, geometry, geometry.walls, NULL_AREA, climb);
    filterLowHangingWalkableObstacles(strip, climb);
    filterWalkableLowHeightSpans(strip, headroom);
    copyRows(strip, row * width, solids, tops);
    yield;
  }
  if (coarseness === 1) {
    // A floor fills every cell that it touches, so its last cell may be almost wholly over the drop.
    filterLedgeSpans(solids, headroom, climb);
    yield;
  }
  const field = buildCompactHeightfield(BuildContext.create(), headroom, climb, solids);
  yield;
  return { field, border, climb: climb * cellHeight, tops };
}

function chooseCellHeight({ level, lowest, highest, minX, minZ }: TileGeometry): number {
  const { agentHeight } = level.settings;
  const needed = (highest - lowest + 2 * agentHeight) / MAX_VOXELS_UP;
  if (needed <= agentHeight / 10) return Math.max(needed, agentHeight / VOXELS_PER_HEIGHT);
  const [x, y, z] = level.origin;
  throw new PhalanxError(
    'limit-exceeded',
    `createNavigation: near x = ${Math.round(x + minX)}, z = ${Math.round(z + minZ)} the level has floors from ` +
      `y = ${Math.round(y + lowest)} to ${Math.round(y + highest)}. They may be at most 800 times agentHeight apart. ` +
      'Leave out the sky, and any plane far below the ground.',
  );
}

function* rasterize(
  strip: Heightfield,
  geometry: TileGeometry,
  triangles: readonly number[],
  area: number,
  climb: number,
): Sliced<void> {
  const { positions, indices } = geometry.level;
  const { bounds, cellSize, width, height } = strip;
  const batch: number[] = [];
  const flush = (): void => {
    const areas = new Uint8Array(batch.length / 3).fill(area);
    rasterizeTriangles(BuildContext.create(), strip, positions, batch, areas, climb);
    batch.length = 0;
  };
  let work = 0;
  for (const triangle of triangles) {
    const a = indices[triangle * 3] * 3;
    const b = indices[triangle * 3 + 1] * 3;
    const c = indices[triangle * 3 + 2] * 3;
    const minZ = Math.min(positions[a + 2], positions[b + 2], positions[c + 2]);
    const maxZ = Math.max(positions[a + 2], positions[b + 2], positions[c + 2]);
    work += 0.1;
    if (maxZ >= bounds[2] && minZ <= bounds[5]) {
      const spanX = Math.max(Math.abs(positions[b] - positions[a]), Math.abs(positions[c] - positions[a]));
      work +=
        TRIANGLE_COST +
        Math.min(spanX / cellSize + 1, width) * Math.min((maxZ - minZ) / cellSize + 1, height);
      batch.push(a / 3, b / 3, c / 3);
    }
    if (work < BATCH) continue;
    flush();
    work = 0;
    yield;
  }
  flush();
}

function copyRows(strip: Heightfield, first: number, solids: Heightfield, tops: Uint16Array): void {
  for (let column = 0; column < strip.spans.length; column++) {
    solids.spans[first + column] = strip.spans[column];
    for (let span = strip.spans[column]; span; span = span.next) tops[first + column] = span.max;
  }
}

/** The height of a span's floor, in level space. It is at or just above the highest point of the floor in that cell. */
export function spanHeight(field: CompactHeightfield, span: number): number {
  return field.bounds[1] + field.spans[span].y * field.cellHeight;
}
