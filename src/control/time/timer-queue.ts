import { grown } from '../../common/grow.js';

/** Seconds. Sixty steps of 1/60 may fall just short of 1, and what is due at 1 must not wait for the next step. */
export const DUE_TOLERANCE = 1e-6;

/** A bucket is 64 neighbouring slots. */
const BUCKET_BITS = 6;

/** A number from 0 up to 1, spread evenly over any run of slots. It keeps periodic work from falling in one frame. */
export function stagger(slot: number): number {
  return (Math.imul(slot, 0x9e3779b1) >>> 8) / 2 ** 24;
}

/**
 * A deadline per slot. It scans an array instead of keeping a heap: setting a deadline is then one write, and the due
 * slots come out in the order in which their rows lie in memory. Buckets with nothing due are skipped.
 */
export class TimerQueue {
  /** Crowd times. Change them with `set`. */
  deadlines = new Float64Array(0);
  slotCount = 0;
  /** By bucket: a time no later than the bucket's earliest deadline. */
  private earliest = new Float64Array(0);
  private due = new Int32Array(0);

  /** Makes room for a slot, with no deadline. */
  add(slot: number): void {
    this.deadlines = grown(this.deadlines, slot + 1);
    this.earliest = grown(this.earliest, (slot >> BUCKET_BITS) + 1);
    this.slotCount = Math.max(this.slotCount, slot + 1);
    this.deadlines[slot] = Infinity;
  }

  set(slot: number, deadline: number): void {
    this.deadlines[slot] = deadline;
    if (deadline < this.earliest[slot >> BUCKET_BITS]) this.earliest[slot >> BUCKET_BITS] = deadline;
  }

  /** The slots that are due at a crowd time, in rising order. The next call overwrites the result. */
  listDue(time: number): Int32Array {
    const { deadlines, earliest, slotCount } = this;
    const due = (this.due = grown(this.due, slotCount));
    const horizon = time + DUE_TOLERANCE;
    let count = 0;
    for (let first = 0; first < slotCount; first += 1 << BUCKET_BITS) {
      if (earliest[first >> BUCKET_BITS] > horizon) continue;
      const end = Math.min(first + (1 << BUCKET_BITS), slotCount);
      const countBefore = count;
      for (let slot = first; slot < end; slot++) {
        due[count] = slot;
        count += +(deadlines[slot] <= horizon);
      }
      // A bucket with due slots is likely to have some next time too, so only a quiet bucket's minimum is worth finding.
      if (count > countBefore) continue;
      let min = Infinity;
      for (let slot = first; slot < end; slot++) if (deadlines[slot] < min) min = deadlines[slot];
      earliest[first >> BUCKET_BITS] = min;
    }
    return due.subarray(0, count);
  }
}
