// Chooses the key times of a retargeted clip.
import { TRACK_WIDTH, type Track } from '../assets/clip.js';

/** Seconds. Keys that lie further apart get more keys between them, since corrections do not interpolate exactly. */
const MAX_KEY_GAP = 1 / 20;
const FILL_RATE = 30;
/** Radians between two keys. */
const MAX_ANGLE_BETWEEN_KEYS = 0.4;
const MAX_SUBSTEPS = 4;
const MAX_ADDED_KEYS = 100_000;
/** Seconds. Keys closer than this are merged. */
const SAME_TIME = 1e-5;

/** Whether every key holds the value of the first, or of `value`, within `tolerance`. */
export function isConstant(track: Track, tolerance: number, value?: ArrayLike<number>): boolean {
  const { values } = track;
  const width = TRACK_WIDTH[track.path];
  const isCubic = track.interpolation === 'cubic';
  const held = value ?? values.subarray(isCubic ? width : 0);
  for (let at = 0; at < values.length; at += width) {
    const isTangent = isCubic && (at / width) % 3 !== 1;
    // A quaternion and its negative are the same rotation.
    let [same, opposite] = [0, width === 4 ? 0 : Infinity];
    for (let i = 0; i < width; i++) {
      const expected = isTangent ? 0 : held[i];
      same = Math.max(same, Math.abs(values[at + i] - expected));
      opposite = Math.max(opposite, Math.abs(values[at + i] + expected));
    }
    if (Math.min(same, opposite) > tolerance) return false;
  }
  return true;
}

export function areEqual(a: ArrayLike<unknown>, b: ArrayLike<unknown>): boolean {
  if (a.length !== b.length) return false;
  for (let i = 0; a !== b && i < a.length; i++) if (a[i] !== b[i]) return false;
  return true;
}

function mergeKeys(lists: readonly Float32Array[]): Float32Array {
  const distinct: Float32Array[] = [];
  for (const list of lists) if (!distinct.some((other) => areEqual(other, list))) distinct.push(list);
  if (distinct.length === 1) return distinct[0];
  const all = new Float32Array(distinct.reduce((count, { length }) => count + length, 0));
  distinct.reduce((at, list) => (all.set(list, at), at + list.length), 0);
  return all.sort().filter((time, key) => key === 0 || time - all[key - 1] > SAME_TIME);
}

/** Fills long gaps; evenly, if the keys lie on a regular grid with some left out. */
function fillGaps(keys: Float32Array, angularSpeed: number): Float32Array {
  const gaps = keys.slice(1).map((time, key) => time - keys[key]);
  const shortest = gaps.reduce((min, gap) => Math.min(min, gap), Infinity);
  const isGrid =
    shortest > 1 / 250 && gaps.every((gap) => Math.abs(gap / shortest - Math.round(gap / shortest)) < 0.05);
  let step = 1 / FILL_RATE;
  if (isGrid) step = shortest > MAX_KEY_GAP ? shortest / Math.ceil(shortest * FILL_RATE - 0.05) : shortest;
  step /= Math.min(Math.ceil((angularSpeed * step) / MAX_ANGLE_BETWEEN_KEYS), MAX_SUBSTEPS) || 1;
  step = Math.max(step, (keys[keys.length - 1] - keys[0]) / MAX_ADDED_KEYS);
  if (gaps.every((gap) => gap < step * 1.5)) return keys;
  const filled = [keys[0]];
  gaps.forEach((gap, key) => {
    const parts = Math.max(Math.round(gap / step), 1);
    for (let left = parts - 1; left >= 0; left--) filled.push(keys[key + 1] - (gap * left) / parts);
  });
  return Float32Array.from(filled);
}

/** The highest angular speed of a linear rotation track, in radians a second. */
export function maxAngularSpeed({ path, interpolation, times, values }: Track): number {
  let fastest = 0;
  for (let key = 1; path === 'rotation' && interpolation === 'linear' && key < times.length; key++) {
    let dot = 0;
    for (let i = key * 4; i < key * 4 + 4; i++) dot += values[i] * values[i - 4];
    fastest = Math.max(fastest, (2 * Math.acos(Math.min(Math.abs(dot), 1))) / (times[key] - times[key - 1]));
  }
  return fastest;
}

/**
 * The times at which to sample tracks that change, and how to interpolate the samples.
 *
 * @param angularSpeed Radians a second. Keys are added so that a rotation this fast is sampled densely enough.
 */
export function sharedTimeline(
  tracks: readonly Track[],
  angularSpeed = 0,
): Pick<Track, 'times' | 'interpolation'> {
  if (tracks.length === 0) return { times: Float32Array.of(0), interpolation: 'linear' };
  const keys = mergeKeys(tracks.map(({ times }) => times));
  const steps = tracks.filter(({ interpolation }) => interpolation === 'step');
  if (steps.length === tracks.length) return { times: keys, interpolation: 'step' };

  // Among smooth tracks, a jump stays sharp by a key just before it.
  const beforeJumps = steps.map(({ times, values, path }) => {
    const width = TRACK_WIDTH[path];
    const jumps = (key: number): boolean =>
      values
        .subarray(key * width, (key + 1) * width)
        .some((value, i) => Math.abs(value - values[(key - 1) * width + i]) > 1e-3);
    return times.filter((_, key) => key > 0 && jumps(key)).map((time) => Math.max(time - 1e-3, 0));
  });
  return {
    times: mergeKeys([fillGaps(keys, angularSpeed), ...beforeJumps]),
    interpolation: 'linear',
  };
}
