import { clockStamp, secondsBetween } from '../blend-list/layout.js';
import { GROUND_MOTION, type MotionReader } from '../control/movement/mover.js';
import type { Clock } from '../control/time/clock.js';
import type { Footsteps } from './footsteps.js';
import { GAIT_ROW, STRIDE_MASK, STRIDE_PERIOD } from './gait-row.js';
import { HAS_SECOND, IS_PAUSED, NOT_STARTED, PLAYS, WEIGHTS, type GaitState } from './gait-state.js';
import type { GaitTable } from './gait-table.js';

/** Hip heights per second squared. Measured in hip heights, a model of any unit and size leans alike. */
export const GRAVITY = 10;
/** Seconds. */
export const BANK_HALF_LIFE = 0.15;
/** The smoothed velocity lags behind the true one. The rate makes up for that, by up to this factor. */
export const MAX_CATCH_UP = 2;
/** Strides per second. It keeps the phase finite, and the footsteps few, at any velocity. */
export const MAX_RATE = 60;
/** Smoothing ends this near its goal, in hip heights per second, radians per second and shares of gravity. */
export const SETTLED = 1e-3;

/** The share of the way that smoothing covers in a step. */
function gainOf(halfLife: number, dt: number): number {
  return 1 - 2 ** (-dt / halfLife);
}

/**
 * Steps the gait rows of the characters that are awake.
 *
 * In: each character's motion over the ground. Out: its smoothed velocity, its phase and rate, and its footsteps.
 */
export class GaitStepper implements MotionReader {
  private dt = 0.5;
  private bankGain = 0.5;
  /** By table. */
  private gains = new Float64Array(0);

  constructor(
    private readonly state: GaitState,
    private readonly footsteps: Footsteps,
    private readonly clock: Clock,
  ) {}

  read(slots: Int32Array, groundMotions: Float32Array, dt: number, start: number): void {
    const { state, footsteps } = this;
    const { rows, modes, nextKeys, tables } = state;
    const { f32, u32 } = rows;
    const { steeringBySlot, table: movement } = state.mover;
    const startStamp = clockStamp(start);
    const stamp = this.clock.stamp;
    this.dt = dt;
    this.bankGain = gainOf(BANK_HALF_LIFE, dt);
    this.gains = Float64Array.from(tables, ({ halfLife }) => gainOf(halfLife, dt));
    if (slots.length * 2 > movement.slotCount) rows.touchBelow(movement.slotCount);
    footsteps.beginStep(start);
    for (let i = 0; i < slots.length; i++) {
      const slot = slots[i];
      const at = slot * GAIT_ROW.words;
      if (u32[at + GAIT_ROW.stamp] !== startStamp) this.catchUp(slot, startStamp);
      if (modes[slot] & IS_PAUSED) f32[at + GAIT_ROW.rate] = 0;
      else this.follow(slot, steeringBySlot[slot], groundMotions, i * GROUND_MOTION.size);
      const rate = f32[at + GAIT_ROW.rate];
      if (rate > 0 && f32[at + GAIT_ROW.phase] + rate * dt >= nextKeys[slot]) footsteps.fire(slot, start, dt);
      const phase = f32[at + GAIT_ROW.phase] + rate * dt;
      if (phase < 1) f32[at + GAIT_ROW.phase] = phase;
      else this.wrap(slot, phase);
      u32[at + GAIT_ROW.stamp] = stamp;
      rows.touch(slot);
      if (movement.wakefulSteps[slot] === 0) footsteps.schedule(slot);
    }
    footsteps.endStep();
  }

  /** Brings the phase of a character that has slept up to the start of the step. */
  private catchUp(slot: number, stamp: number): void {
    const { f32, u32 } = this.state.rows;
    const at = slot * GAIT_ROW.words;
    const rate = f32[at + GAIT_ROW.rate];
    if (rate === 0) return;
    const elapsed = Math.max(secondsBetween(u32[at + GAIT_ROW.stamp], stamp), 0);
    this.footsteps.wake(slot, elapsed);
    this.wrap(slot, f32[at + GAIT_ROW.phase] + rate * elapsed);
  }

  /** Stores a phase that may have passed the end of the stride. */
  private wrap(slot: number, phase: number): void {
    const { rows, nextKeys } = this.state;
    const at = slot * GAIT_ROW.words;
    const strides = Math.floor(phase);
    const word = rows.u32[at + GAIT_ROW.strides];
    rows.f32[at + GAIT_ROW.phase] = phase - strides;
    rows.u32[at + GAIT_ROW.strides] =
      (word & ~STRIDE_MASK) | (((word & STRIDE_MASK) + strides) % STRIDE_PERIOD);
    if (nextKeys[slot] !== NOT_STARTED) nextKeys[slot] = Math.max(nextKeys[slot] - strides, 0);
  }

  /** Smooths the row toward the ground motion that lies in `motions` at `from`, and sets its rate. */
  private follow(slot: number, tableIndex: number, motions: Float32Array, from: number): void {
    const { state } = this;
    const { f32 } = state.rows;
    const table = state.tables[tableIndex];
    const gain = this.gains[tableIndex];
    const at = slot * GAIT_ROW.words;
    const trueX = motions[from + GROUND_MOTION.x];
    const trueZ = motions[from + GROUND_MOTION.z];
    const trueTurn = motions[from + GROUND_MOTION.turn];
    const oldX = f32[at + GAIT_ROW.x];
    const oldZ = f32[at + GAIT_ROW.z];
    let x = oldX + (trueX - oldX) * gain;
    let z = oldZ + (trueZ - oldZ) * gain;
    let turn = f32[at + GAIT_ROW.turn] + (trueTurn - f32[at + GAIT_ROW.turn]) * gain;
    let speed = Math.sqrt(x * x + z * z);
    const trueSpeed = Math.sqrt(trueX * trueX + trueZ * trueZ);

    // The path curves both as the body turns and as the velocity swings round the body.
    const swing = speed > 0 ? (oldZ * x - oldX * z) / (speed * this.dt) : 0;
    const trueBank = (trueTurn * speed + swing) / (GRAVITY * table.hipHeight);
    let bank = f32[at + GAIT_ROW.bank] + (trueBank - f32[at + GAIT_ROW.bank]) * this.bankGain;

    const isSettled =
      Math.abs(trueX - x) + Math.abs(trueZ - z) < SETTLED * table.hipHeight &&
      Math.abs(trueTurn - turn) + Math.abs(trueBank - bank) < SETTLED;
    if (isSettled) {
      x = trueX;
      z = trueZ;
      speed = trueSpeed;
      turn = trueTurn;
      bank = (trueTurn * speed) / (GRAVITY * table.hipHeight);
      // The stride is out of sight now, so the next start can be from the phase that is most like standing.
      if (speed === 0 && turn === 0) state.rewind(slot);
    } else state.mover.table.keepAwake(slot);
    f32[at + GAIT_ROW.x] = x;
    f32[at + GAIT_ROW.z] = z;
    f32[at + GAIT_ROW.turn] = turn;
    f32[at + GAIT_ROW.bank] = bank;

    const mode = state.modes[slot];
    const effort = speed + Math.abs(turn) * table.turnRadius;
    const trueEffort = trueSpeed + Math.abs(trueTurn) * table.turnRadius;
    let rate = mode & PLAYS && effort > 0 ? state.blend.solve(table, f32, at).rate : 0;
    if (rate > 0 && mode & HAS_SECOND) rate = this.mixRates(slot, rate);
    f32[at + GAIT_ROW.rate] =
      rate > 0 ? Math.min(rate * Math.min(trueEffort / effort, MAX_CATCH_UP), MAX_RATE) : 0;
  }

  /** Two nodes' strides blend by their weights, and so do the inverses of their rates. */
  private mixRates(slot: number, firstRate: number): number {
    const { state } = this;
    const { weights } = state;
    const at = slot * WEIGHTS.size;
    const elapsed = this.clock.now - weights[at + WEIGHTS.since];
    const first = Math.max(weights[at + WEIGHTS.weight] + weights[at + WEIGHTS.slope] * elapsed, 0);
    const second = Math.max(
      weights[at + WEIGHTS.secondWeight] + weights[at + WEIGHTS.secondSlope] * elapsed,
      0,
    );
    const table: GaitTable = state.tables[weights[at + WEIGHTS.secondTable]];
    const secondRate = state.solve(slot, table).rate;
    if (weights[at + WEIGHTS.slope] !== 0 || weights[at + WEIGHTS.secondSlope] !== 0)
      state.mover.table.keepAwake(slot);
    return second > 0 && secondRate > 0
      ? (first + second) / (first / firstRate + second / secondRate)
      : firstRate;
  }
}
