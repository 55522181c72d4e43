import { invalidArgument } from '../../common/check.js';
import { PhalanxError } from '../../common/errors.js';
import { grown } from '../../common/grow.js';
import { checkSingleId, type Ids } from '../../common/ids.js';
import { toText } from '../../common/to-text.js';

export const MAX_CHARACTERS = 1 << 22;

/** Ids stay below this, so that JavaScript engines hold them unboxed. */
export const ID_RANGE = 1 << 30;

let tablesMade = 0;

/**
 * Maps the ids that users hold to slots, which index the per-character tables.
 *
 * Ids come from a counter, so an id returns only after a billion more. The counter skips any id whose bucket in
 * `slotByKey` is taken, so a look-up never has to probe.
 */
export class IdTable {
  count = 0;
  /** One more than the highest slot ever used. */
  slotCount = 0;
  /** How many characters were ever added. It seeds their random numbers. */
  spawns = 0;
  /** 0 for a free slot. */
  idBySlot = new Uint32Array(16);
  /** The first `slotCount - count` entries are the free slots. The last of those is used next. */
  freeSlots = new Uint32Array(0);
  /** Each crowd starts far from the others, so that an id from another crowd is an error. */
  lastId = Math.imul(++tablesMade, 0x278dde6d) & (ID_RANGE - 1);
  /** By an id's low bits. At most half full. */
  slotByKey = new Int32Array(32).fill(-1);
  /** Every command looks up ids, so this is where the commands of a destroyed crowd are refused. */
  isDestroyed = false;
  private readonly oneSlot = new Uint32Array(1);
  private manySlots = new Uint32Array(0);

  checkLive(operation: string): void {
    if (this.isDestroyed) throw new PhalanxError('invalid-state', `${operation}: the crowd was destroyed.`);
  }

  /** The slot of a live id, or -1 for anything else. */
  find(id: number): number {
    if (typeof id !== 'number') return -1;
    const slot = this.slotByKey[id & (this.slotByKey.length - 1)];
    return slot >= 0 && this.idBySlot[slot] === id ? slot : -1;
  }

  slotOf(id: number, operation: string): number {
    const slot = this.find(id);
    return slot >= 0 && !this.isDestroyed ? slot : this.refuse(id, operation);
  }

  /** Checks the ids, and returns their slots. The next call overwrites the result. */
  slotsOf(ids: Ids, operation: string): Uint32Array {
    if (typeof ids === 'object' && ids !== null) return this.slotsOfList(ids, operation);
    this.oneSlot[0] = this.slotOf(ids, operation);
    return this.oneSlot;
  }

  /** In a new array, in rising order. */
  liveSlots(): Uint32Array {
    const slots = new Uint32Array(this.count);
    for (let slot = 0, i = 0; slot < this.slotCount; slot++) if (this.idBySlot[slot] !== 0) slots[i++] = slot;
    return slots;
  }

  /** In a new array, in the order of their slots. */
  liveIds(): Uint32Array {
    this.checkLive('ids');
    return this.liveSlots().map((slot) => this.idBySlot[slot]);
  }

  checkRoom(operation: string, more: number): void {
    this.checkLive(operation);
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
    if (++this.count * 2 > this.slotByKey.length) this.rehash(this.slotByKey.length * 2);
    const keyMask = this.slotByKey.length - 1;
    let id = this.lastId;
    do id = (id + 1) & (ID_RANGE - 1);
    while (id === 0 || this.slotByKey[id & keyMask] >= 0);
    this.slotByKey[id & keyMask] = slot;
    this.idBySlot[slot] = this.lastId = id;
    this.spawns++;
    return slot;
  }

  remove(slot: number): void {
    this.slotByKey[this.idBySlot[slot] & (this.slotByKey.length - 1)] = -1;
    this.idBySlot[slot] = 0;
    const freeCount = this.slotCount - --this.count;
    this.freeSlots = grown(this.freeSlots, freeCount);
    this.freeSlots[freeCount - 1] = slot;
  }

  /** @param size A power of two at which no two live ids share their low bits. */
  rehash(size: number): void {
    this.slotByKey = new Int32Array(size).fill(-1);
    for (let slot = 0; slot < this.slotCount; slot++) {
      const id = this.idBySlot[slot];
      if (id !== 0) this.slotByKey[id & (size - 1)] = slot;
    }
  }

  private slotsOfList(ids: ArrayLike<number>, operation: string): Uint32Array {
    this.checkLive(operation);
    if (!Number.isInteger(ids.length) || ids.length < 0)
      throw invalidArgument(operation, 'the ids', 'an id or an array of them', ids);
    const slots = (this.manySlots = grown(this.manySlots, ids.length));
    for (let i = 0; i < ids.length; i++) slots[i] = this.slotOf(ids[i], operation);
    return slots.subarray(0, ids.length);
  }

  private refuse(id: number, operation: string): never {
    this.checkLive(operation);
    checkSingleId(operation, id);
    throw new PhalanxError(
      'stale-id',
      `${operation}: no character has the id ${toText(id)}. It was despawned, or is not from this crowd's spawn().`,
    );
  }
}
