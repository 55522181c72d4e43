import { cached } from '../../common/cached.js';
import { grown } from '../../common/grow.js';

/** A slot's entry in the index. All are counted in doubles. */
const enum INDEX {
  start = 0,
  end = 1,
  capacity = 2,
  size = 3,
}

/** A row is moved to a smaller space only if that frees more than half of its space, plus this many doubles. */
const SHRINK_MARGIN = 32;

/** Capacities rise in steps of about a quarter, so that a freed row soon fits another slot. */
function capacityFor(length: number): number {
  const step = 1 << (29 - Math.clz32(length | 8));
  return Math.ceil(length / step) * step;
}

/** A row of doubles per slot, each of its own length, all in one array. */
export class RowHeap {
  /** `resize` may replace the array. */
  numbers = new Float64Array(0);
  private index = new Int32Array(0);
  private used = 0;
  /** By capacity: the starts of the free rows. */
  private readonly freeRows = new Map<number, number[]>();

  /** @param minCapacity Rows that never outgrow this never move, and so stay in the order of their slots. */
  constructor(private readonly minCapacity = 0) {}

  /** Makes room in the index for a slot. Its row is empty. */
  add(slot: number): void {
    this.index = grown(this.index, (slot + 1) * INDEX.size);
  }

  start(slot: number): number {
    return this.index[slot * INDEX.size + INDEX.start];
  }

  end(slot: number): number {
    return this.index[slot * INDEX.size + INDEX.end];
  }

  /** Where a row's room ends. */
  limit(slot: number): number {
    return this.start(slot) + this.index[slot * INDEX.size + INDEX.capacity];
  }

  /** Keeps the row's content. The end must be within its `limit`. */
  setEnd(slot: number, end: number): void {
    this.index[slot * INDEX.size + INDEX.end] = end;
  }

  /** Sets a row's length, without keeping its content. Returns where the row starts. */
  resize(slot: number, length: number): number {
    const entry = slot * INDEX.size;
    const capacity = this.index[entry + INDEX.capacity];
    if (length > capacity || capacity > Math.max(length, this.minCapacity) * 2 + SHRINK_MARGIN)
      this.move(slot, capacityFor(Math.max(length, this.minCapacity)));
    const start = this.index[entry + INDEX.start];
    this.index[entry + INDEX.end] = start + length;
    return start;
  }

  free(slot: number): void {
    const entry = slot * INDEX.size;
    const capacity = this.index[entry + INDEX.capacity];
    if (capacity > 0) cached(this.freeRows, capacity, (): number[] => []).push(this.start(slot));
    for (let i = 0; i < INDEX.size; i++) this.index[entry + i] = 0;
  }

  private move(slot: number, capacity: number): void {
    this.free(slot);
    let start = this.freeRows.get(capacity)?.pop();
    if (start === undefined) {
      start = this.used;
      this.used += capacity;
      this.numbers = grown(this.numbers, this.used);
    }
    this.index[slot * INDEX.size + INDEX.start] = start;
    this.index[slot * INDEX.size + INDEX.capacity] = capacity;
  }
}
