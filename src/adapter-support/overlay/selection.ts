import { invalidArgument } from '../../common/check.js';
import type { Ids } from '../../common/ids.js';
import type { Crowd } from '../../index.js';
import { asOperation } from '../as-operation.js';

/** Some of a crowd's characters, or all of them. */
export class Selection {
  /** Counts the changes. */
  version = 0;
  /** Undefined while everyone is selected. */
  private chosen: { ids: number[]; slots: number[] } | undefined = undefined;

  /** @param ids Null selects everyone. */
  constructor(
    operation: string,
    private readonly crowd: Crowd,
    ids: Ids | null,
  ) {
    this.set(operation, ids);
  }

  /** No more characters than this are selected. Infinity while everyone is. */
  get size(): number {
    return this.chosen?.ids.length ?? Infinity;
  }

  set(operation: string, given: Ids | null): void {
    if (given !== null && typeof given !== 'number' && !Array.isArray(given) && !ArrayBuffer.isView(given))
      throw invalidArgument(operation, 'ids', 'an id, a list of ids, or null for everyone', given);
    const ids = typeof given === 'number' ? [given] : given && Array.from<number>(given as ArrayLike<number>);
    this.chosen = ids ? { ids, slots: asOperation(operation, () => this.slotsOf(ids)) } : undefined;
    this.version++;
  }

  /** Drops despawned characters, since others take their slots. */
  dropDespawned(): void {
    const { crowd, chosen } = this;
    if (chosen && !chosen.ids.every((id, at) => crowd.has(id) && crowd.slot(id) === chosen.slots[at])) {
      this.set(
        'render',
        chosen.ids.filter((id) => crowd.has(id)),
      );
    }
  }

  /** A bit for each slot, up to the last that is selected. */
  toBits(): Uint32Array<ArrayBuffer> {
    const slots = this.chosen?.slots ?? [];
    const bits = new Uint32Array((slots.reduce((last, slot) => Math.max(last, slot), 0) >>> 5) + 1);
    for (const slot of slots) bits[slot >>> 5] |= 1 << (slot & 31);
    return bits;
  }

  private slotsOf(ids: readonly number[]): number[] {
    return ids.map((id) => this.crowd.slot(id));
  }
}
