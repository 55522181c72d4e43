// A plain blend list is no more than a cross-fade, and has a faster pose kernel. Any other list is general.
import type { RowTable } from '../common/row-table.js';
import { ALIVE, BLEND_ENTRY, BLEND_LIST, decodeEntry, ENTRY_KIND } from './layout.js';
import type { PoseSource } from './pose-source.js';

export const MAX_PLAIN_ENTRIES = 2;

/** Whether a crowd's rows have so far been too short for anything else, and it has no layers. */
export function canOnlyBePlain({ blendLists, masks, hasAdditive }: PoseSource): boolean {
  const isShort = blendLists.stride < BLEND_LIST.words + (MAX_PLAIN_ENTRIES + 1) * BLEND_ENTRY.words;
  return isShort && masks.length === 0 && !hasAdditive;
}

const enum ListKind {
  Free,
  Plain,
  General,
}

/** shaders/pose/blend-entry.wgsl does the same in `isPlainList`. */
function kindOf({ u32, stride }: RowTable, slot: number): ListKind {
  const row = slot * stride;
  const length = u32[row + BLEND_LIST.count] - ALIVE;
  if (length < 0) return ListKind.Free;
  if (length > MAX_PLAIN_ENTRIES) return ListKind.General;
  for (let index = 0; index < length; index++) {
    const { kind, layer } = decodeEntry(u32[row + BLEND_LIST.words + index * BLEND_ENTRY.words]);
    if (kind === ENTRY_KIND.mask || layer > 0) return ListKind.General;
  }
  return ListKind.Plain;
}

/** How many of a crowd's characters have a blend list of each kind. */
export class BlendListCounts {
  private kinds = new Uint8Array(0);
  /** By kind. That of free slots means nothing. */
  private readonly counts = [0, 0, 0];

  get plain(): number {
    return this.counts[ListKind.Plain];
  }

  get general(): number {
    return this.counts[ListKind.General];
  }

  /** Reads the rows that have changed, and those that it has never read. Call before each `markClean`. */
  update(blendLists: RowTable): void {
    const { capacity, changedBelow, changedRows, changedCount } = blendLists;
    const known = this.kinds;
    if (known.length < capacity) (this.kinds = new Uint8Array(capacity)).set(known);
    for (let slot = 0; slot < changedBelow; slot++) this.count(blendLists, slot);
    for (let slot = known.length; slot < capacity; slot++) this.count(blendLists, slot);
    for (let i = 0; i < changedCount; i++) this.count(blendLists, changedRows[i]);
  }

  private count(blendLists: RowTable, slot: number): void {
    this.counts[this.kinds[slot]]--;
    this.counts[(this.kinds[slot] = kindOf(blendLists, slot))]++;
  }
}
