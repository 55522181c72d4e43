// Trims and retimes one track without changing the shape of its curve.
import { TRACK_WIDTH, type Track } from './clip.js';
import { hermite, keyBefore, sampleTrack } from './sample-clip.js';

interface Key {
  readonly time: number;
  readonly values: readonly number[];
}

function keyAt(track: Track, key: number): Key {
  const size = track.values.length / track.times.length;
  return { time: track.times[key], values: [...track.values.subarray(key * size, (key + 1) * size)] };
}

/** A new key that leaves the curve as it is. */
function keyBetween(track: Track, time: number): Key {
  const { times, values } = track;
  const width = TRACK_WIDTH[track.path];
  const key = keyBefore(times, time);
  if (times[key] === time) return keyAt(track, key);
  const value = new Array<number>(width).fill(0);
  const tangent = [...value];
  if (track.interpolation !== 'cubic') {
    sampleTrack(track, time, value);
    return { time, values: value };
  }
  const at = (Math.max(key, 0) * 3 + 1) * width;
  const interval = times[key + 1] - times[key];
  const t = (time - times[key]) / interval;
  for (let i = 0; i < width; i++) {
    const [from, leaving, arriving, to] = [0, 1, 2, 3].map((part) => values[at + part * width + i]);
    value[i] = from;
    if (key < 0 || key + 1 === times.length) continue;
    value[i] = hermite(from, leaving * interval, arriving * interval, to, t);
    tangent[i] =
      (6 * t * (1 - t) * (to - from)) / interval +
      leaving * (1 - t) * (1 - 3 * t) +
      arriving * t * (3 * t - 2);
  }
  return { time, values: [...tangent, ...value, ...tangent] };
}

/** Of keys whose times round to the same 32 bits, the last is kept. */
function withKeys(track: Track, keys: readonly Key[]): Track {
  const kept = keys.filter((key, i) => !(Math.fround(keys[i + 1]?.time) <= Math.fround(key.time)));
  return {
    ...track,
    times: Float32Array.from(kept, ({ time }) => time),
    values: Float32Array.from(kept.flatMap(({ values }) => values)),
  };
}

/** The track from `start` to `end` seconds, timed from `start`. */
export function trimTrack(track: Track, start: number, end: number): Track {
  const { times } = track;
  const [first, last] = [times[0], times[times.length - 1]];
  // Outside its keys a track holds still, and needs no key at the cut.
  const keys = start >= first || end <= first ? [keyBetween(track, start)] : [];
  for (let key = keyBefore(times, start) + 1; times[key] < end; key++) keys.push(keyAt(track, key));
  if (end > first && end <= last) keys.push(keyBetween(track, end));
  return withKeys(
    track,
    keys.map((key) => ({ ...key, time: key.time - start })),
  );
}

/** The track with its times multiplied by `factor`. */
export function retimeTrack(track: Track, factor: number): Track {
  const width = TRACK_WIDTH[track.path];
  const isTangent = (i: number): boolean => track.interpolation === 'cubic' && Math.floor(i / width) !== 1;
  const keys = Array.from(track.times, (time, key) => ({
    time: time * factor,
    values: keyAt(track, key).values.map((value, i) => (isTangent(i) ? value / factor : value)),
  }));
  return withKeys(track, keys);
}
