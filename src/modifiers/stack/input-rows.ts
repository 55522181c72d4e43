import { RowTable } from '../../common/row-table.js';

/**
 * One modifier's per-character inputs: its influence, its targets, then its `Inputs`.
 * The table holds each word xor its default, from the first vec4 that was ever set to the last. So a zero row is a new
 * character's, and a crowd spends no time or memory on inputs that it leaves alone.
 */
export class InputRows {
  readonly table = new RowTable(0);
  /** The word of a character's inputs at which a row of the table starts. */
  first = 0;
  /** By slot, then first word: the length of each value that lasts for one pose. */
  private readonly onceValues = new Map<number, Map<number, number>>();
  private oncePose = 0;

  /** @param clock Counts the poses that have been encoded. */
  constructor(
    private readonly defaults: Uint32Array,
    private readonly clock: { readonly poses: number },
  ) {}

  /** No character has had a value in this word, or in any later one. */
  get end(): number {
    return this.first + this.table.stride;
  }

  read(slot: number, at: number, out: Uint32Array): Uint32Array {
    for (let i = 0; i < out.length; i++) out[i] = this.defaults[at + i] ^ this.storedWord(slot, at + i);
    return out;
  }

  /** Whether any word in the range differs from its default. */
  isSet(slot: number, at: number, length: number): boolean {
    for (let i = at; i < at + length; i++) if (this.storedWord(slot, i) !== 0) return true;
    return false;
  }

  /** Whether the value that starts at `at` lasts for one pose. */
  isOnce(slot: number, at: number): boolean {
    return this.onceValues.get(slot)?.has(at) ?? false;
  }

  /** @param once Whether the words go back to their defaults after the next pose. */
  write(slot: number, at: number, words: Uint32Array, once = false): void {
    const { table, defaults } = this;
    this.expire();
    const isStored = slot < table.capacity && at >= this.first && at + words.length <= this.end;
    if (!isStored && this.areDefaults(at, words)) this.clear(slot, at, words.length);
    else {
      if (!isStored) this.include(at, at + words.length);
      const start = table.edit(slot) + at - this.first;
      const { u32 } = table;
      for (let i = 0; i < words.length; i++) u32[start + i] = words[i] ^ defaults[at + i];
    }
    if (once) this.onceValues.set(slot, (this.onceValues.get(slot) ?? new Map()).set(at, words.length));
    else if (this.onceValues.size > 0) this.onceValues.get(slot)?.delete(at);
  }

  /** Resets a range of words to their defaults. */
  clear(slot: number, at = 0, length = Infinity): void {
    const { u32, stride, capacity } = this.table;
    const [start, end] = [Math.max(at - this.first, 0), Math.min(at + length - this.first, stride)];
    if (slot >= capacity || start >= end) return;
    u32.fill(0, slot * stride + start, slot * stride + end);
    this.table.touch(slot);
  }

  /** Makes the table's rows hold a range of words. */
  include(start: number, end: number): void {
    const { table } = this;
    const oldStride = table.stride;
    const first = oldStride > 0 ? Math.min(this.first, start & ~3) : start & ~3;
    const shift = oldStride > 0 ? this.first - first : 0;
    table.widen(Math.max(oldStride + shift, Math.ceil(end / 4) * 4 - first));
    this.first = first;
    const { u32, stride } = table;
    for (let row = 0; shift > 0 && row < u32.length; row += stride)
      u32.copyWithin(row + shift, row, row + oldStride).fill(0, row, row + shift);
  }

  /** Clears the `once` values whose pose has been encoded. */
  expire(): void {
    if (this.oncePose === this.clock.poses) return;
    this.oncePose = this.clock.poses;
    for (const [slot, values] of this.onceValues)
      for (const [at, length] of values) this.clear(slot, at, length);
    this.onceValues.clear();
  }

  private storedWord(slot: number, at: number): number {
    const { u32, stride, capacity } = this.table;
    const column = at - this.first;
    return slot < capacity && column >= 0 && column < stride ? u32[slot * stride + column] : 0;
  }

  private areDefaults(at: number, words: Uint32Array): boolean {
    for (let i = 0; i < words.length; i++) if (words[i] !== this.defaults[at + i]) return false;
    return true;
  }
}
