// Who is in a crowd: ids for users, slots for our tables.
import { PhalanxError } from '../common/errors.js';
import { checkSingleId } from '../common/ids.js';
import { toText } from '../common/to-text.js';
import { grown } from './grow.js';

export const MAX_CHARACTERS = 1 << 22;

/** Ids stay below this, so that JavaScript engines hold them unboxed. */
export const ID_RANGE = 1 << 30;

let rostersMade = 0;

/**
 * Ids come from a counter, so one returns only after a billion more. The counter skips an id whose place
 * in `slotByKey` is taken, so a look-up never has to probe.
 */
export class Roster {
  count = 0;
  /** One more than the highest slot ever used. */
  slotCount = 0;
  /** 0 for a free slot. */
  idBySlot = new Uint32Array(16);
  /** The first `slotCount - count` entries are the free slots; the last is used next. */
  freeSlots = new Uint32Array(0);
  /** Each crowd starts far from the others, so that one's id is an error in the next. */
  lastId = Math.imul(++rostersMade, 0x278dde6d) & (ID_RANGE - 1);
  /** By an id's low bits. At most half full. */
  slotByKey = new Int32Array(32).fill(-1);

  /** -1 for anything but a live id. */
  find(id: number): number {
    if (typeof id !== 'number') return -1;
    const slot = this.slotByKey[id & (this.slotByKey.length - 1)];
    return slot >= 0 && this.idBySlot[slot] === id ? slot : -1;
  }

  slotOf(id: number, operation: string): number {
    const slot = this.find(id);
    if (slot >= 0) return slot;
    checkSingleId(operation, id);
    throw new PhalanxError(
      'stale-id',
      `${operation}: no character has the id ${toText(id)}. It was despawned, or is not from this crowd's spawn().`,
    );
  }

  checkRoom(operation: string, more: number): void {
    if (this.count + more <= MAX_CHARACTERS) return;
    throw new PhalanxError(
      'limit-exceeded',
      `${operation}: a crowd holds at most ${MAX_CHARACTERS} characters, and this has ${this.count}. Make a second crowd.`,
    );
  }

  /** Returns the new character's slot. */
  add(): number {
    const freeCount = this.slotCount - this.count;
    const slot = freeCount > 0 ? this.freeSlots[freeCount - 1] : this.slotCount++;
    this.idBySlot = grown(this.idBySlot, this.slotCount);
    if (++this.count * 2 > this.slotByKey.length) this.reindex(this.slotByKey.length * 2);
    const keyMask = this.slotByKey.length - 1;
    let id = this.lastId;
    do id = (id + 1) & (ID_RANGE - 1);
    while (id === 0 || this.slotByKey[id & keyMask] >= 0);
    this.slotByKey[id & keyMask] = slot;
    this.idBySlot[slot] = this.lastId = id;
    return slot;
  }

  remove(slot: number): void {
    this.slotByKey[this.idBySlot[slot] & (this.slotByKey.length - 1)] = -1;
    this.idBySlot[slot] = 0;
    const freeCount = this.slotCount - --this.count;
    this.freeSlots = grown(this.freeSlots, freeCount);
    this.freeSlots[freeCount - 1] = slot;
  }

  ids(): Uint32Array {
    return this.idBySlot.subarray(0, this.slotCount).filter((id) => id !== 0);
  }

  /** @param size A power of two at which no two live ids share their low bits. */
  reindex(size: number): void {
    this.slotByKey = new Int32Array(size).fill(-1);
    for (let slot = 0; slot < this.slotCount; slot++) {
      const id = this.idBySlot[slot];
      if (id !== 0) this.slotByKey[id & (size - 1)] = slot;
    }
  }
}
