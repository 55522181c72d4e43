import { RowTable } from '../../common/row-table.js';

/**
 * One modifier's per-character inputs: its influence, its targets, then its `Inputs`.
 * A row holds each word xor its default, and only as far as the last word ever set. So a zero row is a new
 * character's, and a crowd spends no time or memory on inputs that it leaves alone.
 */
export class InputRows {
  readonly table = new RowTable(0);
  /** By slot, then first word: the length of each value that lasts for one pose. */
  private readonly onceValues = new Map<number, Map<number, number>>();
  private oncePose = 0;

  /** @param clock Counts the poses that have been encoded. */
  constructor(
    private readonly defaults: Uint32Array,
    private readonly clock: { readonly poses: number },
  ) {}

  read(slot: number, at: number, out: Uint32Array): Uint32Array {
    const { u32, stride, capacity } = this.table;
    for (let i = 0; i < out.length; i++) {
      const isStored = slot < capacity && at + i < stride;
      out[i] = this.defaults[at + i] ^ (isStored ? u32[slot * stride + at + i] : 0);
    }
    return out;
  }

  /** Whether any word in the range differs from its default. */
  isSet(slot: number, at: number, length: number): boolean {
    const { u32, stride, capacity } = this.table;
    for (let i = at; slot < capacity && i < Math.min(at + length, stride); i++)
      if (u32[slot * stride + i] !== 0) return true;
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
    table.widen(Math.ceil((at + words.length) / 4) * 4);
    table.reserve(slot + 1);
    const { u32, stride } = table;
    for (let i = 0; i < words.length; i++) u32[slot * stride + at + i] = words[i] ^ defaults[at + i];
    table.touch(slot);
    if (once) this.onceValues.set(slot, (this.onceValues.get(slot) ?? new Map()).set(at, words.length));
    else if (this.onceValues.size > 0) this.onceValues.get(slot)?.delete(at);
  }

  /** Resets a range of words to their defaults. */
  clear(slot: number, at = 0, length = Infinity): void {
    const { u32, stride, capacity } = this.table;
    if (slot >= capacity || at >= stride) return;
    u32.fill(0, slot * stride + at, slot * stride + Math.min(at + length, stride));
    this.table.touch(slot);
  }

  /** Clears the `once` values whose pose has been encoded. */
  expire(): void {
    if (this.oncePose === this.clock.poses) return;
    this.oncePose = this.clock.poses;
    for (const [slot, values] of this.onceValues)
      for (const [at, length] of values) this.clear(slot, at, length);
    this.onceValues.clear();
  }
}
