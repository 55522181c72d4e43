// Converts between plain polygons, which the bake makes and a file stores, and navcat's tiles.
import { buildTile, createNavMesh, polygonsToNavMeshTilePolys, type NavMesh, type NavMeshTile } from 'navcat';
import type { Level } from './level.js';

export const MAX_CORNERS = 6;

/** A convex polygon of the mesh, in level space. Its numbers are exact as 32-bit floats. */
export interface Polygon {
  readonly cornerCount: number;
  /** xyz of the corners, counter-clockwise from above, and then of the vertices that only add height. */
  readonly vertices: readonly number[];
  /** navcat's detail triangles: three of those vertices, and flags for the edges that are on the polygon's outline. */
  readonly triangles: readonly number[];
}

export function createEmptyMesh({ tiles }: Level): NavMesh {
  return {
    ...createNavMesh(),
    origin: [tiles.minX, 0, tiles.minZ],
    tileWidth: tiles.size,
    tileHeight: tiles.size,
  };
}

/** The x or z of a place in a tile. Two tiles get the same number for a place on their border. */
export function tileCoordinate({ tiles }: Level, axis: 'minX' | 'minZ', tile: number, share: number): number {
  return Math.fround(tiles[axis] + (tile + share) * tiles.size);
}

/** Joins polygons where they have corners in common. There must be at least one. */
export function createTile(
  level: Level,
  tileX: number,
  tileY: number,
  polygons: readonly Polygon[],
): NavMeshTile {
  const vertices: number[] = [];
  const vertexIndices = new Map<string, number>();
  const cornerIndex = (polygon: Polygon, corner: number): number => {
    const point = polygon.vertices.slice(corner * 3, corner * 3 + 3);
    const key = point.join();
    if (!vertexIndices.has(key)) vertexIndices.set(key, vertices.push(...point) / 3 - 1);
    return vertexIndices.get(key)!;
  };
  const outlines = polygons.map((polygon) => ({
    vertices: Array.from({ length: polygon.cornerCount }, (_, corner) => cornerIndex(polygon, corner)),
    flags: 1,
    area: 0,
  }));

  const detailVertices: number[] = [];
  const detailTriangles: number[] = [];
  let [minY, maxY] = [Infinity, -Infinity];
  const detailMeshes = polygons.map(({ cornerCount, vertices, triangles }) => {
    const [verticesBase, trianglesBase] = [detailVertices.length / 3, detailTriangles.length / 4];
    for (let at = cornerCount * 3; at < vertices.length; at++) detailVertices.push(vertices[at]);
    for (const value of triangles) detailTriangles.push(value);
    for (let at = 1; at < vertices.length; at += 3) {
      minY = Math.min(minY, vertices[at]);
      maxY = Math.max(maxY, vertices[at]);
    }
    const verticesCount = vertices.length / 3 - cornerCount;
    return { verticesBase, verticesCount, trianglesBase, trianglesCount: triangles.length / 4 };
  });

  const x = (share: number): number => tileCoordinate(level, 'minX', tileX, share);
  const z = (share: number): number => tileCoordinate(level, 'minZ', tileY, share);
  const bounds: NavMeshTile['bounds'] = [x(0), minY, z(0), x(1), maxY, z(1)];
  const { agentRadius, agentHeight, cellSize } = level.settings;
  return buildTile({
    ...polygonsToNavMeshTilePolys(outlines, vertices, 1, bounds),
    detailMeshes,
    detailVertices,
    detailTriangles,
    tileX,
    tileY,
    tileLayer: 0,
    bounds,
    cellSize,
    cellHeight: cellSize,
    walkableHeight: agentHeight,
    walkableRadius: agentRadius,
    walkableClimb: borderTolerance(agentHeight),
  });
}

/** navcat links edges on a tile's border whose heights are within twice this. */
function borderTolerance(agentHeight: number): number {
  return agentHeight / 5;
}

export function polygonOf(tile: NavMeshTile, index: number): Polygon {
  const corners = tile.polys[index].vertices;
  const { verticesBase, verticesCount, trianglesBase, trianglesCount } = tile.detailMeshes[index];
  return {
    cornerCount: corners.length,
    vertices: corners
      .flatMap((corner) => tile.vertices.slice(corner * 3, corner * 3 + 3))
      .concat(tile.detailVertices.slice(verticesBase * 3, (verticesBase + verticesCount) * 3)),
    triangles: tile.detailTriangles.slice(trianglesBase * 4, (trianglesBase + trianglesCount) * 4),
  };
}

/** The offsets in `vertices` of the three corners of each detail triangle. */
export function* trianglesOf({ triangles }: Polygon): Generator<number[]> {
  for (let at = 0; at < triangles.length; at += 4)
    yield [triangles[at] * 3, triangles[at + 1] * 3, triangles[at + 2] * 3];
}

/** The area of a triangle seen from above. It is positive if the triangle is counter-clockwise. */
export function areaFromAbove(positions: ArrayLike<number>, a: number, b: number, c: number): number {
  const across = (positions[b + 2] - positions[a + 2]) * (positions[c] - positions[a]);
  return (across - (positions[b] - positions[a]) * (positions[c + 2] - positions[a + 2])) / 2;
}
