// Applies root motion: to the character's place, or to a sum that the game takes.
import type { RowTable } from '../../common/row-table.js';
import { clockStamp, TRANSFORM, BLEND_LIST } from '../../blend-list/layout.js';
import { stagger, type Agenda } from '../agenda.js';
import type { Clock } from '../clock.js';
import { grown } from '../grow.js';
import { PLACE } from '../transform.js';
import type { Voices } from '../voices.js';
import { FRAME_SIZE } from './layout.js';
import { GAIT, type Odometer } from './odometer.js';
import { movePlace, type Places } from './places.js';
import type { TickRate } from './tick-rate.js';
import { appendMove } from './travel.js';

/** Seconds. The GPU cuts the corners of a curve, so one that turns is ticked at least this often. */
const LONGEST_TURNING_INTERVAL = 0.2;
/** The GPU follows a straight line exactly, so one is ticked only to keep its 32-bit offset small. */
const STEADY_INTERVALS = 8;
/** Seconds. A velocity over less would be mostly rounding. */
const SHORTEST_FORECAST = 1e-3;

export interface MoverParts {
  readonly odometer: Odometer;
  readonly places: Places;
  readonly blendLists: RowTable;
  readonly agenda: Agenda;
  readonly clock: Clock;
  readonly tickRate: TickRate;
  /** False if the game moves the characters. */
  readonly applies: boolean;
}

export class Mover {
  /** If the game moves the characters: x, y, z and yaw per slot, in its own space, not yet taken. */
  untaken = new Float64Array(0);
  readonly odometer: Odometer;
  readonly applies: boolean;
  /** Output of `locate`: a `PLACE` row. */
  readonly place = new Float64Array(PLACE.size);
  /** Output of `locateUntaken`: x, y, z and yaw. */
  readonly motion = new Float64Array(FRAME_SIZE);
  /** By slot: 1 while its blend list has a velocity. */
  private isCoasting = new Uint8Array(0);

  constructor(private readonly parts: MoverParts) {
    this.odometer = parts.odometer;
    this.applies = parts.applies;
  }

  add(slot: number): void {
    this.odometer.add(slot);
    this.isCoasting = grown(this.isCoasting, slot + 1);
    this.isCoasting[slot] = 0;
    if (this.applies) return;
    this.untaken = grown(this.untaken, (slot + 1) * FRAME_SIZE);
    this.untaken.fill(0, slot * FRAME_SIZE, (slot + 1) * FRAME_SIZE);
  }

  /** Takes on a new plan. Call `restart` after a step's last. */
  follow(slot: number, voices: Voices, state: Float64Array): void {
    const { odometer } = this;
    odometer.follow(slot, voices, state);
    // It may be standing again by then, but elsewhere.
    if (this.applies && odometer.gait(slot) !== GAIT.still) this.parts.agenda.ticks.times[slot] = -Infinity;
  }

  /** Moves a character up to `odometer.until`, without telling the GPU. */
  catchUp(slot: number): void {
    const { odometer } = this;
    if (!odometer.measure(slot)) return;
    odometer.commit(slot);
    if (this.applies) movePlace(this.parts.places.rows, slot * PLACE.size, odometer.move);
    else appendMove(this.untaken, slot * FRAME_SIZE, odometer.move);
  }

  /** Works out where a character is at `odometer.until`, and changes nothing. Returns whether it has moved. */
  locate(slot: number): boolean {
    const { place, odometer } = this;
    const { rows } = this.parts.places;
    for (let i = 0; i < PLACE.size; i++) place[i] = rows[slot * PLACE.size + i];
    const hasMoved = this.applies && odometer.measure(slot);
    if (hasMoved) movePlace(place, 0, odometer.move);
    return hasMoved;
  }

  /** Like `locate`, for the motion that the game has not taken. */
  locateUntaken(slot: number): boolean {
    const { motion, odometer } = this;
    for (let i = 0; i < FRAME_SIZE; i++) motion[i] = this.untaken[slot * FRAME_SIZE + i];
    const hasMoved = odometer.measure(slot);
    if (hasMoved) appendMove(motion, 0, odometer.move);
    return hasMoved;
  }

  /** Tells the GPU of a restored character what its last tick did, and keeps the time of its next. */
  resume(slot: number, nextTickAt: number): void {
    const { places, agenda } = this.parts;
    const tickedAt = this.odometer.movedAt(slot);
    agenda.ticks.times[slot] = nextTickAt;
    agenda.ticks.note(slot);
    places.table.u32[slot * TRANSFORM.words + TRANSFORM.stamp] = clockStamp(tickedAt);
    if (Number.isFinite(nextTickAt)) this.forecast(slot, tickedAt, nextTickAt - tickedAt);
  }

  /** Call after a plan, or a move by the game. One that has been standing, and still is, needs no tick. */
  restart(slot: number): void {
    if (this.parts.agenda.ticks.times[slot] !== Infinity) this.tick(slot);
  }

  /** Ticks `count` characters, when there is no camera to be far from. */
  tickAtFullRate(slots: Int32Array, count: number): void {
    const { odometer } = this;
    const { places, agenda, clock } = this.parts;
    const { times } = agenda.ticks;
    if (count > 0 && count * 2 > slots[count - 1]) places.table.touchBelow(slots[count - 1] + 1);
    for (let i = 0; i < count; i++) {
      const slot = slots[i];
      odometer.until = clock.now;
      if (times[slot] !== -Infinity) this.tick(slot);
      else if (odometer.measure(slot)) {
        odometer.commit(slot);
        places.move(slot, odometer.move);
      }
    }
  }

  /** Moves a character up to now, tells the GPU, and sets the time of its next tick. */
  tick(slot: number): void {
    const { odometer } = this;
    const { places, agenda, clock, tickRate } = this.parts;
    odometer.until = clock.now;
    this.catchUp(slot);
    places.publish(slot);
    const gait = odometer.gait(slot);
    let interval = Infinity;
    if (gait >= GAIT.steady) interval = STEADY_INTERVALS * tickRate.longest * (1 - 0.25 * stagger(slot));
    else if (gait !== GAIT.still) {
      tickRate.measure(places.rows, slot * PLACE.size, slot);
      interval =
        gait === GAIT.turning ? Math.min(tickRate.interval, LONGEST_TURNING_INTERVAL) : tickRate.interval;
    }
    agenda.ticks.times[slot] = interval === 0 ? -Infinity : clock.now + interval;
    agenda.ticks.note(slot);
    if (interval > 0 && interval < Infinity) this.forecast(slot, clock.now, interval);
    else if (this.isCoasting[slot] === 1) this.coast(slot, 0);
  }

  /** Has the GPU move a character on from its tick, toward where it will be at the next. */
  private forecast(slot: number, tickedAt: number, interval: number): void {
    const { odometer } = this;
    odometer.until =
      tickedAt + Math.max(Math.min(interval, odometer.dueAt(slot) - tickedAt), SHORTEST_FORECAST);
    this.coast(slot, this.locate(slot) ? 1 / (odometer.until - tickedAt) : 0);
  }

  /** Gives the GPU the velocity that leads to the place just located in `1 / perSecond` seconds. 0 stops it. */
  private coast(slot: number, perSecond: number): void {
    const { blendLists, places } = this.parts;
    const { f32 } = blendLists;
    const row = slot * blendLists.stride;
    const isMoving = perSecond > 0;
    for (let i = 0; i < 3; i++)
      f32[row + BLEND_LIST.velocity + i] = isMoving
        ? (this.place[i] - places.rows[slot * PLACE.size + i]) * perSecond
        : 0;
    f32[row + BLEND_LIST.turnRate] = isMoving ? this.odometer.move[3] * perSecond : 0;
    this.isCoasting[slot] = isMoving ? 1 : 0;
    blendLists.touch(slot, BLEND_LIST.words);
  }
}
