import type { Sliced } from '../../common/sliced.js';
import type { TileGeometry } from './tile-geometry.js';
import { spanHeight, type Voxels } from './voxels.js';

/** One of each opposite pair of the samples round a point. */
const AROUND = [1, 0, 0, 1, 1, 1, 1, -1];
/** The distance between those samples, in radii. */
const SPACING = 0.8;

/**
 * The height at which agents stand: the mean of the floor's triangles over a small square. That is exact on any
 * plane, and makes a slope of stairs. It does not depend on the region, so regions agree on the corners that they share.
 *
 * @param rough The height of a span at or beside the point. It says which floor is meant.
 */
export function floorHeight(
  geometry: TileGeometry,
  { climb, field }: Voxels,
  x: number,
  rough: number,
  z: number,
): number {
  const { agentRadius, agentHeight, cellSize, maxHeightError } = geometry.level.settings;
  const middle = geometry.floorAt(x, z, rough - 2 * climb, rough + Math.min(2 * climb, agentHeight / 2));
  if (middle === -Infinity) return rough;
  // Coarse voxels are used only where there is no step.
  if (field.cellSize > cellSize) return middle;
  const [low, high] = [middle - 1.5 * climb, middle + 1.5 * climb];
  let sum = 0;
  for (let at = 0; at < AROUND.length; at += 2) {
    const dx = AROUND[at] * SPACING * agentRadius;
    const dz = AROUND[at + 1] * SPACING * agentRadius;
    const pair = geometry.floorAt(x + dx, z + dz, low, high) + geometry.floorAt(x - dx, z - dz, low, high);
    if (pair > -Infinity) sum += pair - 2 * middle;
  }
  // The fold at the end of a ramp needs no smoothing, which would tilt the whole of the level floor beside it.
  return Math.abs(sum / 9) < 0.75 * maxHeightError ? middle : middle + sum / 9;
}

/** Moves each span to `floorHeight` at its corner, so that navcat adds detail where that bends, and not where voxels do. */
export function* moveSpansToFloor(geometry: TileGeometry, voxels: Voxels): Sliced<void> {
  const { field } = voxels;
  const { bounds, cellSize, cellHeight, width, cells, spans } = field;
  for (let column = 0; column < cells.length; column++) {
    const x = bounds[0] + (column % width) * cellSize;
    const z = bounds[2] + Math.floor(column / width) * cellSize;
    const { index, count } = cells[column];
    for (let span = index; span < index + count; span++) {
      const y = floorHeight(geometry, voxels, x, spanHeight(field, span), z);
      spans[span].y = Math.round((y - bounds[1]) / cellHeight);
    }
    if (column % 128 === 0) yield;
  }
}
