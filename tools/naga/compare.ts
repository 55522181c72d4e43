// Compares what two compilers' kernels left in one buffer. Unless the buffer is declared as floats, each word is judged
// by its bits: as an integer if it is too small to be a normal float, and otherwise as a float.
import { isWithinRounding } from './compare-quantized.js';

/**
 * As a share of the value, or of 1 for a smaller value. The compilers round differently, and a solver at a singular
 * pose, such as an aim along its own up axis, magnifies that to 0.002.
 */
const TOLERANCE = 5e-3;
/** As a share of the largest value in the same vec4, since rotating a long vector spreads its rounding. */
const VECTOR_TOLERANCE = 1e-4;
const MIN_NORMAL_FLOAT_BITS = 0x800000;

const isSmallInteger = (bits: number): boolean => bits > 0 && bits < MIN_NORMAL_FLOAT_BITS;

function words(bytes: Uint8Array, isSorted: boolean): { bits: Uint32Array; floats: Float32Array } {
  const floats = new Float32Array(bytes.slice().buffer);
  if (isSorted) floats.sort();
  return { bits: new Uint32Array(floats.buffer), floats };
}

/** Whether a kernel declares a buffer as an array of floats, of their vectors, or of a struct of nothing else. */
export function isFloatBuffer(code: string, name: string): boolean {
  const isFloat = (type: string): boolean => /^(f32|vec[234]f)$/.test(type);
  const element = code.match(new RegExp(`>\\s*${name}\\s*:\\s*array<(\\w+)>`))?.[1] ?? '';
  const members = code.match(new RegExp(`\\bstruct\\s+${element}\\s*\\{([^}]+)\\}`))?.[1];
  return members ? [...members.matchAll(/:\s*(\w+)/g)].every(([, type]) => isFloat(type)) : isFloat(element);
}

/**
 * Describes the words that differ, or returns undefined if none does.
 *
 * @param inAnyOrder For a kernel that hands out indices with atomics, in an order that the adapter chooses.
 * @param areFloats WGSL lets a compiler flush a subnormal float to 0, and its bits would pass for an integer's.
 * @param before The buffer before the dispatch, for a kernel that `quantizes`.
 */
export function describeDifference(
  dawn: Uint8Array,
  naga: Uint8Array,
  inAnyOrder: boolean,
  areFloats = false,
  before?: Uint8Array,
  tolerance = TOLERANCE,
): string | undefined {
  const [a, b] = [words(dawn, inAnyOrder), words(naga, inAnyOrder)];
  const differences = new Map<number, string>();
  for (let at = 0; at < a.bits.length; at++) {
    if (a.bits[at] === b.bits[at]) continue;
    const isInteger = !areFloats && (isSmallInteger(a.bits[at]) || isSmallInteger(b.bits[at]));
    const [x, y] = isInteger ? [a.bits[at], b.bits[at]] : [a.floats[at], b.floats[at]];
    const vector = a.floats.subarray(at & ~3, (at & ~3) + 4).filter(Number.isFinite);
    const allowed = Math.max(
      tolerance * Math.max(Math.min(Math.abs(x), Math.abs(y)), 1),
      inAnyOrder ? 0 : VECTOR_TOLERANCE * Math.max(...vector.map(Math.abs)),
    );
    if (isInteger || !(Math.abs(x - y) <= allowed))
      differences.set(at, `word ${at} is ${x} in Dawn and ${y} in naga`);
  }
  if (differences.size === 0) return undefined;
  if (before && isWithinRounding(words(before, inAnyOrder).bits, a.bits, b.bits, [...differences.keys()]))
    return undefined;
  return `${differences.size} words differ; ${[...differences.values()][0]}`;
}
