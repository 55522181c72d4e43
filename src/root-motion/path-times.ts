// In: the tracks that move a root joint. Out: the evenly spaced times at which its path is sampled.
import type { Track } from '../assets/clip.js';
import { isAnimated } from '../assets/track-keys.js';

/** For a path whose frames are not the clip's own keys. */
const MAX_INTERVALS = 1 << 15;
/** The lowest sample rates, for linear keys that are evenly spaced and for any others. */
const MIN_HERTZ = { even: 30, uneven: 120 } as const;
/** As a share of an interval: a key this near a frame lies on it. */
const GRID_TOLERANCE = 0.01;
/** The relative rounding of a 32-bit time, with a margin. Late in a long clip it is more than `GRID_TOLERANCE`. */
const TIME_ROUNDING = 2 ** -22;
/** With more keys than this, their rounding is too coarse for the shortest gap to tell how many there are. */
const MANY_KEYS = 1024;

/** Whether every key lies on one of `intervals + 1` even frames, with straight lines between the keys. */
function fitsGrid({ times, interpolation }: Track, duration: number, intervals: number): boolean {
  if (times.length === 1) return true;
  if (interpolation !== 'linear') return false;
  const tolerance = Math.max(GRID_TOLERANCE, intervals * TIME_ROUNDING);
  for (let key = 0; key < times.length; key++) {
    const frame = (times[key] / duration) * intervals;
    if (!(Math.abs(frame - Math.round(frame)) < tolerance)) return false;
  }
  return true;
}

function shortestGap(duration: number, tracks: readonly Track[]): number {
  let gap = duration;
  for (const { times } of tracks)
    for (let key = 1; key < times.length; key++) gap = Math.min(gap, times[key] - times[key - 1]);
  return gap;
}

/** How many frames each of `keys` even intervals needs to reach a sample rate. */
function framesPerKey(duration: number, keys: number, hertz: number): number {
  return Math.max(Math.ceil((duration / keys) * hertz - 0.01), 1);
}

/** A capture's own key times, if they will do. Then no key is interpolated, and none is added to the clip. */
function captureTimes(duration: number, moving: readonly Track[]): Float32Array | undefined {
  const { times } = moving.reduce((a, b) => (b.times.length > a.times.length ? b : a));
  const keys = times.length - 1;
  const isDense = keys > MANY_KEYS && framesPerKey(duration, keys, MIN_HERTZ.even) === 1;
  const spansClip = times[0] === 0 && times[keys] === Math.fround(duration);
  return isDense && spansClip && moving.every((track) => fitsGrid(track, duration, keys)) ? times : undefined;
}

/** From 0 to `duration`. Where the keys are evenly spaced, every key is among them. */
export function pathTimes(
  duration: number,
  tracks: readonly Track[],
  maxIntervals: number,
): Float32Array | Float64Array {
  const moving = tracks.filter(isAnimated);
  if (moving.length === 0) return Float64Array.of(0, duration);
  const ownTimes = captureTimes(duration, moving);
  if (ownTimes && ownTimes.length <= maxIntervals) return ownTimes;

  const keys = Math.max(Math.round(duration / shortestGap(duration, tracks)), 1);
  const isEven = tracks.every((track) => fitsGrid(track, duration, keys));
  const perKey = framesPerKey(duration, keys, MIN_HERTZ[isEven ? 'even' : 'uneven']);
  const intervals = Math.min(Math.round(keys * perKey) || 1, MAX_INTERVALS, maxIntervals);
  return new Float64Array(intervals + 1).map((_, i) => (duration * i) / intervals);
}
