// Has navcat cut a contour into convex polygons and add their detail, and then puts the vertices on the true floor.
import {
  BuildContext,
  buildPolyMesh,
  buildPolyMeshDetail,
  MESH_NULL_IDX,
  type BuildContextState,
  type ContourSet,
  type PolyMesh,
  type PolyMeshDetail,
} from 'navcat';
import type { Sliced } from '../../common/sliced.js';
import { areaFromAbove, MAX_CORNERS, tileCoordinate, type Polygon } from '../tile.js';
import { floorHeight } from './floor-height.js';
import type { TileGeometry } from './tile-geometry.js';
import type { Voxels } from './voxels.js';

/**
 * Voxels between the heights that navcat compares. A little over a whole number puts a tile's samples on the grid.
 * `none` is more than a tile, since navcat loops for ever on 0.
 */
const SAMPLE_VOXELS = { fine: 2.0001, coarse: 2.0001, none: 1000 };

/** @param isLevel Whether all the contours' spans are at one height, so that their polygons need no detail. */
export function* buildPolygons(
  context: BuildContextState,
  geometry: TileGeometry,
  voxels: Voxels,
  contours: ContourSet,
  isLevel: boolean,
): Sliced<Polygon[]> {
  const { level, tileX, tileY } = geometry;
  const mesh = buildPolyMesh(context, contours, MAX_CORNERS);
  const onFloor = (x: number, y: number, z: number): number[] =>
    [x, floorHeight(geometry, voxels, x, y, z), z].map(Math.fround);
  const corners: number[][] = [];
  for (let at = 0; at < mesh.vertices.length; at += 3) {
    const corner = onFloor(
      tileCoordinate(level, 'minX', tileX, mesh.vertices[at] / contours.width),
      mesh.bounds[1] + mesh.vertices[at + 1] * mesh.cellHeight,
      tileCoordinate(level, 'minZ', tileY, mesh.vertices[at + 2] / contours.height),
    );
    corners.push(corner);
    mesh.vertices[at + 1] = Math.round((corner[1] - mesh.bounds[1]) / mesh.cellHeight);
  }
  const polygons: Polygon[] = [];
  for (let index = 0; index < mesh.nPolys; index++) {
    yield;
    const polys = mesh.polys.slice(index * MAX_CORNERS, (index + 1) * MAX_CORNERS);
    const vertices = polys.flatMap((vertex) => (vertex === MESH_NULL_IDX ? [] : corners[vertex]));
    const cornerCount = vertices.length / 3;
    // One polygon at a time, since navcat cannot pause.
    const single = { ...mesh, polys, nPolys: 1, regions: [mesh.regions[index]] };
    const detail = buildDetail(single, geometry, voxels, isLevel);
    for (let at = cornerCount * 3; at < detail.vertices.length; at += 3)
      vertices.push(...onFloor(detail.vertices[at], detail.vertices[at + 1], detail.vertices[at + 2]));
    const triangles = withoutSlivers(vertices, detail.triangles, level.settings.cellSize);
    if (triangles.length > 0) polygons.push({ cornerCount, vertices, triangles });
  }
  return polygons;
}

function buildDetail(
  mesh: PolyMesh,
  { level }: TileGeometry,
  { field }: Voxels,
  isLevel: boolean,
): PolyMeshDetail {
  const { cellSize, maxHeightError } = level.settings;
  const voxels = SAMPLE_VOXELS[isLevel ? 'none' : field.cellSize > cellSize ? 'coarse' : 'fine'];
  return buildPolyMeshDetail(BuildContext.create(), mesh, field, voxels * field.cellSize, maxHeightError);
}

/** navcat makes triangles of vertices that are all on one edge. Seen from above they have no area, and so no height. */
function withoutSlivers(vertices: number[], triangles: number[], cellSize: number): number[] {
  const kept: number[] = [];
  for (let at = 0; at < triangles.length; at += 4) {
    const [a, b, c, flags] = triangles.slice(at, at + 4);
    if (areaFromAbove(vertices, a * 3, b * 3, c * 3) > 0.02 * cellSize ** 2) kept.push(a, b, c, flags);
  }
  return kept;
}
