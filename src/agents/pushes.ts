/** Words in the shaders' `Push`. */
const PUSH_WORDS = 3;

/** The pushes that a crowd's agents have had since the last step. */
export class Pushes {
  /** World xz, in metres per second. Those of one agent are summed here, since two invocations must not write one row. */
  private readonly bySlot = new Map<number, [number, number]>();

  get count(): number {
    return this.bySlot.size;
  }

  of(slot: number): readonly number[] | undefined {
    return this.bySlot.size > 0 ? this.bySlot.get(slot) : undefined;
  }

  add(slot: number, x: number, z: number): void {
    const [earlierX, earlierZ] = this.bySlot.get(slot) ?? [0, 0];
    this.bySlot.set(slot, [earlierX + x, earlierZ + z]);
  }

  forget(slot: number): void {
    if (this.bySlot.size > 0) this.bySlot.delete(slot);
  }

  /** Empties the list, and returns it as the shaders' `Pushes`. */
  take(): Uint32Array<ArrayBuffer> {
    const words = new Uint32Array(1 + this.count * PUSH_WORDS);
    const floats = new Float32Array(words.buffer);
    words[0] = this.count;
    let at = 1;
    for (const [slot, velocity] of this.bySlot) {
      words[at] = slot;
      floats.set(velocity, at + 1);
      at += PUSH_WORDS;
    }
    this.bySlot.clear();
    return words;
  }
}
