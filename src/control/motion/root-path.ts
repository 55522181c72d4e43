// In: a clip. Out: the path of the frame that carries its body, if it travels or turns.
import { mat4d } from 'wgpu-matrix';
import type { Clip } from '../../assets/clip.js';
import { matrixAt } from '../../assets/pose.js';
import type { Skeleton } from '../../assets/skeleton.js';
import { statureOf } from '../../assets/stature.js';
import { DEGREE } from '../../common/angles.js';
import { JointChain, lineage } from './joint-chain.js';
import { FRAME_SIZE } from './layout.js';
import type { RootMotionSettings } from './root-motion-options.js';

export interface RootPath {
  readonly joint: number;
  /** The frames are `intervals + 1`, evenly spaced over the clip. */
  readonly intervals: number;
  /** In model space. The body, seen from this frame, stays in place. */
  readonly frames: Float64Array;
}

const MOST_INTERVALS = 1 << 15;
/** Below this share of the skeleton's size above the floor, a joint is a root and not the hips. */
const HIGHEST_ROOT = 0.1;
/** Hips that start within this share of the skeleton's size from rest were posed so, and stay. */
const FARTHEST_STANCE = 0.25;
/** A clip that starts turned by less is a strafe; by more, it was made facing another way. */
const MOST_STRAFE_YAW = 75 * DEGREE;

/**
 * The least that counts as motion, from first frame to last (`net`) or at any time (`peak`); distances are
 * shares of the skeleton's size. Less is sway, and stays in the pose. Hips that nobody chose must do more.
 */
const SURE = { net: 0.001, peak: 0.1, netYaw: 0.5 * DEGREE, peakYaw: 45 * DEGREE };
const GUESSED = { net: 0.25, peak: 1, netYaw: 75 * DEGREE, peakYaw: Infinity };
/** Hips whose height changes by this share of it have sat, fallen or risen: the next clip expects them there. */
const MOST_HEIGHT_CHANGE = 0.25;
const MOST_TILT = 45 * DEGREE;
const LEAST_WALKING_YAW = 2 * DEGREE;
/** A root that turns less, on the spot, takes up a stance, which the next clip will hold. */
const MOST_STANCE_YAW = 28 * DEGREE;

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
    trunk.find((joint) => matrices[joint * 16 + 13] - floor > HIGHEST_ROOT * size) ?? trunk[trunk.length - 1]
  );
}

/** Enough that every key falls on a frame, where the keys are evenly spaced. */
function intervalsFor(clip: Clip, chain: JointChain): number {
  let gap = clip.duration;
  for (const { times } of chain.tracks)
    for (let key = 1; key < times.length; key++) gap = Math.min(gap, times[key] - times[key - 1]);
  const keys = Math.max(Math.round(clip.duration / gap), 1);
  const isEven = chain.tracks.every(
    ({ times, interpolation }) =>
      times.length === 1 ||
      (interpolation === 'linear' &&
        times.every((time) => Math.abs((((time / clip.duration) * keys + 0.5) % 1) - 0.5) < 0.01)),
  );
  const perKey = Math.max(Math.ceil((clip.duration / keys) * (isEven ? 30 : 120) - 0.01), 1);
  return Math.min(Math.round(keys * perKey) || 1, MOST_INTERVALS);
}

/** The turn about +Y from one orientation to another, nearest to `near`, which also stands for upside down. */
function yawBetween(inverseFrom: Float64Array, to: Float64Array, near: number): number {
  const m = mat4d.multiply(to, inverseFrom);
  const [sine, cosine] = [m[8] - m[2], m[0] + m[10]];
  if (!(Math.hypot(sine, cosine) > 0.3 * Math.hypot(m[4], m[5], m[6]))) return near;
  const yaw = Math.atan2(sine, cosine);
  return yaw + 2 * Math.PI * Math.round((near - yaw) / (2 * Math.PI));
}

/** The joint's position, and its yaw since the first frame. */
function trace(clip: Clip, chain: JointChain, intervals: number): number[][] {
  const inverseFirst = mat4d.inverse(chain.sample(0));
  let yaw = 0;
  return Array.from({ length: intervals + 1 }, (_, i) => {
    const matrix = chain.sample((clip.duration * i) / intervals);
    yaw = yawBetween(inverseFirst, matrix, yaw);
    return [matrix[12], matrix[13], matrix[14], yaw];
  });
}

function pathOf(clip: Clip, joint: number, settings: RootMotionSettings): RootPath | undefined {
  const chain = new JointChain(clip, joint);
  if (!chain.tracks.some(({ target }) => target === joint || settings.joint >= 0)) return undefined;
  const { matrices, size, floor } = statureOf(clip.skeleton);
  const rest = matrixAt(matrices, joint);
  const isRoot = rest[13] - floor <= HIGHEST_ROOT * size;
  const intervals = intervalsFor(clip, chain);
  const samples = trace(clip, chain, intervals);
  const [first, last] = [samples[0], samples[intervals]];
  const onAxis = ['x', 'y', 'z'].map((axis) => Number(settings.axes.includes(axis)));
  const distance = (sample: number[]): number =>
    Math.hypot(...onAxis.map((on, k) => on * (sample[k] - first[k]))) / size;
  const peak = (measure: (sample: number[]) => number): number =>
    samples.reduce((most, sample) => Math.max(most, measure(sample)), 0);

  const least = isRoot || settings.joint >= 0 ? SURE : GUESSED;
  const tilt = mat4d.multiply(chain.sample(clip.duration).slice(), mat4d.inverse(chain.sample(0)));
  const staysUp =
    least === SURE ||
    (tilt[5] > Math.cos(MOST_TILT) * Math.hypot(tilt[4], tilt[5], tilt[6]) &&
      (onAxis[1] > 0 || Math.abs(last[1] - first[1]) < MOST_HEIGHT_CHANGE * (rest[13] - floor)));
  const travels = (staysUp && distance(last) > least.net) || peak(distance) > least.peak;
  // A full spin ends as it began.
  const netYaw = last[3] - 2 * Math.PI * Math.round(last[3] / (2 * Math.PI));
  let leastYaw = Math.min(least.netYaw, LEAST_WALKING_YAW);
  if (!travels && settings.joint < 0) leastYaw = Math.max(least.netYaw, MOST_STANCE_YAW);
  const turns =
    settings.yaw && staysUp && (Math.abs(netYaw) > leastYaw || peak((s) => Math.abs(s[3])) > least.peakYaw);

  const firstYaw = yawBetween(mat4d.inverse(rest), chain.sample(0), 0);
  const { facing } = settings;
  const isFacingOwnWay =
    facing === 'auto'
      ? (isRoot || travels || turns) && Math.abs(firstYaw) > MOST_STRAFE_YAW
      : facing === 'joint';
  const startYaw = settings.yaw && isFacingOwnWay && Math.abs(firstYaw) > SURE.netYaw ? firstYaw : 0;
  if (!travels && !turns && startYaw === 0) return undefined;

  const isStance = !isRoot && Math.hypot(first[0] - rest[12], first[2] - rest[14]) < FARTHEST_STANCE * size;
  const [anchorX, anchorZ] = isStance ? [first[0], first[2]] : [rest[12], rest[14]];
  const frames = samples.flatMap((sample) => {
    const [x, y, z] = travels || turns ? sample : first;
    const yaw = startYaw + (turns ? sample[3] : 0);
    const [sine, cosine] = [Math.sin(yaw), Math.cos(yaw)];
    return [
      onAxis[0] * (x - cosine * anchorX - sine * anchorZ),
      onAxis[1] * (y - first[1]),
      onAxis[2] * (z + sine * anchorX - cosine * anchorZ),
      yaw,
    ];
  });
  return { joint, intervals, frames: Float64Array.from(frames) };
}

export function findRootPath(clip: Clip, settings: RootMotionSettings): RootPath | undefined {
  if (settings.joint >= 0) return pathOf(clip, settings.joint, settings);
  // A joint that only holds a turned start does not hide one below it that travels.
  let standing: RootPath | undefined;
  for (const joint of lineage(clip.skeleton.parents, bodyJoint(clip.skeleton))) {
    const path = pathOf(clip, joint, settings);
    if (path && isMoving(path)) return path;
    standing ??= path;
  }
  return standing;
}

export function isMoving({ frames }: RootPath): boolean {
  return frames.some((value, i) => value !== frames[i % FRAME_SIZE]);
}

/** The frame at `share` of the way through the clip. */
export function frameAt({ frames, intervals }: RootPath, share: number): number[] {
  const place = Math.min(Math.max(share, 0), 1) * intervals;
  const before = Math.min(Math.floor(place), intervals - 1);
  return Array.from(
    frames.subarray(before * FRAME_SIZE, (before + 1) * FRAME_SIZE),
    (value, k) => value + (frames[(before + 1) * FRAME_SIZE + k] - value) * (place - before),
  );
}
