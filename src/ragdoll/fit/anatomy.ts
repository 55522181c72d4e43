// In: a humanoid skeleton. Out: its usual bodies, each with a human's range of motion.
// Ranges are set against the body's own axes, so they do not depend on the rest pose.
import { DEGREE } from '../../common/angles.js';
import { mat4d, quatd, vec3d } from '../../common/math/index.js';
import { SIDES, SPINE_BONES } from '../../humanoid/profile.js';
import type { ModifierRig } from '../../modifiers/stack/modifier-rig.js';
import type { RagdollLimit } from '../model.js';
import type { Bone } from './bone.js';
import { directionTo, perpendicular, type Vector } from './geometry.js';
import { ballLimit, hingeLimit, type Bearing } from './limits.js';

type Side = (typeof SIDES)[number];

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
  ankle: { forward: -10, outward: 0, range: [40, 25, 25] },
};
type BallJoint = keyof typeof BALL_JOINTS;

const MAX_BEND = 145 * DEGREE;
/** A limb that is bent by less at rest may only be knock-kneed or overstretched, and does not show its hinge. */
const CLEAR_BEND = 20 * DEGREE;
/** A spine or a pelvis this near to an axis of the model is taken to be along it. */
const AXIS_TOLERANCE = 20 * DEGREE;
/** How far below level the line from the ankle to the toes points, in a foot that is flat on the ground. */
const USUAL_TOE_PITCH = 25 * DEGREE;
const MAX_FLAT_PITCH = 55 * DEGREE;
/** The waist, as a share of the way from the hip joints to the shoulders. */
const WAIST = 0.4;

/** Shares of the height from the ankles to the head joint, for a body with no mesh. */
const RADII = { torso: 0.075, head: 0.065, upperArm: 0.03, lowerArm: 0.025, hand: 0.02, upperLeg: 0.05, lowerLeg: 0.035, foot: 0.027 }; // prettier-ignore

export class Anatomy {
  /** Unit vectors in model space. */
  readonly up: Vector;
  readonly left: Vector;
  readonly forward: Vector;
  /** The joint of the torso's upper body. */
  readonly chest: number;
  /** By joint, parents first. */
  readonly bones = new Map<number, Bone>();
  private readonly height: number;

  constructor(private readonly rig: ModifierRig) {
    this.up = snapToAxis(directionTo(this.between('UpperLeg'), this.at('Head')));
    const across = directionTo(this.at('RightUpperLeg'), this.at('LeftUpperLeg'));
    this.left = perpendicular(
      this.up,
      snapToAxis(across),
      directionTo(this.at('RightHand'), this.at('LeftHand')),
    );
    this.forward = this.findForward();
    const path = [this.at('LeftFoot'), this.at('LeftLowerLeg'), this.at('LeftUpperLeg'), this.at('Head')];
    this.height = path.slice(1).reduce((sum, point, i) => sum + vec3d.distance(point, path[i]), 0);
    this.chest = this.addTorso();
    for (const side of SIDES) this.addArm(side);
    for (const side of SIDES) this.addLeg(side);
  }

  private at(bone: string): Vector {
    return this.rig.restPosition(this.rig.skeleton.humanoid.get(bone)!);
  }

  private between(bone: string): Vector {
    return vec3d.lerp(this.at(`Left${bone}`), this.at(`Right${bone}`), 0.5);
  }

  private has(bone: string): boolean {
    return this.rig.skeleton.humanoid.has(bone);
  }

  private add(name: string, bone: Bone): void {
    this.bones.set(this.rig.skeleton.humanoid.get(name)!, bone);
  }

  /** A standing body's toes outrank the names of its sides, which are swapped in a mirror image with no negative scale. */
  private findForward(): Vector {
    const forward = vec3d.cross(this.left, this.up);
    const isStanding = (side: Side): boolean =>
      vec3d.angle(directionTo(this.at(`${side}Foot`), this.at(`${side}LowerLeg`)), this.up) < AXIS_TOLERANCE;
    const showsToes = SIDES.every((side) => this.has(`${side}Toes`) && isStanding(side));
    const toes = showsToes ? vec3d.dot(directionTo(this.between('Foot'), this.between('Toes')), forward) : 0;
    const hips = this.rig.restMatrix(this.rig.skeleton.humanoid.get('Hips')!);
    return (Math.abs(toes) > 0.5 ? toes : mat4d.determinant(hips)) < 0 ? vec3d.negate(forward) : forward;
  }

  private addTorso(): number {
    const { up, forward, height } = this;
    const [pelvis, shoulders] = [this.between('UpperLeg'), this.between('UpperArm')];
    const waist = vec3d.lerp(pelvis, shoulders, WAIST);
    const [chest] = SPINE_BONES.filter((bone) => this.has(bone)).sort(
      (a, b) => vec3d.distance(this.at(a), waist) - vec3d.distance(this.at(b), waist),
    );
    const bearing: Bearing = [up, forward];
    const trunk = (from: Vector, to: Vector, radius: number, joint: BallJoint): Bone => ({
      from,
      to,
      radius: radius * height,
      shape: 'trunk',
      bearing,
      limit: ballJoint(joint, bearing, bearing, this.left),
    });
    const crown = (share: number): Vector => vec3d.addScaled(this.at('Head'), up, share * height);
    this.add('Hips', trunk(this.at('LeftUpperLeg'), this.at('RightUpperLeg'), RADII.torso, 'chest'));
    this.add(chest, trunk(this.at(chest), vec3d.lerp(this.at(chest), shoulders, 0.8), RADII.torso, 'chest'));
    this.add('Head', trunk(crown(0.04), crown(0.07), RADII.head, 'head'));
    return this.rig.skeleton.humanoid.get(chest)!;
  }

  private addArm(side: Side): void {
    const outward = side === 'Left' ? this.left : vec3d.negate(this.left);
    const [shoulder, elbow, wrist] = ['UpperArm', 'LowerArm', 'Hand'].map((bone) => this.at(side + bone));
    const neutral: Bearing = [outward, this.forward];
    const { upper, lower, hinge } = bentLimb(shoulder, elbow, wrist, neutral, 1);
    const limit = ballJoint('shoulder', upper, neutral, this.up);
    this.addLimb(`${side}UpperArm`, elbow, RADII.upperArm, upper, limit);
    this.addLimb(`${side}LowerArm`, wrist, RADII.lowerArm, lower, hinge);
    const knuckle = `${side}MiddleProximal`;
    const hand: Bearing = this.has(knuckle) ? swung(lower, directionTo(wrist, this.at(knuckle))) : lower;
    this.add(`${side}Hand`, {
      from: wrist,
      to: vec3d.addScaled(wrist, hand[0], 0.55 * vec3d.distance(elbow, wrist)),
      radius: RADII.hand * this.height,
      shape: 'tip',
      bearing: hand,
      limit: ballJoint('wrist', hand, lower, outward),
    });
  }

  private addLeg(side: Side): void {
    const { up, forward, height } = this;
    const outward = side === 'Left' ? this.left : vec3d.negate(this.left);
    const [hip, knee, ankle] = ['UpperLeg', 'LowerLeg', 'Foot'].map((bone) => this.at(side + bone));
    const neutral: Bearing = [vec3d.negate(up), forward];
    const { upper, lower, hinge } = bentLimb(hip, knee, ankle, neutral, -1);
    this.addLimb(`${side}UpperLeg`, knee, RADII.upperLeg, upper, ballJoint('hip', upper, neutral, outward));
    this.addLimb(`${side}LowerLeg`, ankle, RADII.lowerLeg, lower, hinge);
    const step = this.has(`${side}Toes`) ? vec3d.subtract(this.at(`${side}Toes`), ankle) : vec3d.create();
    const square: Bearing = [lower[1], vec3d.negate(lower[0])];
    const foot = footBearing(vec3d.normalize(step), square, up);
    const heel = vec3d.addScaled(ankle, foot[1], Math.min(vec3d.dot(step, foot[1]) / 2, 0));
    this.add(`${side}Foot`, {
      from: heel,
      to: vec3d.addScaled(heel, foot[0], 0.1 * height),
      radius: RADII.foot * height,
      shape: 'tip',
      bearing: foot,
      limit: ballJoint('ankle', foot, square, outward),
    });
  }

  private addLimb(name: string, to: Vector, radius: number, bearing: Bearing, limit: RagdollLimit): void {
    this.add(name, { from: this.at(name), to, radius: radius * this.height, shape: 'limb', bearing, limit });
  }
}

function snapToAxis(direction: Vector): Vector {
  const axis = Array.from(direction, (part) =>
    Math.abs(part) > Math.cos(AXIS_TOLERANCE) ? Math.sign(part) : 0,
  );
  return axis.some(Boolean) ? axis : direction;
}

/** The bearing after the shortest rotation to `direction`. Unchanged if that is zero. */
function swung([along, across]: Bearing, direction: Vector): Bearing {
  if (vec3d.length(direction) === 0) return [along, across];
  return [direction, vec3d.transformQuat(across, quatd.rotationTo(along, direction))];
}

/**
 * From heel to toe, and from sole to instep.
 * @param toes The direction from the ankle to the toes, or zero.
 * @param square The bearing of a foot at right angles to the shin.
 */
function footBearing(toes: Vector, square: Bearing, up: Vector): Bearing {
  const hasToes = vec3d.length(toes) > 0;
  const pitch = Math.asin(-vec3d.dot(toes, up));
  const isFlat = vec3d.angle(square[1], up) < MAX_FLAT_PITCH && pitch < MAX_FLAT_PITCH;
  if (isFlat) return [perpendicular(up, toes, square[0]), up];
  if (!hasToes) return square;
  const instep = swung(square, toes)[1];
  return swung([toes, instep], vec3d.normalize(vec3d.addScaled(toes, instep, Math.tan(USUAL_TOE_PITCH))));
}

function ballJoint(joint: BallJoint, rest: Bearing, neutral: Bearing, outward: Vector): RagdollLimit {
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
function bentLimb(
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
