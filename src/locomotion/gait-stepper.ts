import { secondsBetween } from '../blend-list/layout.js';
import type { GaitSteps, MotionBatch } from '../control/movement/motion-batch.js';
import type { Clock } from '../control/time/clock.js';
import { Cruise } from './cruise.js';
import type { Footsteps } from './footsteps.js';
import { GAIT_ROW } from './gait-row.js';
import { HAS_SECOND, IS_PAUSED, PLAYS, WEIGHTS, type GaitState } from './gait-state.js';
import { GaitStep, MAX_CATCH_UP, MAX_RATE, SETTLED, START_SHARE } from './gait-step.js';
import type { GaitTable } from './gait-table.js';

/** The cosine of 0.0001 radians. A velocity this near to the forward ray gets that ray's rate. */
const AHEAD = 1 - 5e-9;

/**
 * A gain that is lowered for a sudden change. The idle is gone by the slowest gait's speed, and a sprint or a quick turn
 * would pass that in a frame or two. So the smoothing goes no faster than toward a goal that lies `limit` away.
 *
 * @param distance From the smoothed value to the true one.
 */
function limitedGain(gain: number, distance: number, limit: number): number {
  // What counts is the distance that the step would leave, so that a long step still arrives.
  const left = distance * (1 - gain);
  return left > limit ? (gain * limit) / left : gain;
}

/**
 * Steps the gait rows of the characters that are awake.
 *
 * In: each character's motion over the ground. Out: its smoothed velocity, its phase and rate, and its footsteps.
 */
export class GaitStepper implements GaitSteps {
  readonly cruise: Cruise;
  private step = new GaitStep(0, 0, 0, []);

  constructor(
    private readonly state: GaitState,
    private readonly footsteps: Footsteps,
    private readonly clock: Clock,
  ) {
    this.cruise = new Cruise(state, footsteps);
  }

  beginStep(awake: Int32Array, start: number, dt: number, isUpdateNew: boolean): Int32Array {
    const { rows, tables, mover } = this.state;
    this.step = new GaitStep(start, dt, this.clock.stamp, tables);
    if (awake.length * 2 > mover.table.slotCount) rows.touchBelow(mover.table.slotCount);
    this.footsteps.beginStep(start);
    return mover.rootMotion ? awake : this.cruise.step(awake, this.step, isUpdateNew);
  }

  read(batch: MotionBatch): void {
    this.follow(batch);
    this.advance(batch);
  }

  endStep(): void {
    this.footsteps.endStep();
  }

  /** Smooths each row toward the motion over the ground, and sets its rate. */
  private follow({ count, slots, x: xs, z: zs, turn: turns, dt }: MotionBatch): void {
    const { state } = this;
    const { gains, bankGain, startStamp } = this.step;
    const { tables, modes } = state;
    const { f32, u32 } = state.rows;
    const { steeringBySlot, table: movement } = state.mover;
    for (let i = 0; i < count; i++) {
      const slot = slots[i];
      const at = slot * GAIT_ROW.words;
      const mode = modes[slot];
      if ((u32[at + GAIT_ROW.stamp] | 0) !== startStamp) this.catchUp(slot, startStamp);
      if (mode & IS_PAUSED) {
        f32[at + GAIT_ROW.rate] = 0;
        continue;
      }
      const table = tables[steeringBySlot[slot]];
      const gain = gains[steeringBySlot[slot]];
      const trueSpeed = Math.sqrt(xs[i] * xs[i] + zs[i] * zs[i]);
      // Gaits that all go one way follow only the speed. In an about-turn the velocity would pass through the idle.
      const isOneWay = table.rays.length === 1;
      const trueX = isOneWay ? trueSpeed * table.forwardX : xs[i];
      const trueZ = isOneWay ? trueSpeed * table.forwardZ : zs[i];
      const trueTurn = turns[i];
      const oldX = f32[at + GAIT_ROW.x];
      const oldZ = f32[at + GAIT_ROW.z];
      const oldTurn = f32[at + GAIT_ROW.turn];
      let velocityGain = gain;
      let turnGain = gain;
      const startSpeed = table.slowestSpeed * START_SHARE;
      const startTurn = table.slowestTurn * START_SHARE;
      if (Math.abs(trueX - oldX) + Math.abs(trueZ - oldZ) > startSpeed) {
        const limit = Math.max(Math.sqrt(oldX * oldX + oldZ * oldZ), startSpeed);
        velocityGain = limitedGain(gain, Math.sqrt((trueX - oldX) ** 2 + (trueZ - oldZ) ** 2), limit);
      }
      if (Math.abs(trueTurn - oldTurn) > startTurn)
        turnGain = limitedGain(gain, Math.abs(trueTurn - oldTurn), Math.max(Math.abs(oldTurn), startTurn));
      let x = oldX + (trueX - oldX) * velocityGain;
      let z = oldZ + (trueZ - oldZ) * velocityGain;
      let turn = oldTurn + (trueTurn - oldTurn) * turnGain;
      let speed = Math.sqrt(x * x + z * z);

      // The path curves both as the body turns and as the velocity swings round the body.
      const swing = speed > 0 ? (oldZ * x - oldX * z) / (speed * dt) : 0;
      const trueBank = (trueTurn * speed + swing) * table.perGravity;
      let bank = f32[at + GAIT_ROW.bank] + (trueBank - f32[at + GAIT_ROW.bank]) * bankGain;

      const lag = Math.abs(trueX - x) + Math.abs(trueZ - z);
      const turnLag = Math.abs(trueTurn - turn) + Math.abs(trueBank - bank);
      const isSettled = lag < SETTLED * table.hipHeight && turnLag < SETTLED;
      // A row that has overflowed starts afresh, or it would be NaN for good.
      if (isSettled || Number.isNaN(turnLag)) {
        x = trueX;
        z = trueZ;
        speed = trueSpeed;
        turn = trueTurn;
        bank = trueTurn * speed * table.perGravity;
        // The stride is out of sight now, so the next start can be from the phase that is most like standing.
        if (speed === 0 && turn === 0) state.rewind(slot);
      } else movement.keepAwake(slot);
      f32[at + GAIT_ROW.x] = x;
      f32[at + GAIT_ROW.z] = z;
      f32[at + GAIT_ROW.turn] = turn;
      f32[at + GAIT_ROW.bank] = bank;

      const effort = speed + Math.abs(turn) * table.turnRadius;
      const trueEffort = trueSpeed + Math.abs(trueTurn) * table.turnRadius;
      let rate = 0;
      if (mode & PLAYS && effort > 0) {
        const isAhead = isOneWay || x * table.forwardX + z * table.forwardZ >= speed * AHEAD;
        if (isAhead && speed >= table.turningSpeed) rate = table.forwardRate.at(speed);
        else rate = state.blend.solve(table, f32, at).rate;
        if (rate > 0 && mode & HAS_SECOND) rate = this.mixRates(slot, rate);
        rate *= trueEffort < MAX_CATCH_UP * effort ? trueEffort / effort : MAX_CATCH_UP;
      }
      f32[at + GAIT_ROW.rate] = rate < MAX_RATE ? rate : MAX_RATE;
    }
  }

  /** Moves each phase on by its rate, and fires the events that it passes. */
  private advance({ count, slots, start, dt }: MotionBatch): void {
    const { state, footsteps } = this;
    const { rows, nextKeys } = state;
    const { f32, u32 } = rows;
    const { wakefulSteps } = state.mover.table;
    const { stamp } = this.clock;
    for (let i = 0; i < count; i++) {
      const slot = slots[i];
      const at = slot * GAIT_ROW.words;
      const strides = f32[at + GAIT_ROW.rate] * dt;
      if (strides > 0 && f32[at + GAIT_ROW.phase] + strides >= nextKeys[slot])
        footsteps.fire(slot, start, dt);
      const phase = f32[at + GAIT_ROW.phase] + strides;
      if (phase < 1) f32[at + GAIT_ROW.phase] = phase;
      else this.state.wrap(slot, phase);
      u32[at + GAIT_ROW.stamp] = stamp;
      rows.touch(slot);
      if (wakefulSteps[slot] === 0) footsteps.schedule(slot);
    }
  }

  /** Brings the phase of a character that has slept up to the start of the step. */
  private catchUp(slot: number, stamp: number): void {
    const { f32, u32 } = this.state.rows;
    const at = slot * GAIT_ROW.words;
    const rate = f32[at + GAIT_ROW.rate];
    if (rate === 0) return;
    const elapsed = Math.max(secondsBetween(u32[at + GAIT_ROW.stamp], stamp), 0);
    this.footsteps.wake(slot, elapsed);
    this.state.wrap(slot, f32[at + GAIT_ROW.phase] + rate * elapsed);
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
