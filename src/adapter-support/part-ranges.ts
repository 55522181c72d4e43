import type { Batch } from '../geometry/index.js';
import { MAX_HIDABLE_PARTS } from './contract-limits.js';

/** Consecutive indices of one part at one mesh LOD. */
export interface PartRange {
  readonly level: number;
  /** `MAX_HIDABLE_PARTS` for all that cannot be hidden. */
  readonly part: number;
  readonly firstIndex: number;
  readonly indexCount: number;
}

const rangesByBatch = new WeakMap<Batch, PartRange[]>();

/** A batch's indices, cut wherever the part changes. */
export function partRanges(batch: Batch): readonly PartRange[] {
  const known = rangesByBatch.get(batch);
  if (known) return known;
  const { level, parts, indices } = batch;
  const partAt = (index: number): number => Math.min(parts[indices[index]], MAX_HIDABLE_PARTS);
  const ranges: PartRange[] = [];
  for (let firstIndex = 0, end = 3; end <= indices.length; end += 3) {
    const part = partAt(firstIndex);
    if (end < indices.length && partAt(end) === part) continue;
    ranges.push({ level, part, firstIndex, indexCount: end - firstIndex });
    firstIndex = end;
  }
  rangesByBatch.set(batch, ranges);
  return ranges;
}
