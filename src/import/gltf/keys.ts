// Brings a sampler's keys into the form that a Track promises.
import type { Track } from '../../assets/clip.js';

export type Keys = Pick<Track, 'interpolation' | 'times' | 'values'>;

export function isIncreasing(times: Float32Array): boolean {
  for (let key = 1; key < times.length; key++) if (times[key] <= times[key - 1]) return false;
  return true;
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
