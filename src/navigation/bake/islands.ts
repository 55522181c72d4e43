// Finds the floors that nobody means to be walked on. Voxels see only surfaces, so the ground inside a solid building
// is a floor to them, and so is its roof. An *island* is all the regions that are connected to each other.
import type { NavMesh, NavMeshTile } from 'navcat';
import type { Sliced } from '../../common/sliced.js';
import type { NavigationSettings } from '../settings.js';
import type { Region } from './regions.js';

export interface BakedTile {
  readonly tile: NavMeshTile;
  /** The tile's polygons are theirs, in order. */
  readonly regions: readonly Region[];
}

interface Island {
  readonly regions: Region[];
  area: number;
  openArea: number;
  /** The part of the area that faces up. */
  upArea: number;
  lowest: number;
}

/** In square radii: a square metre by default. A table's top is smaller. */
const MIN_AREA = 16;
/** In square radii: 64 m square by default. Anything larger is taken for ground, such as a town on a rock. */
const MAX_ROOF_AREA = 256 ** 2;

/** The regions to leave out. The tiles must be in the mesh. */
export function* findUnwanted(
  navMesh: NavMesh,
  tiles: readonly BakedTile[],
  { agentRadius, agentHeight }: NavigationSettings,
): Sliced<Set<Region>> {
  const islandOf = yield* findIslands(navMesh, tiles);
  const islands = [...new Set(islandOf.values())].sort((a, b) => a.lowest - b.lowest);
  const isCovered = (region: Region): boolean => islandOf.get(region)!.openArea === 0;

  // A floor is inside a building if it is wholly covered, and there is open ground beside it that it does not lead to.
  const buildings = new Set<Island>();
  for (const { regions } of tiles) {
    const open = regions.filter((region) => !isCovered(region));
    for (const region of regions.filter(isCovered)) {
      const isBeside = (other: Region): boolean =>
        other.lowest < region.highest + agentHeight / 2 && other.highest > region.lowest - agentHeight / 2;
      if (open.some(isBeside)) buildings.add(islandOf.get(region)!);
    }
    yield;
  }

  const isOverBuildings = (island: Island): boolean => {
    let [inside, outside] = [0, 0];
    for (const [below, area] of island.regions.flatMap((region) => [...region.areaOver])) {
      const under = islandOf.get(below);
      if (under && buildings.has(under) && island.lowest > under.lowest + agentHeight / 2) inside += area;
      else outside += area;
    }
    return inside > outside;
  };
  const isUpright = islands.some((island) => island.openArea > 0 && island.upArea > island.area / 2);
  const largest = islands.reduce((area, island) => Math.max(area, island.area), 0);
  const unwanted = new Set<Region>();
  for (const island of islands) {
    // The islands come from the lowest up, so whatever is above a storey follows it.
    if (island.area < MAX_ROOF_AREA * agentRadius ** 2 && isOverBuildings(island)) buildings.add(island);
    const isUnderside = isUpright && island.openArea === 0 && island.upArea < island.area / 2;
    const isTiny = island.area < Math.min(MIN_AREA * agentRadius ** 2, largest);
    if (buildings.has(island) || isUnderside || isTiny)
      for (const region of island.regions) unwanted.add(region);
    yield;
  }
  return unwanted;
}

function* findIslands(navMesh: NavMesh, tiles: readonly BakedTile[]): Sliced<Map<Region, Island>> {
  const regionOf: Region[] = [];
  const nodesOf = new Map<Region, number[]>();
  for (const { tile, regions } of tiles) {
    let first = 0;
    for (const region of regions) {
      const nodes = tile.polyNodes.slice(first, (first += region.polygons.length));
      nodesOf.set(region, nodes);
      for (const node of nodes) regionOf[node] = region;
    }
    yield;
  }

  const islandOf = new Map<Region, Island>();
  for (const start of nodesOf.keys()) {
    if (islandOf.has(start)) continue;
    const island: Island = { regions: [start], area: 0, openArea: 0, upArea: 0, lowest: Infinity };
    islandOf.set(start, island);
    for (const region of island.regions) {
      island.area += region.area;
      island.openArea += region.openArea;
      island.upArea += region.facesUp ? region.area : 0;
      island.lowest = Math.min(island.lowest, region.lowest);
      for (const link of nodesOf.get(region)!.flatMap((node) => navMesh.nodes[node].links)) {
        const neighbor = regionOf[navMesh.links[link].toNodeIndex];
        if (islandOf.has(neighbor)) continue;
        islandOf.set(neighbor, island);
        island.regions.push(neighbor);
      }
      yield;
    }
  }
  return islandOf;
}
