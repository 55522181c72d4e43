// Root motion in a snapshot: each character's last tick, and the motion that the game has not taken. This file is part
// of motion-code.ts, so only a page with root motion downloads it.
import { createMotion, MOTION_SIZE } from '../../root-motion/motion.js';
import { TRANSFORM_ROW } from '../characters/transform-table.js';
import type { RootMotionAccumulator } from '../motion/root-motion-accumulator.js';
import {
  CHARACTER,
  checkTimes,
  checkTransforms,
  fromStoredTime,
  TABLES,
  TICK,
  toStoredTime,
  type SavedCrowd,
} from './format.js';
import type { SavedRows } from './save.js';
import type { Table, TableWriter } from './tables.js';

/** Where the accumulator adds up motion: in the transforms, or in the untaken motion. */
function totalsOf({
  applies,
  transforms,
  untaken,
}: RootMotionAccumulator): [rows: Float64Array, size: number] {
  return applies ? [transforms.rows, TRANSFORM_ROW.size] : [untaken, MOTION_SIZE];
}

export function writeMotion(rootMotion: RootMotionAccumulator, rows: SavedRows, out: TableWriter): void {
  const { applies, integrator, ticks } = rootMotion;
  const { slots, dirtyPositions, times } = rows;
  let at = out.addTable(TABLES.ticks, slots.length);
  for (let row = 0; row < slots.length; row++) {
    const isDirty = dirtyPositions[row] > 0;
    out.numbers[at++] = isDirty ? times[row] : integrator.movedAt(slots[row]);
    out.numbers[at++] = isDirty ? 0 : toStoredTime(ticks.deadlines[slots[row]]);
  }
  const motion = createMotion();
  if (!applies) slots.forEach((slot, row) => out.append(rootMotion.untakenAt(slot, times[row], motion)));
  out.endTable(TABLES.untakenMotion);
  const [totals, size] = totalsOf(rootMotion);
  for (let row = 0; row < slots.length; row++) {
    if (dirtyPositions[row] > 0 || !integrator.hasMoved(slots[row], times[row])) continue;
    out.add(row);
    out.append(totals, slots[row] * size, size);
  }
  out.endTable(applies ? TABLES.tickedTransforms : TABLES.tickedMotion);
}

/** A snapshot's root motion, checked for one crowd. A `row` is a character's row in the snapshot. */
export class SavedMotion {
  /** Undefined if the snapshot is of a crowd without root motion. */
  readonly ticks: Table | undefined;
  /** The totals that the last tick left, for the characters that have moved since. */
  private readonly tickedTotals: Table;
  /** By row: the character's row in `tickedTotals`, or -1. */
  private readonly tickedRows: Int32Array;
  private readonly motion = createMotion();

  constructor(
    private readonly rootMotion: RootMotionAccumulator,
    { tables, description }: SavedCrowd,
    private readonly characters: Table,
    private readonly untaken: Table | undefined,
  ) {
    this.ticks = tables.get(TABLES.ticks).rows > 0 ? tables.get(TABLES.ticks, characters.rows) : undefined;
    if (this.ticks) checkTimes(this.ticks, TICK.tickedAt, description.time);
    this.tickedTotals = tables.get(description.keepsMotion ? TABLES.tickedMotion : TABLES.tickedTransforms);
    if (!description.keepsMotion) checkTransforms(this.tickedTotals, 1);
    this.tickedRows = new Int32Array(characters.rows).fill(-1);
    for (let row = 0; row < this.tickedTotals.rows; row++)
      this.tickedRows[this.tickedTotals.get(row, 0)] = row;
  }

  /** Sets a character's untaken motion as of the snapshot. */
  restorePresent(row: number, slot: number): void {
    const { applies, untaken } = this.rootMotion;
    if (!applies) this.untaken?.copy(row, 0, MOTION_SIZE, untaken, slot * MOTION_SIZE);
  }

  /** Takes a character that is as of the snapshot back to its last tick. Returns the time of that tick. */
  rewind(row: number, slot: number): number {
    const [totals, size] = totalsOf(this.rootMotion);
    if (this.tickedRows[row] >= 0) this.tickedTotals.copy(this.tickedRows[row], 1, size, totals, slot * size);
    return this.ticks?.get(row, TICK.tickedAt) ?? 0;
  }

  /** @param shift Seconds from the snapshot's clock to the crowd's. */
  resumeTicks(row: number, slot: number, shift: number): void {
    if (this.rootMotion.applies && this.ticks)
      this.rootMotion.resumeTicks(slot, fromStoredTime(this.ticks.get(row, TICK.nextTickAt)) + shift);
  }

  /** Whether the motion since the last tick has brought a character to where the snapshot has it. */
  isAtSavedPresent(row: number, slot: number, now: number): boolean {
    const { rootMotion, untaken } = this;
    if (untaken) return untaken.isNear(row, 0, rootMotion.untakenAt(slot, now, this.motion));
    return this.characters.isNear(row, CHARACTER.transform, rootMotion.transformAt(slot, now));
  }
}
