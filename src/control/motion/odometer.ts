// How far each character's clips have carried it since it was last moved, in its own space.
import type { ClipBank } from '../clips/clip-bank.js';
import { grown } from '../grow.js';
import { HEAD, TRAVELLER } from '../record-layout.js';
import { ENTRY, type RecordStore } from '../record-store.js';
import type { Voices } from '../voices.js';
import { FRAME_SIZE, GAIT, ODOMETER_ROW_SIZE } from './layout.js';
import { appendMove, type Travel } from './travel.js';

/**
 * A character's row. The usual case, a few looping clips that do not turn and whose weights hold still, is a
 * glide: all that it needs lies here, and its travel is a plain weighted sum. Any other is read from its record.
 */
const ROW = {
  /** A `GAIT`; for a glide, that plus its number of clips. */
  gait: 0,
  /** Crowd times. */
  movedAt: 1,
  plannedAt: 2,
  /** xyz: a glide's sum at `movedAt`. */
  sum: 3,
  clips: 6,
  size: ODOMETER_ROW_SIZE,
} as const;
const GLIDER = { take: 0, phase: 1, rate: 2, weight: 3, size: 4 } as const;
const MOST_GLIDERS = 3;
const FRAME_BITS = Math.log2(FRAME_SIZE) | 0;

/** Seconds. Clips that turn or fade are blended over steps no longer than this. */
const SUBSTEP = 1 / 120;

export class Odometer {
  /** Input: the crowd time to measure up to. */
  until = 0.5;
  /** Output: x, y, z and yaw. */
  readonly move = new Float64Array(FRAME_SIZE);
  /** Bounds the work of one very long step. */
  mostSubsteps = 1024;
  rows = new Float64Array(0);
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

  /**
   * Takes on a new plan, from `until` on. If it is a glide, its travellers are taken out of `voices`.
   *
   * @param state The character's, for the plan's time.
   */
  follow(slot: number, voices: Voices, state: Float64Array): void {
    const { rows } = this;
    const { travellers, travellersEnd } = voices;
    const row = slot * ROW.size;
    rows[row + ROW.movedAt] = this.until;
    rows[row + ROW.plannedAt] = state[HEAD.plannedAt];
    let glides = travellersEnd <= MOST_GLIDERS * TRAVELLER.size;
    let turns = false;
    let isSteady = travellersEnd > 0;
    for (let at = 0; at < travellersEnd; at += TRAVELLER.size) {
      const travel = this.bank.takes[travellers[at + TRAVELLER.take] | 0].travel as Travel;
      const isLevel = travellers[at + TRAVELLER.slope] === 0;
      turns ||= travel.turns;
      glides &&= isLevel && travel.loops && !travel.turns;
      isSteady &&= isLevel && travel.isSteady;
    }
    const steady = isSteady ? GAIT.steady : 0;
    if (!glides) {
      rows[row + ROW.gait] = (turns ? GAIT.turning : GAIT.general) + steady;
      return;
    }
    const count = travellersEnd / TRAVELLER.size;
    for (let i = 0; i < count; i++)
      for (let k = 0; k < GLIDER.size; k++)
        rows[row + ROW.clips + i * GLIDER.size + k] = travellers[i * TRAVELLER.size + k];
    rows[row + ROW.gait] = GAIT.glide + count + steady;
    voices.travellersEnd = 0;
    this.sumGliders(row, count);
    this.commit(slot);
  }

  /** Measures from `movedAt` to `until`. Returns false if that is no move at all. */
  measure(slot: number): boolean {
    const { rows, move, sum } = this;
    const row = slot * ROW.size;
    const gait = rows[row + ROW.gait] & (GAIT.steady - 1);
    if (gait === GAIT.still || this.until <= rows[row + ROW.movedAt]) return false;
    if (gait > MOST_GLIDERS) this.integrate(slot, gait === GAIT.turning);
    else {
      this.sumGliders(row, gait);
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
    rows[row + ROW.sum] = sum[0];
    rows[row + ROW.sum + 1] = sum[1];
    rows[row + ROW.sum + 2] = sum[2];
  }

  private sumGliders(row: number, count: number): void {
    const { rows, sum } = this;
    const { takes } = this.bank;
    const elapsed = this.until - rows[row + ROW.plannedAt];
    let x = 0;
    let y = 0;
    let z = 0;
    for (let i = 0, at = row + ROW.clips; i < count; i++, at += GLIDER.size) {
      const { frames, intervals, climbs } = takes[rows[at + GLIDER.take] | 0].travel as Travel;
      const phase = rows[at + GLIDER.phase] + rows[at + GLIDER.rate] * elapsed;
      const cycles = Math.floor(phase);
      const place = (phase - cycles) * intervals;
      const before = place | 0;
      const a = before << FRAME_BITS;
      const b = (before + 1) << FRAME_BITS;
      const last = intervals << FRAME_BITS;
      const weight = rows[at + GLIDER.weight];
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
