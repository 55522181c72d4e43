import { getTileAt } from 'navcat';
import type { TileChange } from '../../navigation/navigation.js';
import { SURFACE } from '../surface/layout.js';
import type { PolygonTable } from '../surface/polygon-table.js';
import { length, type Bounds } from './polygon-geometry.js';

/** A vertex on a tile's border may lie this far outside it. In metres. */
const ROUNDING = 0.005;

export function boundsOfTile({ navMesh }: PolygonTable, { tileX, tileY }: TileChange): Bounds {
  const { origin, tileWidth: size } = navMesh;
  const [x, z] = [origin[0] + tileX * size, origin[2] + tileY * size];
  return { minX: x - ROUNDING, minZ: z - ROUNDING, maxX: x + size + ROUNDING, maxZ: z + size + ROUNDING };
}

/** The polygons that a commit has removed or added, and those of the eight tiles round each of its tiles. */
export function polygonsAround({ navMesh }: PolygonTable, changes: readonly TileChange[]): Set<number> {
  const polygons = new Set(changes.flatMap(({ removedPolygons }) => removedPolygons));
  for (const { tileX, tileY } of changes)
    for (let y = tileY - 1; y <= tileY + 1; y++)
      for (let x = tileX - 1; x <= tileX + 1; x++)
        for (const polygon of getTileAt(navMesh, x, y, 0)?.polyNodes ?? []) polygons.add(polygon);
  return polygons;
}

/**
 * Gives the polygons of each tile, in square rings from the tile that is nearest to (x, z).
 *
 * @param isTooFar Says whether to leave out whatever is at least this many metres away. Its answer may change meanwhile.
 */
export function* tilesOutward(
  { heap }: PolygonTable,
  x: number,
  z: number,
  isTooFar: (distance: number) => boolean,
): Generator<Uint32Array, void, void> {
  const size = heap.f32[SURFACE.tileSize];
  // In tiles from the grid's corner.
  const atX = (x - heap.f32[SURFACE.tileOrigin]) / size;
  const atZ = (z - heap.f32[SURFACE.tileOrigin + 1]) / size;
  const columns = heap.u32[SURFACE.tileCounts];
  const rows = heap.u32[SURFACE.tileCounts + 1];
  const grid = heap.u32[SURFACE.tiles];
  const middleX = Math.min(Math.max(Math.floor(atX), 0), columns - 1);
  const middleZ = Math.min(Math.max(Math.floor(atZ), 0), rows - 1);

  for (let ring = 0, goesOn = true; goesOn; ring++) {
    goesOn = false;
    for (let row = Math.max(middleZ - ring, 0); row <= Math.min(middleZ + ring, rows - 1); row++) {
      const step = Math.abs(row - middleZ) === ring ? 1 : 2 * ring;
      for (let column = middleX - ring; column <= middleX + ring; column += step) {
        const gap = length(
          Math.max(column - atX, atX - column - 1, 0),
          Math.max(row - atZ, atZ - row - 1, 0),
        );
        if (column < 0 || column >= columns || isTooFar(gap * size)) continue;
        // A grid that has grown has moved.
        if (heap.u32[SURFACE.tiles] !== grid) return;
        goesOn = true;
        const list = heap.u32[grid + row * columns + column];
        if (list) yield heap.u32.slice(list + 1, list + 1 + heap.u32[list]);
      }
    }
  }
}
