import { grown } from '../../common/grow.js';

/**
 * The characters that commands have changed since their last evaluation, in the order of their first change. That is the
 * order of their evaluations, and so of their events. A `Set` would do, but makes a frame in which every character
 * gets input a sixth slower.
 */
export class DirtyQueue {
  /** From `head` to `tail`. A deleted slot stays listed, and is recognised by its position. */
  private slots = new Int32Array(0);
  private head = 0;
  private tail = 0;
  /** By slot: one more than its index in `slots`, or 0. */
  private positions = new Int32Array(0);

  addSlot(slot: number): void {
    this.positions = grown(this.positions, slot + 1);
  }

  has(slot: number): boolean {
    return this.positions[slot] > 0;
  }

  /** A number that rises along the queue, from 1. It is 0 for a slot that is not dirty. */
  position(slot: number): number {
    return this.positions[slot];
  }

  add(slot: number): void {
    if (!this.has(slot)) this.push(slot);
  }

  /** Returns whether the slot was dirty. */
  delete(slot: number): boolean {
    const wasDirty = this.has(slot);
    this.positions[slot] = 0;
    return wasDirty;
  }

  /** Removes the first slot and returns it, or -1 if the queue is empty. */
  shift(): number {
    while (this.head < this.tail) {
      const slot = this.slots[this.head++];
      if (this.positions[slot] === this.head && this.delete(slot)) return slot;
    }
    this.head = this.tail = 0;
    return -1;
  }

  /** No more slots than this are dirty. */
  get maxLength(): number {
    return this.tail - this.head;
  }

  /** Closes the gaps that deleted slots have left. */
  compact(): void {
    const { slots, positions, head, tail } = this;
    this.head = this.tail = 0;
    for (let i = head; i < tail; i++) if (positions[slots[i]] === i + 1) this.push(slots[i]);
  }

  private push(slot: number): void {
    // Commands and reads can go on without an update to empty the queue.
    if (this.tail > 2 * this.positions.length) this.compact();
    if (this.tail === this.slots.length) this.slots = grown(this.slots, this.tail + 1);
    this.slots[this.tail++] = slot;
    this.positions[slot] = this.tail;
  }
}
