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

  reserve(slotCount: number): void {
    this.rows.reserve(slotCount);
    this.known = grown(this.known, slotCount);
    this.serials = grown(this.serials, blockOf(slotCount) + 1);
    this.stamps = grown(this.stamps, blockOf(slotCount) + 1);
  }

  nextSerial(): number {
    return ++this.requested;
  }

  /** Reports must come in the order of their serials. */
  store({ serial, stamp, ranges, words }: PackedReport): void {
    let from = 0;
    for (const { first, end } of ranges) {
      this.reserve(end);
      this.rows.u32.set(words.subarray(from, (from += (end - first) * PACKED.words)), first * PACKED.words);
      this.serials.fill(serial, blockOf(first), blockOf(end - 1) + 1);
      this.stamps.fill(stamp, blockOf(first), blockOf(end - 1) + 1);
    }
    this.stored = serial;
  }

  /** Call when the GPU starts from the CPU's rows. The reports that are on their way know nothing of those. */
  ignoreRequested(slot: number): void {
    this.known[slot] = this.requested;
  }

  /** Call when the mirrors have taken in a slot's stored row, or an exact report, which is newer. */
  markKnown(slot: number): void {
    this.known[slot] = Math.max(this.known[slot], this.stored);
  }

  hasNews(slot: number): boolean {
    return this.serials[blockOf(slot)] > this.known[slot];
  }

  stampOf(slot: number): number {
    return this.stamps[blockOf(slot)];
  }
}
