/** With more agents than this, all are checked. */
const MAX_LISTED = 4096;
/** In place of a count. */
export const RELOCATE_ALL = 0xffffffff;

/** The agents of a crowd that may not be on the navigation mesh, and must be checked before their next step. */
export class Relocations {
  private readonly slots = new Set<number>();
  private hasAll = false;

  get isEmpty(): boolean {
    return !this.hasAll && this.slots.size === 0;
  }

  add(slot: number): void {
    if (this.slots.size === MAX_LISTED) this.addAll();
    if (!this.hasAll) this.slots.add(slot);
  }

  addAll(): void {
    this.hasAll = true;
    this.slots.clear();
  }

  /** Empties the list, and returns it as the shaders' `Relocations`. */
  take(): Uint32Array<ArrayBuffer> {
    const words = Uint32Array.of(this.hasAll ? RELOCATE_ALL : this.slots.size, ...this.slots);
    this.hasAll = false;
    this.slots.clear();
    return words;
  }
}
