// Removes the spans on which an agent would touch a wall. navcat's own erosion counts whole cells from the voxels of a
// wall, which closes a door or cuts a corner by up to a cell and a half. Here the distance is to the wall itself.
import { getCon, markConvexPolyArea, NOT_CONNECTED, NULL_AREA, type CompactHeightfield } from 'navcat';
import type { Sliced } from '../../common/sliced.js';
import type { NavigationSettings } from '../settings.js';
import { footprint, type Shape } from '../shape.js';
import { nextColumn, nextSpan, spanHeight } from './voxels.js';
import { blockedHeights, type Walls } from './walls.js';

/** Cells that a span's centre keeps beyond the radius, so that no passage is left without width. */
const SPARE_CELLS = 0.1;
/** A little over half a cell's diagonal: an obstacle that is this much wider covers a centre wherever it is. */
const COVER_CELLS = 0.72;

export function* erode(
  field: CompactHeightfield,
  walls: Walls,
  obstacles: readonly Shape[],
  { agentRadius, agentHeight, cellSize }: NavigationSettings,
): Sliced<void> {
  const { width, bounds, areas } = field;
  const isVisited = new Uint8Array(field.spanCount);
  /** The column and the index of each span that is the same number of steps from where the voxels end. */
  let ring: number[] = [];
  for (const shape of obstacles) {
    const corners = footprint(shape, COVER_CELLS * cellSize, cellSize);
    markConvexPolyArea(corners, ...blockedHeights(shape, agentHeight), NULL_AREA, field);
    yield;
  }
  for (let row = 1; row < width - 1; row++) {
    findEnds(field, row, ring, isVisited);
    if (row % 16 === 0) yield;
  }

  for (let steps = 0; steps <= Math.SQRT2 * (agentRadius / cellSize) + 1; steps++) {
    const next: number[] = [];
    for (let at = 0; at < ring.length; at += 2) {
      const column = ring[at];
      const span = ring[at + 1];
      if (areas[span] !== NULL_AREA) {
        const x = bounds[0] + ((column % width) + 0.5) * cellSize;
        const z = bounds[2] + (Math.floor(column / width) + 0.5) * cellSize;
        const distance = walls.nearest(x, spanHeight(field, span), z);
        if (walls.isPauseDue()) yield;
        // Where the voxels end and there is no wall, as under a sloping ceiling, they lose one cell.
        const isUnexplained = steps === 0 && distance === Infinity;
        if (distance >= agentRadius + SPARE_CELLS * cellSize && !isUnexplained) continue;
        areas[span] = NULL_AREA;
      }
      for (let direction = 0; direction < 4; direction++) {
        const neighbor = nextSpan(field, column, span, direction);
        if (neighbor < 0 || isVisited[neighbor]) continue;
        isVisited[neighbor] = 1;
        next.push(nextColumn(field, column, direction), neighbor);
      }
    }
    ring = next;
  }
}

/** Lists the spans of a row that an obstacle covers, or that lack a neighbour. */
function findEnds(field: CompactHeightfield, row: number, ends: number[], isVisited: Uint8Array): void {
  const { width, cells, spans, areas } = field;
  for (let column = row * width + 1; column < (row + 1) * width - 1; column++) {
    const { index, count } = cells[column];
    for (let span = index; span < index + count; span++) {
      let isEnd = areas[span] === NULL_AREA;
      for (let direction = 0; direction < 4; direction++)
        isEnd ||= getCon(spans[span], direction) === NOT_CONNECTED;
      if (!isEnd) continue;
      isVisited[span] = 1;
      ends.push(column, span);
    }
  }
}
