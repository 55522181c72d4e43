// In: the soles of a clip in place. Out: the velocity and yaw rate at which its planted feet slide least.
import { DEGREE } from '../common/angles.js';
import {
  isLifted,
  lowSamples,
  restingSamples,
  type FootPaths,
  type SolePath,
  type SoleSample,
} from './sole-path.js';
import { NO_MOTION, type GroundMotion } from './steady-motion.js';

/** A planted foot slips by less than this share of the speed of the ground under it. */
export const MAX_SLIP = 0.6;
/** In a gait, at least this share of the low samples are planted. */
const MIN_PLANTED = 0.4;
/** The least turn in a clip. */
const MIN_TURN = 10 * DEGREE;
/** A turn must reduce the slip to this share of that of the best straight line. A limp looks a little like a curve. */
const MAX_TURN_SLIP = 0.25;
/** The toes are what touches the ground, so the ankles are trusted only if they slip this much less. */
const MAX_HEEL_SLIP = 0.5;
/** The feet agree on a mean motion if it leaves less than this share of their mean slip. */
const MAX_MEAN_SLIP = 0.6;
const FIT_ROUNDS = 24;

/** The velocity of a body, at the place of a sample. */
export function velocityAt({ x, z, yawRate }: GroundMotion, at: SoleSample): [x: number, z: number] {
  return [x + yawRate * at.z, z - yawRate * at.x];
}

/** The speed of a sole over the ground. */
export function slipOf({ x, z, yawRate }: GroundMotion, at: SoleSample): number {
  return Math.sqrt((x + yawRate * at.z - at.slideX) ** 2 + (z - yawRate * at.x - at.slideZ) ** 2);
}

function totalSlip(motion: GroundMotion, samples: SolePath): number {
  return samples.reduce((sum, sample) => sum + slipOf(motion, sample), 0);
}

/** The upper quartile. It leaves out heel strike and toe-off, but not a long pause. */
function upperSlip(motion: GroundMotion, samples: SolePath): number {
  return Float64Array.from(samples, (at) => slipOf(motion, at)).sort()[Math.floor(0.75 * samples.length)];
}

function planted(motion: GroundMotion, samples: SolePath): SolePath {
  return samples.filter((at) => slipOf(motion, at) < MAX_SLIP * Math.hypot(...velocityAt(motion, at)));
}

function leastSquares(
  samples: SolePath,
  weightOf: (sample: SoleSample) => number,
  turns: boolean,
): GroundMotion {
  let [total, x, z, slideX, slideZ, moment, inertia] = [0, 0, 0, 0, 0, 0, 0];
  for (const at of samples) {
    const weight = weightOf(at);
    total += weight;
    x += weight * at.x;
    z += weight * at.z;
    slideX += weight * at.slideX;
    slideZ += weight * at.slideZ;
    moment += weight * (at.z * at.slideX - at.x * at.slideZ);
    inertia += weight * (at.x ** 2 + at.z ** 2);
  }
  const spread = inertia - (x ** 2 + z ** 2) / total;
  const yawRate =
    turns && spread > 1e-9 * inertia ? (moment - (z * slideX - x * slideZ) / total) / spread : 0;
  return { x: (slideX - yawRate * z) / total, z: (slideZ + yawRate * x) / total, yawRate };
}

/**
 * The motion with the least sum of slips, by Weiszfeld's method. As a median does, it ignores heel strike and toe-off,
 * when a foot is low but moving.
 */
function leastSlip(samples: SolePath, turns: boolean): GroundMotion {
  const minSlip = (1e-9 * totalSlip(NO_MOTION, samples)) / samples.length;
  if (!(minSlip > 0)) return NO_MOTION;
  let motion = leastSquares(samples, () => 1, turns);
  for (let round = 0; round < FIT_ROUNDS; round++)
    motion = leastSquares(samples, (at) => 1 / Math.max(slipOf(motion, at), minSlip), turns);
  return motion;
}

/** A sole's mean slide, and the mean place at which it slides. Where it pauses says nothing about a turn. */
function meanSample(path: SolePath, weights: readonly number[]): SoleSample {
  const meanOf = (key: keyof SoleSample, by: readonly number[]): number =>
    path.reduce((sum, at, i) => sum + at[key] * by[i], 0) / by.reduce((sum, weight) => sum + weight);
  const slides = path.map((at, i) => weights[i] * slipOf(NO_MOTION, at));
  const byPlace = slides.some((slide) => slide > 0) ? slides : weights;
  return {
    x: meanOf('x', byPlace),
    z: meanOf('z', byPlace),
    height: 0,
    slideX: meanOf('slideX', weights),
    slideZ: meanOf('slideZ', weights),
  };
}

/**
 * The motion at which each foot, once down, is lifted from where it landed. Unlike the least slip, this allows a pace
 * that changes, as in a turn that starts and ends at rest. Undefined unless all feet step, and agree.
 */
function meanMotion(
  soles: readonly SolePath[],
  duration: number,
  hipHeight: number,
): GroundMotion | undefined {
  if (!soles.every((path) => isLifted(path, hipHeight))) return undefined;
  const lows = soles.map((path) => new Set(restingSamples(path, duration, hipHeight)));
  // Each moment counts once, however many feet are down.
  const shares = soles[0].map((_, i) => 1 / lows.filter((low, foot) => low.has(soles[foot][i])).length);
  const means = soles.map((path, foot) =>
    meanSample(
      path,
      path.map((at, i) => (lows[foot].has(at) ? shares[i] : 0)),
    ),
  );
  const fits = (motion: GroundMotion): boolean =>
    totalSlip(motion, means) < MAX_MEAN_SLIP * totalSlip(NO_MOTION, means);
  const straight = leastSquares(means, () => 1, false);
  if (fits(straight)) return straight;
  const turning = leastSquares(means, () => 1, true);
  const turns = Math.abs(turning.yawRate) * duration >= MIN_TURN && isOnTheSpot(turning, means);
  return turns && fits(turning) ? { ...NO_MOTION, yawRate: turning.yawRate } : undefined;
}

/** Whether the centre of a turn lies among the feet. */
function isOnTheSpot(motion: GroundMotion, samples: SolePath): boolean {
  const reach = samples.reduce((max, { x, z }) => Math.max(max, Math.hypot(x, z)), 0);
  return Math.hypot(motion.x, motion.z) < Math.abs(motion.yawRate) * reach;
}

function turningMotion(low: SolePath, straight: GroundMotion, duration: number): GroundMotion | undefined {
  const motion = leastSlip(low, true);
  if (Math.abs(motion.yawRate) * duration < MIN_TURN) return undefined;
  if (!(upperSlip(motion, low) < MAX_TURN_SLIP * upperSlip(straight, low))) return undefined;
  return isOnTheSpot(motion, low) ? { x: 0, z: 0, yawRate: motion.yawRate } : motion;
}

interface Fit {
  readonly motion: GroundMotion;
  /** The slip of the low samples, as a share of what it is without any motion. */
  readonly slip: number;
}

/** The mean of the feet's own velocities, if each has a steady one. */
function meanOfFeet(lows: readonly SolePath[]): GroundMotion {
  const each = lows.map((low) => leastSlip(low, false));
  if (lows.some((low, foot) => planted(each[foot], low).length < MIN_PLANTED * low.length)) return NO_MOTION;
  const meanOf = (axis: 'x' | 'z'): number => each.reduce((sum, foot) => sum + foot[axis], 0) / each.length;
  return { x: meanOf('x'), z: meanOf('z'), yawRate: 0 };
}

/** @param lows Each foot's low samples. @param rough Their least slip. */
function straightMotion(lows: readonly SolePath[], rough: GroundMotion, allStep: boolean): GroundMotion {
  const agreeing = lows.map((low) => planted(rough, low));
  // The feet push to opposite sides, as in a crawl or on skates, and a median may side with one of them.
  if (allStep && agreeing.some(({ length }) => length === 0)) return meanOfFeet(lows);
  const all = agreeing.flat();
  return all.length < MIN_PLANTED * lows.flat().length ? NO_MOTION : leastSlip(all, false);
}

function fitSoles(soles: readonly SolePath[], duration: number, hipHeight: number): Fit {
  const lows = soles.map((path) => lowSamples(path, hipHeight));
  const low = lows.flat();
  const rough = leastSlip(low, false);
  const allStep = soles.every((path) => isLifted(path, hipHeight));
  const motion = turningMotion(low, rough, duration) ?? straightMotion(lows, rough, allStep);
  return { motion, slip: totalSlip(motion, low) / totalSlip(NO_MOTION, low) || 0 };
}

function evenMotion(feet: readonly FootPaths[], duration: number, hipHeight: number): GroundMotion {
  const toes = fitSoles(
    feet.map(({ toe }) => toe),
    duration,
    hipHeight,
  );
  if (feet.every(({ heel, toe }) => heel === toe)) return toes.motion;
  const heels = fitSoles(
    feet.map(({ heel }) => heel),
    duration,
    hipHeight,
  );
  return (heels.slip < MAX_HEEL_SLIP * toes.slip ? heels : toes).motion;
}

/** `NO_MOTION` if the feet agree on none. @param minSpeed A slower straight motion counts as none. */
export function plantedMotion(
  feet: readonly FootPaths[],
  duration: number,
  hipHeight: number,
  minSpeed: number,
): GroundMotion {
  if (feet.length === 0) return NO_MOTION;
  const even = evenMotion(feet, duration, hipHeight);
  if (even.yawRate !== 0) return even;
  const toes = feet.map(({ toe }) => toe);
  const mean = meanMotion(toes, duration, hipHeight);
  // In an uneven turn, one foot's slide can pass for a straight line.
  return mean && (mean.yawRate !== 0 || Math.hypot(even.x, even.z) < minSpeed) ? mean : even;
}
