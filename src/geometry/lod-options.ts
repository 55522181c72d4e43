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
  /**
   * The maximum number of levels, the full mesh included, from 1 to 8. Default 6. Or your own coarser levels, finest
   * first, in place of generated ones.
   */
  levels?: number | readonly LodLevel[];
  /** Whether characters cast their shadows with a coarser level than they are drawn with. Default true. */
  coarseShadows?: boolean;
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

/** A `LodOption` that has been checked. `false` is an empty list of levels. */
export type LodSettings = Required<Omit<SimplifyOptions, 'leastTriangles'>>;

const MAX_LEVELS = 8;
const DEFAULTS: LodSettings = { error: 0.001, minTriangles: 60, levels: 6, coarseShadows: true };

export function lodSettings(operation: string, lod: LodOption): LodSettings {
  if (typeof lod === 'boolean') return lod ? DEFAULTS : { ...DEFAULTS, levels: [] };
  if (Array.isArray(lod)) return { ...DEFAULTS, levels: checkLevels(operation, 'lod', lod) };
  if (typeof lod !== 'object' || lod === null)
    throw invalidArgument(operation, 'lod', 'true, false, settings or a list of levels', lod);
  checkOptions(operation, lod, [...Object.keys(DEFAULTS), 'leastTriangles']);
  const options = lod as SimplifyOptions;
  const trianglesName = givenName(operation, options, 'minTriangles', 'leastTriangles');
  const {
    error = DEFAULTS.error,
    [trianglesName]: minTriangles = DEFAULTS.minTriangles,
    levels = DEFAULTS.levels,
    coarseShadows = DEFAULTS.coarseShadows,
  } = options;
  if (typeof coarseShadows !== 'boolean')
    throw invalidArgument(operation, 'lod.coarseShadows', 'true or false', coarseShadows);
  return {
    error: checkNumber(operation, 'lod.error', error, 0, 1),
    minTriangles: checkNumber(operation, `lod.${trianglesName}`, minTriangles, 1),
    levels: Array.isArray(levels)
      ? checkLevels(operation, 'lod.levels', levels)
      : checkInteger(operation, 'lod.levels', levels as number, 1, MAX_LEVELS),
    coarseShadows,
  };
}

export function isSameLod(a: LodSettings, b: LodSettings): boolean {
  const [first, second] = [a.levels, b.levels];
  if (a.coarseShadows !== b.coarseShadows) return false;
  if (typeof first === 'number' || typeof second === 'number')
    return first === second && a.error === b.error && a.minTriangles === b.minTriangles;
  return (
    first.length === second.length &&
    first.every(
      ({ meshes, below }, at) => below === second[at].below && isSameList(meshes, second[at].meshes),
    )
  );
}

export function isSameList<T>(a: readonly T[], b: readonly T[]): boolean {
  return a.length === b.length && a.every((item, at) => item === b[at]);
}

function checkLevels(operation: string, what: string, levels: readonly LodLevel[]): LodLevel[] {
  if (levels.length >= MAX_LEVELS)
    throw invalidArgument(operation, what, `at most ${MAX_LEVELS - 1} coarser levels`, levels);
  return levels.map((level, at) => {
    checkOptions(operation, level, ['meshes', 'below']);
    if (!Array.isArray(level.meshes) || !level.meshes.every((mesh) => mesh?.indices instanceof Uint32Array))
      throw invalidArgument(operation, `${what}[${at}].meshes`, 'a list of meshes', level.meshes);
    const below = checkNumber(operation, `${what}[${at}].below`, level.below, 0, levels[at - 1]?.below);
    return { meshes: [...level.meshes], below };
  });
}
