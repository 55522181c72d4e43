import { ENTRY_KIND } from '../../blend-list/layout.js';
import { startPhase, type ClipInstance } from './clip-instance.js';
import type { LinearWeight } from './playback.js';
import { UNSET_DOUBLE } from './reused.js';

/** A phase this near a boundary is on it. */
export const PHASE_TOLERANCE = 1e-9;

/**
 * How a clip came to its phase. After a start or a seek, the events at that very phase have yet to fire.
 * Snapshots store these names.
 */
export const ARRIVAL = { played: 0, sought: 1, started: 2 } as const;

/** Where a clip is, and how it moves. */
export class ClipTime {
  instance: ClipInstance = undefined!;
  /** A loop's phase counts on through its cycles. */
  phase = UNSET_DOUBLE;
  /** Phase per second. */
  rate = UNSET_DOUBLE;
  /** The direction of play, which a clip has even at rate 0. */
  isBackward = false;
  arrival: number = ARRIVAL.played;
}

/** Where a node's dominant clip is, for the nodes that wait for its end or sync to it. */
export interface Playhead {
  /** Seconds into the clip. */
  seconds: number;
  /** 0 to 1. */
  phase: number;
  /** Crowd seconds until the clip ends, or until its cycle does. */
  remaining: number;
  loops: boolean;
  /** The clip, if it has length 0 and has not been played yet. */
  readonly unplayed: ClipInstance | undefined;
  /** The offset in the state of the clip's `ARRIVAL`. */
  readonly arrivalAt: number;
}

export function playheadOf(
  { instance, phase, rate, isBackward, arrival }: ClipTime,
  arrivalAt: number,
): Playhead {
  const { kind, loops, period } = instance;
  let within = loops ? phase - Math.floor(phase) : Math.min(Math.max(phase, 0), 1);
  // Which side of a border a loop lands on is a matter of rounding, and so of the step size.
  if (loops && Math.abs(phase - Math.round(phase)) < PHASE_TOLERANCE) within = 0;
  if (isBackward && within === 0 && kind === ENTRY_KIND.repeat) within = 1;
  const isReturning = kind === ENTRY_KIND.pingPong && within > 0.5;
  let left = isBackward ? phase : 1 - phase;
  if (loops) left = phaseLeftInCycle(phase, startPhase(instance, isBackward), isBackward);
  const isUnplayed = period === 0 && arrival === ARRIVAL.started && instance.startedEvent !== undefined;
  return {
    seconds: instance.start + (isReturning ? 1 - within : within) * period,
    phase: within,
    remaining: left <= PHASE_TOLERANCE || period === 0 ? 0 : left / Math.abs(rate),
    loops,
    unplayed: isUnplayed ? instance : undefined,
    arrivalAt,
  };
}

/** The phase that a loop has left in its present cycle. On a boundary that is 0, unless the loop started there. */
export function phaseLeftInCycle(phase: number, start: number, isBackward: boolean): number {
  const past = isBackward ? start - phase : phase - start;
  return Math.abs(past) > PHASE_TOLERANCE ? Math.ceil(past - PHASE_TOLERANCE) - past : 1 - past;
}

/**
 * After a change of direction, shifts a loop's phase by whole cycles so that `start` lies behind it. A loop must never
 * run up to its start phase, since `phaseLeftInCycle` would then give it a whole cycle more.
 */
export function shiftPastStart(phase: number, start: number, isBackward: boolean): number {
  const past = phase - start;
  if (isBackward) return past > PHASE_TOLERANCE ? phase - Math.ceil(past - PHASE_TOLERANCE) : phase;
  return past < -PHASE_TOLERANCE ? phase - Math.floor(past + PHASE_TOLERANCE) : phase;
}

/** Stands for one of a clip's event keys in a set of them. Keys past the first 31 are in no set. */
export function keyBit(index: number): number {
  return index < 31 ? 1 << index : 0;
}

/** A `PlayingClip` as doubles. */
export const enum PLAYING_CLIP {
  instance = 0,
  phase = 1,
  rate = 2,
  weight = 3,
  slope = 4,
  size = 5,
}

/** A clip that plays on from an evaluation, with its phase and weight as of that evaluation. */
export class PlayingClip implements LinearWeight {
  /** A `ClipInstance.id`. */
  instance = 0;
  phase = UNSET_DOUBLE;
  /** Phase per second. */
  rate = UNSET_DOUBLE;
  weight = UNSET_DOUBLE;
  slope = UNSET_DOUBLE;
  /** Whether a loop will be left as its cycle ends, so that the events that open the next cycle must not fire. */
  isEnding = false;
  /** The `keyBit`s of the keys that must not fire, since another clip of the sync group has fired their events. */
  silentKeys = 0;

  writeTo(out: Float64Array, at: number): void {
    out[at + PLAYING_CLIP.instance] = this.instance;
    out[at + PLAYING_CLIP.phase] = this.phase;
    out[at + PLAYING_CLIP.rate] = this.rate;
    out[at + PLAYING_CLIP.weight] = this.weight;
    out[at + PLAYING_CLIP.slope] = this.slope;
  }
}
