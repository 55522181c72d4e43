import { invalidArgument } from '../common/check.js';
import { PhalanxError } from '../common/errors.js';
import type { Crowd } from '../crowd/index.js';
import { crowdGeometry, type CrowdGeometry } from './crowd-geometry.js';
import { isSamePlan, planLod, type LodOption, type LodPlan } from './lod-options.js';

/** One renderer's claim on a crowd's mesh levels. */
export interface GeometryHold {
  readonly geometry: CrowdGeometry;
  /** Call when the renderer stops drawing the crowd. Safe to repeat, and after the crowd is destroyed. */
  release(): void;
}

const claimsByCrowd = new WeakMap<Crowd, { plan: LodPlan; holders: Set<object> }>();

/**
 * Builds a crowd's geometry, and has the crowd sort its characters into those levels from the next pose on.
 *
 * A crowd has one set of levels, since the GPU picks one for each character. A second renderer therefore shares
 * the first one's: it may leave `lod` out or repeat it, and any other value is refused until all have released.
 *
 * @param lod Default: the levels that the crowd is already drawn with, or else `true`.
 */
export async function holdGeometry(operation: string, crowd: Crowd, lod?: LodOption): Promise<GeometryHold> {
  if (typeof crowd?.drawing?.setLevels !== 'function')
    throw invalidArgument(operation, 'crowd', 'the awaited result of engine.createCrowd', crowd);
  const plan = planLod(operation, lod === undefined ? true : lod);
  const claim = claimsByCrowd.get(crowd) ?? { plan, holders: new Set() };
  if (lod !== undefined && !isSamePlan(claim.plan, plan)) {
    throw new PhalanxError(
      'invalid-state',
      `${operation}: the crowd of ${crowd.character.name} is already drawn with other mesh levels. ` +
        'Leave lod out to share them, or first remove it from the other renderer.',
    );
  }
  const holder = {};
  claim.holders.add(holder);
  claimsByCrowd.set(crowd, claim);
  const release = (): void => {
    if (!claim.holders.delete(holder) || claim.holders.size > 0) return;
    claimsByCrowd.delete(crowd);
    crowd.drawing.setLevels([{ minScreenSize: 0, triangles: 0 }]);
  };
  try {
    const geometry = await crowdGeometry(crowd, claim.plan);
    crowd.drawing.setLevels(geometry.levels);
    return { geometry, release };
  } catch (error) {
    release();
    throw error;
  }
}
