// Clips never change, so each edit returns a new one. Put it in a library with `clips.set`.
import { checkNumber, invalidArgument } from '../common/check.js';
import { unknownName } from '../common/suggest.js';
import { checkClip, type Clip, type ClipEvent, type ClipMarker } from './clip.js';
import { sortMoments } from './create-clip.js';
import { retimeTrack, trimTrack } from './edit-track.js';

/** Seconds from a clip's start, a marker's name, or null for the clip's own edge. */
export type ClipTime = number | string | null;

/** Seconds. Key times are 32-bit, so a moment this near a cut counts as on it. */
const CUT_TOLERANCE = 1e-6;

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

/**
 * The clip with more events. glTF files carry none.
 *
 * @example
 * const steps = [{ name: 'footstep', time: 0.1, payload: 'left' }, { name: 'footstep', time: 0.6, payload: 'right' }];
 * knight.clips.set('Walk', addEvents(knight.clips.get('Walk'), steps));
 */
export function addEvents(clip: Clip, events: readonly ClipEvent[]): Clip {
  checkClip('addEvents', clip);
  return { ...clip, events: mergeMoments('addEvents', 'event', clip, clip.events, events) };
}

/** The clip with more markers, which bound sections and line up gaits. */
export function addMarkers(clip: Clip, markers: readonly ClipMarker[]): Clip {
  checkClip('addMarkers', clip);
  return { ...clip, markers: mergeMoments('addMarkers', 'marker', clip, clip.markers, markers) };
}

function mergeMoments<T extends ClipMarker>(
  operation: string,
  kind: string,
  clip: Clip,
  old: readonly T[],
  added: readonly T[],
): T[] {
  if (!Array.isArray(added)) throw invalidArgument(operation, `the ${kind}s`, 'a list', added);
  return sortMoments(`${operation} "${clip.name}"`, kind, [...old, ...added], clip.duration);
}

/**
 * The part of a clip from `start` to `end`, with the events and markers in it. The motion is unchanged,
 * between keys too.
 *
 * @example const swing = trimClip(attack, 'windUpDone', 1.2);
 */
export function trimClip(clip: Clip, start: ClipTime, end: ClipTime = null): Clip {
  return cut('trimClip', checkClip('trimClip', clip), start, end);
}

/**
 * Named parts of one long take. An event on the border of two parts goes to the one that starts there.
 *
 * @example knight.clips.add('take', splitClip(take, { idle: [0, 2], walk: [2, 3.2] }));
 */
export function splitClip(
  clip: Clip,
  parts: Readonly<Record<string, readonly [start: ClipTime, end: ClipTime]>>,
): Clip[] {
  checkClip('splitClip', clip);
  if (typeof parts !== 'object' || parts === null)
    throw invalidArgument('splitClip', 'parts', 'an object such as { walk: [0, 1] }', parts);
  const sections = Object.entries(parts).map(([name, part]) => {
    if (name === '' || part?.length !== 2)
      throw invalidArgument('splitClip', `part "${name}"`, '[start, end]', part);
    return { name, bounds: resolveSection(`splitClip "${name}"`, clip, part[0], part[1]) };
  });
  return sections.map(({ name, bounds: [start, end] }) => {
    const isContinued = sections.some(({ bounds }) => bounds[0] === end);
    const events = clip.events.filter(({ time }) => !isContinued || time < end - CUT_TOLERANCE);
    return cut('splitClip', { ...clip, name, events }, start, end);
  });
}

function cut(operation: string, clip: Clip, from: ClipTime, to: ClipTime): Clip {
  const [start, end] = resolveSection(operation, clip, from, to);
  return {
    ...clip,
    duration: end - start,
    tracks: clip.tracks.map((track) => trimTrack(track, start, end)),
    events: momentsWithin(clip.events, start, end),
    markers: momentsWithin(clip.markers, start, end),
  };
}

/** The events or markers from `start` to `end` seconds, timed from `start`. */
export function momentsWithin<T extends ClipMarker>(moments: readonly T[], start: number, end: number): T[] {
  return moments
    .filter(({ time }) => time >= start - CUT_TOLERANCE && time <= end + CUT_TOLERANCE)
    .map((moment) => ({ ...moment, time: Math.min(Math.max(moment.time - start, 0), end - start) }));
}

/** The clip stretched or squeezed to last `duration` seconds, with its events and markers. */
export function retimeClip(clip: Clip, duration: number): Clip {
  checkClip('retimeClip', clip);
  checkNumber('retimeClip', 'duration', duration, 1e-3, 1e6);
  const factor = clip.duration > 0 ? duration / clip.duration : 1;
  const retime = <T extends ClipMarker>(moment: T): T => ({
    ...moment,
    time: Math.min(moment.time * factor, duration),
  });
  return {
    ...clip,
    duration,
    tracks: clip.tracks.map((track) => retimeTrack(track, factor)),
    events: clip.events.map(retime),
    markers: clip.markers.map(retime),
  };
}
