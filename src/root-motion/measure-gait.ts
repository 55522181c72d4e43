// In: a looping clip, in place or travelling. Out: how fast it moves and turns, and when each foot is down.
import type { Clip } from '../assets/clip.js';
import { statureOf } from '../assets/stature.js';
import { cached } from '../common/cached.js';
import { bodyJoint } from './body-joint.js';
import { feetOf, stanceOf } from './feet.js';
import { plantedMotion } from './planted-motion.js';
import { traceFoot, tracePath, type FootPaths } from './sole-path.js';
import { movingStances, standingStances, type Span } from './stances.js';
import { NO_MOTION, takeSteadyMotion, type GroundMotion } from './steady-motion.js';
import { swingingMotion } from './swinging-legs.js';

export { feetOf, stanceOf };

export interface Gait {
  /**
   * The clip in place: only its steady travel and steady turn are taken out, so the sway stays, and a planted foot
   * stands still when the character moves at `velocity` and `yawRate`. It is centred on the origin, loops without a
   * jump, and keeps its name, duration, events and markers. A clip that starts turned is straightened, and so is a
   * capture that faces along a diagonal path. The clip itself if it needs none of this.
   */
  readonly clip: Clip;
  /**
   * Model space, units per second, over the ground: from the clip's travel, or for a clip in place from its planted
   * feet. Exactly [0, 0] if it does not move.
   */
  readonly velocity: readonly [x: number, z: number];
  /**
   * Radians per second about +Y, whether the clip rotates its root or only its planted feet go round. Exactly 0 for a
   * clip that does not really turn (sway, a missing closing frame).
   */
  readonly yawRate: number;
  /** Strides in the clip (each foot lands once per stride), at least 1. */
  readonly cycles: number;
  /**
   * For each foot: its stances in order, in seconds. `end` may pass the duration if a stance wraps. A foot that is
   * carried along without a step has none, and a foot that never leaves its place has one as long as the clip.
   */
  readonly contacts: readonly (readonly { readonly start: number; readonly end: number }[])[];
}

/** Skeleton sizes per second, below which a clip counts as standing still. */
const MIN_SPEED = 0.02;
/** A turn about a point within this many skeleton sizes of the origin is a turn on the spot. */
const MAX_PIVOT_DISTANCE = 0.15;

const MIN_TREADMILL_RATIO = 2;

const gaits = new WeakMap<Clip, Map<string, Gait>>();

function withoutCreep(clip: Clip, motion: GroundMotion): GroundMotion {
  const minSpeed = Math.max(MIN_SPEED, MAX_PIVOT_DISTANCE * Math.abs(motion.yawRate));
  const moves = Math.hypot(motion.x, motion.z) >= minSpeed * statureOf(clip.skeleton).size;
  return moves ? motion : { ...NO_MOTION, yawRate: motion.yawRate };
}

function isStill({ x, z, yawRate }: GroundMotion): boolean {
  return x === 0 && z === 0 && yawRate === 0;
}

function motionOfSoles(clip: Clip, feet: readonly number[], soles: readonly FootPaths[]): GroundMotion {
  const { skeleton, duration } = clip;
  const minSpeed = MIN_SPEED * statureOf(skeleton).size;
  const toes = soles.map(({ toe }) => toe);
  return withoutCreep(
    clip,
    swingingMotion(clip, feet, toes) ??
      plantedMotion(soles, duration, stanceOf(skeleton).hipHeight, minSpeed),
  );
}

/** A root's motion is exact, unless the root only drifts while the feet run on a treadmill. */
function outweighs(ofFeet: GroundMotion, ofRoot: GroundMotion): boolean {
  return Math.hypot(ofFeet.x, ofFeet.z) > MIN_TREADMILL_RATIO * Math.hypot(ofRoot.x, ofRoot.z);
}

function inSeconds(spans: readonly Span[], intervals: number, duration: number): Gait['contacts'][number] {
  return spans
    .map(([start, end]) => [start % intervals, (start % intervals) + end - start])
    .map(([start, end]) => ({ start: (start / intervals) * duration, end: (end / intervals) * duration }))
    .sort((a, b) => a.start - b.start);
}

function measure(original: Clip, feet: readonly number[]): Gait {
  const { duration, skeleton } = original;
  if (duration === 0)
    return {
      clip: original,
      velocity: [0, 0],
      yawRate: 0,
      cycles: 1,
      contacts: feet.map(() => [{ start: 0, end: 0 }]),
    };
  const { hipHeight } = stanceOf(skeleton);
  const { clip, motion: ofRoot, isSlight } = takeSteadyMotion(original);
  const soles = feet.map((foot) => traceFoot(clip, foot));
  let motion = withoutCreep(clip, ofRoot);
  if (isStill(motion) || isSlight) {
    const ofFeet = motionOfSoles(clip, feet, soles);
    if (isStill(motion) || outweighs(ofFeet, motion)) motion = ofFeet;
  }
  const body = { motion, hips: tracePath(clip, bodyJoint(skeleton)), duration, hipHeight };
  const stances = soles.map((path) =>
    isStill(motion) ? standingStances(path, hipHeight) : movingStances(path, body),
  );
  const counts = stances.map(({ length }) => length).filter((count) => count > 0);
  return {
    clip,
    velocity: [motion.x, motion.z],
    yawRate: motion.yawRate,
    cycles: counts.sort((a, b) => a - b)[(counts.length - 1) >> 1] ?? 1,
    contacts: stances.map((spans, foot) => inSeconds(spans, soles[foot].toe.length, duration)),
  };
}

/** The result is kept for as long as the clip lives. */
export function measureGait(clip: Clip, feet: readonly number[] = feetOf(clip.skeleton)): Gait {
  const byFeet = cached(gaits, clip, () => new Map<string, Gait>());
  return cached(byFeet, feet.join(), () => measure(clip, feet));
}
