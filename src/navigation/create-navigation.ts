import { generateTiledNavMesh } from 'navcat/blocks';
import { Navigation } from './navigation.js';

/** Triangles in world space. */
export interface LevelGeometry {
  /** xyz for each vertex. */
  positions: ArrayLike<number>;
  /** Three for each triangle. Default: the vertices in order. */
  indices?: ArrayLike<number>;
}

export interface NavigationOptions {
  /** Metres that the mesh keeps from walls. Default 0.25. */
  agentRadius?: number;
  /** Metres of headroom. Default: 7.2 radii. */
  agentHeight?: number;
}

/** Bakes a level's triangles into a navigation mesh. */
export async function createNavigation(
  level: LevelGeometry,
  options: NavigationOptions = {},
): Promise<Navigation> {
  const { agentRadius = 0.25, agentHeight = agentRadius * 7.2 } = options;
  const indices = level.indices ?? Array.from({ length: level.positions.length / 3 }, (_, i) => i);
  const origin: [number, number, number] = [Infinity, Infinity, Infinity];
  for (let i = 0; i < level.positions.length; i++)
    origin[i % 3] = Math.min(origin[i % 3], Math.floor(level.positions[i]));
  const positions = Array.from(level.positions, (value, i) => value - origin[i % 3]);
  const cellSize = agentRadius / 2;
  const cellHeight = agentRadius / 25;
  const { navMesh } = generateTiledNavMesh(
    { positions, indices },
    {
      cellSize,
      cellHeight,
      tileSizeVoxels: 128,
      tileSizeWorld: 128 * cellSize,
      walkableRadiusVoxels: 2,
      walkableRadiusWorld: agentRadius,
      walkableClimbVoxels: 40,
      walkableClimbWorld: 40 * cellHeight,
      walkableHeightVoxels: Math.ceil(agentHeight / cellHeight),
      walkableHeightWorld: agentHeight,
      walkableSlopeAngleDegrees: 45,
      borderSize: 5,
      minRegionArea: 8,
      mergeRegionArea: 400,
      maxSimplificationError: 1.1,
      maxEdgeLength: 0,
      maxVerticesPerPoly: 6,
      detailSampleDistance: 4 * cellSize,
      detailSampleMaxError: 0.05,
    },
  );
  return new Navigation(navMesh, origin, agentRadius, agentHeight);
}
