// In: a clip. Out: the path of the frame that carries its body, if it travels or rotates.
import type { Clip } from '../assets/clip.js';
import { matrixAt } from '../assets/pose.js';
import { lineage, statureOf } from '../assets/stature.js';
import { DEGREE } from '../common/angles.js';
import { finish, type Sliced } from '../common/sliced.js';
import { forEachInSlices } from './for-each-in-slices.js';
import { bodyJoint, isOnGround } from './body-joint.js';
import { JointChain } from './joint-chain.js';
import { staysUp, wrapAngle, yawFromRest } from './joint-trace.js';
import { traceWithoutGap } from './loop-gap.js';
import { MOTION_SIZE } from './motion.js';
import { pathTimes } from './path-times.js';
import type { RootMotionSettings } from './root-motion-options.js';
import { startsTurned } from './start-facing.js';

export interface RootPath {
  readonly joint: number;
  /** The frames are `intervals + 1`, evenly spaced over the clip. */
  readonly intervals: number;
  /** Seconds: when each frame was sampled. */
  readonly times: Float32Array | Float64Array;
  /** In model space. The body, seen from this frame, stays in place. */
  readonly frames: Float64Array;
}

/** Hips that start within this share of the skeleton's size from rest were posed so, and stay. */
const MAX_STANCE_OFFSET = 0.25;

/**
 * The minimum that counts as root motion, from first frame to last (`net`) or at any time (`peak`). Distances are shares
 * of the skeleton's size. Anything less is sway, and stays in the pose. Thresholds are higher when the hips were
 * auto-detected as the root-motion joint.
 */
const ROOT_THRESHOLDS = { net: 0.001, peak: 0.1, netYaw: 0.5 * DEGREE, peakYaw: 45 * DEGREE };
const HIPS_THRESHOLDS = { net: 0.25, peak: 1, netYaw: 75 * DEGREE, peakYaw: Infinity };
const MIN_WALKING_YAW = 2 * DEGREE;
/** A root that rotates less, on the spot, takes up a stance, which the next clip will hold. */
const MAX_STANCE_YAW = 28 * DEGREE;

/** The largest distance from the first sample along some axes, and the largest yaw. */
function peaksOf(samples: Float64Array, onAxis: readonly number[]): { distance: number; yaw: number } {
  let squared = 0;
  let yaw = 0;
  for (let at = 0; at < samples.length; at += MOTION_SIZE) {
    let sum = 0;
    for (let axis = 0; axis < 3; axis++) sum += onAxis[axis] * (samples[at + axis] - samples[axis]) ** 2;
    squared = Math.max(squared, sum);
    yaw = Math.max(yaw, Math.abs(samples[at + 3]));
  }
  return { distance: Math.sqrt(squared), yaw };
}

function* pathOf(
  clip: Clip,
  joint: number,
  settings: RootMotionSettings,
  maxIntervals: number,
): Sliced<RootPath | undefined> {
  const chain = new JointChain(clip, joint);
  if (!chain.tracks.some(({ target }) => target === joint || settings.joint >= 0)) return undefined;
  const { matrices, size } = statureOf(clip.skeleton);
  const rest = matrixAt(matrices, joint);
  const isRoot = isOnGround(clip.skeleton, joint);
  const times = pathTimes(clip.duration, chain.tracks, maxIntervals);
  yield;
  const samples = yield* traceWithoutGap(clip, chain, times);
  const [first, last] = [samples.slice(0, MOTION_SIZE), samples.slice(-MOTION_SIZE)];
  const onAxis = ['x', 'y', 'z'].map((axis) => Number(settings.axes.includes(axis)));
  const netDistance = Math.hypot(...onAxis.map((on, k) => on * (last[k] - first[k])));
  const peak = peaksOf(samples, onAxis);
  yield;

  const thresholds = isRoot || settings.joint >= 0 ? ROOT_THRESHOLDS : HIPS_THRESHOLDS;
  const isUp = thresholds === ROOT_THRESHOLDS || staysUp(clip, chain, onAxis[1] > 0);
  const travels = (isUp && netDistance / size > thresholds.net) || peak.distance / size > thresholds.peak;
  // A full spin ends as it began.
  const netYaw = wrapAngle(last[3]);
  let minYaw = Math.min(thresholds.netYaw, MIN_WALKING_YAW);
  if (!travels && settings.joint < 0) minYaw = Math.max(thresholds.netYaw, MAX_STANCE_YAW);
  const rotates = settings.yaw && isUp && (Math.abs(netYaw) > minYaw || peak.yaw > thresholds.peakYaw);

  const firstYaw = yawFromRest(clip, chain, 0);
  const { facing } = settings;
  const isFacingOwnWay =
    facing === 'auto' ? (isRoot || travels || rotates) && startsTurned(clip, chain) : facing === 'joint';
  const startYaw =
    settings.yaw && isFacingOwnWay && Math.abs(firstYaw) > ROOT_THRESHOLDS.netYaw ? firstYaw : 0;
  if (!travels && !rotates && startYaw === 0) return undefined;

  const isStance = !isRoot && Math.hypot(first[0] - rest[12], first[2] - rest[14]) < MAX_STANCE_OFFSET * size;
  const [anchorX, anchorZ] = isStance ? [first[0], first[2]] : [rest[12], rest[14]];
  const frames = new Float64Array(samples.length);
  yield* forEachInSlices(times.length, (i) => {
    const at = i * MOTION_SIZE;
    const from = travels || rotates ? at : 0;
    const yaw = startYaw + (rotates ? samples[at + 3] : 0);
    const sine = Math.sin(yaw);
    const cosine = Math.cos(yaw);
    frames[at] = onAxis[0] * (samples[from] - cosine * anchorX - sine * anchorZ);
    frames[at + 1] = onAxis[1] * (samples[from + 1] - first[1]);
    frames[at + 2] = onAxis[2] * (samples[from + 2] + sine * anchorX - cosine * anchorZ);
    frames[at + 3] = yaw;
  });
  return { joint, intervals: times.length - 1, times, frames };
}

/** @param maxIntervals A low number gives a rough path quickly, however long the clip is. */
export function findRootPath(
  clip: Clip,
  settings: RootMotionSettings,
  maxIntervals = Infinity,
): RootPath | undefined {
  return finish(findRootPathInSlices(clip, settings, maxIntervals));
}

export function* findRootPathInSlices(
  clip: Clip,
  settings: RootMotionSettings,
  maxIntervals = Infinity,
): Sliced<RootPath | undefined> {
  if (settings.joint >= 0) return yield* pathOf(clip, settings.joint, settings, maxIntervals);
  // A joint that only holds a constant rotation must not hide a joint below it that travels.
  let standing: RootPath | undefined;
  for (const joint of lineage(clip.skeleton.parents, bodyJoint(clip.skeleton))) {
    const path = yield* pathOf(clip, joint, settings, maxIntervals);
    if (path && isMoving(path)) return path;
    standing ??= path;
  }
  return standing;
}

export function isMoving({ frames }: RootPath): boolean {
  return frames.some((value, i) => value !== frames[i % MOTION_SIZE]);
}

/** The frame at `share` of the way through the clip. */
export function frameAt(
  { frames, intervals }: RootPath,
  share: number,
  out: Float64Array = new Float64Array(MOTION_SIZE),
): Float64Array {
  const position = Math.min(Math.max(share, 0), 1) * intervals;
  const before = Math.min(Math.floor(position), intervals - 1);
  for (let k = 0, at = before * MOTION_SIZE; k < MOTION_SIZE; k++, at++)
    out[k] = frames[at] + (frames[at + MOTION_SIZE] - frames[at]) * (position - before);
  return out;
}
