// Compares what two compilers left in a buffer, for a kernel that rounds floats to integers and packs them into words.
// A last bit of a float then becomes a whole step of a field, or now and then tips a threshold in one invocation. A wrong
// translation changes most invocations.

/** In steps of a field. */
const ROUNDING = 4;
/** Of the words that the kernel changed, this share may differ by more than rounding, and at least the words of one row. */
const MAX_SHARE = 0.02;
const ROW_WORDS = 8;

/** Whether a kernel is one of the agents', which all work in fixed point, or rounds blend lists for shared poses. */
export const quantizes = (code: string): boolean => /FIXED_PER_METRE|fn quantizedEntry/.test(code);

/** As one integer or float, or as fields of 16 or 8 bits. */
function isRoundingApart(a: number, b: number): boolean {
  return [32, 16, 8].some((bits) => {
    for (let shift = 0; shift < 32; shift += bits) {
      const step = (((a >>> shift) - (b >>> shift)) << (32 - bits)) >> (32 - bits);
      if (Math.abs(step) > ROUNDING) return false;
    }
    return true;
  });
}

/**
 * Whether the words that differ are no more than rounding explains.
 *
 * @param differing The indices of the words that are not close as floats.
 */
export function isWithinRounding(
  before: Uint32Array,
  dawn: Uint32Array,
  naga: Uint32Array,
  differing: readonly number[],
): boolean {
  const changed = dawn.reduce((count, word, at) => count + Number(word !== before[at]), 0);
  const far = differing.filter((at) => !isRoundingApart(dawn[at], naga[at])).length;
  return far <= Math.max(changed * MAX_SHARE, ROW_WORDS);
}
