import type { NavMesh } from 'navcat';
import { PhalanxError } from '../../common/errors.js';
import type { Sliced } from '../../common/sliced.js';
import type { Level } from '../level.js';
import { linkTile } from '../link-tile.js';
import { createEmptyMesh, createTile } from '../tile.js';
import { bakeTile } from './bake-tile.js';
import { findUnwanted, type BakedTile } from './islands.js';
import type { Region } from './regions.js';

/** Bakes every tile. `onTile` gets the share of the tiles that are done. */
export function* bakeLevel(
  level: Level,
  keepIslands: boolean,
  onTile: (share: number) => void,
): Sliced<NavMesh> {
  const { columns, rows } = level.tiles;
  const everything = createEmptyMesh(level);
  const tiles: BakedTile[] = [];
  for (let index = 0; index < columns * rows; index++) {
    const [tileX, tileY] = [index % columns, Math.floor(index / columns)];
    const regions = yield* bakeTile(level, tileX, tileY, []);
    const baked = yield* addRegions(everything, level, tileX, tileY, regions);
    if (baked) tiles.push(baked);
    onTile((index + 1) / (columns * rows));
  }
  if (tiles.length === 0) throw nothingWalkable(level);
  if (keepIslands) return everything;

  const unwanted = yield* findUnwanted(everything, tiles, level.settings);
  if (unwanted.size === 0) return everything;
  // A new mesh, so that its polygons' indices have no gaps and are those of a stored copy.
  const navMesh = createEmptyMesh(level);
  for (const { tile, regions } of tiles)
    yield* addRegions(
      navMesh,
      level,
      tile.tileX,
      tile.tileY,
      regions.filter((region) => !unwanted.has(region)),
    );
  return navMesh.nodes.length > 0 ? navMesh : everything;
}

function* addRegions(
  navMesh: NavMesh,
  level: Level,
  tileX: number,
  tileY: number,
  regions: readonly Region[],
): Sliced<BakedTile | undefined> {
  yield;
  if (regions.length === 0) return undefined;
  const tile = createTile(
    level,
    tileX,
    tileY,
    regions.flatMap((region) => region.polygons),
  );
  yield;
  linkTile(navMesh, tile);
  return { tile, regions };
}

function nothingWalkable({ settings }: Level): PhalanxError {
  const { agentRadius, agentHeight, maxSlope } = settings;
  return new PhalanxError(
    'invalid-argument',
    `createNavigation: nothing in the level is walkable. A floor must slope by at most ${Math.round((maxSlope * 180) / Math.PI)}°, ` +
      `be wider than ${2 * agentRadius} and have ${agentHeight} of headroom. Check that y is up, and the level's units.`,
  );
}
