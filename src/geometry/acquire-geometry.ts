import { checkOptions, invalidArgument } from '../common/check.js';
import { PhalanxError } from '../common/errors.js';
import type { Crowd } from '../index.js';
import { crowdGeometry, type CrowdGeometry } from './crowd-geometry.js';
import { isSameLod, lodSettings, type LodOption, type LodSettings } from './lod-options.js';
import { skinningSettings, withSkinning, type SkinningOptions } from './skinning-options.js';

export interface GeometryOptions {
  /** Default: the levels that the crowd is already drawn with, or else `true`. */
  lod?: LodOption;
  /** Dual quaternions or eight influences, for near characters. Each renderer of a crowd has its own. */
  skinning?: SkinningOptions;
}

/** One renderer's use of a crowd's geometry and mesh levels. */
export interface GeometryLease {
  readonly geometry: CrowdGeometry;
  /** Call when the renderer stops drawing the crowd. It is safe to call again, and after the crowd is destroyed. */
  release(): void;
}

const usesByCrowd = new WeakMap<Crowd, { settings: LodSettings; leases: Set<object>; hasLevels: boolean }>();

/**
 * Builds a crowd's geometry, and makes the crowd sort its characters into the geometry's levels from the next pose on.
 *
 * A crowd has one set of levels, since the GPU picks one level for each character. A second renderer therefore shares
 * the first renderer's: it may leave `lod` out or repeat it. Any other value is refused until every lease is released.
 *
 * @example
 * const { geometry, release } = await acquireGeometry(crowd);
 * for (const batch of geometry.batches) upload(batch);
 */
export async function acquireGeometry(crowd: Crowd, options: GeometryOptions = {}): Promise<GeometryLease> {
  checkOptions('acquireGeometry', options, ['lod', 'skinning']);
  return acquireGeometryFor('acquireGeometry', crowd, options);
}

/** `acquireGeometry`, with errors that name `operation`. */
export async function acquireGeometryFor(
  operation: string,
  crowd: Crowd,
  { lod, skinning }: GeometryOptions,
): Promise<GeometryLease> {
  if (typeof crowd?.drawing?.setLevels !== 'function')
    throw invalidArgument(operation, 'crowd', 'the awaited result of engine.createCrowd', crowd);
  if (crowd.drawing.isDestroyed)
    throw new PhalanxError('invalid-state', `${operation}: the crowd was destroyed.`);
  const settings = lodSettings(operation, lod === undefined ? true : lod);
  const skin = skinningSettings(operation, skinning);
  const uses = usesByCrowd.get(crowd) ?? { settings, leases: new Set(), hasLevels: false };
  if (lod !== undefined && !isSameLod(uses.settings, settings)) {
    throw new PhalanxError(
      'invalid-state',
      `${operation}: the crowd of ${crowd.character.name} is already drawn with other mesh levels. ` +
        'Leave lod out to share them, or first remove it from the other renderer.',
    );
  }
  const token = {};
  uses.leases.add(token);
  usesByCrowd.set(crowd, uses);
  const release = (): void => {
    if (!uses.leases.delete(token) || uses.leases.size > 0) return;
    usesByCrowd.delete(crowd);
    crowd.drawing.setLevels([{ minScreenSize: 0, triangles: 0 }]);
  };
  try {
    const [geometry] = await Promise.all([crowdGeometry(crowd, uses.settings), crowd.drawing.prepare()]);
    // Only once, since a renderer may have replaced the triangle counts with those of the parts that are worn.
    if (!uses.hasLevels) crowd.drawing.setLevels(geometry.levels);
    uses.hasLevels = true;
    return { geometry: withSkinning(geometry, skin), release };
  } catch (error) {
    release();
    throw error;
  }
}
