import { checkNumber } from '../common/check.js';

/** Who walks, and how finely the level is read. Lengths are in world units, and the defaults assume metres. */
export interface NavigationSettings {
  /** How far the mesh keeps from walls and ledges. Default 0.25. */
  agentRadius: number;
  /** The headroom that a floor needs. Default 1.8, kept between 4 and 9 radii. */
  agentHeight: number;
  /** The highest step that is walked up or down. Default: 2/9 of the height, which is 0.4. At most half the height. */
  maxStep: number;
  /** Radians. Anything steeper is a wall. Default π/4, and at most π/3. */
  maxSlope: number;
  /**
   * The width of a voxel, from 0.25 to 2 radii. Default: half a radius. Half the size finds narrower gaps, and takes four
   * times as long.
   */
  cellSize: number;
  /** How far the mesh's height may be from uneven ground. Default: 1/45 of the height, which is 0.04. */
  maxHeightError: number;
}

export const SETTING_NAMES = [
  'agentRadius',
  'agentHeight',
  'maxStep',
  'maxSlope',
  'cellSize',
  'maxHeightError',
] as const;

/**
 * A tile's width in cells. navcat's stages cannot pause, and at this size the longest takes about 2 ms. Stored levels
 * depend on it.
 */
export const TILE_CELLS = 96;

/** Checks the settings, and fills in the defaults. */
export function readSettings(operation: string, options: Partial<NavigationSettings>): NavigationSettings {
  const read = (name: keyof NavigationSettings, fallback: number, min: number, max: number): number =>
    checkNumber(operation, name, options[name] === undefined ? fallback : options[name], min, max);
  const radius = read('agentRadius', 0.25, 0.001, 1000);
  const usualHeight = Math.min(Math.max(1.8, 4 * radius), 9 * radius);
  const height = read('agentHeight', usualHeight, radius, 100 * radius);
  return {
    agentRadius: radius,
    agentHeight: height,
    maxStep: read('maxStep', (height * 2) / 9, 0, height / 2),
    maxSlope: read('maxSlope', Math.PI / 4, 0, Math.PI / 3),
    cellSize: read('cellSize', radius / 2, radius / 4, 2 * radius),
    maxHeightError: read('maxHeightError', height / 45, height / 1000, height),
  };
}

/** The cells that are taken from the edge of every floor. With only one, navcat's mesh would touch a wall's corners. */
export function erodedCells({ agentRadius, cellSize }: NavigationSettings): number {
  return Math.max(Math.ceil(agentRadius / cellSize - 1e-6), 2);
}

/** How far beyond a tile its bake looks, in cells. A wall that is farther away cannot touch it. */
export function borderCells(settings: NavigationSettings): number {
  return erodedCells(settings) + 2;
}
