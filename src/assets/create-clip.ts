import {
  checkChoice,
  checkInteger,
  checkList,
  checkNumber,
  checkNumbers,
  checkOptions,
  invalidArgument,
} from '../common/check.js';
import { PhalanxError } from '../common/errors.js';
import { toNumbers } from '../common/vectors.js';
import {
  TRACK_WIDTH,
  type Clip,
  type ClipCurve,
  type ClipEvent,
  type ClipMarker,
  type Interpolation,
  type Track,
} from './clip.js';
import { mixMorphTracks, withExpressionCurves, type MorphSource } from './morph-tracks.js';
import { Skeleton } from './skeleton.js';
import type { ClipInput, TrackInput } from './vector-inputs.js';

interface KeyOptions {
  /** Seconds, strictly increasing, none negative. */
  times: ArrayLike<number>;
  /** One value per key, flat. For 'cubic': in-tangent, value, out-tangent per key. */
  values: ArrayLike<number>;
  /** Default 'linear'. */
  interpolation?: Interpolation;
}

/** Keys for a joint's translation, rotation (xyzw) or scale in its parent's space, or for a morph's weight. */
export type TrackOptions = KeyOptions &
  ({ joint: string | number; path: 'translation' | 'rotation' | 'scale' } | { morph: string | number });

/** Keys for a named number. */
export interface CurveOptions extends KeyOptions {
  name: string;
  /** The value where no clip has this curve. Default 0. */
  rest?: number;
}

export interface ClipOptions {
  name: string;
  skeleton: Skeleton;
  tracks: readonly TrackOptions[];
  curves?: readonly CurveOptions[];
  /** Seconds. Default: the time of the last key. */
  duration?: number;
  events?: readonly ClipEvent[];
  markers?: readonly ClipMarker[];
}

/**
 * Builds a clip in code. The keys are copied, and rotations normalised.
 *
 * @example
 * const wave = createClip({
 *   name: 'wave',
 *   skeleton: arm,
 *   tracks: [{ joint: 'elbow', path: 'rotation', times: [0, 1], values: [0, 0, 0, 1, 0, 0, 0.707, 0.707] }],
 * });
 */
export function createClip(options: ClipInput): Clip {
  checkOptions('createClip', options, [
    'name',
    'skeleton',
    'tracks',
    'curves',
    'duration',
    'events',
    'markers',
  ]);
  const { name, skeleton } = options;
  if (typeof name !== 'string' || name === '') throw invalidArgument('createClip', 'name', 'some text', name);
  const operation = `createClip "${name}"`;
  if (!(skeleton instanceof Skeleton)) throw invalidArgument(operation, 'skeleton', 'a Skeleton', skeleton);

  const { tracks, morphSources } = buildTracks(
    operation,
    skeleton,
    checkList(operation, 'tracks', options.tracks),
  );
  const ownCurves = buildCurves(operation, options.curves ?? []);
  const curves = withExpressionCurves(ownCurves, morphSources) ?? [];
  const lastKey = [...tracks, ...curves].reduce(
    (last, { times }) => Math.max(last, times[times.length - 1]),
    0,
  );
  const duration = checkNumber(operation, 'duration', options.duration ?? lastKey, 0);
  return {
    name,
    skeleton,
    duration,
    tracks,
    ...(curves.length > 0 && { curves }),
    events: sortByTime(operation, 'event', options.events ?? [], duration),
    markers: sortByTime(operation, 'marker', options.markers ?? [], duration),
  };
}

/** Checks events or markers against a clip's length, and puts them in order of time. */
export function sortByTime<T extends ClipMarker>(
  operation: string,
  kind: string,
  items: readonly T[],
  duration: number,
): T[] {
  return Array.from(checkList(operation, `the ${kind}s`, items), (item) => {
    if (typeof item !== 'object' || item === null)
      throw invalidArgument(operation, `each ${kind}`, 'an object with a name and a time', item);
    const { name, time } = item;
    if (typeof name !== 'string' || name === '')
      throw invalidArgument(operation, `the ${kind}'s name`, 'some text', name);
    // Key times are 32-bit, so a clip "of 0.7 s" is a little shorter than the number 0.7.
    checkNumber(
      operation,
      `the time of ${kind} "${name}"`,
      time,
      0,
      Number.isFinite(time) && time > duration * (1 + 1e-6) ? duration : Infinity,
    );
    return { ...item, time: Math.min(time, duration) };
  }).sort((a, b) => a.time - b.time);
}

/** Checks curves, and copies their keys. */
export function buildCurves(operation: string, list: readonly CurveOptions[]): ClipCurve[] {
  const names = new Set<string>();
  return Array.from(checkList(operation, 'curves', list), (options) => {
    checkOptions(operation, options, ['name', 'rest', 'times', 'values', 'interpolation']);
    const { name, rest } = options;
    if (typeof name !== 'string' || name === '')
      throw invalidArgument(operation, "a curve's name", 'some text', name);
    if (names.has(name))
      throw new PhalanxError('invalid-argument', `${operation}: two curves are named "${name}". Keep one.`);
    names.add(name);
    const label = `curve "${name}"`;
    if (rest !== undefined && !(typeof rest === 'number' && Number.isFinite(Math.fround(rest))))
      throw invalidArgument(operation, `the rest value of ${label}`, 'a finite number', rest);
    const { interpolation, times, values } = buildTrack(
      operation,
      label,
      { path: 'morph', target: 0 },
      options,
    );
    return { name, ...(rest !== undefined && { rest }), interpolation, times, values };
  });
}

function buildTracks(
  operation: string,
  skeleton: Skeleton,
  list: readonly TrackInput[],
): { tracks: Track[]; morphSources: MorphSource[] } {
  // In the order given: a joint's track, or the index of a morph whose track is mixed at the end.
  const results = new Set<Track | number>();
  const morphSources: MorphSource[] = [];
  const driven = new Set<unknown>();
  const claim = (property: unknown, label: string): void => {
    if (driven.has(property))
      throw new PhalanxError('invalid-argument', `${operation}: ${label} has two tracks. Keep one.`);
    driven.add(property);
  };
  for (const options of list) {
    checkOptions(operation, options, ['joint', 'path', 'morph', 'times', 'values', 'interpolation']);
    if ('morph' in options) {
      const { morph } = options;
      if (typeof morph === 'string') skeleton.morph(morph, operation);
      else checkInteger(operation, 'morph', morph, 0, skeleton.morphs.length - 1);
      const label = `morph "${typeof morph === 'string' ? morph : skeleton.morphs[morph].name}"`;
      const track = buildTrack(operation, label, { path: 'morph', target: 0 }, options);
      for (const target of typeof morph === 'string' ? skeleton.drivenBy(morph) : [morph]) {
        claim(target, label);
        morphSources.push({ target, track });
        if (typeof target === 'number') results.add(target);
        else for (const binding of target.bindings) results.add(binding.morph);
      }
    } else {
      const path = checkChoice(operation, 'path', options.path, ['translation', 'rotation', 'scale']);
      const target =
        typeof options.joint === 'string'
          ? skeleton.joint(options.joint, operation)
          : checkInteger(operation, 'joint', options.joint, 0, skeleton.jointCount - 1);
      const label = `the ${path} of "${skeleton.names[target]}"`;
      results.add(buildTrack(operation, label, { path, target }, options));
      claim(`${path} ${target}`, label);
    }
  }
  const mixed = new Map(Array.from(mixMorphTracks(morphSources), (track) => [track.target, track]));
  const tracks = [...results].map((result) => (typeof result === 'number' ? mixed.get(result)! : result));
  return { tracks, morphSources };
}

function buildTrack(
  operation: string,
  label: string,
  property: Pick<Track, 'path' | 'target'>,
  keys: TrackInput | CurveOptions,
): Track {
  const interpolation = checkChoice(operation, 'interpolation', keys.interpolation ?? 'linear', [
    'step',
    'linear',
    'cubic',
  ]);
  const keyCount = keys.times?.length;
  if (!keyCount)
    throw invalidArgument(operation, `the times for ${label}`, 'at least one number', keys.times);
  checkNumbers(operation, `the times for ${label}`, keys.times, keyCount);
  const valuesPerKey = TRACK_WIDTH[property.path] * (interpolation === 'cubic' ? 3 : 1);
  const kind = property.path === 'rotation' ? 'quaternion' : 'vector3';
  const numbers =
    property.path === 'morph'
      ? (keys.values as ArrayLike<number>)
      : toNumbers(operation, `the values for ${label}`, keys.values, kind);
  checkNumbers(operation, `the values for ${label}`, numbers, keyCount * valuesPerKey);

  const times = new Float32Array(keys.times);
  const wrong = times.findIndex((time, key) => (key === 0 ? time < 0 : time <= times[key - 1]));
  if (wrong >= 0) {
    const expected = wrong === 0 ? '0 or later' : 'later than the one before';
    throw invalidArgument(operation, `time ${wrong} for ${label}`, expected, keys.times[wrong]);
  }
  const values = new Float32Array(numbers);
  if (property.path === 'rotation') {
    const isCubic = interpolation === 'cubic';
    for (let key = 0; key < keyCount; key++) {
      const at = key * valuesPerKey + (isCubic ? 4 : 0);
      const length = Math.sqrt(
        values[at] ** 2 + values[at + 1] ** 2 + values[at + 2] ** 2 + values[at + 3] ** 2,
      );
      if (length === 0)
        throw invalidArgument(operation, `key ${key} for ${label}`, 'a quaternion', [0, 0, 0, 0]);
      // Scaling a spline's keys would not match its tangents, so a spline is normalised after it is evaluated.
      if (!isCubic) for (let i = 0; i < 4; i++) values[at + i] /= length;
    }
  }
  return { ...property, interpolation, times, values };
}
