// In: a channel's values and a tolerance. Out: its descriptor, and its keys as integers of the fewest bits.
import { HOLD, KEY_OFFSET_BITS, MAX_BITS_PER_NUMBER, WIDTH_BITS } from './table-layout.js';

/** A channel's values as small integers on one grid. See table-layout.ts. */
export interface Quantized {
  /** Four words. */
  readonly descriptor: Uint32Array;
  /** The offset of the channel's key in a row, in bits. */
  readonly offset: number;
  /** Bits for each of the three numbers. All 0 for a constant. */
  readonly widths: readonly number[];
  /** Three per frame. Empty for a constant. */
  readonly keys: Uint32Array;
}

const WIDTH_MASK = 2 ** WIDTH_BITS - 1;
const STEP_GRAIN = 2 ** KEY_OFFSET_BITS;
const AXES = [0, 1, 2];

/** Gives each key its offset in a row of a table. */
export class RowLayout {
  bits = 0;

  /** Returns the key's offset. The key lies within two words, and leaves the second word's top bit free. */
  allocate(keyBits: number): number {
    if ((this.bits % 32) + keyBits > 63) this.bits = Math.ceil(this.bits / 32) * 32;
    this.bits += keyBits;
    return this.bits - keyBits;
  }
}

export function constant(values: ArrayLike<number>): Quantized {
  const descriptor = new Uint32Array(4);
  new Float32Array(descriptor.buffer).set(values);
  return { descriptor, offset: 0, widths: [0, 0, 0], keys: new Uint32Array(0) };
}

/** The minimum and the maximum of each of a channel's three numbers. */
export interface ValueRange {
  readonly low: readonly number[];
  readonly high: readonly number[];
}

export function valueRange(values: Float64Array): ValueRange {
  const low = [Infinity, Infinity, Infinity];
  const high = [-Infinity, -Infinity, -Infinity];
  for (let axis = 0; axis < 3; axis++) {
    let min = Infinity;
    let max = -Infinity;
    for (let at = axis; at < values.length; at += 3) {
      if (values[at] < min) min = values[at];
      if (values[at] > max) max = values[at];
    }
    low[axis] = min;
    high[axis] = max;
  }
  return { low, high };
}

/** Takes the fewest bits that keep every number within `tolerance`, then the finest grid that those bits allow. */
export function quantize(
  values: Float64Array,
  { low, high }: ValueRange,
  tolerance: number,
  isHeld: boolean,
  row: RowLayout,
): Quantized {
  const middles = AXES.map((axis) => (low[axis] + high[axis]) / 2);
  const spans = AXES.map((axis) => high[axis] - low[axis]);
  if (spans.every((span) => span <= 2 * tolerance)) return constant(middles);

  // 2^width grid points cover 2^width steps, since each reaches half a step to either side.
  const widths = spans.map((span) =>
    Math.min(Math.max(0, Math.ceil(Math.log2(span / (2 * tolerance)))), MAX_BITS_PER_NUMBER),
  );
  const descriptor = new Uint32Array(4);
  const floats = new Float32Array(descriptor.buffer);
  floats[3] = Math.max(...spans.map((span, axis) => span / 2 ** widths[axis]));
  descriptor[3] = Math.ceil(descriptor[3] / STEP_GRAIN) * STEP_GRAIN;
  const step = floats[3];
  const offset = row.allocate(widths[0] + widths[1] + widths[2]);
  descriptor[3] |= offset | (isHeld ? HOLD : 0);

  const keys = new Uint32Array(values.length);
  let start = offset % 32;
  for (const axis of AXES) {
    const maxKey = 2 ** widths[axis] - 1;
    // The shader reads words as signed. A key's bit that lands on a word's sign is stored inverted, which subtracts
    // that bit's value from every key. The origin adds the value back.
    const signBit = start < 32 && start + widths[axis] >= 32 ? 2 ** (31 - start) : 0;
    // The width bits would turn an origin of 0 into a subnormal, which is slow on some processors.
    floats[axis] = middles[axis] + (signBit - maxKey / 2) * step || 2 ** -100;
    descriptor[axis] = (descriptor[axis] & ~WIDTH_MASK) | widths[axis];
    roundToGrid(values, axis, { origin: floats[axis], step, maxKey, signBit }, keys);
    start += widths[axis];
  }
  return { descriptor, offset, widths, keys };
}

function roundToGrid(
  values: Float64Array,
  axis: number,
  { origin, step, maxKey, signBit }: Record<'origin' | 'step' | 'maxKey' | 'signBit', number>,
  keys: Uint32Array,
): void {
  for (let at = axis; at < values.length; at += 3) {
    const key = Math.floor((values[at] - origin) / step + 0.5) + signBit;
    keys[at] = Math.min(Math.max(key, 0), maxKey) ^ signBit;
  }
}
