// Clips never change, so each edit returns a new one. Put the result in a library with `clips.set`.
import { checkList, checkNumber, invalidArgument } from '../common/check.js';
import { CUT_TOLERANCE, withinSection, resolveSection, type ClipTime } from './clip-section.js';
import { checkClip, type Clip, type ClipEvent, type ClipMarker, type Track } from './clip.js';
import { buildCurves, sortByTime, type CurveOptions } from './create-clip.js';
import { retimeTrack, trimTrack } from './edit-track.js';

/**
 * The clip with more events. glTF files carry none.
 *
 * @example
 * const steps = [{ name: 'footstep', time: 0.1, payload: 'left' }, { name: 'footstep', time: 0.6, payload: 'right' }];
 * knight.clips.set('Walk', addEvents(knight.clips.get('Walk'), steps));
 */
export function addEvents(clip: Clip, events: readonly ClipEvent[]): Clip {
  checkClip('addEvents', clip);
  return { ...clip, events: mergeByTime('addEvents', 'event', clip, clip.events, events) };
}

/** The clip with more markers, which bound sections and line up gaits. */
export function addMarkers(clip: Clip, markers: readonly ClipMarker[]): Clip {
  checkClip('addMarkers', clip);
  return { ...clip, markers: mergeByTime('addMarkers', 'marker', clip, clip.markers, markers) };
}

/**
 * The clip with more curves. Each replaces any curve of its name. The clip keeps its duration.
 *
 * @example
 * const flash = { name: 'flash', times: [0, 0.05, 0.3], values: [0, 1, 0] };
 * knight.clips.set('Hit', addCurves(knight.clips.get('Hit'), [flash]));
 */
export function addCurves(clip: Clip, curves: readonly CurveOptions[]): Clip {
  checkClip('addCurves', clip);
  const all = [...(clip.curves ?? []), ...buildCurves(`addCurves "${clip.name}"`, curves)];
  return { ...clip, curves: [...new Map(all.map((curve) => [curve.name, curve])).values()] };
}

/** The clip's tracks and curves, each after the same edit. */
function editKeys({ tracks, curves }: Clip, edit: (track: Track) => Track): Pick<Clip, 'tracks' | 'curves'> {
  const edited = curves?.map((curve) => {
    const { times, values } = edit({ ...curve, path: 'morph', target: 0 });
    return { ...curve, times, values };
  });
  return { tracks: tracks.map(edit), ...(edited && { curves: edited }) };
}

function mergeByTime<T extends ClipMarker>(
  operation: string,
  kind: string,
  clip: Clip,
  old: readonly T[],
  added: readonly T[],
): T[] {
  checkList(operation, `the ${kind}s`, added);
  return sortByTime(`${operation} "${clip.name}"`, kind, [...old, ...added], clip.duration);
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
 * Cuts one long clip into named parts. An event on the border of two parts goes to the part that starts there.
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
    ...editKeys(clip, (track) => trimTrack(track, start, end)),
    events: withinSection(clip.events, start, end),
    markers: withinSection(clip.markers, start, end),
  };
}

/** The clip stretched or squeezed to last `duration` seconds, with its events and markers. */
export function retimeClip(clip: Clip, duration: number): Clip {
  checkClip('retimeClip', clip);
  checkNumber('retimeClip', 'duration', duration, 1e-3, 1e6);
  const factor = clip.duration > 0 ? duration / clip.duration : 1;
  const retime = <T extends ClipMarker>(item: T): T => ({
    ...item,
    time: Math.min(item.time * factor, duration),
  });
  return {
    ...clip,
    duration,
    ...editKeys(clip, (track) => retimeTrack(track, factor)),
    events: clip.events.map(retime),
    markers: clip.markers.map(retime),
  };
}
