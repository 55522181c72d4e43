import { secondsBetween } from '../blend-list/layout.js';
import type { Controller } from '../control/controller.js';
import { EventLog } from '../control/events/event-log.js';
import { TimerQueue } from '../control/time/timer-queue.js';
import { orderEvents } from './event-order.js';
import type { Gait } from './gait.js';
import { GAIT_ROW, STRIDE_MASK } from './gait-row.js';
import { FIRES_EVENTS, MIN_MOVING_WEIGHT, NOT_STARTED, WEIGHTS, type GaitState } from './gait-state.js';

/** Strides. Keys that are closer than this fire together. */
const SAME_PHASE = 1e-6;
/** Strides. A key of another gait that is farther than this from the key that was due is not the same step. */
const MAX_KEY_SHIFT = 0.25;
/** Strides between two looks at a gait that has no keys. */
const POLL_INTERVAL = 0.25;

/** How far a key lies after a phase, the shorter way round the gait's clip. */
function distanceTo({ keys, cycles }: Gait, key: number, phase: number): number {
  const distance = keys[key].phase - phase;
  return distance - Math.round(distance / cycles) * cycles;
}

function nearestKey(gait: Gait, phase: number): number {
  let nearest = 0;
  for (let key = 1; key < gait.keys.length; key++)
    if (Math.abs(distanceTo(gait, key, phase)) < Math.abs(distanceTo(gait, nearest, phase))) nearest = key;
  return nearest;
}

/** Strides from a phase to the gait's first key after it. */
function stridesToNextKey(gait: Gait, phase: number): number {
  let strides = gait.keys.length > 0 ? gait.cycles : POLL_INTERVAL;
  for (let key = 0; key < gait.keys.length; key++) {
    const distance = distanceTo(gait, key, phase);
    strides = Math.min(strides, distance > SAME_PHASE ? distance : distance + gait.cycles);
  }
  return strides;
}

/**
 * Fires the gaits' events. A character keeps only the phase of its next event. When it gets there, the gait that is then
 * the heaviest fires its nearest key, and says when the next is due. A run's foot lands at another phase than a walk's,
 * but in this way each step fires once, however the weights change.
 */
export class Footsteps {
  /** For sleepers, and only once the game reads events. */
  private readonly timers = new TimerQueue();
  private isObserved = false;
  private stepStart = 0;
  private logLength = 0;

  /** @param startPhaseOf The phase at which a character takes its first step. */
  constructor(
    private readonly state: GaitState,
    private readonly controller: Controller,
    private readonly startPhaseOf: (slot: number) => number,
  ) {}

  reset(slot: number): void {
    this.timers.add(slot);
  }

  beginStep(start: number): void {
    this.stepStart = start;
    this.logLength = this.controller.log.length;
  }

  /** Fires the sleepers' events. */
  endStep(): void {
    const { clock, log } = this.controller;
    for (const slot of this.timers.listDue(clock.now)) this.fireSleeper(slot, -Infinity, log);
    if (log.length > this.logLength) orderEvents(log, log.count, this.logLength, log.length);
  }

  /** Adds the sleepers' events since a crowd time to the last update's, and wakes them for their events from now on. */
  observe(liveSlots: Uint32Array, since: number): void {
    const missed = new EventLog();
    this.isObserved = true;
    for (const slot of liveSlots)
      if (this.state.mover.table.isAsleep(slot)) this.fireSleeper(slot, since, missed);
    const { log } = this.controller;
    log.insertPublished(missed);
    orderEvents(log, 0, log.count, log.count);
  }

  /** Call when a character falls asleep, or is restored asleep. */
  schedule(slot: number): void {
    const { rows, nextKeys } = this.state;
    const at = slot * GAIT_ROW.words;
    const rate = rows.f32[at + GAIT_ROW.rate];
    if (!this.isObserved || rate === 0) return;
    const seconds = (nextKeys[slot] - rows.f32[at + GAIT_ROW.phase]) / rate;
    this.timers.set(slot, this.controller.clock.now - this.ageOf(slot) + seconds);
  }

  /** Skips the events that nobody has read, in the seconds for which a character has slept. */
  wake(slot: number, seconds: number): void {
    this.timers.set(slot, Infinity);
    this.fire(slot, this.stepStart - seconds, seconds, this.isObserved ? -Infinity : Infinity);
  }

  /**
   * Fires a character's events in some seconds, at the rate of its row.
   *
   * @param from The crowd time at which the row's phase holds.
   * @param since Events up to this crowd time are skipped.
   */
  fire(slot: number, from: number, seconds: number, since = -Infinity, log = this.controller.log): void {
    const { state } = this;
    const { f32, u32 } = state.rows;
    const at = slot * GAIT_ROW.words;
    const blend = state.solve(slot);
    const gait = blend.heaviest();
    const strides = u32[at + GAIT_ROW.strides] & STRIDE_MASK;
    if (!gait) return;
    if (state.nextKeys[slot] === NOT_STARTED) {
      const phase = (f32[at + GAIT_ROW.phase] = this.startPhaseOf(slot));
      state.nextKeys[slot] = phase + stridesToNextKey(gait, strides + phase);
    }
    const phase = f32[at + GAIT_ROW.phase];
    const rate = f32[at + GAIT_ROW.rate];
    const end = phase + rate * seconds;
    const isAudible = (state.modes[slot] & FIRES_EVENTS) !== 0 && blend.moving >= MIN_MOVING_WEIGHT;
    let next = state.nextKeys[slot];
    for (let work = this.controller.budget.maxSubsteps; next <= end; work--) {
      if (work === 0) {
        if (isAudible) log.dropped += Math.floor(((end - next) / gait.cycles) * gait.keys.length) + 1;
        next = end + stridesToNextKey(gait, strides + end);
        break;
      }
      const shift =
        gait.keys.length > 0 ? distanceTo(gait, nearestKey(gait, strides + next), strides + next) : 1;
      const isStep = Math.abs(shift) <= MAX_KEY_SHIFT;
      const time = from + Math.max(next - phase, 0) / rate;
      if (isStep && isAudible && time > since) this.addKeys(slot, gait, strides + next + shift, time, log);
      const after = stridesToNextKey(gait, strides + next + (isStep ? shift : 0)) + (isStep ? shift : 0);
      next += Math.max(after, SAME_PHASE);
    }
    state.nextKeys[slot] = next;
  }

  /** Logs every key at a phase. */
  private addKeys(slot: number, gait: Gait, phase: number, time: number, log: EventLog): void {
    const { weights, blend } = this.state;
    const { ids, clock } = this.controller;
    const at = slot * WEIGHTS.size;
    const elapsed = time - weights[at + WEIGHTS.since];
    const weight = Math.max(weights[at + WEIGHTS.weight] + weights[at + WEIGHTS.slope] * elapsed, 0);
    for (let key = 0; key < gait.keys.length; key++) {
      if (Math.abs(distanceTo(gait, key, phase)) > SAME_PHASE) continue;
      log.add(gait.keys[key].kind, ids.idBySlot[slot] | 0, Math.min(time, clock.now), weight * blend.moving);
    }
  }

  private fireSleeper(slot: number, since: number, log: EventLog): void {
    const age = this.ageOf(slot);
    this.timers.set(slot, Infinity);
    if (this.state.rows.f32[slot * GAIT_ROW.words + GAIT_ROW.rate] === 0) return;
    this.fire(slot, this.controller.clock.now - age, age, since, log);
    this.schedule(slot);
  }

  /** Seconds since a character's row was written. */
  private ageOf(slot: number): number {
    const stamp = this.state.rows.u32[slot * GAIT_ROW.words + GAIT_ROW.stamp];
    return secondsBetween(stamp, this.controller.clock.stamp);
  }
}
