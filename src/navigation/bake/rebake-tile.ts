import { createGetPolyHeightResult, getPolyHeight, type NavMeshTile } from 'navcat';
import type { Sliced } from '../../common/sliced.js';
import type { Level } from '../level.js';
import type { Shape } from '../shape.js';
import { createTile, type Polygon } from '../tile.js';
import { bakeTile } from './bake-tile.js';

/** A baked tile with obstacles in it, or undefined if they leave nothing. Floors that the bake left out stay out. */
export function* rebakeTile(
  level: Level,
  baked: NavMeshTile,
  obstacles: readonly Shape[],
): Sliced<NavMeshTile | undefined> {
  const polygons: Polygon[] = [];
  for (const region of yield* bakeTile(level, baked.tileX, baked.tileY, obstacles)) {
    if (region.polygons.some((polygon) => liesOn(baked, polygon))) polygons.push(...region.polygons);
    yield;
  }
  return polygons.length > 0 ? createTile(level, baked.tileX, baked.tileY, polygons) : undefined;
}

/** Goes by the middle of one of the polygon's triangles. */
function liesOn(tile: NavMeshTile, { vertices, triangles }: Polygon): boolean {
  const [a, b, c] = triangles;
  const mean = (axis: number): number =>
    (vertices[a * 3 + axis] + vertices[b * 3 + axis] + vertices[c * 3 + axis]) / 3;
  const point: [number, number, number] = [mean(0), mean(1), mean(2)];
  const result = createGetPolyHeightResult();
  return tile.polys.some((poly, index) => {
    const { success, height } = getPolyHeight(result, tile, poly, index, point);
    return success && Math.abs(height - point[1]) < tile.walkableHeight / 2;
  });
}
