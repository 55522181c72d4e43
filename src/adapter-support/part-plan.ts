// In: how many of a crowd's characters hide each part. Out: which parts get draw lists of their own, which are not
// drawn at all, and the draws that follow from that.
import { MAX_HIDABLE_PARTS } from './contract-limits.js';
import type { PartRange } from './part-ranges.js';

export interface PartPlan {
  /** Parts that some characters wear and some do not, in rising order. Each is drawn from a list of its wearers. */
  readonly listed: readonly number[];
  /** Parts that nobody wears, in rising order. */
  readonly unworn: readonly number[];
  /** In one page and view, the lists of the `listed` parts hold no more records than this. */
  readonly maxRecords: number;
}

/** A draw of consecutive ranges. Its `part` is `MAX_HIDABLE_PARTS` unless it is drawn from that part's own list. */
export interface PlannedDraw extends PartRange {
  /** The index of its first range. */
  readonly range: number;
}

export const NOTHING_HIDDEN: PartPlan = { listed: [], unworn: [], maxRecords: 0 };

/**
 * @param pageSize The most characters in one page.
 * @param room The most records that fit for one view. If all do not, the parts with the most wearers go without a
 * list. They are then shaded for everyone, and the vertex shader collapses them where they are hidden.
 */
export function planParts(
  hiddenCounts: readonly number[],
  characterCount: number,
  pageSize: number,
  room: number,
): PartPlan {
  if (!hiddenCounts.some((count) => count > 0)) return NOTHING_HIDDEN;
  const parts = [...hiddenCounts.keys()];
  const wearers = (part: number): number => characterCount - hiddenCounts[part];
  const mixed = parts.filter((part) => hiddenCounts[part] > 0 && wearers(part) > 0);
  const listed: number[] = [];
  let maxRecords = 0;
  for (const part of mixed.sort((a, b) => wearers(a) - wearers(b))) {
    const records = Math.min(wearers(part), pageSize);
    if (maxRecords + records > room) break;
    maxRecords += records;
    listed.push(part);
  }
  return {
    listed: listed.sort((a, b) => a - b),
    unworn: parts.filter((part) => wearers(part) <= 0),
    maxRecords,
  };
}

/** Whether two plans have the same draws. */
export function drawsAlike(a: PartPlan, b: PartPlan): boolean {
  return a === b || (a.listed.join() === b.listed.join() && a.unworn.join() === b.unworn.join());
}

/** Leaves out the ranges that nobody wears, and merges neighbours that are drawn from the same list. */
export function planDraws(ranges: readonly PartRange[], { listed, unworn }: PartPlan): PlannedDraw[] {
  const draws: PlannedDraw[] = [];
  ranges.forEach(({ level, part: ownPart, firstIndex, indexCount }, range) => {
    if (unworn.includes(ownPart)) return;
    const part = listed.includes(ownPart) ? ownPart : MAX_HIDABLE_PARTS;
    const last = draws.at(-1);
    if (last?.level === level && last.part === part && last.firstIndex + last.indexCount === firstIndex)
      draws[draws.length - 1] = { ...last, indexCount: last.indexCount + indexCount };
    else draws.push({ level, part, firstIndex, indexCount, range });
  });
  return draws;
}
