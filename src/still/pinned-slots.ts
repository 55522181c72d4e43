import { RowTable } from '../common/row-table.js';

/** Word offsets in shaders/still/pins.wgsl's `Pin`. */
const PIN = { character: 0, version: 1, settleSeconds: 2, words: 3 } as const;

/** The share of the palette that gaps may take before they are closed. Each pin that moves costs a new pose. */
const MAX_GAP_SHARE = 0.25;

/**
 * Gives still characters the first slots of a palette, each for as long as it stays still. A *pin* is such a slot.
 *
 * In: which characters are still, and how many pins there is room for. Out: the two tables that the GPU reads.
 */
export class PinnedSlots {
  /** By character: its pin plus 1, or 0. */
  readonly byCharacter = new RowTable(1);
  /** By pin. */
  readonly pins = new RowTable(PIN.words);
  /** One more than the highest pin. */
  end = 0;
  /** The free pins below `end`. */
  gaps: number[] = [];
  /** Still characters without a pin, which are posed like any other. */
  private readonly waiting = new Set<number>();
  private lastVersion = 0;

  /** @param settleSecondsOf For how long a character must be posed, from now, before its record can be kept. */
  constructor(private readonly settleSecondsOf: (slot: number) => number) {}

  get count(): number {
    return this.end - this.gaps.length;
  }

  /** Has a still character's record made anew. */
  add(slot: number): void {
    if (this.pinOf(slot) < 0) this.waiting.add(slot);
    else this.invalidate(slot);
  }

  remove(slot: number): void {
    const pin = this.pinOf(slot);
    this.waiting.delete(slot);
    if (pin < 0) return;
    this.byCharacter.u32[this.byCharacter.edit(slot)] = 0;
    this.pins.u32[this.pins.edit(pin) + PIN.character] = 0;
    this.gaps.push(pin);
  }

  invalidate(slot: number): void {
    const pin = this.pinOf(slot);
    if (pin < 0) return;
    const at = this.pins.edit(pin);
    this.pins.u32[at + PIN.version] = ++this.lastVersion;
    this.pins.f32[at + PIN.settleSeconds] = this.settleSecondsOf(slot);
  }

  /**
   * Gives waiting characters their pins.
   *
   * @param room No pin lies past this many slots.
   * @param maxPosed The slots that the palette would have without pins.
   */
  update(room: number, maxPosed: number): void {
    if (this.end > room) this.cutAt(Math.min(this.count, room));
    this.pinWaiting(room);
    if (this.gaps.length <= maxPosed * MAX_GAP_SHARE && (this.count > 0 || this.end === 0)) return;
    this.cutAt(this.count);
    this.pinWaiting(room);
  }

  /** -1 for none. */
  private pinOf(slot: number): number {
    return slot < this.byCharacter.capacity ? this.byCharacter.u32[slot] - 1 : -1;
  }

  private pinWaiting(room: number): void {
    for (const slot of this.waiting) {
      if (this.count === room) return;
      const pin = this.gaps.pop() ?? this.end++;
      const [ofCharacter, ofPin] = [this.byCharacter.edit(slot), this.pins.edit(pin)];
      this.byCharacter.u32[ofCharacter] = pin + 1;
      this.pins.u32[ofPin + PIN.character] = slot + 1;
      this.waiting.delete(slot);
      this.invalidate(slot);
    }
  }

  /** Takes the pins from `end` on away from their characters, which then wait for others. */
  private cutAt(end: number): void {
    for (let pin = end; pin < this.end; pin++) {
      const slot = this.pins.u32[pin * PIN.words + PIN.character] - 1;
      if (slot < 0) continue;
      this.remove(slot);
      this.waiting.add(slot);
    }
    this.gaps = this.gaps.filter((pin) => pin < end);
    this.end = end;
  }
}
