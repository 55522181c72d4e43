import { grown } from '../../common/grow.js';
import { TRANSFORM_ROW } from '../characters/transform-table.js';
import type { RootMotionAccumulator } from '../motion/root-motion-accumulator.js';
import type { Clock } from '../time/clock.js';
import { DUE_TOLERANCE } from '../time/timer-queue.js';
import { align } from './align.js';
import { BATCH_SIZE, MotionBatch, type GaitSteps } from './motion-batch.js';
import {
  aged,
  ALIGNS,
  DETAIL,
  GLIDES,
  HAS_EXTRA,
  IS_FRESH,
  MOTION,
  SLEEPS,
  WAS_FRESH,
  WAS_MOVED,
  type MovementTable,
} from './movement-table.js';
import { turnBatch } from './turn-batch.js';
import { DEFAULT_STEERING, type Steering } from './turning.js';

/**
 * Moves and turns the characters that are awake, in each step.
 *
 * In: the movement table. Out: their transforms, and for the gaits, their motion over the ground in model space.
 */
export class Mover {
  /** Undefined unless the graph has a `locomotion` node. */
  gaits: GaitSteps | undefined = undefined;
  /** Checks characters' new velocities against the graph's conditions, if any reads `groundSpeed()`. */
  watchSpeeds: ((slots: ArrayLike<number>) => void) | undefined = undefined;
  /** By the index in `steeringBySlot`. The first is for characters that play no `locomotion` node. */
  steerings: readonly Steering[] = [DEFAULT_STEERING];
  steeringBySlot = new Uint16Array(0);
  /** Whether some awake character's transform has changed since it was published. */
  hasUnpublished = false;
  /** The seconds of the present update, until it has taken its first step, and then 0. */
  private updateSeconds = 0;
  private readonly batch = new MotionBatch();

  /** @param rootMotion Only if it moves the characters. */
  constructor(
    readonly table: MovementTable,
    readonly rootMotion: RootMotionAccumulator | undefined,
    private readonly clock: Clock,
  ) {}

  reserve(slotCount: number): void {
    this.table.reserve(slotCount);
    this.steeringBySlot = grown(this.steeringBySlot, slotCount);
  }

  /** @param seconds Of all the steps that the update will take. */
  beginUpdate(seconds: number): void {
    this.updateSeconds = seconds;
  }

  /** Call once the clock has moved on from `start`. Returns how many characters were awake. */
  step(start: number, dt: number): number {
    const { table, batch, gaits, updateSeconds } = this;
    this.updateSeconds = 0;
    this.hasUnpublished = false;
    if (table.slotCount === 0) return 0;
    const awake = this.listAwake();
    const slots = gaits?.beginStep(awake, start, dt, updateSeconds > 0) ?? awake;
    batch.start = start;
    batch.dt = dt;
    for (let first = 0; first < slots.length; first += BATCH_SIZE) {
      batch.count = Math.min(slots.length - first, BATCH_SIZE);
      this.move(slots, first, updateSeconds);
      turnBatch(batch, table, this.steerings, this.steeringBySlot);
      this.finishBatch();
      gaits?.read(batch);
    }
    gaits?.endStep();
    this.watchSpeeds?.(awake);
    return awake.length;
  }

  /** Gives the GPU the positions that calls have set since the last step. */
  publish(): void {
    if (!this.hasUnpublished) return;
    this.hasUnpublished = false;
    const { flags, transforms } = this.table;
    const slots = this.listAwake();
    for (let i = 0; i < slots.length; i++) if (!(flags[slots[i]] & SLEEPS)) transforms.publish(slots[i]);
  }

  private listAwake(): Int32Array {
    const { timers, slotCount, transforms } = this.table;
    const slots = timers.listDue(this.clock.now);
    if (slots.length * 2 > slotCount) transforms.gpuRows.touchBelow(slotCount);
    return slots;
  }

  /** Fills the batch from a list of slots, and moves its characters by their velocities. */
  private move(awake: Int32Array, first: number, updateSeconds: number): void {
    const { table, rootMotion } = this;
    const { count, slots, x, z, turn, start, dt } = this.batch;
    const { motions, flags } = table;
    const { rows } = table.transforms;
    const [rowSize, motionSize] = [TRANSFORM_ROW.size, MOTION.size];
    for (let i = 0; i < count; i++) {
      const slot = (slots[i] = awake[first + i]);
      if (flags[slot] & SLEEPS) table.catchUp(slot, start);
      const flag = flags[slot];
      if (updateSeconds > 0) flags[slot] = aged(flag);
      rootMotion?.accumulate(slot, this.clock.now);
      const row = slot * rowSize;
      const at = slot * motionSize;
      rows[row] += (x[i] = motions[at]) * dt;
      rows[row + 1] += motions[at + 1] * dt;
      rows[row + 2] += (z[i] = motions[at + 2]) * dt;
      turn[i] = 0;
      if (flag & HAS_EXTRA) this.moveExtra(slot, i, updateSeconds);
    }
  }

  /** Adds a glide, an alignment or the velocity that a stream of positions implies. */
  private moveExtra(slot: number, index: number, updateSeconds: number): void {
    const { table, batch } = this;
    const { dt } = batch;
    const { details, flags } = table;
    const { rows } = table.transforms;
    const row = slot * TRANSFORM_ROW.size;
    const at = slot * DETAIL.size;
    const endsAt = details[at + DETAIL.endsAt];
    const left = Math.max(endsAt - batch.start, 0);
    const isEnding = left <= dt + DUE_TOLERANCE;
    const x = rows[row];
    const z = rows[row + 2];
    table.keepAwake(slot);
    if (flags[slot] & ALIGNS) {
      const predicted =
        (isEnding ? undefined : this.rootMotion?.transformAt(slot, endsAt)) ?? rows.subarray(row);
      batch.turn[index] = align(table, slot, predicted, isEnding ? 1 : dt / left, left) / dt;
    } else if (flags[slot] & GLIDES) {
      for (let i = 0; i < 3; i++) rows[row + i] += details[at + i] * (isEnding ? left : dt);
      if (isEnding) flags[slot] &= ~GLIDES;
    } else if (!(flags[slot] & (IS_FRESH | WAS_FRESH))) flags[slot] &= ~WAS_MOVED;
    else if (updateSeconds > 0) {
      // The move is drawn by this update, so its feet must cover the ground in this update's time.
      for (let i = 0; i < 3; i++) details[at + i] = details[at + DETAIL.target + i] / updateSeconds;
      details.fill(0, at + DETAIL.target, at + DETAIL.target + 3);
    }
    const wasMoved = flags[slot] & WAS_MOVED;
    batch.x[index] += wasMoved ? details[at] : (rows[row] - x) / dt;
    batch.z[index] += wasMoved ? details[at + 2] : (rows[row + 2] - z) / dt;
  }

  /** Gives the GPU the batch's transforms, and lets the characters sleep whose motion has not changed for some steps. */
  private finishBatch(): void {
    const { count, slots } = this.batch;
    const { rootMotion } = this;
    const { wakefulSteps, transforms } = this.table;
    for (let i = 0; i < count; i++) {
      const slot = slots[i];
      transforms.publish(slot);
      rootMotion?.tickIfMoving(slot);
      if (wakefulSteps[slot] > 1) wakefulSteps[slot]--;
      else this.trySleep(slot);
    }
  }

  private trySleep(slot: number): void {
    const { table } = this;
    // The GPU has room for one velocity per character, and root motion uses that.
    const mustTick = this.rootMotion !== undefined && table.hasVelocity(slot);
    if (mustTick || table.flags[slot] & (IS_FRESH | WAS_FRESH)) return table.keepAwake(slot);
    table.wakefulSteps[slot] = 0;
    table.sleep(slot, this.clock.now);
  }
}
