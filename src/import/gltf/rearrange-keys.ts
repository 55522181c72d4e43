// What only some files need done to their keys.
import type { Keys } from './keys.js';

const scratch = new Float32Array(1);
const scratchBits = new Uint32Array(scratch.buffer);

/** The 32-bit float just after a time that is not negative. */
function justAfter(time: number): number {
  // Far from the denormal range, where an interval would round to nothing.
  scratch[0] = Math.max(time, 1e-6);
  scratchBits[0]++;
  return scratch[0];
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

/** The keys of one component, out of `width` interleaved components. */
export function column(keys: Keys, which: number, width: number): Keys {
  const values = new Float32Array(keys.values.length / width);
  for (let i = 0; i < values.length; i++) values[i] = keys.values[i * width + which];
  return { ...keys, values };
}
