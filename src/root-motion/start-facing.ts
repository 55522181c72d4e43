// Tells a clip that was made facing another way from a strafe, in which only the lower body is turned.
import type { Clip } from '../assets/clip.js';
import type { Skeleton } from '../assets/skeleton.js';
import { statureOf } from '../assets/stature.js';
import { DEGREE } from '../common/angles.js';
import { bodyJoint } from './body-joint.js';
import { JointChain } from './joint-chain.js';
import { wrapAngle, yawFromRest } from './joint-trace.js';

/** A joint that starts rotated by less is in a strafe or a stance, whatever the head does. */
const MAX_STRAFE_YAW = 75 * DEGREE;
/** In a strafe the head is within this angle of straight ahead, and is turned back from the hips by at least that. */
const STRAFE_HEAD = { maxYaw: 60 * DEGREE, minTwist: 25 * DEGREE };
const TWIST_SAMPLES = 16;

function headOf(skeleton: Skeleton): number | undefined {
  const { humanoid, names } = skeleton;
  return humanoid.get('Head') ?? statureOf(skeleton).body.find((joint) => /head/i.test(names[joint]));
}

/** The head's yaw relative to the joint. It is the median over the clip, so a glance does not count. */
export function headTwist(clip: Clip, chain: JointChain): number {
  const joint = headOf(clip.skeleton);
  if (joint === undefined) return 0;
  const head = new JointChain(clip, joint);
  const twists = new Float64Array(TWIST_SAMPLES).map((_, i) => {
    const seconds = (clip.duration * i) / TWIST_SAMPLES;
    return wrapAngle(yawFromRest(clip, head, seconds) - yawFromRest(clip, chain, seconds));
  });
  return twists.sort()[TWIST_SAMPLES / 2];
}

function isStrafe(clip: Clip): boolean {
  const hips = new JointChain(clip, bodyJoint(clip.skeleton));
  const yaw = yawFromRest(clip, hips, 0);
  const headYaw = Math.abs(wrapAngle(yaw + headTwist(clip, hips)));
  return headYaw <= STRAFE_HEAD.maxYaw && Math.abs(yaw) - headYaw >= STRAFE_HEAD.minTwist;
}

/** Whether the whole body starts facing away from where it faces at rest. `chain` is the joint that carries it. */
export function startsTurned(clip: Clip, chain: JointChain): boolean {
  return Math.abs(yawFromRest(clip, chain, 0)) > MAX_STRAFE_YAW && !isStrafe(clip);
}
