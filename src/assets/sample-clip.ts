// Exact sampling on the CPU, by glTF's rules. Packing, root motion and retargeting read clips through it.
import { TRACK_WIDTH, type Track } from './clip.js';

type Numbers = Float32Array | Float64Array | number[];

/** The last key at or before `time`; -1 before the first. */
export function keyBefore(times: ArrayLike<number>, time: number): number {
  let low = -1;
  let high = times.length;
  while (high - low > 1) {
    const middle = (low + high) >> 1;
    if (times[middle] <= time) low = middle;
    else high = middle;
  }
  return low;
}

/** Writes the track's value at `time` seconds to `out`, from `offset` on. */
export function sampleTrack(track: Track, time: number, out: Numbers, offset = 0): void {
  const { times, values, interpolation } = track;
  const width = TRACK_WIDTH[track.path];
  const key = Math.max(keyBefore(times, time), 0);
  const isBetweenKeys = time > times[key] && key + 1 < times.length;
  const interval = isBetweenKeys ? times[key + 1] - times[key] : 1;
  const t = isBetweenKeys ? (time - times[key]) / interval : 0;

  if (interpolation === 'cubic') {
    const at = (key * 3 + 1) * width;
    for (let i = 0; i < width; i++) {
      const from = values[at + i];
      out[offset + i] = isBetweenKeys
        ? hermite(
            from,
            values[at + width + i] * interval,
            values[at + 2 * width + i] * interval,
            values[at + 3 * width + i],
            t,
          )
        : from;
    }
    if (width === 4) normalizeQuaternion(out, offset);
  } else if (interpolation === 'step' || !isBetweenKeys) {
    for (let i = 0; i < width; i++) out[offset + i] = values[key * width + i];
  } else if (width === 4) {
    slerpToNextKey(values, key * 4, t, out, offset);
  } else {
    const at = key * width;
    for (let i = 0; i < width; i++)
      out[offset + i] = values[at + i] + (values[at + width + i] - values[at + i]) * t;
  }
}

export function hermite(from: number, outTangent: number, inTangent: number, to: number, t: number): number {
  const s = 1 - t;
  return s * s * (from * (1 + 2 * t) + outTangent * t) + t * t * (to * (1 + 2 * s) - inTangent * s);
}

function slerpToNextKey(values: Float32Array, at: number, t: number, out: Numbers, offset: number): void {
  let dot = 0;
  for (let i = 0; i < 4; i++) dot += values[at + i] * values[at + 4 + i];
  const angle = Math.acos(Math.min(Math.abs(dot), 1));
  const isTiny = angle < 1e-3;
  const from = isTiny ? 1 - t : Math.sin((1 - t) * angle);
  const to = (isTiny ? t : Math.sin(t * angle)) * (dot < 0 ? -1 : 1);
  for (let i = 0; i < 4; i++) out[offset + i] = values[at + i] * from + values[at + 4 + i] * to;
  normalizeQuaternion(out, offset);
}

function normalizeQuaternion(out: Numbers, at: number): void {
  const length = Math.sqrt(out[at] ** 2 + out[at + 1] ** 2 + out[at + 2] ** 2 + out[at + 3] ** 2);
  // A spline between q and -q passes through zero, which is no rotation at all.
  if (length === 0) out[at + 3] = 1;
  else for (let i = 0; i < 4; i++) out[at + i] /= length;
}
