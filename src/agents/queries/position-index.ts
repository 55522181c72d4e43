import { cached } from '../../common/cached.js';
import { grown } from '../../common/grow.js';
import { TRANSFORM_ROW } from '../../control/characters/transform-table.js';
import type { Controller } from '../../control/controller.js';
import { PositionGrid, suitsGrid } from './position-grid.js';
import type { Volume } from './regions.js';

/** A grid costs about as much to build as this many scans of all positions. */
const SCANS_BEFORE_GRID = 2;
/** Every search tests those that have moved since the positions were read. Past this many, all are read again. */
const MAX_MOVED = 1024;

const indexes = new WeakMap<Controller, PositionIndex>();

/**
 * A copy of a crowd's positions, for searches. The first search after the crowd's clock has moved reads them, and later
 * searches share them and a grid over them. It follows every move, so its answers always agree with `crowd.position`.
 */
export class PositionIndex {
  /** xyz by slot. */
  private positions = new Float64Array(0);
  /** The crowd time of `positions`, or NaN if they must be read again. */
  private time = NaN;
  /** The slots whose entries in `positions` and in the grid may be wrong. */
  private readonly moved = new Set<number>();
  private readonly grid = new PositionGrid();
  /** The searches so far, of these positions, that a grid would suit. */
  private smallSearches = 0;
  private found = new Uint32Array(0);

  private constructor(private readonly controller: Controller) {
    controller.transformCommands.onMove = (slots) => this.noteMoves(slots);
    controller.watchSlots({ spawned: (slot) => this.noteMoves([slot]) });
  }

  static of(controller: Controller): PositionIndex {
    return cached(indexes, controller, () => new PositionIndex(controller));
  }

  /** The slots of the characters within a volume, in rising order. The next call overwrites the result. */
  search(volume: Volume): Uint32Array {
    const { controller, moved, grid } = this;
    if (this.time !== controller.clock.now) this.readPositions();
    const { slotCount, idBySlot } = controller.ids;
    const positions = (this.positions = grown(this.positions, slotCount * 3));
    const found = (this.found = grown(this.found, slotCount));
    let count = 0;
    const test = (slot: number): void => {
      const at = slot * 3;
      if (volume.holds(positions[at], positions[at + 1], positions[at + 2], 0) && idBySlot[slot] > 0)
        found[count++] = slot;
    };
    for (const slot of moved) if (idBySlot[slot] > 0) this.readPosition(slot);

    if (!suitsGrid(volume.footprint, slotCount) || ++this.smallSearches <= SCANS_BEFORE_GRID) {
      for (let slot = 0; slot < slotCount; slot++) test(slot);
      return found.subarray(0, count);
    }
    if (this.smallSearches === SCANS_BEFORE_GRID + 1) grid.build(positions, slotCount);
    grid.forEachNear(volume.footprint, (slot) => moved.has(slot) || test(slot));
    moved.forEach(test);
    return found.subarray(0, count).sort();
  }

  private noteMoves(slots: ArrayLike<number>): void {
    if (this.moved.size + slots.length > MAX_MOVED) this.time = NaN;
    if (this.time !== this.controller.clock.now) this.time = NaN;
    else for (let i = 0; i < slots.length; i++) this.moved.add(slots[i]);
  }

  /** The same as `readPosition` for each slot, without the work on rotations. */
  private readPositions(): void {
    const { ids, clock, transforms, transformCommands, rootMotion, mover } = this.controller;
    const { slotCount, idBySlot } = ids;
    const { rows } = transforms;
    const { now } = clock;
    const { otherOwner } = transformCommands;
    const positions = (this.positions = grown(this.positions, slotCount * 3));
    for (let slot = 0; slot < slotCount; slot++) {
      if (otherOwner?.owns(slot)) otherOwner.readPosition(slot, positions, slot * 3);
      else if (!rootMotion?.applies) {
        const row = slot * TRANSFORM_ROW.size;
        for (let axis = 0; axis < 3; axis++) positions[slot * 3 + axis] = rows[row + axis];
        mover.table.extrapolate(slot, now, positions, slot * 3);
      } else if (idBySlot[slot] !== 0) this.readPosition(slot);
    }
    this.time = now;
    this.moved.clear();
    this.smallSearches = 0;
  }

  private readPosition(slot: number): void {
    const row = this.controller.transformCommands.rowAt(slot);
    for (let axis = 0; axis < 3; axis++) this.positions[slot * 3 + axis] = row[axis];
  }
}
