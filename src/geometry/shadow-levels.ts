// In: a crowd's mesh levels. Out: for each, the level at which its characters cast shadows.
import type { MeshLod } from '../index.js';

/** A shadow's level should have at most this share of the triangles. */
const SHARE = 0.25;
/** A level casts the shadows of characters up to this many times the size for which it is drawn. */
const MAX_MAGNIFICATION = 12;
/**
 * A caster that sticks out of the mesh that is drawn leaves blotches on it. So characters that are larger on screen
 * than `size` take the next level, but skip none for a level that is drawn only below `minCaster`.
 */
const NEAR = { size: 0.1, minCaster: 0.05 } as const;

export function withShadowLevels(levels: readonly MeshLod[]): MeshLod[] {
  const largestSize = (level: number): number => Math.min(levels[level - 1]?.minScreenSize ?? 1, 1);
  return levels.map((own, level) => {
    let shadowLevel = level;
    for (let coarser = level + 1; coarser < levels.length; coarser++) {
      const { triangles } = levels[coarser];
      if (largestSize(coarser) * MAX_MAGNIFICATION < largestSize(level)) break;
      if (shadowLevel > level && largestSize(level) > NEAR.size && largestSize(coarser) < NEAR.minCaster)
        break;
      // A level without triangles makes far characters vanish, which must not take the shadows of nearer ones.
      if (triangles > 0 && triangles < levels[shadowLevel].triangles) shadowLevel = coarser;
      if (levels[shadowLevel].triangles <= own.triangles * SHARE) break;
    }
    return shadowLevel === level ? own : { ...own, shadowLevel };
  });
}
