import { grown } from './grow.js';

/** Offsets in a slot's entry. Lengths are in doubles. */
export const ENTRY = {
  /** Where its record starts in `heap`, in units of `GRAIN`. */
  grain: 0,
  capacity: 1,
  speakers: 2,
  clocks: 3,
  travellers: 4,
  blocks: 5,
  /** Index into `ClipBank.sets`. */
  clipSet: 6,
  /** Its place, from 1, in the list of those to plan; or 0. */
  staleOrder: 7,
  size: 8,
} as const;

/** A cache line of doubles. */
const GRAIN = 8;

/** Sizes rise by about a quarter, so that freed records soon find a taker. */
function capacityFor(length: number): number {
  const step = Math.max(GRAIN, 1 << (29 - Math.clz32(length | 8)));
  return Math.ceil(length / step) * step;
}

/** Every character's record, in one array. Records vary in length; see record-layout.ts. */
export class RecordStore {
  /** Replaced as it grows, so do not keep it across `fit`. */
  heap = new Float64Array(0);
  entries = new Int32Array(0);
  private grainsUsed = 0;
  /** By capacity in grains: the first free record, plus 1. Each holds the next in its first double. */
  private freeLists: number[] = [];

  /** Gives a slot an empty entry. */
  add(slot: number): void {
    this.entries = grown(this.entries, (slot + 1) * ENTRY.size);
    for (let i = 0; i < ENTRY.size; i++) this.entries[slot * ENTRY.size + i] = 0;
  }

  at(slot: number): number {
    return this.entries[slot * ENTRY.size + ENTRY.grain] * GRAIN;
  }

  /** Makes the slot's record at least `length` long, without keeping its content. Returns where it starts. */
  fit(slot: number, length: number): number {
    const entry = slot * ENTRY.size;
    const held = this.entries[entry + ENTRY.capacity];
    if (held >= length && held < length * 2 + GRAIN) return this.at(slot);
    const capacity = capacityFor(length);
    let grain = (this.freeLists[capacity / GRAIN] ?? 0) - 1;
    if (grain >= 0) this.freeLists[capacity / GRAIN] = this.heap[grain * GRAIN] | 0;
    else {
      grain = this.grainsUsed;
      this.heap = grown(this.heap, grain * GRAIN + capacity);
      this.grainsUsed += capacity / GRAIN;
    }
    this.free(slot);
    this.entries[entry + ENTRY.grain] = grain;
    this.entries[entry + ENTRY.capacity] = capacity;
    return grain * GRAIN;
  }

  free(slot: number): void {
    const entry = slot * ENTRY.size;
    const grains = this.entries[entry + ENTRY.capacity] / GRAIN;
    if (grains === 0) return;
    this.heap[this.at(slot)] = this.freeLists[grains] ?? 0;
    this.freeLists[grains] = this.entries[entry + ENTRY.grain] + 1;
    this.entries[entry + ENTRY.capacity] = 0;
  }
}
