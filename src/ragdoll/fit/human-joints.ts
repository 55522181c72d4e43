// A human's ranges of motion, and how to read a limb's hinge and a foot's sole from a pose.
import { DEGREE } from '../../common/angles.js';
import { quatd, vec3d } from '../../common/math/index.js';
import type { RagdollLimit } from '../model.js';
import { directionTo, perpendicular, type Vector } from './geometry.js';
import { ballLimit, hingeLimit, type Bearing } from './limits.js';

/**
 * Degrees. `forward` and `outward` lead from the neutral pose to the middle of the range: upright, with the arms out
 * to the sides. `range` is the swing forward or back, the swing across that, and the twist, each to either side.
 */
const BALL_JOINTS = {
  chest: { forward: 15, outward: 0, range: [40, 30, 35] },
  head: { forward: 5, outward: 0, range: [45, 35, 60] },
  shoulder: { forward: 35, outward: -15, range: [105, 105, 80] },
  wrist: { forward: 0, outward: 0, range: [40, 55, 70] },
  hip: { forward: 40, outward: 12, range: [80, 45, 40] },
  ankle: { forward: -5, outward: 0, range: [50, 30, 25] },
};
export type BallJoint = keyof typeof BALL_JOINTS;

const MAX_BEND = 145 * DEGREE;
/** A limb that is bent by less at rest may only be knock-kneed or overstretched, and does not show its hinge. */
const CLEAR_BEND = 20 * DEGREE;
/** How far below level the line from the ankle to the toes points, in a foot that is flat on the ground. */
const USUAL_TOE_PITCH = 25 * DEGREE;
/** A foot is flat unless that line is farther than this from straight ahead, or the shin from upright. */
const MAX_FLAT_PITCH = 60 * DEGREE;

/** The bearing after the shortest rotation to `direction`. Unchanged if that is zero. */
export function swung([along, across]: Bearing, direction: Vector): Bearing {
  if (vec3d.length(direction) === 0) return [along, across];
  return [direction, vec3d.transformQuat(across, quatd.rotationTo(along, direction))];
}

/**
 * From heel to toe, and from sole to instep.
 * @param toes The direction from the ankle to the toes, or zero.
 * @param square The bearing of a foot at right angles to the shin.
 */
export function footBearing(toes: Vector, square: Bearing, up: Vector): Bearing {
  const hasToes = vec3d.length(toes) > 0;
  const pitch = vec3d.angle(toes, perpendicular(up, square[0]));
  const isFlat = vec3d.angle(square[1], up) < MAX_FLAT_PITCH && (!hasToes || pitch < MAX_FLAT_PITCH);
  if (isFlat) return [perpendicular(up, toes, square[0]), up];
  if (!hasToes) return square;
  const instep = swung(square, toes)[1];
  return swung([toes, instep], vec3d.normalize(vec3d.addScaled(toes, instep, Math.tan(USUAL_TOE_PITCH))));
}

export function ballJoint(joint: BallJoint, rest: Bearing, neutral: Bearing, outward: Vector): RagdollLimit {
  const angles = BALL_JOINTS[joint];
  const middle = vec3d.addScaled(neutral[0], neutral[1], Math.tan(angles.forward * DEGREE));
  vec3d.addScaled(vec3d.normalize(middle), outward, Math.tan(angles.outward * DEGREE), middle);
  const range = angles.range.map((angle) => angle * DEGREE);
  return ballLimit(rest, swung(neutral, vec3d.normalize(middle)), range);
}

/**
 * The bearings of a limb's two bones at rest, and the hinge between them.
 * @param sign 1 if the lower bone folds toward the limb's front, as a forearm does, or else -1.
 */
export function bentLimb(
  root: Vector,
  middle: Vector,
  tip: Vector,
  neutral: Bearing,
  sign: number,
): { upper: Bearing; lower: Bearing; hinge: RagdollLimit } {
  const [along, usualFront] = swung(neutral, directionTo(root, middle));
  const [below] = swung([along, usualFront], directionTo(middle, tip));
  const shownFront = vec3d.scale(perpendicular(along, below), sign);
  // A limb may be rolled by a right angle at rest. Much more than that is a joint bent backward.
  const isClear = vec3d.angle(along, below) > CLEAR_BEND && vec3d.dot(shownFront, usualFront) > -0.5;
  const front = isClear ? shownFront : usualFront;
  const fold = vec3d.scale(front, sign);
  const bend = Math.atan2(vec3d.dot(below, fold), vec3d.dot(below, along));
  const hinge = hingeLimit(vec3d.cross(along, fold), below, Math.min(-bend, 0), Math.max(MAX_BEND - bend, 0));
  return { upper: [along, front], lower: swung([along, front], below), hinge };
}
