// The bake of one tile, by navcat's stages: voxels, erosion, regions, contours, convex polygons, heights.
import {
  BuildContext,
  CONTOUR_REG_MASK,
  erodeWalkableArea,
  markConvexPolyArea,
  NULL_AREA,
  type BuildContextState,
} from 'navcat';
import type { Sliced } from '../../common/sliced.js';
import type { Level } from '../level.js';
import { erodedCells } from '../settings.js';
import { blockedHeights, footprint, type Shape } from '../shape.js';
import { moveSpansToFloor } from './floor-height.js';
import { buildPolygons } from './polygons.js';
import { traceRegions, type Region, type TracedRegion } from './regions.js';
import { TileGeometry } from './tile-geometry.js';
import { voxelize, type Voxels } from './voxels.js';

/** Cells across a voxel of open ground. */
const COARSENESS = { level: 16, sloping: 4 };
/** A little over half a cell's diagonal: an obstacle that is this much wider covers a cell's centre wherever it is. */
const COVER_CELLS = 0.72;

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
  const isOpen = obstacles.length + geometry.walls.length === 0 && !geometry.hasLedge;
  return (isOpen && (yield* bakeOpenGround(geometry))) || (yield* bakeWithWalls(geometry, obstacles));
}

/** A tile without walls or ledges needs few voxels. Returns undefined if a floor ends all the same, for lack of headroom. */
function* bakeOpenGround(geometry: TileGeometry): Sliced<Region[] | undefined> {
  const context = BuildContext.create();
  const voxels = yield* voxelize(geometry, geometry.isLevel ? COARSENESS.level : COARSENESS.sloping);
  const traced = yield* traceRegions(context, geometry, voxels, 'layers');
  const hasWall = traced.some(({ outline }) =>
    outline.contours.some(({ rawVertices }) =>
      rawVertices.some((value, at) => at % 4 === 3 && !(value & CONTOUR_REG_MASK)),
    ),
  );
  return hasWall ? undefined : yield* fillRegions(context, geometry, voxels, traced);
}

function* bakeWithWalls(geometry: TileGeometry, obstacles: readonly Shape[]): Sliced<Region[]> {
  const { settings } = geometry.level;
  const voxels = yield* voxelize(geometry, 1);
  for (const shape of obstacles) {
    const corners = footprint(shape, COVER_CELLS * settings.cellSize, settings.cellSize);
    markConvexPolyArea(corners, ...blockedHeights(shape, settings.agentHeight), NULL_AREA, voxels.field);
    yield;
  }
  erodeWalkableArea(erodedCells(settings), voxels.field);
  yield;

  const context = BuildContext.create();
  const layers = yield* traceRegions(context, geometry, voxels, 'layers');
  const regions = yield* fillRegions(context, geometry, voxels, layers);
  if (context.logs.length === 0) return regions;
  // A layer can come round beside itself at another height, as on a spiral stair. navcat cannot fill such an outline.
  const strips = yield* traceRegions(context, geometry, voxels, 'strips');
  return yield* fillRegions(context, geometry, voxels, strips);
}

function* fillRegions(
  context: BuildContextState,
  geometry: TileGeometry,
  voxels: Voxels,
  traced: readonly TracedRegion[],
): Sliced<Region[]> {
  const isLevel = ({ region }: TracedRegion): boolean => region.lowest === region.highest;
  if (!traced.every(isLevel)) yield* moveSpansToFloor(geometry, voxels);
  for (const each of traced) {
    each.region.polygons.push(
      ...(yield* buildPolygons(context, geometry, voxels, each.outline, isLevel(each))),
    );
    yield;
  }
  return traced.map(({ region }) => region).filter((region) => region.polygons.length > 0);
}
