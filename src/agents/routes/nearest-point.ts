import { createGetClosestPointOnPolyResult, getClosestPointOnPoly } from 'navcat';
import type { Sliced } from '../../common/sliced.js';
import { POLYGON } from '../surface/layout.js';
import type { PolygonTable } from '../surface/polygon-table.js';
import { distanceToBounds, length, nearestInPolygon, type MeshPoint } from './polygon-geometry.js';
import { tilesOutward } from './tiles.js';

export interface Point {
  readonly x: number;
  readonly y: number;
  readonly z: number;
}

/** A metre to the side counts as this many in height. Above 1, a point over a slope drops straight down onto it. */
const SIDEWAYS_WEIGHT = 2;

const closest = createGetClosestPointOnPolyResult();

/**
 * The point of the mesh that is nearest to another, however far that is. Any point within `margin`, seen from above, goes
 * before all others, so a rough height only chooses between floors.
 *
 * @param accepts Limits the search to some polygons.
 */
export function* nearestPoint(
  table: PolygonTable,
  { x, y, z }: Point,
  margin: number,
  accepts?: (polygon: number) => boolean,
): Sliced<MeshPoint | undefined> {
  const { navMesh } = table;
  let best: MeshPoint | undefined;
  let leastCost = Infinity;
  let isWithinMargin = false;
  const isTooFar = (gap: number): boolean =>
    gap > margin
      ? isWithinMargin || gap * SIDEWAYS_WEIGHT >= leastCost
      : isWithinMargin && gap * SIDEWAYS_WEIGHT >= leastCost;

  for (const tile of tilesOutward(table, x, z, isTooFar)) {
    for (const polygon of tile) {
      const record = table.record(polygon);
      if (!record || isTooFar(distanceToBounds(table, record, x, z)) || accepts?.(polygon) === false)
        continue;
      let point = nearestInPolygon(table, polygon, x, z);
      const gap = length(point.x - x, point.z - z);
      if (isTooFar(gap)) continue;
      if (table.heap.u32[record + POLYGON.heights]) {
        getClosestPointOnPoly(closest, navMesh, navMesh.nodes[polygon].ref, [point.x, point.y, point.z]);
        point = { ...point, y: closest.position[1] };
      }
      const cost = gap * SIDEWAYS_WEIGHT + Math.abs(point.y - y);
      if (cost >= leastCost && (isWithinMargin || gap > margin)) continue;
      best = point;
      leastCost = cost;
      isWithinMargin = gap <= margin;
    }
    if (!isWithinMargin) yield;
  }
  // A tile may have been rebuilt meanwhile.
  return !best || table.record(best.polygon)
    ? best
    : yield* nearestPoint(table, { x, y, z }, margin, accepts);
}
