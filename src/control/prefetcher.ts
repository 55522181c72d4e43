// The few characters that wake in a frame lie all over memory, and waiting for their rows one by one takes
// longer than the work itself. A tight loop that only reads them lets the processor wait for many at once.
import { TRANSFORM } from '../blend-list/layout.js';
import type { Soloists } from './events/soloists.js';
import { ENTRY } from './record-store.js';
import type { SchedulerParts } from './scheduler.js';
import { PLACE } from './transform.js';

export const PREFETCH_BATCH = 32;

/** In a cache line. */
const LINE_DOUBLES = 8;
const LINE_WORDS = 16;
/** Of a long record, a plan may use only a little. */
const MAX_RECORD_LINES = 12;

/** Each method takes the batch of `slots` that starts at `first`; the list ends at `count`. */
export class Prefetcher {
  /** Keeps the reads from being optimised away. */
  sum = 0.5;

  constructor(
    private readonly parts: SchedulerParts,
    private readonly soloists: Soloists,
  ) {}

  forPlans(slots: Int32Array, first: number, count: number): void {
    const { records, agenda, roster, blendLists } = this.parts;
    const { heap, entries } = records;
    const { rows } = this.soloists;
    const { u32, stride } = blendLists;
    const end = Math.min(first + PREFETCH_BATCH, count);
    let sum = 0;
    let words = 0;
    for (let i = first; i < end; i++) {
      const slot = slots[i];
      words |= entries[slot * ENTRY.size] | roster.idBySlot[slot] | blendLists.changedLengths[slot];
      words |= u32[slot * stride] | u32[slot * stride + Math.min(LINE_WORDS, stride - 1)];
      sum += agenda.busy.times[slot];
      if (slot * LINE_DOUBLES < rows.length) sum += rows[slot * LINE_DOUBLES];
    }
    for (let i = first; i < end; i++) {
      const start = records.at(slots[i]);
      const length = Math.min(
        entries[slots[i] * ENTRY.size + ENTRY.capacity],
        MAX_RECORD_LINES * LINE_DOUBLES,
      );
      for (let at = 0; at < length; at += LINE_DOUBLES) sum += heap[start + at];
    }
    this.sum = sum + words;
    this.forTicks(slots, first, count);
  }

  forTicks(slots: Int32Array, first: number, count: number): void {
    const { agenda, mover, places, blendLists } = this.parts;
    if (mover === undefined) return;
    const { u32, changedLengths } = places.table;
    const end = Math.min(first + PREFETCH_BATCH, count);
    let sum = 0;
    let words = 0;
    for (let i = first; i < end; i++) {
      const slot = slots[i];
      sum += places.rows[slot * PLACE.size] + agenda.ticks.times[slot] + mover.odometer.movedAt(slot);
      words |= u32[slot * TRANSFORM.words] | u32[(slot + 1) * TRANSFORM.words - 1] | changedLengths[slot];
      words |= blendLists.u32[slot * blendLists.stride] | blendLists.changedLengths[slot];
    }
    for (let i = first; i < end; i++) words |= mover.odometer.touchGliders(slots[i]);
    this.sum = sum + words;
  }
}
