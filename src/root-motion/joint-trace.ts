// In: a joint of a clip. Out: its model-space position and yaw over time.
import type { Clip } from '../assets/clip.js';
import { matrixAt } from '../assets/pose.js';
import { statureOf } from '../assets/stature.js';
import { DEGREE } from '../common/angles.js';
import { mat4d } from '../common/math/index.js';
import type { Sliced } from '../common/sliced.js';
import { forEachInSlices } from './for-each-in-slices.js';
import type { JointChain } from './joint-chain.js';
import { MOTION_SIZE } from './motion.js';

/** Hips whose height changes by this share of it have sat, fallen or risen: the next clip expects them there. */
const MAX_HEIGHT_CHANGE = 0.25;
const MAX_TILT = 45 * DEGREE;

const rotation = mat4d.create();

/** The same angle, from -π to π. */
export function wrapAngle(radians: number): number {
  return radians - 2 * Math.PI * Math.round(radians / (2 * Math.PI));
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

/** How far the joint is turned from its rest pose at a time. */
export function yawFromRest(clip: Clip, chain: JointChain, seconds: number): number {
  const rest = matrixAt(statureOf(clip.skeleton).matrices, chain.joint);
  return yawBetween(mat4d.inverse(rest), chain.sample(seconds), 0);
}

/** At each time: the joint's position, and its yaw since the first frame. */
export function* traceJoint(chain: JointChain, times: ArrayLike<number>): Sliced<Float64Array> {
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

/** Whether the hips end as upright as they began and, unless the clip `mayClimb`, at about the same height. */
export function staysUp(clip: Clip, hips: JointChain, mayClimb: boolean): boolean {
  const { matrices, floor } = statureOf(clip.skeleton);
  const [first, last] = [0, clip.duration].map((seconds) => hips.sample(seconds).slice());
  const tilt = mat4d.multiply(last, mat4d.inverse(first));
  return (
    tilt[5] > Math.cos(MAX_TILT) * Math.hypot(tilt[4], tilt[5], tilt[6]) &&
    (mayClimb ||
      Math.abs(last[13] - first[13]) < MAX_HEIGHT_CHANGE * (matrices[hips.joint * 16 + 13] - floor))
  );
}
