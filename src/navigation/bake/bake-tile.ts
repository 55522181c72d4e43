// The bake of one tile, which is Recast's: voxels, erosion, regions, contours, convex polygons, heights.
import { BuildContext, buildPolyMesh, CONTOUR_REG_MASK, MESH_NULL_IDX, WALKABLE_AREA } from 'navcat';
import type { Sliced } from '../../common/sliced.js';
import type { Level } from '../level.js';
import type { Shape } from '../shape.js';
import { MAX_CORNERS, tileCoordinate } from '../tile.js';
import { addDetail } from './detail.js';
import { erode } from './erode.js';
import { FloorHeights } from './floor-heights.js';
import { Outlines, TILE_UNITS, type Fit } from './outlines.js';
import { traceRegions, type Region, type TracedRegion } from './regions.js';
import { joinHoles, ringArea, splitRing, type Ring } from './rings.js';
import { TileGeometry } from './tile-geometry.js';
import { voxelize, type Voxels } from './voxels.js';
import { Walls } from './walls.js';

/** Cells across a voxel of open ground. */
const COARSENESS = { level: 16, sloping: 4 };

/** A smaller region that cannot be fitted is only a sliver between walls. */
const MIN_TANGLED_CELLS = 16;

interface Traced {
  readonly voxels: Voxels;
  readonly walls: Walls;
  readonly regions: readonly TracedRegion[];
}

export function* bakeTile(
  level: Level,
  tileX: number,
  tileY: number,
  obstacles: readonly Shape[],
): Sliced<Region[]> {
  if (level.tiles.list(tileX, tileY).length === 0) return [];
  const geometry = new TileGeometry(level, tileX, tileY);
  yield* geometry.read();
  if (geometry.floors.length === 0) return [];
  const isOpen = obstacles.length + geometry.walls.length + geometry.rims.length === 0;
  const traced = (isOpen && (yield* traceOpenGround(geometry))) || (yield* trace(geometry, obstacles));
  const outlines = new Outlines(geometry, traced.voxels, traced.walls);
  let fitted = yield* fitAll(outlines, traced.regions);
  // A layer can come round beside itself at another height, as on a spiral stair. Its outline then crosses itself.
  if (
    fitted.some(
      ({ isSound, region }) => !isSound && region.area > MIN_TANGLED_CELLS * level.settings.cellSize ** 2,
    )
  )
    fitted = yield* fitAll(outlines, yield* traceRegions(geometry, traced.voxels, 'strips'));
  for (const { id, region, rings } of fitted) {
    const [outline, ...holes] = rings;
    if (!outline) continue;
    const floor = new FloorHeights(geometry, traced.voxels, id, region.lowest === region.highest);
    for (const ring of yield* splitRing(yield* joinHoles(outline, holes))) {
      for (const polygon of toConvex(ring)) {
        const corners = polygon.flatMap((point) => {
          const x = tileCoordinate(level, 'minX', tileX, point.x / TILE_UNITS);
          const z = tileCoordinate(level, 'minZ', tileY, point.z / TILE_UNITS);
          return [x, Math.fround(floor.near(x, z, point.y)), z];
        });
        yield;
        region.polygons.push(yield* addDetail(corners, floor, level.settings));
      }
    }
  }
  return fitted.map(({ region }) => region).filter((region) => region.polygons.length > 0);
}

function* trace(geometry: TileGeometry, obstacles: readonly Shape[]): Sliced<Traced> {
  const voxels = yield* voxelize(geometry, 1);
  const walls = new Walls(geometry, voxels.climb);
  yield* walls.read(obstacles);
  yield* erode(voxels.field, walls, obstacles, geometry.level.settings);
  return { voxels, walls, regions: yield* traceRegions(geometry, voxels, 'layers') };
}

/** A tile without walls or ledges needs few voxels. Returns undefined if a floor ends all the same, for lack of headroom. */
function* traceOpenGround(geometry: TileGeometry): Sliced<Traced | undefined> {
  const voxels = yield* voxelize(geometry, geometry.isLevel ? COARSENESS.level : COARSENESS.sloping);
  const regions = yield* traceRegions(geometry, voxels, 'layers');
  const hasWall = regions.some(({ contours }) =>
    contours.some(({ rawVertices }) =>
      rawVertices.some((value, at) => at % 4 === 3 && !(value & CONTOUR_REG_MASK)),
    ),
  );
  return hasWall ? undefined : { voxels, walls: new Walls(geometry, voxels.climb), regions };
}

function* fitAll(outlines: Outlines, regions: readonly TracedRegion[]): Sliced<(TracedRegion & Fit)[]> {
  const fitted: (TracedRegion & Fit)[] = [];
  for (const region of regions) fitted.push({ ...region, ...(yield* outlines.fit(region.contours)) });
  return fitted;
}

/** Has navcat cut a ring into convex polygons. */
function toConvex(ring: Ring): Ring[] {
  if (ring.length < 3) return [];
  const vertices = ring.flatMap(({ x, z }) => [x, 0, z, 0]);
  const contour = {
    vertices,
    nVertices: ring.length,
    rawVertices: [],
    nRawVertices: 0,
    reg: 1,
    area: WALKABLE_AREA,
  };
  const grid = {
    cellSize: 1,
    cellHeight: 1,
    width: TILE_UNITS,
    height: TILE_UNITS,
    borderSize: 0,
    maxError: 0,
  };
  const mesh = buildPolyMesh(
    BuildContext.create(),
    { ...grid, contours: [contour], bounds: [0, 0, 0, 0, 0, 0] },
    MAX_CORNERS,
  );
  const pointOf = (vertex: number): Ring[number] =>
    ring.find(({ x, z }) => x === mesh.vertices[vertex * 3] && z === mesh.vertices[vertex * 3 + 2])!;
  return Array.from({ length: mesh.nPolys }, (_, polygon) =>
    mesh.polys
      .slice(polygon * MAX_CORNERS, (polygon + 1) * MAX_CORNERS)
      .filter((vertex) => vertex !== MESH_NULL_IDX)
      .map(pointOf),
  ).filter((polygon) => ringArea(polygon) > 0);
}
