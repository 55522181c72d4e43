// In: a humanoid's reference pose and samples of its clips. Out: which way is up in its file.
// The ground is taken to pass through the origin. A lean is never evidence: characters stoop.
import { DEGREE } from '../common/angles.js';
import { vec3d } from '../common/math/index.js';
import { best } from '../humanoid/joint-tree.js';
import { centreOf, headwards, isOnFeet, leftwards, legLength, legLine, lowest } from './body-lines.js';
import { across, AXES, flattened, meanOf, nearestAxis, UP, type Direction } from './directions.js';
import type { ModelPose, Vector } from './posture.js';
import type { Reference } from './reference-pose.js';
import { pairOf, type Rig } from './rig.js';

/** A body that leans less than this is upright. */
export const MIN_TILT = 8 * DEGREE;
/** A body cannot lean further than this and stand. */
const MAX_LEAN = 30 * DEGREE;
/** Legs and torso that differ by more than this are bent, and not tilted together. */
const MAX_STRAIGHT_BEND = 15 * DEGREE;

export interface Guess {
  readonly direction: Vector;
  readonly isDoubtful?: boolean;
}

const isSameAxis = (a: Direction, b: Direction): boolean => vec3d.dot(a, b) > 0.5;

/** The axis along which a pose is most nearly upright. */
const axisOf = (rig: Rig, pose: ModelPose): Vector =>
  nearestAxis(vec3d.normalize(vec3d.add(headwards(rig, pose, 'Foot'), legLine(rig, pose))));

/** Whether a pose is stretched out just over the ground. Seen from its feet, such a body may seem to stand. */
function isLying(rig: Rig, pose: ModelPose, up: Direction): boolean {
  const size = legLength(rig, pose);
  const joints = ['UpperLeg', 'LowerLeg', 'Foot', 'UpperArm'].flatMap((bone) => pairOf(rig, bone));
  const [bottom, hips] = [lowest(pose, joints, up) / size, vec3d.dot(centreOf(rig, pose), up) / size];
  return !isSameAxis(axisOf(rig, pose), up) && hips > 0.05 && bottom > -0.05 && bottom < 0.3;
}

/** How unevenly the lower foot is placed along `up`: the interquartile range of its height. */
function unevenness(rig: Rig, poses: readonly ModelPose[], up: Direction): number {
  const heights = poses.map((pose) => lowest(pose, pairOf(rig, 'Foot'), up)).sort((a, b) => a - b);
  return heights[(heights.length * 3) >> 2] - heights[heights.length >> 2];
}

/**
 * The up direction of the body in a pose that stands evenly. It is an axis, unless the whole body is tilted.
 * `isFileTilted` says that the clips are tilted with it.
 */
export function bodyUp(
  rig: Rig,
  pose: ModelPose,
  motion: readonly ModelPose[],
): { up: Vector; isFileTilted: boolean } {
  const [axis, left] = [axisOf(rig, pose), leftwards(rig, pose, 'UpperLeg')];
  const [legs, torso] = [legLine(rig, pose), headwards(rig, pose, 'UpperLeg')];
  const standing = across(headwards(rig, pose, 'Foot'), left);
  const tilt = Math.min(vec3d.angle(standing, axis), vec3d.angle(legs, axis));
  const isLevel = Math.abs(vec3d.dot(left, axis)) < Math.sin(3 * DEGREE);
  const isBent = vec3d.angle(legs, torso) > MAX_STRAIGHT_BEND;
  if (tilt < MIN_TILT || (isBent && tilt < MAX_LEAN))
    return { up: isLevel ? axis : across(axis, left), isFileTilted: false };

  const up = isBent ? across(legs, left) : standing;
  const moving = meanOf(motion.map((frame) => legLine(rig, frame)));
  const isFileTilted =
    vec3d.dot(moving, up) > vec3d.dot(moving, axis) &&
    isOnFeet(rig, pose, up) &&
    (tilt > MAX_LEAN || !isLevel || unevenness(rig, motion, up) < unevenness(rig, motion, axis) / 2);
  // A body that leans from its ankles has its feet over the origin. One that was rotated has its hips there.
  const offCentre = (bone: string): number => vec3d.length(flattened(pose.middle(pairOf(rig, bone)), axis));
  const leansOnFeet = isLevel && tilt < MAX_LEAN && offCentre('Foot') < offCentre('UpperLeg');
  return { up: leansOnFeet && !isFileTilted ? axis : up, isFileTilted };
}

/** The axis along which the hips are as far from the origin as a standing body's, if there is one. */
function axisOfHips(rig: Rig, pose: ModelPose): Vector | undefined {
  const hips = vec3d.divScalar(centreOf(rig, pose), legLength(rig, pose));
  const axis = nearestAxis(vec3d.normalize(hips));
  const height = vec3d.dot(hips, axis);
  return height > 0.7 && height < 2 && vec3d.length(flattened(hips, axis)) < 0.25 ? axis : undefined;
}

/** The axis that points away from the ground. */
export function findUp(rig: Rig, { pose, isPosed, isBound }: Reference, motion: readonly ModelPose[]): Guess {
  const own = axisOf(rig, pose);
  const standsAtRest = !isPosed && isOnFeet(rig, pose, own);
  // No clip outweighs a skin that was bound standing on the usual ground.
  if (standsAtRest && isBound && own[1] === 1) return { direction: own };
  const shareOf = (holds: (frame: ModelPose) => boolean): number =>
    motion.filter(holds).length / (motion.length || 1);
  const likely = standsAtRest ? own : UP;
  const upright = (axis: Direction): number => shareOf((frame) => isSameAxis(axisOf(rig, frame), axis));
  const standing = (axis: Direction): number =>
    shareOf(
      (frame) =>
        isSameAxis(axisOf(rig, frame), axis) &&
        isOnFeet(rig, frame, axis) &&
        (axis === UP || !isLying(rig, frame, likely)),
    );

  // One frame on its feet bears out the likely axis. Any other axis needs many.
  if (standing(likely) > 0) return { direction: vec3d.copy(likely) };
  const moving = best(AXES, standing)!;
  if (standsAtRest) {
    const isOverruled = standing(moving) > (moving === UP ? 0.2 : 0.5) && upright(own) === 0;
    return isOverruled ? { direction: vec3d.copy(moving), isDoubtful: own[1] === 1 } : { direction: own };
  }
  if (standing(moving) > 0.2) return { direction: vec3d.copy(moving) };

  // Nothing stands on the ground: the character flies, swims or lies, or the ground is elsewhere.
  if (upright(UP) > 0.5 || shareOf((frame) => isLying(rig, frame, UP)) > 0.5)
    return { direction: vec3d.copy(UP) };
  if (!isPosed && upright(own) > 0.5 && !axisOfHips(rig, pose)) return { direction: own };
  const direction = axisOfHips(rig, pose) ?? (isPosed || isLying(rig, pose, UP) ? vec3d.copy(UP) : own);
  return { direction, isDoubtful: direction[1] !== 1 || own[1] !== 1 };
}
