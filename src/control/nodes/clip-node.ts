import { STEP_KIND } from '../../recipe/layout.js';
import type { Take } from '../clips/take.js';
import { ARRIVAL, PHASE_TOLERANCE, type Voices } from '../voices.js';
import type { Walk } from '../walk.js';
import { isIndex, Node } from './node.js';

/** The state of a clip's own clock, or of a sync group's. The phase runs on through the cycles. */
export const CLOCK_STATE = { phase: 0, arrival: 1, size: 2 } as const;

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
 * Renumbers a loop's cycles after a change of direction. Phase 0 is where a loop starts forward and 1 where it
 * starts backward, so it must never run up to those: there it has a whole cycle ahead of it.
 */
export function pastStart(phase: number, isBackward: boolean): number {
  if (isBackward) return phase > 1 + PHASE_TOLERANCE ? phase - Math.ceil(phase - PHASE_TOLERANCE) + 1 : phase;
  return phase < -PHASE_TOLERANCE ? phase - Math.floor(phase + PHASE_TOLERANCE) : phase;
}

/** Fills the playhead from the phase and rate in `voices`. */
export function locateVoice(walk: Walk, voices: Voices, take: Take): void {
  const { playhead } = walk;
  const { phase, rate, isBackward } = voices;
  let within = take.loops ? phase - Math.floor(phase) : Math.min(Math.max(phase, 0), 1);
  if (isBackward && within === 0 && take.kind === STEP_KIND.repeat) within = 1;
  const isBack = take.kind === STEP_KIND.pingPong && within > 0.5;
  playhead.phase = within;
  playhead.seconds = take.start + (isBack ? 1 - within : within) * take.period;
  playhead.loops = take.loops;
  let end = isBackward ? 0 : 1;
  // A loop on a border has ended a cycle there, unless that is where it started.
  if (take.loops && Math.abs(phase - (1 - end)) > PHASE_TOLERANCE)
    end = isBackward ? Math.floor(phase + PHASE_TOLERANCE) : Math.ceil(phase - PHASE_TOLERANCE);
  const left = isBackward ? phase - end : end - phase;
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
    locateVoice(walk, this.voices, this.prepare(walk, base));
  }

  override isValid(walk: Walk, base: number): boolean {
    return isIndex(walk.state[base + this.at + CLOCK_STATE.arrival], 3);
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
      if (arrival === ARRIVAL.started) phase = take.kind === STEP_KIND.pingPong ? 0.5 : 1;
      else if (arrival === ARRIVAL.sought && take.loops) phase = 1;
    }
    if (!take.loops) phase = Math.min(Math.max(phase, 0), 1);
    else if (rate !== 0) phase = pastStart(phase, isBackward);
    state[at + CLOCK_STATE.phase] = this.voices.phase = phase;
    this.voices.rate = rate;
    return take;
  }
}
