import { ENTRY_KIND } from '../../blend-list/layout.js';
import { startPhase } from '../clips/start-phase.js';
import type { Take } from '../clips/take.js';
import type { StateField } from '../state-layout.js';
import { ARRIVAL, PHASE_TOLERANCE, type Voices } from '../voices.js';
import type { Walk } from '../walk.js';
import { Node } from './node.js';

/** The state of a clip's own clock, or of a sync group's. The phase runs on through the cycles. */
export const CLOCK_STATE = { phase: 0, arrival: 1, size: 2 } as const;

const ARRIVALS = Object.keys(ARRIVAL);

export function clockFields(at: number): StateField[] {
  return [
    { name: 'phase', at: at + CLOCK_STATE.phase, moves: true },
    { name: 'arrival', at: at + CLOCK_STATE.arrival, choices: ARRIVALS },
  ];
}

/** Keeps a clock's numbers far from overflow, whatever the product of the speeds above it. */
const FASTEST_PHASE_RATE = 1e9;

/** A clip that starts at phase 0 starts from whichever edge it runs away from. One that was put at 0 has this. */
const SOUGHT_START = 1e-30;

export function limitRate(rate: number): number {
  return Math.max(Math.min(rate, FASTEST_PHASE_RATE), -FASTEST_PHASE_RATE) || 0;
}

/** Call once a clock's clips have been played. The events at a resting clock wait until it moves. */
export function noteArrival(walk: Walk, at: number, isMoving: boolean): void {
  const { state } = walk;
  if (state[at + CLOCK_STATE.arrival] !== ARRIVAL.played && !walk.isDry)
    state[at + CLOCK_STATE.arrival] = isMoving ? ARRIVAL.played : ARRIVAL.sought;
}

/**
 * Renumbers a loop's cycles after a change of direction. It must never run up to the phase at which it would start in
 * that direction, since there it has a whole cycle ahead of it.
 */
export function pastStart(phase: number, start: number, isBackward: boolean): number {
  const past = phase - start;
  if (isBackward) return past > PHASE_TOLERANCE ? phase - Math.ceil(past - PHASE_TOLERANCE) : phase;
  return past < -PHASE_TOLERANCE ? phase - Math.floor(past + PHASE_TOLERANCE) : phase;
}

/** The phase that a loop has left to run in its present cycle. On a border that is 0, unless it started there. */
export function cycleLeft(phase: number, start: number, isBackward: boolean): number {
  const past = isBackward ? start - phase : phase - start;
  return Math.abs(past) > PHASE_TOLERANCE ? Math.ceil(past - PHASE_TOLERANCE) - past : 1 - past;
}

/** Notes in the playhead whether its clip has length 0 and has yet to be played. */
export function noteUnplayed(walk: Walk, at: number, take: Take): void {
  const { playhead } = walk;
  playhead.arrivalAt = at + CLOCK_STATE.arrival;
  const isUnplayed = take.period === 0 && walk.state[playhead.arrivalAt] === ARRIVAL.started;
  playhead.unplayed = isUnplayed && take.started ? take : undefined;
}

/** Fills the playhead from the phase and rate in `voices`. */
export function locateVoice(walk: Walk, voices: Voices, take: Take): void {
  const { playhead } = walk;
  const { phase, rate, isBackward } = voices;
  let within = take.loops ? phase - Math.floor(phase) : Math.min(Math.max(phase, 0), 1);
  if (isBackward && within === 0 && take.kind === ENTRY_KIND.repeat) within = 1;
  const isBack = take.kind === ENTRY_KIND.pingPong && within > 0.5;
  playhead.phase = within;
  playhead.seconds = take.start + (isBack ? 1 - within : within) * take.period;
  playhead.loops = take.loops;
  let left = isBackward ? phase : 1 - phase;
  if (take.loops) left = cycleLeft(phase, startPhase(take, isBackward), isBackward);
  playhead.remaining = left <= PHASE_TOLERANCE || take.period === 0 ? 0 : left / Math.abs(rate);
}

/** A clip on a clock of its own. */
export class ClipNode extends Node {
  constructor(
    protected readonly voices: Voices,
    protected readonly at: number,
    protected request: number,
    protected speed: number,
    /** Seconds, or -1 to start at the edge. */
    private readonly startAt: number,
  ) {
    super([]);
  }

  override reset(walk: Walk, base: number): void {
    walk.state[base + this.at + CLOCK_STATE.phase] = 0;
    if (this.startAt >= 0) {
      walk.seekTo = this.startAt;
      walk.seeksPhase = false;
      this.seek(walk, base);
    }
    walk.state[base + this.at + CLOCK_STATE.arrival] = ARRIVAL.started;
  }

  play(walk: Walk, base: number): void {
    const take = this.prepare(walk, base);
    const { voices } = this;
    voices.arrival = walk.state[base + this.at + CLOCK_STATE.arrival] | 0;
    walk.run(base + this.at + CLOCK_STATE.phase, voices.rate);
    noteArrival(walk, base + this.at, voices.rate !== 0);
    voices.add(walk, take);
  }

  override seek(walk: Walk, base: number): void {
    const take = this.take(walk, base);
    const { state } = walk;
    const at = base + this.at;
    const phase = walk.seeksPhase
      ? walk.seekTo
      : take.period > 0
        ? (walk.seekTo - take.start) / take.period
        : 0;
    state[at + CLOCK_STATE.phase] = take.loops
      ? phase - Math.floor(phase)
      : Math.min(Math.max(phase, SOUGHT_START), 1);
    if (state[at + CLOCK_STATE.arrival] === ARRIVAL.played) state[at + CLOCK_STATE.arrival] = ARRIVAL.sought;
  }

  override locate(walk: Walk, base: number): void {
    const take = this.prepare(walk, base);
    locateVoice(walk, this.voices, take);
    noteUnplayed(walk, base + this.at, take);
  }

  take(walk: Walk, base: number): Take {
    void base;
    return walk.take(this.request);
  }

  /** Puts the clock in range, and its phase and rate in `voices`. */
  private prepare(walk: Walk, base: number): Take {
    const take = this.take(walk, base);
    const { state } = walk;
    const at = base + this.at;
    const rate = take.period > 0 ? limitRate((walk.rate * this.speed) / take.period) : 0;
    let phase = state[at + CLOCK_STATE.phase];
    const isBackward = (this.voices.isBackward = (walk.rate || 1) * this.speed < 0);
    if (isBackward && phase === 0) {
      const arrival = state[at + CLOCK_STATE.arrival];
      if (arrival === ARRIVAL.started) phase = startPhase(take, isBackward);
      else if (arrival === ARRIVAL.sought && take.loops) phase = 1;
    }
    if (!take.loops) phase = Math.min(Math.max(phase, 0), 1);
    else if (rate !== 0) phase = pastStart(phase, startPhase(take, isBackward), isBackward);
    state[at + CLOCK_STATE.phase] = this.voices.phase = phase;
    this.voices.rate = rate;
    return take;
  }
}
