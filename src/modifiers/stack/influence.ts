// A character's on/off switch and influence fade, as four words from which the GPU computes each frame's influence:
//
//   0   the influence at the start and at the end of the fade, 16 bits each
//   1   the duration in seconds, as a float
//   2   the start time's whole seconds
//   3   the start time's fraction in the top 24 bits, and the switch in bit 0
import { floatBits } from './pack-values.js';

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

/** Starts a fade from the current value. A fade that is already on its way to `influence` is left to finish. */
export function fadeInfluence(fade: Uint32Array, time: number, influence: number, seconds: number): void {
  const end = Math.round(influence * FULL);
  if (seconds > 0 && end === fade[0] >>> 16) return;
  const isInstant = seconds === 0;
  fade[0] = (isInstant ? end : Math.round(influenceAt(fade, time) * FULL)) | (end << 16);
  fade[1] = floatBits(seconds);
  fade[2] = isInstant ? 0 : Math.floor(time);
  fade[3] = (isInstant ? 0 : Math.floor((time % 1) * FRACTION_STEPS) << 8) | (fade[3] & ACTIVE);
}

/** Writes four numbers to `out` at `at`: both ends, the duration, and the seconds from the start to `time`. */
export function readFade(fade: Uint32Array, time: number, out: Float64Array, at: number): void {
  durationBits[0] = fade[1];
  out[at] = (fade[0] & FULL) / FULL;
  out[at + 1] = (fade[0] >>> 16) / FULL;
  out[at + 2] = duration[0];
  out[at + 3] = duration[0] === 0 ? 0 : time - fade[2] - (fade[3] >>> 8) / FRACTION_STEPS;
}

/** The inverse of `readFade`. A fade that would start before time 0 continues from its current value. */
export function writeFade(fade: Uint32Array, time: number, [from, to, seconds, elapsed]: Float64Array): void {
  const cut = Math.min(Math.max(elapsed - time, 0), Math.max(seconds, 0));
  const startSteps = Math.round(Math.max(time - elapsed, 0) * FRACTION_STEPS);
  const clamped = (influence: number): number => Math.min(Math.max(influence, 0), 1);
  fadeInfluence(fade, time, clamped(cut > 0 ? from + ((to - from) * cut) / seconds : from), 0);
  if (seconds <= cut) return fadeInfluence(fade, time, clamped(to), 0);
  fade[0] = (fade[0] & FULL) | (Math.round(clamped(to) * FULL) << 16);
  fade[1] = floatBits(seconds - cut);
  fade[2] = Math.floor(startSteps / FRACTION_STEPS);
  fade[3] |= (startSteps % FRACTION_STEPS) << 8;
}

export function isSwitchedOn(fade: Uint32Array): boolean {
  return (fade[3] & ACTIVE) !== 0;
}

export function setSwitch(fade: Uint32Array, isOn: boolean): void {
  fade[3] = (fade[3] & ~ACTIVE) | (isOn ? ACTIVE : 0);
}
