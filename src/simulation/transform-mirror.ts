import { secondsBetween } from '../blend-list/layout.js';
import { RowTable } from '../common/row-table.js';
import { yawOf } from '../common/yaw.js';
import { TRANSFORM_ROW } from '../control/characters/transform-table.js';
import {
  DETAIL,
  HAS_TURN_RATE,
  HAS_YAW,
  REACHED_YAW,
  MOTION,
  type MovementTable,
} from '../control/movement/movement-table.js';
import { rotateAboutY } from '../control/movement/turning.js';
import type { Clock } from '../control/time/clock.js';
import { isGoingBack, NO_YAW, OWNER, SIMULATED } from '../gpu/simulate/layout.js';
import { PACKED, unpackTransform, unpackVelocity, type RowViews } from './packed-row.js';

/**
 * The CPU's copy of a crowd's simulated transforms. It says who owns each transform, and holds the GPU's last report,
 * which is a few frames old. Rows that are marked as changed are the handovers that the GPU has yet to hear of.
 *
 * A simulated character's velocity and goal yaw are mirrored in the movement table, where it takes part in no step. So
 * reads and snapshots find them in their usual place, and the character keeps them when it comes back to the CPU.
 */
export class TransformMirror {
  readonly table = new RowTable(SIMULATED.words);
  /** By owner: the most seconds by which a row is carried forward. Undefined for no limit. */
  readonly maxAges: (number | undefined)[] = [];

  constructor(
    private readonly movement: MovementTable,
    private readonly clock: Clock,
  ) {
    this.maxAges[OWNER.halted] = 0;
  }

  ownerOf(slot: number): number {
    return slot < this.table.capacity ? this.table.u32[slot * SIMULATED.words + SIMULATED.owner] : OWNER.cpu;
  }

  isSimulated(slot: number): boolean {
    return this.ownerOf(slot) !== OWNER.cpu;
  }

  handoverOf(slot: number): number {
    return this.table.u32[slot * SIMULATED.words + SIMULATED.handover];
  }

  systemRowOf(slot: number): number {
    return this.table.u32[slot * SIMULATED.words + SIMULATED.systemRow];
  }

  /** Fills a row from the CPU's transform, which must be as of now, and stops the CPU from moving the character. */
  copyFromCpu(slot: number): void {
    const { movement } = this;
    const { details, flags } = movement;
    const { rows } = movement.transforms;
    const at = this.table.edit(slot);
    const { u32, f32 } = this.table;
    const row = slot * TRANSFORM_ROW.size;
    const detail = slot * DETAIL.size;
    u32[at + SIMULATED.stamp] = this.clock.stamp;
    for (let i = 0; i < 4; i++) f32[at + SIMULATED.rotation + i] = rows[row + TRANSFORM_ROW.rotation + i];
    for (let axis = 0; axis < 3; axis++) {
      f32[at + SIMULATED.position + axis] = rows[row + axis];
      f32[at + SIMULATED.remainder + axis] = rows[row + axis] - Math.fround(rows[row + axis]);
      f32[at + SIMULATED.velocity + axis] = movement.velocity(slot, axis);
    }
    f32[at + SIMULATED.yawRate] = 0;
    f32[at + SIMULATED.turnRate] = flags[slot] & HAS_TURN_RATE ? details[detail + DETAIL.turnRate] : 0;
    const goalYaw =
      flags[slot] & REACHED_YAW
        ? yawOf(rows, row + TRANSFORM_ROW.rotation)
        : Math.atan2(details[detail + DETAIL.goal], details[detail + DETAIL.goal + 1]);
    f32[at + SIMULATED.goalYaw] = flags[slot] & HAS_YAW ? goalYaw : NO_YAW;
    movement.suspend(slot);
    this.copyToMovement(slot);
  }

  /** Only the start of the row is sent, since the GPU's copy of the rest is newer. */
  setOwner(slot: number, owner: number, systemRow = 0): void {
    const { u32 } = this.table;
    const at = slot * SIMULATED.words;
    // The reports and events of a character that is being handed back still count.
    if (!isGoingBack(owner) && owner !== u32[at + SIMULATED.owner]) u32[at + SIMULATED.handover]++;
    u32[at + SIMULATED.owner] = owner;
    u32[at + SIMULATED.systemRow] = systemRow;
    this.table.touch(slot, SIMULATED.stamp);
  }

  /** Takes in the GPU's row, which lies in `words` at `from`. Returns false if it is from before the last handover. */
  receive(slot: number, words: Uint32Array, from: number): boolean {
    if (!this.isSimulated(slot) || words[from + SIMULATED.handover] !== this.handoverOf(slot)) return false;
    const { u32 } = this.table;
    const at = slot * SIMULATED.words;
    for (let word: number = SIMULATED.stamp; word < SIMULATED.words; word++)
      u32[at + word] = words[from + word];
    this.copyToMovement(slot);
    return true;
  }

  /** Takes in a character's row of a step's report. */
  receivePacked(slot: number, rows: RowViews, stamp: number): void {
    unpackTransform(rows, slot * PACKED.words, stamp, this.table, slot * SIMULATED.words);
    this.copyToMovement(slot);
  }

  /** Takes in only the velocity, and only where conditions read it. */
  receivePackedVelocity(slot: number, rows: RowViews): void {
    unpackVelocity(rows, slot * PACKED.words, this.movement.motions, slot * MOTION.size + MOTION.velocity);
  }

  /** Writes the last report to a `TRANSFORM_ROW`, carried forward to now as the GPU carries it. It leaves the scale. */
  extrapolate(slot: number, rows: Float64Array, row: number): void {
    const { f32 } = this.table;
    const at = slot * SIMULATED.words;
    this.extrapolatePosition(slot, rows, row);
    for (let i = 0; i < 4; i++) rows[row + TRANSFORM_ROW.rotation + i] = f32[at + SIMULATED.rotation + i];
    if (f32[at + SIMULATED.yawRate] === 0) return;
    const halfAngle = (f32[at + SIMULATED.yawRate] * this.ageOf(slot)) / 2;
    rotateAboutY(rows, row, Math.sin(halfAngle), Math.cos(halfAngle));
  }

  /** Like `extrapolate`, but writes only xyz. */
  extrapolatePosition(slot: number, out: Float64Array, outAt: number): void {
    const { f32 } = this.table;
    const at = slot * SIMULATED.words;
    const elapsed = this.ageOf(slot);
    for (let axis = 0; axis < 3; axis++) {
      const offset = f32[at + SIMULATED.remainder + axis] + f32[at + SIMULATED.velocity + axis] * elapsed;
      out[outAt + axis] = f32[at + SIMULATED.position + axis] + offset;
    }
  }

  /** Call before a row is sent to a new device. It keeps the GPU, which knows no limit of age, from carrying the row far. */
  restamp(slot: number): void {
    if (this.maxAges[this.ownerOf(slot)] !== undefined)
      this.table.u32[slot * SIMULATED.words + SIMULATED.stamp] = this.clock.stamp;
  }

  private ageOf(slot: number): number {
    const age = secondsBetween(this.table.u32[slot * SIMULATED.words + SIMULATED.stamp], this.clock.stamp);
    const maxAge = this.maxAges[this.ownerOf(slot)];
    // A very old stamp wraps, and then seems to lie ahead.
    return maxAge === undefined ? age : Math.min(Math.abs(age), maxAge);
  }

  private copyToMovement(slot: number): void {
    const { movement } = this;
    const { f32 } = this.table;
    const at = slot * SIMULATED.words;
    for (let axis = 0; axis < 3; axis++)
      movement.motions[slot * MOTION.size + axis] = f32[at + SIMULATED.velocity + axis];
    if (f32[at + SIMULATED.goalYaw] === NO_YAW) movement.flags[slot] &= ~HAS_YAW;
    else movement.setGoal(slot, f32[at + SIMULATED.goalYaw], HAS_YAW);
  }
}
