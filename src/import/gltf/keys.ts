// Brings a sampler's keys into the form that a Track promises.
import type { Track } from '../../assets/clip.js';

export type Keys = Pick<Track, 'interpolation' | 'times' | 'values'>;

const scratch = new Float32Array(1);
const scratchBits = new Uint32Array(scratch.buffer);

/** The 32-bit float just after a time that is not negative. */
function justAfter(time: number): number {
  // Far from the denormal range, where an interval would round to nothing.
  scratch[0] = Math.max(time, 1e-6);
  scratchBits[0]++;
  return scratch[0];
}

export function isIncreasing(times: Float32Array): boolean {
  for (let key = 1; key < times.length; key++) if (times[key] <= times[key - 1]) return false;
  return true;
}

/** Sorts keys, adds `delay` to their times, and separates equal times, which exporters write to mean a jump. */
export function orderKeys(keys: Keys, delay: number): Keys {
  const width = keys.values.length / keys.times.length;
  const order = [...keys.times.keys()].sort((a, b) => keys.times[a] - keys.times[b]);
  const times = new Float32Array(keys.times.length);
  const values = new Float32Array(keys.values.length);
  order.forEach((from, key) => {
    times[key] = keys.times[from] + delay;
    if (key > 0 && times[key] <= times[key - 1]) times[key] = justAfter(times[key - 1]);
    values.set(keys.values.subarray(from * width, (from + 1) * width), key * width);
  });
  return { ...keys, times, values };
}

/**
 * Makes keys `start` to `end` unit quaternions, in place.
 * A zero key repeats the previous key, and makes the result false.
 */
export function normalizeRotations({ interpolation, values }: Keys, start: number, end: number): boolean {
  const isCubic = interpolation === 'cubic';
  const stride = isCubic ? 12 : 4;
  let areValid = true;
  for (let key = start; key < end; key++) {
    const at = key * stride + (isCubic ? 4 : 0);
    const length = Math.sqrt(
      values[at] ** 2 + values[at + 1] ** 2 + values[at + 2] ** 2 + values[at + 3] ** 2,
    );
    if (length === 0) {
      areValid = false;
      if (key === 0) values[at + 3] = 1;
      else values.copyWithin(at, at - stride, at - stride + 4);
    } else if (!isCubic) {
      // Scaling a spline's keys would not match its tangents, so a spline is normalised after it is evaluated.
      for (let i = 0; i < 4; i++) values[at + i] /= length;
    }
  }
  return areValid;
}

/** The keys of one component, out of `width` interleaved components. */
export function column(keys: Keys, which: number, width: number): Keys {
  const values = new Float32Array(keys.values.length / width);
  for (let i = 0; i < values.length; i++) values[i] = keys.values[i * width + which];
  return { ...keys, values };
}
