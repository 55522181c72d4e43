// A colour in 24 bits, which a float holds exactly. `phalanxColor` in shaders/drawing/record.wgsl unpacks it.
// Each byte is 1 - √channel. The root spends the steps where the eye sees them, and the difference makes 0 white.
import { checkNumber } from '../common/check.js';

/** @param rgb Linear, from 0 to 1, from `at` on. */
export function packColor(rgb: ArrayLike<number>, at = 0): number {
  let packed = 0;
  for (let i = 0; i < 3; i++) {
    const channel = Math.min(Math.max(rgb[at + i], 0), 1);
    packed |= Math.round((1 - Math.sqrt(channel)) * 255) << (i * 8);
  }
  return packed;
}

export function unpackColor(packed: number): [number, number, number] {
  const channel = (shift: number): number => (1 - ((packed >> shift) & 255) / 255) ** 2;
  return [channel(0), channel(8), channel(16)];
}

export function checkColors(operation: string, what: string, channels: ArrayLike<number>): void {
  for (let i = 0; i < channels.length; i++) checkNumber(operation, `a channel of ${what}`, channels[i], 0, 1);
}
