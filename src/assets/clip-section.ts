import { checkNumber, invalidArgument } from '../common/check.js';
import { unknownName } from '../common/suggest.js';
import type { Clip, ClipMarker } from './clip.js';

/** Seconds from a clip's start, a marker's name, or null for the clip's own edge. */
export type ClipTime = number | string | null;

/** Seconds. Key times are 32-bit, so an event or marker this near a cut counts as lying on the cut. */
export const CUT_TOLERANCE = 1e-6;

/** The part of a clip between two times, in seconds. */
export function resolveSection(
  operation: string,
  clip: Clip,
  start: ClipTime,
  end: ClipTime,
): [start: number, end: number] {
  const seconds = (what: string, time: ClipTime, edge: number, after: number): number => {
    if (typeof time !== 'string') {
      const given = checkNumber(operation, what, time ?? edge, 0);
      if (given <= clip.duration * (1 + CUT_TOLERANCE)) return Math.min(given, clip.duration);
      throw invalidArgument(operation, what, `within the ${clip.duration} s of "${clip.name}"`, time);
    }
    const named = clip.markers.filter(({ name }) => name === time);
    const names = clip.markers.map(({ name }) => name);
    if (named.length === 0) throw unknownName(operation, 'marker', time, `clip "${clip.name}"`, names);
    return (named.find((marker) => marker.time > after) ?? named[0]).time;
  };
  const from = seconds('the start', start, 0, -1);
  const to = seconds('the end', end, clip.duration, from);
  if (to <= from) throw invalidArgument(operation, 'the end', `later than the start at ${from} s`, end ?? to);
  return [from, to];
}

/** The events or markers from `start` to `end` seconds, timed from `start`. */
export function withinSection<T extends ClipMarker>(items: readonly T[], start: number, end: number): T[] {
  return items
    .filter(({ time }) => time >= start - CUT_TOLERANCE && time <= end + CUT_TOLERANCE)
    .map((item) => ({ ...item, time: Math.min(Math.max(item.time - start, 0), end - start) }));
}
