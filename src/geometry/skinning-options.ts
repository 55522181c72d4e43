// In: a crowd's geometry and the `skinning` option. Out: the same geometry, whose finer levels say how they are skinned.
import { cached } from '../common/cached.js';
import { checkBoolean, checkNumber, checkOptions, invalidArgument } from '../common/check.js';
import type { CrowdGeometry } from './crowd-geometry.js';

/** Dearer ways to skin the characters that are near. */
export interface SkinningOptions {
  /** Blends joints as dual quaternions, so that a twisted or bent limb keeps its volume. Default false. */
  dualQuaternion?: boolean;
  /** With 8, a mesh's `extraInfluences` count too. Default 4. */
  influences?: 4 | 8;
  /** They apply to each mesh level that serves characters larger than this share of the screen's height. Default 0.1. */
  above?: number;
}

export type SkinningSettings = Required<SkinningOptions>;

export function skinningSettings(operation: string, options: SkinningOptions = {}): SkinningSettings {
  if (typeof options !== 'object' || options === null)
    throw invalidArgument(operation, 'skinning', 'settings, such as { dualQuaternion: true }', options);
  checkOptions(operation, options, ['dualQuaternion', 'influences', 'above']);
  const { dualQuaternion = false, influences = 4, above = 0.1 } = options;
  if (influences !== 4 && influences !== 8)
    throw invalidArgument(operation, 'skinning.influences', '4 or 8', influences);
  return {
    dualQuaternion: checkBoolean(operation, 'skinning.dualQuaternion', dualQuaternion),
    influences,
    above: checkNumber(operation, 'skinning.above', above, 0),
  };
}

const variantsByGeometry = new WeakMap<CrowdGeometry, Map<string, CrowdGeometry>>();

/** Equal settings give the same object, which shares its arrays with `geometry`. */
export function withSkinning(geometry: CrowdGeometry, settings: SkinningSettings): CrowdGeometry {
  const { dualQuaternion, influences, above } = settings;
  if (!dualQuaternion && influences === 4) return geometry;
  const isNear = (level: number): boolean => level === 0 || geometry.levels[level - 1].minScreenSize > above;
  const variants = cached(variantsByGeometry, geometry, () => new Map<string, CrowdGeometry>());
  return cached(variants, `${dualQuaternion} ${influences} ${above}`, () => ({
    ...geometry,
    batches: geometry.batches.map((batch) => {
      const skinning = { dualQuaternion, influences: batch.extraJoints ? influences : 4 } as const;
      const isPlain = !isNear(batch.level) || (!dualQuaternion && skinning.influences === 4);
      return isPlain ? batch : { ...batch, skinning };
    }),
  }));
}
