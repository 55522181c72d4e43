import { grown } from '../common/grow.js';
import { RowTable } from '../common/row-table.js';
import { PACKED } from './packed-row.js';
import { blockOf, type SlotRange } from './report-blocks.js';

/** A step's report of some slots. */
export interface PackedReport {
  /** From `LatestReports.nextSerial`. */
  readonly serial: number;
  /** The crowd time at which its rows hold. */
  readonly stamp: number;
  readonly ranges: readonly SlotRange[];
  /** The ranges' `PACKED` rows, one after the other. */
  readonly words: Uint32Array;
}

/**
 * The latest packed row of each slot, and whether the mirrors have taken it in. Storing a report is one copy for each of
 * its ranges, so a character that the game never reads costs no more than that.
 */
export class LatestReports {
  readonly rows = new RowTable(PACKED.words);
  /** The serials of the last report that was asked for, and of the last that was stored. */
  private requested = 0;
  private stored = 0;
  /** By block. */
  private serials = new Uint32Array(0);
  private stamps = new Uint32Array(0);
  /** By slot: reports up to this serial are no news. */
  private known = new Uint32Array(0);

  nextSerial(): number {
    return ++this.requested;
  }

  /** Reports must come in the order of their serials. */
  store({ serial, stamp, ranges, words }: PackedReport): void {
    let from = 0;
    for (const { first, end } of ranges) {
      const blockEnd = blockOf(end - 1) + 1;
      this.rows.reserve(end);
      this.rows.u32.set(words.subarray(from, (from += (end - first) * PACKED.words)), first * PACKED.words);
      (this.serials = grown(this.serials, blockEnd)).fill(serial, blockOf(first), blockEnd);
      (this.stamps = grown(this.stamps, blockEnd)).fill(stamp, blockOf(first), blockEnd);
    }
    this.stored = serial;
  }

  /** Call when the GPU starts from the CPU's rows. The reports that are on their way know nothing of those. */
  ignoreRequested(slot: number): void {
    (this.known = grown(this.known, slot + 1))[slot] = this.requested;
  }

  /** Call when the mirrors have taken in an exact report, which is newer than all that are stored. */
  ignoreStored(slot: number): void {
    this.known[slot] = Math.max(this.known[slot], this.stored);
  }

  /** True once for each new row of a simulated character. */
  takeNews(slot: number): boolean {
    const block = blockOf(slot);
    if (block >= this.serials.length || this.serials[block] <= this.known[slot]) return false;
    this.known[slot] = this.serials[block];
    return true;
  }

  stampOf(slot: number): number {
    return this.stamps[blockOf(slot)];
  }
}
