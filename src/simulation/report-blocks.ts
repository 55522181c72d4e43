import type { CharacterPage, CharacterStore } from '../gpu/buffers/character-store.js';

/** From `first` up to before `end`. */
export interface SlotRange {
  readonly first: number;
  readonly end: number;
}

/** Rows come back to the CPU in blocks of this many neighbouring slots. */
const BLOCK_SLOTS = 1024;
/** The most blocks in one step's report. It bounds the readback buffers and the main thread's work, and a larger crowd's blocks take turns. */
const BLOCKS_PER_REPORT = 16;

export const blockOf = (slot: number): number => Math.floor(slot / BLOCK_SLOTS);

/** Joins the blocks that follow each other, since each range costs a dispatch or a readback. */
function toRanges(blocks: readonly number[]): SlotRange[] {
  const ranges: { first: number; end: number }[] = [];
  for (const block of blocks) {
    const last = ranges.at(-1);
    if (last?.end === block * BLOCK_SLOTS) last.end += BLOCK_SLOTS;
    else ranges.push({ first: block * BLOCK_SLOTS, end: (block + 1) * BLOCK_SLOTS });
  }
  return ranges;
}

/** Cuts ranges at the borders of a store's pages, and at its last slot in use. */
export function splitAtPages(
  ranges: readonly SlotRange[],
  { pages, pageRows }: CharacterStore,
): (SlotRange & { readonly page: CharacterPage })[] {
  return ranges.flatMap((range) =>
    pages.flatMap((page) => {
      const first = Math.max(range.first, page.index * pageRows);
      const end = Math.min(range.end, page.index * pageRows + page.rowCount);
      return first < end ? [{ page, first, end }] : [];
    }),
  );
}

/** Chooses the slots that a report covers. Blocks without a simulated character are left out. */
export class ReportBlocks {
  /** By block: its simulated characters. */
  private readonly counts: number[] = [];
  private nextBlock = 0;

  /** @param change 1 when a character comes to be simulated, and -1 when it no longer is. */
  count(slot: number, change: number): void {
    while (this.counts.length <= blockOf(slot)) this.counts.push(0);
    this.counts[blockOf(slot)] += change;
  }

  all(): SlotRange[] {
    return toRanges([...this.counts.keys()].filter((block) => this.counts[block] > 0));
  }

  /** The blocks whose turn it is. */
  next(): SlotRange[] {
    const { counts } = this;
    const blocks: number[] = [];
    for (let seen = 0; seen < counts.length && blocks.length < BLOCKS_PER_REPORT; seen++) {
      if (counts[this.nextBlock] > 0) blocks.push(this.nextBlock);
      this.nextBlock = (this.nextBlock + 1) % counts.length;
    }
    return toRanges(blocks.sort((a, b) => a - b));
  }

  /** The blocks that hold these slots. */
  around(slots: readonly number[]): SlotRange[] {
    return toRanges([...new Set(slots.map(blockOf))].sort((a, b) => a - b));
  }
}
