// A speaker steps through a take's events. Its cursor counts on through the cycles, so that each event has
// one number and fires once, however the time is cut into steps.
import { keyBefore } from '../../assets/sample-clip.js';
import type { Take } from '../clips/take.js';
import { startPhase } from '../clips/start-phase.js';
import { HEAD, SPEAKER } from '../record-layout.js';

/** Seconds. */
const ENDING_TOLERANCE = 1e-5;

/**
 * Points the speaker at the first event that it has not reached by the time in its `nextAt`.
 *
 * @param head Where the character's head lies in `record`.
 */
export function aimSpeaker(
  speakers: Float64Array,
  at: number,
  take: Take,
  record: Float64Array,
  head: number,
): void {
  const rate = speakers[at + SPEAKER.rate];
  const elapsed = speakers[at + SPEAKER.nextAt] - record[head + HEAD.plannedAt];
  const reached = speakers[at + SPEAKER.phase] + rate * elapsed + (rate > 0 ? take.slack : -take.slack);
  const cycle = take.loops ? Math.floor(reached) : 0;
  const before = cycle * take.moments.length + keyBefore(take.momentPhases, reached - cycle);
  speakers[at + SPEAKER.cursor] = rate > 0 ? before + 1 : before;
  timeSpeaker(speakers, at, take, record, head);
}

/** Points the speaker of a clip that does not loop at its 'finished'. */
export function aimAtEnd(heap: Float64Array, at: number, take: Take, head: number): void {
  heap[at + SPEAKER.cursor] = heap[at + SPEAKER.rate] > 0 ? take.moments.length - 1 : 0;
  timeSpeaker(heap, at, take, heap, head);
}

/** The index in `take.moments` of the event at the speaker's cursor. */
export function momentOf(speakers: Float64Array, at: number, take: Take): number {
  const cursor = speakers[at + SPEAKER.cursor];
  return (cursor - Math.floor(cursor / take.moments.length) * take.moments.length) | 0;
}

/** Sets `nextAt` from the cursor: the time at which playback comes within the take's slack of that event. */
export function timeSpeaker(
  speakers: Float64Array,
  at: number,
  take: Take,
  record: Float64Array,
  head: number,
): void {
  const cycle = Math.floor(speakers[at + SPEAKER.cursor] / take.moments.length);
  const rate = speakers[at + SPEAKER.rate];
  const index = momentOf(speakers, at, take);
  const isOver = take.loops ? !(Math.abs(cycle) < 2 ** 40) : cycle !== 0;
  // A group may bring a clip in from beyond its ends; it has not finished by entering.
  if (!take.loops && !isOver && index === (rate > 0 ? 0 : take.moments.length - 1)) {
    speakers[at + SPEAKER.cursor] += rate > 0 ? 1 : -1;
    return timeSpeaker(speakers, at, take, record, head);
  }
  const phase = cycle + take.momentPhases[index] - (rate > 0 ? take.slack : -take.slack);
  speakers[at + SPEAKER.nextAt] =
    record[head + HEAD.plannedAt] + (phase - speakers[at + SPEAKER.phase]) / rate;
  if (isOver) speakers[at + SPEAKER.nextAt] = Infinity;
}

/** Whether the event at the cursor opens a cycle that the character leaves before it begins. */
export function isCutOff(heap: Float64Array, at: number, take: Take, head: number): boolean {
  if (heap[at + SPEAKER.isEnding] === 0) return false;
  const rate = heap[at + SPEAKER.rate];
  const index = momentOf(heap, at, take);
  const isAtStart = Math.abs(take.momentPhases[index] - startPhase(take, rate < 0)) <= take.slack;
  const opensCycle = take.moments[index].type === 'looped' || isAtStart;
  const time = heap[at + SPEAKER.nextAt] + take.slack / Math.abs(rate);
  return opensCycle && time > heap[head + HEAD.plannedAt] + heap[head + HEAD.span] - ENDING_TOLERANCE;
}
