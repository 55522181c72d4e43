// A capture goes whichever way the actor happened to walk. As a gait among others, it has to go straight ahead.
import type { Clip } from '../assets/clip.js';
import { DEGREE } from '../common/angles.js';
import { stanceOf } from './feet.js';
import type { JointChain } from './joint-chain.js';
import { wrapAngle } from './joint-trace.js';
import { limbEnds } from './limb-ends.js';
import { headTwist } from './start-facing.js';

/** A body goes the way that it faces if its hips and its head are both within this angle of its path. */
const MAX_SIDESLIP = 20 * DEGREE;
/** A path this near to straight ahead was meant to be. */
const MIN_PATH_YAW = 5 * DEGREE;

/**
 * How far the path of a captured gait is from straight ahead or straight back, if the body is turned along with it.
 * 0 for any other clip. A loop that closes exactly was authored, so its diagonal is meant.
 * @param heading The yaw of its velocity. @param hipsYaw Their mean yaw from rest, in the same frame.
 */
export function captureYaw(clip: Clip, hips: JointChain, heading: number, hipsYaw: number): number {
  const { forward } = stanceOf(clip.skeleton);
  if (!forward || limbEnds(clip, hips) === 'closed') return 0;
  const pathYaw = wrapAngle(2 * (heading - Math.atan2(...forward))) / 2;
  const facesPath = [hipsYaw, hipsYaw + headTwist(clip, hips)].every(
    (yaw) => Math.abs(wrapAngle(yaw - pathYaw)) < MAX_SIDESLIP,
  );
  return facesPath && Math.abs(pathYaw) > MIN_PATH_YAW ? pathYaw : 0;
}
