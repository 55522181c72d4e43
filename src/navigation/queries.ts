// The public queries, in level space.
import {
  createFindNearestPolyResult,
  createGetPolyHeightResult,
  ANY_QUERY_FILTER,
  findNearestPoly,
  findNodePath,
  FindNodePathResultFlags,
  findStraightPath,
  getPolyHeight,
  getTilesAt,
  worldToTilePosition,
  type FindNearestPolyResult,
  type NavMesh,
} from 'navcat';
import type { Level } from './level.js';

export type Point = [x: number, y: number, z: number];

const distance = (a: Point, b: Point): number => Math.hypot(a[0] - b[0], a[1] - b[1], a[2] - b[2]);

/** navcat searches a box, so this widens the box until nothing outside it can be nearer. */
export function nearestPoint(
  navMesh: NavMesh,
  { tiles, settings }: Level,
  point: Point,
  maxDistance: number,
): FindNearestPolyResult | undefined {
  const result = createFindNearestPolyResult();
  const [maxX, maxZ] = [tiles.minX + tiles.columns * tiles.size, tiles.minZ + tiles.rows * tiles.size];
  // navcat visits every tile of the box, also where the level has none.
  const levelSize = Math.max(tiles.columns, tiles.rows) * tiles.size;
  const clamp = (value: number, min: number, max: number): number =>
    Math.min(Math.max(value, min - levelSize), max + levelSize);
  const center: Point = [clamp(point[0], tiles.minX, maxX), point[1], clamp(point[2], tiles.minZ, maxZ)];
  for (let reach = 2 * settings.agentRadius; ; reach *= 2) {
    const isLast = reach >= Math.min(maxDistance, 2 * levelSize);
    const across = Math.min(reach, 2 * levelSize);
    findNearestPoly(
      result,
      navMesh,
      center,
      [across, isLast ? maxDistance : reach, across],
      ANY_QUERY_FILTER,
    );
    if (result.success && (isLast || distance(result.position, center) <= reach))
      return distance(result.position, point) <= maxDistance ? result : undefined;
    if (isLast) return undefined;
  }
}

/** The heights of all the floors at a point. */
export function heightsAt(navMesh: NavMesh, x: number, z: number): number[] {
  const [tileX, tileY] = worldToTilePosition([0, 0], navMesh, [x, 0, z]);
  const result = createGetPolyHeightResult();
  return getTilesAt(navMesh, tileX, tileY).flatMap((tile) =>
    tile.polys.flatMap((poly, index) =>
      getPolyHeight(result, tile, poly, index, [x, 0, z]).success ? result.height : [],
    ),
  );
}

export function findCorners(
  navMesh: NavMesh,
  start: FindNearestPolyResult,
  end: FindNearestPolyResult,
): { corners: Point[]; isComplete: boolean } {
  const { path, flags } = findNodePath(
    navMesh,
    start.nodeRef,
    end.nodeRef,
    start.position,
    end.position,
    ANY_QUERY_FILTER,
  );
  const straight = findStraightPath(navMesh, start.position, end.position, path);
  return {
    corners: straight.path.map(({ position }) => position),
    isComplete: (flags & FindNodePathResultFlags.COMPLETE_PATH) !== 0,
  };
}
