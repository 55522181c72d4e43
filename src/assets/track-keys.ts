// Fast passes over a track's keys, for code that has to read very long clips.
import { TRACK_WIDTH, type Track } from './clip.js';
import { keyBefore, sampleTrack } from './sample-clip.js';

/** Whether a track changes by more than an exporter's rounding noise. */
export function isAnimated({ path, values, interpolation, times }: Track): boolean {
  if (times.length === 1) return false;
  const width = TRACK_WIDTH[path];
  const isCubic = interpolation === 'cubic';
  const first = values.subarray(isCubic ? width : 0).subarray(0, width);
  const noise = 1e-6 * Math.hypot(...first);
  // A spline that holds still has tangents of 0 on both sides of each value.
  const stillKey = new Float32Array(isCubic ? 3 * width : width);
  stillKey.set(first, isCubic ? width : 0);
  return differsFromKey(values, stillKey, noise);
}

function differsFromKey(values: Float32Array, key: Float32Array, tolerance: number): boolean {
  for (let at = 0; at < values.length; at += key.length)
    for (let i = 0; i < key.length; i++) if (Math.abs(values[at + i] - key[i]) > tolerance) return true;
  return false;
}

/**
 * The keys that determine a track's values from `start` to `end` seconds. They keep their times, and are not copied.
 */
export function trackWindow(track: Track, start: number, end: number): Track {
  const { times, values } = track;
  const first = Math.max(keyBefore(times, start), 0);
  const last = Math.min(keyBefore(times, end) + 1, times.length - 1);
  const keySize = values.length / times.length;
  return {
    ...track,
    times: times.subarray(first, last + 1),
    values: values.subarray(first * keySize, (last + 1) * keySize),
  };
}

/**
 * Merges sorted lists of times into one, without duplicates. The result may be one of the lists.
 *
 * @param maxLength As soon as a partial result is longer, it is returned instead.
 */
export function mergeTimes(lists: readonly Float32Array[], maxLength = Infinity): Float32Array {
  if (lists.length <= 1) return lists[0] ?? new Float32Array(0);
  const half = lists.length >> 1;
  const left = mergeTimes(lists.slice(0, half), maxLength);
  if (left.length > maxLength) return left;
  const right = mergeTimes(lists.slice(half), maxLength);
  return areEqual(left, right) ? left : mergePair(left, right);
}

function areEqual(a: Float32Array, b: Float32Array): boolean {
  if (a === b) return true;
  if (a.length !== b.length) return false;
  for (let i = 0; i < a.length; i++) if (a[i] !== b[i]) return false;
  return true;
}

function mergePair(a: Float32Array, b: Float32Array): Float32Array {
  const merged = new Float32Array(a.length + b.length);
  let [inA, inB, count] = [0, 0, 0];
  while (inA < a.length && inB < b.length) {
    const time = Math.min(a[inA], b[inB]);
    merged[count++] = time;
    if (!(a[inA] > time)) inA++;
    if (!(b[inB] > time)) inB++;
  }
  const rest = inA < a.length ? a.subarray(inA) : b.subarray(inB);
  merged.set(rest, count);
  return merged.subarray(0, count + rest.length);
}

/** Gives the same values as `sampleTrack`, but needs no binary search while the times increase. */
export class TrackCursor {
  private readonly width: number;
  private key = 0;

  constructor(readonly track: Track) {
    this.width = TRACK_WIDTH[track.path];
  }

  sample(time: number, out: Float32Array | Float64Array, offset = 0): void {
    const { track, width } = this;
    const { times, values } = track;
    if (time < times[this.key]) this.key = 0;
    while (this.key + 1 < times.length && times[this.key + 1] <= time) this.key++;
    if (times[this.key] !== time || track.interpolation === 'cubic') sampleTrack(track, time, out, offset);
    else for (let i = 0; i < width; i++) out[offset + i] = values[this.key * width + i];
  }
}
