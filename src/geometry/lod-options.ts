import { checkInteger, checkNumber, checkOptions, invalidArgument } from '../common/check.js';
import { givenName } from '../common/renamed-option.js';
import type { Mesh } from '../index.js';

/** How coarser meshes are made from the character's own. */
export interface SimplifyOptions {
  /** A level is used once its error is below this share of the screen's height. Default 0.001: a pixel at 1080p. */
  error?: number;
  /** No further level is made once the whole character has this few triangles. Default 60. */
  minTriangles?: number;
  /** @deprecated Use `minTriangles`. */
  leastTriangles?: number;
  /** The maximum number of levels, the full mesh included, from 1 to 8. Default 6. */
  levels?: number;
}

/** A level of detail of your own. */
export interface LodLevel {
  /** Bound like the character's own. A mesh with the name of one of the character's parts is hidden with that part. */
  meshes: readonly Mesh[];
  /** The level is used when the character is smaller than this share of the screen's height. */
  below: number;
}

/**
 * Mesh levels of detail. `true` simplifies the character's meshes, and settings say how. A list gives your own
 * coarser levels, finest first. `false` always draws the full meshes.
 */
export type LodOption = boolean | SimplifyOptions | readonly LodLevel[];

type SimplifySettings = Required<Omit<SimplifyOptions, 'leastTriangles'>>;

/** A `LodOption` that has been checked. `false` is an empty list. */
export type LodSettings = SimplifySettings | LodLevel[];

const MAX_LEVELS = 8;
const DEFAULTS: SimplifySettings = { error: 0.001, minTriangles: 60, levels: 6 };

export function lodSettings(operation: string, lod: LodOption): LodSettings {
  if (typeof lod === 'boolean') return lod ? DEFAULTS : [];
  if (Array.isArray(lod)) return checkLevels(operation, lod);
  if (typeof lod !== 'object' || lod === null)
    throw invalidArgument(operation, 'lod', 'true, false, settings or a list of levels', lod);
  checkOptions(operation, lod, [...Object.keys(DEFAULTS), 'leastTriangles']);
  const options = lod as SimplifyOptions;
  const trianglesName = givenName(operation, options, 'minTriangles', 'leastTriangles');
  const {
    error = DEFAULTS.error,
    [trianglesName]: minTriangles = DEFAULTS.minTriangles,
    levels = DEFAULTS.levels,
  } = options;
  return {
    error: checkNumber(operation, 'lod.error', error, 0, 1),
    minTriangles: checkNumber(operation, `lod.${trianglesName}`, minTriangles, 1),
    levels: checkInteger(operation, 'lod.levels', levels, 1, MAX_LEVELS),
  };
}

export function isSameLod(a: LodSettings, b: LodSettings): boolean {
  if (!Array.isArray(a) && !Array.isArray(b))
    return a.error === b.error && a.minTriangles === b.minTriangles && a.levels === b.levels;
  if (!Array.isArray(a) || !Array.isArray(b) || a.length !== b.length) return false;
  return a.every(({ meshes, below }, at) => below === b[at].below && isSameList(meshes, b[at].meshes));
}

export function isSameList<T>(a: readonly T[], b: readonly T[]): boolean {
  return a.length === b.length && a.every((item, at) => item === b[at]);
}

function checkLevels(operation: string, levels: readonly LodLevel[]): LodLevel[] {
  if (levels.length >= MAX_LEVELS)
    throw invalidArgument(operation, 'lod', `at most ${MAX_LEVELS - 1} coarser levels`, levels);
  return levels.map((level, at) => {
    checkOptions(operation, level, ['meshes', 'below']);
    if (!Array.isArray(level.meshes) || !level.meshes.every((mesh) => mesh?.indices instanceof Uint32Array))
      throw invalidArgument(operation, `lod[${at}].meshes`, 'a list of meshes', level.meshes);
    const below = checkNumber(operation, `lod[${at}].below`, level.below, 0, levels[at - 1]?.below);
    return { meshes: [...level.meshes], below };
  });
}
