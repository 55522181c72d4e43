import { checkBoolean, checkOptions } from '../common/check.js';
import { bakeLevel } from './bake/bake-level.js';
import { createLevel } from './level.js';
import { Navigation } from './navigation.js';
import { readGeometry, type LevelGeometry } from './read-geometry.js';
import { runSliced, type NavigationTaskOptions } from './run-sliced.js';
import { readSettings, SETTING_NAMES, TILE_CELLS, type NavigationSettings } from './settings.js';

export interface NavigationOptions extends Partial<NavigationSettings>, NavigationTaskOptions {
  /**
   * True keeps every floor. By default the mesh leaves out the insides of closed buildings, roofs that nothing leads to,
   * and islands of less than 16 square radii.
   */
  keepIslands?: boolean;
}

/** The parts of the progress bar at which the tiles start and end. */
const TILES_FROM = 0.02;
const TILES_TO = 0.97;

/**
 * Bakes a level's triangles into a navigation mesh, in slices that leave the page responsive. Leave the arrays as they
 * are until the promise has resolved.
 *
 * @example
 * const navigation = await createNavigation({ positions, indices }, { agentRadius: 0.25 });
 * const agents = await createAgents(engine, { navigation });
 */
export async function createNavigation(
  level: LevelGeometry | readonly LevelGeometry[],
  options: NavigationOptions = {},
): Promise<Navigation> {
  const operation = 'createNavigation';
  checkOptions(operation, options, [...SETTING_NAMES, 'keepIslands', 'signal', 'onProgress']);
  const settings = readSettings(operation, options);
  const { keepIslands = false } = options;
  checkBoolean(operation, 'keepIslands', keepIslands);
  return runSliced(operation, options, function* (report) {
    const mesh = yield* readGeometry(level, TILE_CELLS * settings.cellSize);
    const tiled = yield* createLevel(operation, mesh, settings);
    const onTile = (share: number): void => report(TILES_FROM + (TILES_TO - TILES_FROM) * share);
    return new Navigation(tiled, yield* bakeLevel(tiled, keepIslands, onTile));
  });
}
