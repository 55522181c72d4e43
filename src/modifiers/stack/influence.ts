// A character's switch and influence fade are four words, from which the GPU works out each frame's influence:
// both ends in 16 bits each, the duration, the start's whole seconds, and its fraction above the switch's bit.
import { floatBits } from './wgsl-struct.js';

const FULL = 0xffff;
const FRACTION_STEPS = 2 ** 24;
const ACTIVE = 1;
const durationBits = new Uint32Array(1);
const duration = new Float32Array(durationBits.buffer);

export function influenceAt(fade: Uint32Array, time: number): number {
  const [start, end] = [(fade[0] & FULL) / FULL, (fade[0] >>> 16) / FULL];
  durationBits[0] = fade[1];
  const elapsed = time - fade[2] - (fade[3] >>> 8) / FRACTION_STEPS;
  if (duration[0] === 0 || elapsed >= duration[0]) return end;
  return start + ((end - start) * Math.max(elapsed, 0)) / duration[0];
}

/** Goes on from the present value. A fade that is already on its way to `influence` is left to finish. */
export function fadeInfluence(fade: Uint32Array, time: number, influence: number, seconds: number): void {
  const end = Math.round(influence * FULL);
  if (seconds > 0 && end === fade[0] >>> 16) return;
  const isInstant = seconds === 0;
  fade[0] = (isInstant ? end : Math.round(influenceAt(fade, time) * FULL)) | (end << 16);
  fade[1] = floatBits(seconds);
  fade[2] = isInstant ? 0 : Math.floor(time);
  fade[3] = (isInstant ? 0 : Math.floor((time % 1) * FRACTION_STEPS) << 8) | (fade[3] & ACTIVE);
}

export function isSwitchedOn(fade: Uint32Array): boolean {
  return (fade[3] & ACTIVE) !== 0;
}

export function setSwitch(fade: Uint32Array, isOn: boolean): void {
  fade[3] = (fade[3] & ~ACTIVE) | (isOn ? ACTIVE : 0);
}
