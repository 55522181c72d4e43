// In: a clip. Out: the path of the frame that carries its body, if it travels or rotates.
import type { Clip } from '../assets/clip.js';
import { matrixAt } from '../assets/pose.js';
import type { Skeleton } from '../assets/skeleton.js';
import { statureOf } from '../assets/stature.js';
import { DEGREE } from '../common/angles.js';
import { mat4d } from '../common/math/index.js';
import { finish, forEachInSlices, type Sliced } from '../common/sliced.js';
import { JointChain, lineage } from './joint-chain.js';
import { MOTION_SIZE } from './motion.js';
import { pathTimes } from './path-times.js';
import type { RootMotionSettings } from './root-motion-options.js';

export interface RootPath {
  readonly joint: number;
  /** The frames are `intervals + 1`, evenly spaced over the clip. */
  readonly intervals: number;
  /** Seconds: when each frame was sampled. */
  readonly times: Float32Array | Float64Array;
  /** In model space. The body, seen from this frame, stays in place. */
  readonly frames: Float64Array;
}

/** Below this share of the skeleton's size above the floor, a joint is a root and not the hips. */
const MAX_ROOT_HEIGHT = 0.1;
/** Hips that start within this share of the skeleton's size from rest were posed so, and stay. */
const MAX_STANCE_OFFSET = 0.25;
/** A clip that starts rotated by less is a strafe; by more, it was made facing another way. */
const MAX_STRAFE_YAW = 75 * DEGREE;

/**
 * The minimum that counts as root motion, from first frame to last (`net`) or at any time (`peak`). Distances are shares
 * of the skeleton's size. Anything less is sway, and stays in the pose. Thresholds are higher when the hips were
 * auto-detected as the root-motion joint.
 */
const ROOT_THRESHOLDS = { net: 0.001, peak: 0.1, netYaw: 0.5 * DEGREE, peakYaw: 45 * DEGREE };
const HIPS_THRESHOLDS = { net: 0.25, peak: 1, netYaw: 75 * DEGREE, peakYaw: Infinity };
/** Hips whose height changes by this share of it have sat, fallen or risen: the next clip expects them there. */
const MAX_HEIGHT_CHANGE = 0.25;
const MAX_TILT = 45 * DEGREE;
const MIN_WALKING_YAW = 2 * DEGREE;
/** A root that rotates less, on the spot, takes up a stance, which the next clip will hold. */
const MAX_STANCE_YAW = 28 * DEGREE;

const rotation = mat4d.create();

/** The joint from which the limbs branch: the deepest with over half of the skeleton below it. */
export function bodyJoint(skeleton: Skeleton): number {
  const hips = skeleton.humanoid.get('Hips');
  if (hips !== undefined) return hips;
  const { parents } = skeleton;
  const sizes = skeleton.names.map(() => 1);
  for (let joint = parents.length - 1; joint >= 0; joint--)
    if (parents[joint] >= 0) sizes[parents[joint]] += sizes[joint];
  const { matrices, floor, size } = statureOf(skeleton);
  const trunk = lineage(
    parents,
    Math.max(
      sizes.findLastIndex((count) => count * 2 > parents.length),
      0,
    ),
  );
  // Above the first joint off the ground lies the spine, which does not carry the legs.
  return (
    trunk.find((joint) => matrices[joint * 16 + 13] - floor > MAX_ROOT_HEIGHT * size) ??
    trunk[trunk.length - 1]
  );
}

/** The yaw from one orientation to another that is nearest to `near`. Upside down there is no yaw, and `near` is kept. */
function yawBetween(inverseFrom: Float64Array, to: Float64Array, near: number): number {
  const m = mat4d.multiply(to, inverseFrom, rotation);
  const sine = m[8] - m[2];
  const cosine = m[0] + m[10];
  if (!(sine ** 2 + cosine ** 2 > 0.3 ** 2 * (m[4] ** 2 + m[5] ** 2 + m[6] ** 2))) return near;
  const yaw = Math.atan2(sine, cosine);
  return yaw + 2 * Math.PI * Math.round((near - yaw) / (2 * Math.PI));
}

/** At each time: the joint's position, and its yaw since the first frame. */
function* trace(chain: JointChain, times: ArrayLike<number>): Sliced<Float64Array> {
  const inverseFirst = mat4d.inverse(chain.sample(0));
  const samples = new Float64Array(times.length * MOTION_SIZE);
  yield* forEachInSlices(times.length, (i) => {
    const matrix = chain.sample(times[i]);
    const at = i * MOTION_SIZE;
    for (let axis = 0; axis < 3; axis++) samples[at + axis] = matrix[12 + axis];
    samples[at + 3] = yawBetween(inverseFirst, matrix, i > 0 ? samples[at - 1] : 0);
  });
  return samples;
}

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
  const { matrices, size, floor } = statureOf(clip.skeleton);
  const rest = matrixAt(matrices, joint);
  const isRoot = rest[13] - floor <= MAX_ROOT_HEIGHT * size;
  const times = pathTimes(clip.duration, chain.tracks, maxIntervals);
  yield;
  const samples = yield* trace(chain, times);
  const [first, last] = [samples.slice(0, MOTION_SIZE), samples.slice(-MOTION_SIZE)];
  const onAxis = ['x', 'y', 'z'].map((axis) => Number(settings.axes.includes(axis)));
  const netDistance = Math.hypot(...onAxis.map((on, k) => on * (last[k] - first[k])));
  const peak = peaksOf(samples, onAxis);
  yield;

  const thresholds = isRoot || settings.joint >= 0 ? ROOT_THRESHOLDS : HIPS_THRESHOLDS;
  const tilt = mat4d.multiply(chain.sample(clip.duration).slice(), mat4d.inverse(chain.sample(0)));
  const staysUp =
    thresholds === ROOT_THRESHOLDS ||
    (tilt[5] > Math.cos(MAX_TILT) * Math.hypot(tilt[4], tilt[5], tilt[6]) &&
      (onAxis[1] > 0 || Math.abs(last[1] - first[1]) < MAX_HEIGHT_CHANGE * (rest[13] - floor)));
  const travels = (staysUp && netDistance / size > thresholds.net) || peak.distance / size > thresholds.peak;
  // A full spin ends as it began.
  const netYaw = last[3] - 2 * Math.PI * Math.round(last[3] / (2 * Math.PI));
  let minYaw = Math.min(thresholds.netYaw, MIN_WALKING_YAW);
  if (!travels && settings.joint < 0) minYaw = Math.max(thresholds.netYaw, MAX_STANCE_YAW);
  const rotates = settings.yaw && staysUp && (Math.abs(netYaw) > minYaw || peak.yaw > thresholds.peakYaw);

  const firstYaw = yawBetween(mat4d.inverse(rest), chain.sample(0), 0);
  const { facing } = settings;
  const isFacingOwnWay =
    facing === 'auto'
      ? (isRoot || travels || rotates) && Math.abs(firstYaw) > MAX_STRAFE_YAW
      : facing === 'joint';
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
