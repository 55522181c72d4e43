// A character's on/off switch and influence fade, as four words from which the GPU computes each frame's influence:
//
//   0   the influence at the start and at the end of the fade, 16 bits each
//   1   the duration in seconds, as a float. An inertial fade sets its sign, and has its starting slope in the lowest bits
//   2   the start time's whole seconds
//   3   the start time's fraction in the top 24 bits, and the switch in bit 0
import { hermite } from '../../assets/sample-clip.js';
import { floatBits } from './pack-values.js';

const FULL = 0xffff;
const FRACTION_STEPS = 2 ** 24;
const ACTIVE = 1;
const INERTIAL = 1 << 31;
/** The starting slope, in influence per duration, is a signed number of these bits, with 8 of them after the point. */
const SLOPE_BITS = 12;
const SLOPE_MASK = 2 ** SLOPE_BITS - 1;
const SLOPE_STEPS = 256;
const MAX_SLOPE = 7;
const durationBits = new Uint32Array(1);
const duration = new Float32Array(durationBits.buffer);

function secondsOf(fade: Uint32Array): number {
  durationBits[0] = fade[1] & INERTIAL ? fade[1] & ~(INERTIAL | SLOPE_MASK) : fade[1];
  return duration[0];
}

function elapsedAt(fade: Uint32Array, time: number): number {
  return time - fade[2] - (fade[3] >>> 8) / FRACTION_STEPS;
}

/** Undefined for a linear fade. */
export function startingSlope(fade: Uint32Array): number | undefined {
  return fade[1] & INERTIAL ? ((fade[1] << (32 - SLOPE_BITS)) >> (32 - SLOPE_BITS)) / SLOPE_STEPS : undefined;
}

/** Makes a fade inertial. An instant change stays as it is. */
export function setStartingSlope(fade: Uint32Array, slope: number): void {
  const steps = Math.round(Math.min(Math.max(slope, -MAX_SLOPE), MAX_SLOPE) * SLOPE_STEPS);
  if (fade[1] !== 0) fade[1] = INERTIAL | (fade[1] & ~SLOPE_MASK) | (steps & SLOPE_MASK);
}

export function influenceAt(fade: Uint32Array, time: number): number {
  const [start, end] = [(fade[0] & FULL) / FULL, (fade[0] >>> 16) / FULL];
  const [seconds, elapsed, slope] = [secondsOf(fade), elapsedAt(fade, time), startingSlope(fade)];
  if (seconds === 0 || elapsed >= seconds) return end;
  if (slope === undefined) return start + ((end - start) * Math.max(elapsed, 0)) / seconds;
  return Math.min(Math.max(hermite(start, slope, 0, end, Math.max(elapsed, 0) / seconds), 0), 1);
}

/** Change of influence per second. */
function velocityAt(fade: Uint32Array, time: number): number {
  const rise = ((fade[0] >>> 16) - (fade[0] & FULL)) / FULL;
  const [seconds, slope] = [secondsOf(fade), startingSlope(fade)];
  const u = Math.max(elapsedAt(fade, time), 0) / seconds;
  if (!(u < 1)) return 0;
  if (slope === undefined) return u > 0 ? rise / seconds : 0;
  const isHeldAtBound = u > 0 && influenceAt(fade, time) % 1 === 0;
  return isHeldAtBound ? 0 : ((1 - u) * (6 * rise * u + slope * (1 - 3 * u))) / seconds;
}

/**
 * Like `fadeInfluence`, but also starts at the current velocity, and ends at rest. The fade is shortened if that velocity
 * would carry it past its end, or far the other way.
 */
export function easeInfluence(fade: Uint32Array, time: number, influence: number, seconds: number): void {
  if (seconds > 0 && Math.round(influence * FULL) === fade[0] >>> 16) return;
  const velocity = velocityAt(fade, time);
  const gap = influence - influenceAt(fade, time);
  const maxSlope = gap * velocity > 0 ? 3 * Math.abs(gap) : MAX_SLOPE;
  const shortened = Math.min(seconds, maxSlope / Math.abs(velocity));
  fadeInfluence(fade, time, influence, shortened);
  setStartingSlope(fade, velocity * shortened);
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
  out[at] = (fade[0] & FULL) / FULL;
  out[at + 1] = (fade[0] >>> 16) / FULL;
  out[at + 2] = secondsOf(fade);
  out[at + 3] = out[at + 2] === 0 ? 0 : elapsedAt(fade, time);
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
