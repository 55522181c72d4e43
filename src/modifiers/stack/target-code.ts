// A target is four words: three floats, and a word whose low bits give its space. The other bits hold a rotation's
// w, the joint that the target is tied to, or the remainder that 32-bit floats lose of a world position.
// shaders/modifiers/stack/targets.wgsl reads it.
import { bitsToScalar, floatBits } from './pack-values.js';

export const SPACE = { none: 0, world: 1, model: 2, local: 3, joint: 4, bits: 3, mask: 7 } as const;

/** Per axis: a signed count of steps, where all the steps make 2^-24 of the coordinate. */
export const REMAINDER = { bits: 9, steps: 255 } as const;

/** @param joint A live joint, for `SPACE.joint`. */
export function writePoint(
  out: Uint32Array,
  at: number,
  values: ArrayLike<number>,
  first: number,
  space: number,
  joint = 0,
): void {
  let extra = joint;
  for (let axis = 0; axis < 3; axis++) {
    const value = values[first + axis];
    const rounded = Math.fround(value);
    out[at + axis] = floatBits(rounded);
    if (space !== SPACE.world || rounded === value || rounded === 0) continue;
    const steps = Math.round(((value - rounded) / rounded) * 2 ** 24 * REMAINDER.steps);
    extra |= (steps & (2 ** REMAINDER.bits - 1)) << (axis * REMAINDER.bits);
  }
  out[at + 3] = (extra << SPACE.bits) | space;
}

/** The inverse of `writePoint`: writes xyz to `out` at `at`. */
export function readPoint(words: Uint32Array, out: Float64Array, at: number): void {
  const extra = (words[3] & SPACE.mask) === SPACE.world ? words[3] >>> SPACE.bits : 0;
  for (let axis = 0; axis < 3; axis++) {
    const steps = (extra << (32 - (axis + 1) * REMAINDER.bits)) >> (32 - REMAINDER.bits);
    out[at + axis] = bitsToScalar('f32', words[axis]) * (1 + steps / (2 ** 24 * REMAINDER.steps));
  }
}

/** The quaternion must not be zero. */
export function writeRotation(
  out: Uint32Array,
  at: number,
  values: ArrayLike<number>,
  first: number,
  space: number,
): void {
  const length = Math.hypot(values[first], values[first + 1], values[first + 2], values[first + 3]);
  for (let part = 0; part < 4; part++) out[at + part] = floatBits(values[first + part] / length);
  out[at + 3] = (out[at + 3] & ~SPACE.mask) | space;
}
