import type { GeometryLease } from '../geometry/index.js';
import type { Crowd } from '../index.js';
import { partRanges } from './part-ranges.js';

/** Per level. A lease has no entry until its crowd hides a part. */
const lastCounted = new WeakMap<GeometryLease, number[]>();

/**
 * Makes the triangle budget and the stats count each level's triangles in the crowd's mean outfit, from the next pose
 * on. Only for a renderer that draws through `IndirectDraws`: any other shades the hidden parts too.
 */
export function countWornTriangles(crowd: Crowd, lease: GeometryLease): void {
  const { drawing } = crowd;
  const { hiddenCounts } = drawing;
  const last = lastCounted.get(lease);
  if (drawing.isDestroyed || crowd.count === 0 || !(last || hiddenCounts.some((count) => count > 0))) return;

  const { batches, levels } = lease.geometry;
  const unworn = levels.map(() => 0);
  for (const batch of batches) {
    for (const { level, part, indexCount } of partRanges(batch))
      unworn[level] += (indexCount / 3) * (hiddenCounts[part] ?? 0);
  }
  const worn = levels.map(({ triangles }, level) => triangles - Math.floor(unworn[level] / crowd.count));
  if (last?.every((triangles, level) => triangles === worn[level])) return;
  lastCounted.set(lease, worn);
  drawing.setLevels(levels.map((lod, level) => ({ ...lod, triangles: worn[level] })));
}
