// How far each character's clips have carried it since it was last moved, in its own space.
import type { ClipBank } from '../clips/clip-bank.js';
import { grown } from '../grow.js';
import { HEAD, TRAVELLER } from '../record-layout.js';
import { ENTRY, type RecordStore } from '../record-store.js';
import type { Voices } from '../voices.js';
import { FRAME_SIZE } from './layout.js';
import { appendMove, type Travel } from './travel.js';

/**
 * A character's row: one cache line. The usual case, a few looping clips that do not turn and whose weights hold
 * still, is a glide, whose travel is a plain weighted sum of its gliders. If they all keep one speed it is a cruise,
 * and needs only a velocity. Any other travel is read from the character's record.
 */
const ROW = {
  /** A `GAIT`; for a glide, its number of clips. */
  gait: 0,
  /** Crowd times. */
  movedAt: 1,
  plannedAt: 2,
  dueAt: 3,
  /** xyz: a glide's sum at `movedAt`, or a cruise's metres per second. */
  sum: 4,
  size: 8,
} as const;
const GLIDER = { take: 0, phase: 1, rate: 2, weight: 3, size: 4 } as const;
const MAX_GLIDERS = 3;
const GLIDERS_SIZE = MAX_GLIDERS * GLIDER.size;
const FRAME_BITS = Math.log2(FRAME_SIZE) | 0;

/** From `steady` on, the character goes straight at one speed. */
export const GAIT = { still: 0, turning: 4, general: 5, steady: 6, cruise: 7 } as const;

/** Seconds. Clips that turn or fade are blended over steps no longer than this. */
const SUBSTEP = 1 / 120;

export class Odometer {
  /** Input: the crowd time to measure up to. */
  until = 0.5;
  /** Output: x, y, z and yaw. */
  readonly move = new Float64Array(FRAME_SIZE);
  /** Bounds the work of one very long step. */
  mostSubsteps = 1024;
  private rows = new Float64Array(0);
  private gliders = new Float64Array(0);
  private readonly sum = new Float64Array(3);
  private readonly phases = new Float64Array(2);
  private readonly part = new Float64Array(FRAME_SIZE);
  private readonly blend = new Float64Array(FRAME_SIZE);

  constructor(
    private readonly bank: ClipBank,
    private readonly records: RecordStore,
    private readonly stateSize: number,
  ) {}

  add(slot: number): void {
    this.rows = grown(this.rows, (slot + 1) * ROW.size);
    this.rows[slot * ROW.size + ROW.gait] = GAIT.still;
  }

  gait(slot: number): number {
    return this.rows[slot * ROW.size + ROW.gait] | 0;
  }

  movedAt(slot: number): number {
    return this.rows[slot * ROW.size + ROW.movedAt];
  }

  /** The crowd time at which its plan runs out. */
  dueAt(slot: number): number {
    return this.rows[slot * ROW.size + ROW.dueAt];
  }

  /** Reads a glide's rows, to bring them into the cache. The result means nothing. */
  touchGliders(slot: number): number {
    const gait = this.gait(slot);
    if (gait === GAIT.still || gait > MAX_GLIDERS) return 0;
    return this.gliders[slot * GLIDERS_SIZE] | this.gliders[(slot + 1) * GLIDERS_SIZE - 1];
  }

  /**
   * Takes on a new plan, from `until` on. If it is a glide or a cruise, its travellers are taken out of `voices`.
   *
   * @param state The character's, for the plan's time.
   */
  follow(slot: number, voices: Voices, state: Float64Array): void {
    const { rows } = this;
    const { travellers, travellersEnd } = voices;
    const row = slot * ROW.size;
    rows[row + ROW.movedAt] = this.until;
    rows[row + ROW.plannedAt] = state[HEAD.plannedAt];
    rows[row + ROW.dueAt] = state[HEAD.plannedAt] + state[HEAD.span];
    let glides = true;
    let turns = false;
    let isSteady = travellersEnd > 0;
    for (let at = 0; at < travellersEnd; at += TRAVELLER.size) {
      const travel = this.bank.takes[travellers[at + TRAVELLER.take] | 0].travel as Travel;
      const isLevel = travellers[at + TRAVELLER.slope] === 0;
      turns ||= travel.turns;
      glides &&= isLevel && travel.loops && !travel.turns;
      isSteady &&= isLevel && travel.isSteady;
    }
    if (glides && isSteady) this.cruise(row, voices);
    else if (glides && travellersEnd <= MAX_GLIDERS * TRAVELLER.size) this.glide(slot, voices);
    else rows[row + ROW.gait] = isSteady ? GAIT.steady : turns ? GAIT.turning : GAIT.general;
  }

  /** Measures from `movedAt` to `until`. Returns false if that is no move at all. */
  measure(slot: number): boolean {
    const { rows, move, sum } = this;
    const row = slot * ROW.size;
    const gait = rows[row + ROW.gait] | 0;
    const seconds = this.until - rows[row + ROW.movedAt];
    if (gait === GAIT.still || seconds <= 0) return false;
    if (gait === GAIT.cruise) {
      move[0] = rows[row + ROW.sum] * seconds;
      move[1] = rows[row + ROW.sum + 1] * seconds;
      move[2] = rows[row + ROW.sum + 2] * seconds;
      move[3] = 0;
    } else if (gait > MAX_GLIDERS) this.integrate(slot, gait === GAIT.turning);
    else {
      this.sumGliders(slot, gait);
      move[0] = sum[0] - rows[row + ROW.sum];
      move[1] = sum[1] - rows[row + ROW.sum + 1];
      move[2] = sum[2] - rows[row + ROW.sum + 2];
      move[3] = 0;
    }
    return true;
  }

  /** Notes that the character has made the move last measured. */
  commit(slot: number): void {
    const { rows, sum } = this;
    const row = slot * ROW.size;
    rows[row + ROW.movedAt] = this.until;
    if (rows[row + ROW.gait] > MAX_GLIDERS) return;
    rows[row + ROW.sum] = sum[0];
    rows[row + ROW.sum + 1] = sum[1];
    rows[row + ROW.sum + 2] = sum[2];
  }

  private cruise(row: number, voices: Voices): void {
    const { rows } = this;
    const { travellers, travellersEnd } = voices;
    let x = 0;
    let y = 0;
    let z = 0;
    for (let at = 0; at < travellersEnd; at += TRAVELLER.size) {
      const { frames, intervals } = this.bank.takes[travellers[at + TRAVELLER.take] | 0].travel as Travel;
      const cyclesPerSecond = travellers[at + TRAVELLER.weight] * travellers[at + TRAVELLER.rate];
      const last = intervals << FRAME_BITS;
      x += cyclesPerSecond * frames[last];
      y += cyclesPerSecond * frames[last | 1];
      z += cyclesPerSecond * frames[last | 2];
    }
    rows[row + ROW.sum] = x;
    rows[row + ROW.sum + 1] = y;
    rows[row + ROW.sum + 2] = z;
    rows[row + ROW.gait] = GAIT.cruise;
    voices.travellersEnd = 0;
  }

  private glide(slot: number, voices: Voices): void {
    const { travellers } = voices;
    const count = (voices.travellersEnd / TRAVELLER.size) | 0;
    this.rows[slot * ROW.size + ROW.gait] = count;
    if (count === 0) return;
    const gliders = (this.gliders = grown(this.gliders, (slot + 1) * GLIDERS_SIZE));
    for (let i = 0; i < count; i++)
      for (let k = 0; k < GLIDER.size; k++)
        gliders[slot * GLIDERS_SIZE + i * GLIDER.size + k] = travellers[i * TRAVELLER.size + k];
    voices.travellersEnd = 0;
    this.sumGliders(slot, count);
    this.commit(slot);
  }

  private sumGliders(slot: number, count: number): void {
    const { gliders, sum } = this;
    const { takes } = this.bank;
    const elapsed = this.until - this.rows[slot * ROW.size + ROW.plannedAt];
    let x = 0;
    let y = 0;
    let z = 0;
    for (let i = 0, at = slot * GLIDERS_SIZE; i < count; i++, at += GLIDER.size) {
      const { frames, intervals, climbs } = takes[gliders[at + GLIDER.take] | 0].travel as Travel;
      const phase = gliders[at + GLIDER.phase] + gliders[at + GLIDER.rate] * elapsed;
      const cycles = Math.floor(phase);
      const place = (phase - cycles) * intervals;
      const before = place | 0;
      const a = before << FRAME_BITS;
      const b = (before + 1) << FRAME_BITS;
      const last = intervals << FRAME_BITS;
      const weight = gliders[at + GLIDER.weight];
      const ofNext = weight * (place - before);
      const ofBefore = weight - ofNext;
      const ofLast = weight * cycles;
      x += ofLast * frames[last] + ofBefore * frames[a] + ofNext * frames[b];
      z += ofLast * frames[last | 2] + ofBefore * frames[a | 2] + ofNext * frames[b | 2];
      if (climbs) y += ofLast * frames[last | 1] + ofBefore * frames[a | 1] + ofNext * frames[b | 1];
    }
    sum[0] = x;
    sum[1] = y;
    sum[2] = z;
  }

  /** Blends each clip's move, taken in its own frame, step by step. One clip alone is exact in one step. */
  private integrate(slot: number, turns: boolean): void {
    const { move, part, blend, phases, rows } = this;
    const { heap, entries } = this.records;
    const entry = slot * ENTRY.size;
    const head = this.records.at(slot);
    const first = head + this.stateSize + entries[entry + ENTRY.speakers] + entries[entry + ENTRY.clocks];
    const end = first + entries[entry + ENTRY.travellers];
    const from = rows[slot * ROW.size + ROW.movedAt] - heap[head + HEAD.plannedAt];
    const length = this.until - rows[slot * ROW.size + ROW.movedAt];
    let needsSteps = turns && (end - first > TRAVELLER.size || heap[first + TRAVELLER.weight] !== 1);
    for (let at = first; at < end; at += TRAVELLER.size) needsSteps ||= heap[at + TRAVELLER.slope] !== 0;
    const longest = turns ? SUBSTEP : 2 * SUBSTEP;
    const steps = needsSteps
      ? Math.max(Math.min(Math.ceil(length / longest - 0.1), this.mostSubsteps), 1)
      : 1;

    move[0] = move[1] = move[2] = move[3] = 0;
    for (let step = 0; step < steps; step++) {
      const start = from + (length * step) / steps;
      const stop = from + (length * (step + 1)) / steps;
      const middle = Math.min((start + stop) / 2, heap[head + HEAD.span]);
      blend[0] = blend[1] = blend[2] = blend[3] = 0;
      for (let at = first; at < end; at += TRAVELLER.size) {
        phases[0] = heap[at + TRAVELLER.phase] + heap[at + TRAVELLER.rate] * start;
        phases[1] = heap[at + TRAVELLER.phase] + heap[at + TRAVELLER.rate] * stop;
        (this.bank.takes[heap[at + TRAVELLER.take] | 0].travel as Travel).between(phases, part);
        const weight = heap[at + TRAVELLER.weight] + heap[at + TRAVELLER.slope] * middle;
        for (let k = 0; k < FRAME_SIZE; k++) blend[k] += weight * part[k];
      }
      appendMove(move, 0, blend);
    }
  }
}
