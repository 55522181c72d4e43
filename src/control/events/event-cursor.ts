// An event cursor steps through the event keys of one playing clip. It numbers the keys on through the cycles of a loop,
// so each crossing has one number and fires once, however time is cut into steps.
//
// The functions take an array of cursors, and the offset of one cursor.
import { keyBefore } from '../../assets/sample-clip.js';
import { startPhase, type ClipInstance } from '../../graph/runtime/clip-instance.js';
import { PLAYING_CLIP } from '../../graph/runtime/clip-time.js';

/** A cursor starts with a `PLAYING_CLIP`, and goes on with these fields. */
export const enum CURSOR {
  /** The crowd time at which the playing clip's phase and weight hold. */
  startedAt = 5,
  /** The crowd time of the next event, or infinity if there is none. */
  nextAt = 6,
  /** The number of that event's key. */
  key = 7,
  /** After this crowd time, the events that open a cycle do not fire, since the loop is being left. Usually infinite. */
  leftAt = 8,
  /** See `PlayingClip.silentKeys`. */
  silentKeys = 9,
  size = 10,
}

/** Points a cursor at the first key that playback has not reached by a crowd time. */
export function seekCursor(cursors: Float64Array, at: number, instance: ClipInstance, time: number): void {
  const { tolerance, loops, eventPhases } = instance;
  const rate = cursors[at + PLAYING_CLIP.rate];
  const elapsed = time - cursors[at + CURSOR.startedAt];
  const reached = cursors[at + PLAYING_CLIP.phase] + rate * elapsed + (rate > 0 ? tolerance : -tolerance);
  const cycle = loops ? Math.floor(reached) : 0;
  const before = cycle * eventPhases.length + keyBefore(eventPhases, reached - cycle);
  let key = rate > 0 ? before + 1 : before;
  // A sync group may bring a clip in from beyond its ends. Entering the clip is not finishing it.
  if (!loops && key === (rate > 0 ? 0 : eventPhases.length - 1)) key += rate > 0 ? 1 : -1;
  setCursorKey(cursors, at, instance, key);
}

/** Points a cursor at a key. Its event is due once playback comes within the instance's tolerance of the key. */
export function setCursorKey(cursors: Float64Array, at: number, instance: ClipInstance, key: number): void {
  const { tolerance, loops, eventPhases } = instance;
  const rate = cursors[at + PLAYING_CLIP.rate];
  const cycle = Math.floor(key / eventPhases.length);
  const phase =
    cycle + eventPhases[(key - cycle * eventPhases.length) | 0] - (rate > 0 ? tolerance : -tolerance);
  const hasKey = loops ? Math.abs(cycle) < 2 ** 40 : cycle === 0;
  const time = cursors[at + CURSOR.startedAt] + (phase - cursors[at + PLAYING_CLIP.phase]) / rate;
  cursors[at + CURSOR.key] = key;
  cursors[at + CURSOR.nextAt] = hasKey ? time : Infinity;
}

/** The index in the instance's `eventKeys` of the key at a cursor. */
export function cursorKeyIndex(cursors: Float64Array, at: number, { eventKeys }: ClipInstance): number {
  const key = cursors[at + CURSOR.key];
  return (key - Math.floor(key / eventKeys.length) * eventKeys.length) | 0;
}

/** Whether a key is the first thing in a cycle, or the 'looped' that comes just before. */
export function opensCycle(instance: ClipInstance, index: number, isBackward: boolean): boolean {
  const isAtStart =
    Math.abs(instance.eventPhases[index] - startPhase(instance, isBackward)) <= instance.tolerance;
  return isAtStart || instance.eventKeys[index].type === 'looped';
}
