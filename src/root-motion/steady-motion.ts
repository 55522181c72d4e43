// In: a gait that may travel or turn. Out: its constant velocity and yaw rate, and the clip without them.
// Root motion takes all of a joint's motion out of the pose. This leaves the sway in.
import type { Clip } from '../assets/clip.js';
import { lineage, statureOf } from '../assets/stature.js';
import { DEGREE } from '../common/angles.js';
import { finish } from '../common/sliced.js';
import { bodyJoint, isOnGround } from './body-joint.js';
import { captureYaw } from './capture-yaw.js';
import { JointChain } from './joint-chain.js';
import { staysUp, yawFromRest } from './joint-trace.js';
import { traceWithoutGap } from './loop-gap.js';
import { MOTION_SIZE, YAW } from './motion.js';
import { pathTimes } from './path-times.js';
import { startsTurned } from './start-facing.js';
import {
  mean,
  movingFrames,
  rotate,
  standingFrames,
  subtract,
  type Point,
  type SteadyFrames,
} from './steady-frames.js';
import { withoutPath } from './strip-root.js';

/** A body's motion over the ground, in its own space: units per second, and radians per second about +Y. */
export interface GroundMotion {
  readonly x: number;
  readonly z: number;
  readonly yawRate: number;
}

export interface SteadyMotion {
  /** In place, and centred where the body is at rest. The original, if it was so already. */
  readonly clip: Clip;
  readonly motion: GroundMotion;
  /** Whether the body moves and turns so little that it may be drifting on a treadmill. */
  readonly isSlight: boolean;
}

export const NO_MOTION: GroundMotion = { x: 0, z: 0, yawRate: 0 };

/** In skeleton sizes: the least travel of a root on the ground, and of the hips. */
const MIN_TRAVEL = { root: 0.005, hips: 0.04 };
const MIN_TURN = { travelling: 2 * DEGREE, onTheSpot: 10 * DEGREE };
/** In skeleton sizes. Hips that travel less may be drifting, and hips that stand nearer to rest were posed so. */
const SLIGHT_DISTANCE = 0.25;
/** The hips may end this far from where a root carries them, in skeleton sizes and radians, and only be swaying. */
const MAX_SWAY = { distance: 0.25, yaw: 30 * DEGREE };
const MAX_INTERVALS = 4096;

/** One joint's path, without the gap of a missing closing frame. */
interface Trace {
  readonly chain: JointChain;
  readonly positions: readonly Point[];
  /** Radians since the first frame. */
  readonly yaws: readonly number[];
  /** From the first frame to the last, or 0 if that is only sway. */
  readonly travel: number;
  readonly turn: number;
}

function traceOf(clip: Clip, chain: JointChain, times: ArrayLike<number>): Trace {
  const samples = finish(traceWithoutGap(clip, chain, times));
  const intervals = times.length - 1;
  const valueAt = (i: number, k: number): number => samples[i * MOTION_SIZE + k];
  const positions = Array.from(times, (_, i): Point => [valueAt(i, 0), valueAt(i, 2)]);
  const yaws = Array.from(times, (_, i) => valueAt(i, YAW));
  const isRoot = isOnGround(clip.skeleton, chain.joint);
  const distance = Math.hypot(...subtract(positions[intervals], positions[0]));
  const { size } = statureOf(clip.skeleton);
  if (!isRoot && !staysUp(clip, chain, distance > SLIGHT_DISTANCE * size))
    return { chain, positions, yaws, travel: 0, turn: 0 };
  const travels = distance > MIN_TRAVEL[isRoot ? 'root' : 'hips'] * size;
  const turns = Math.abs(yaws[intervals]) > MIN_TURN[travels ? 'travelling' : 'onTheSpot'];
  return { chain, positions, yaws, travel: travels ? distance : 0, turn: turns ? yaws[intervals] : 0 };
}

/** Whether a root's motion accounts for that of the hips. */
function carries(root: Trace, hips: Trace, size: number): boolean {
  const offsetAt = (i: number): Point => subtract(hips.positions.at(i)!, root.positions.at(i)!);
  return (
    Math.hypot(...subtract(offsetAt(-1), rotate(offsetAt(0), root.turn))) < MAX_SWAY.distance * size &&
    Math.abs(hips.turn - root.turn) < MAX_SWAY.yaw
  );
}

/** A joint's yaw from rest at the start, without its sway: the mean, once a steady `turn` is taken out. */
function meanYaw(clip: Clip, { chain, yaws }: Trace, turn: number): number {
  const intervals = yaws.length - 1;
  const sway = yaws.slice(1).reduce((sum, yaw, i) => sum + yaw - (turn * (i + 1)) / intervals, 0);
  return yawFromRest(clip, chain, 0) + sway / intervals;
}

export function takeSteadyMotion(clip: Clip): SteadyMotion {
  const { skeleton, duration } = clip;
  const { matrices, size } = statureOf(skeleton);
  const restOf = ({ chain: { joint } }: Trace): Point => [
    matrices[joint * 16 + 12],
    matrices[joint * 16 + 14],
  ];
  const inPlace = { clip, motion: NO_MOTION, isSlight: false };
  const { joint: hipsJoint, tracks } = new JointChain(clip, bodyJoint(skeleton));
  if (tracks.length === 0 || duration === 0) return inPlace;
  const times = pathTimes(duration, tracks, MAX_INTERVALS);
  const traces = lineage(skeleton.parents, hipsJoint)
    .filter((joint) => joint === hipsJoint || tracks.some(({ target }) => target === joint))
    .map((joint) => traceOf(clip, new JointChain(clip, joint), times));
  const hips = traces[traces.length - 1];
  const isTurned = startsTurned(clip, hips.chain);
  const isOffCentre = (trace: Trace): boolean =>
    Math.hypot(...subtract(mean(trace.positions), restOf(trace))) > SLIGHT_DISTANCE * size;
  const top =
    traces.find(({ travel, turn }) => travel > 0 || turn !== 0) ??
    (isTurned ? traces.find(({ chain }) => startsTurned(clip, chain)) : undefined) ??
    (isOffCentre(hips) ? traces.find(isOffCentre) : undefined);
  if (!top) return inPlace;

  const source = carries(top, hips, size) ? top : hips;
  const facing = isTurned && startsTurned(clip, source.chain) ? source : hips;
  const fit = (startYaw: number): SteadyFrames =>
    source.travel > 0 || source.turn !== 0
      ? movingFrames(source.positions, restOf(source), startYaw, source.turn)
      : standingFrames(source.positions, restOf(source), startYaw);
  let startYaw = isTurned ? meanYaw(clip, facing, source.turn) : 0;
  if (source.travel > SLIGHT_DISTANCE * size) {
    const heading = Math.atan2(...fit(startYaw).travel);
    startYaw += captureYaw(clip, hips.chain, heading, meanYaw(clip, hips, source.turn) - startYaw);
  }
  const { frames, travel } = fit(startYaw);
  const intervals = times.length - 1;
  return {
    clip: finish(withoutPath(clip, { joint: top.chain.joint, intervals, times, frames })),
    motion: { x: travel[0] / duration, z: travel[1] / duration, yawRate: source.turn / duration },
    isSlight: source.travel < SLIGHT_DISTANCE * size && Math.abs(source.turn) < MAX_SWAY.yaw,
  };
}
