// In: a humanoid skeleton. Out: its usual bodies, each with a human's range of motion.
// Ranges are set against the body's own axes, so they do not depend on the rest pose.
import { DEGREE } from '../../common/angles.js';
import { mat4d, quatd, vec3d } from '../../common/math/index.js';
import { SIDES, SPINE_BONES } from '../../humanoid/profile.js';
import type { ModifierRig } from '../../modifiers/stack/modifier-rig.js';
import { Posture } from '../../retarget/posture.js';
import { referencePose } from '../../retarget/reference-pose.js';
import type { RagdollLimit, Rotation } from '../model.js';
import type { Bone } from './bone.js';
import { directionTo, perpendicular, type Vector } from './geometry.js';
import { ballJoint, bentLimb, footBearing, swung, type BallJoint } from './human-joints.js';
import { toRotation, type Bearing } from './limits.js';

type Side = (typeof SIDES)[number];

/** A spine or a pelvis this near to an axis of the model is taken to be along it. */
const AXIS_TOLERANCE = 20 * DEGREE;
/** The waist, as a share of the way from the hip joints to the shoulders. */
const WAIST = 0.4;

/** Shares of the height from the ankles to the head joint, for a body with no mesh. */
const RADII = { torso: 0.075, head: 0.065, upperArm: 0.03, lowerArm: 0.025, hand: 0.02, upperLeg: 0.05, lowerLeg: 0.035, foot: 0.027 }; // prettier-ignore

export class Anatomy {
  /** A unit vector in model space, as are `left` and `forward`. */
  readonly up: Vector;
  /** The joint of the torso's upper body. */
  readonly chest: number;
  /** By joint, parents first. Measured in `reference`. */
  private readonly bones = new Map<number, Bone>();
  /** The rest pose, or the bind pose where the file was saved in mid-action. */
  private readonly reference: Posture;
  private readonly rest: Posture;
  private readonly left: Vector;
  private readonly forward: Vector;
  private readonly height: number;

  constructor(private readonly rig: ModifierRig) {
    const { skeleton, meshes } = rig.character;
    this.reference = referencePose({ skeleton, bones: skeleton.humanoid, meshes, clips: [] });
    this.rest = new Posture(skeleton);
    this.up = snapToAxis(directionTo(this.between('UpperLeg'), this.at('Head')));
    const across = directionTo(this.at('RightUpperLeg'), this.at('LeftUpperLeg'));
    this.left = perpendicular(
      this.up,
      snapToAxis(across),
      directionTo(this.wrist('Right'), this.wrist('Left')),
    );
    this.forward = this.findForward();
    const path = [this.at('LeftFoot'), this.at('LeftLowerLeg'), this.at('LeftUpperLeg'), this.at('Head')];
    this.height = path.slice(1).reduce((sum, point, i) => sum + vec3d.distance(point, path[i]), 0);
    this.chest = this.addTorso();
    for (const side of SIDES) this.addArm(side);
    for (const side of SIDES) this.addLeg(side);
  }

  /** Parents first. */
  get joints(): number[] {
    return [...this.bones.keys()];
  }

  /**
   * In the rest pose. Undefined for a joint that is not one of `joints`.
   * @param parent The joint of the body that it is tied to.
   */
  boneOf(joint: number, parent = joint): Bone | undefined {
    const bone = this.bones.get(joint);
    if (!bone) return undefined;
    const { reference, rest } = this;
    const toRest = (of: number): Vector =>
      quatd.multiply(rest.rotations[of], quatd.conjugate(reference.rotations[of]));
    const direction = (vector: Vector): Vector => vec3d.transformQuat(vector, toRest(joint));
    const point = (position: Vector): Vector =>
      vec3d.add(rest.positions[joint], direction(vec3d.subtract(position, reference.positions[joint])));
    const frame = (of: number, rotation: Rotation): Rotation =>
      toRotation(quatd.multiply(toRest(of), [...rotation]));
    const { from, to, bearing, limit } = bone;
    return {
      ...bone,
      from: point(from),
      to: point(to),
      bearing: [direction(bearing[0]), direction(bearing[1])],
      limit: {
        ...limit,
        parentFrame: frame(parent, limit.parentFrame),
        bodyFrame: frame(joint, limit.bodyFrame),
      },
    };
  }

  private jointOf(bone: string): number {
    return this.rig.skeleton.humanoid.get(bone)!;
  }

  private at(bone: string): Vector {
    return this.reference.positions[this.jointOf(bone)];
  }

  private between(bone: string): Vector {
    return vec3d.lerp(this.at(`Left${bone}`), this.at(`Right${bone}`), 0.5);
  }

  private has(bone: string): boolean {
    return this.rig.skeleton.humanoid.has(bone);
  }

  /** Without a hand joint, the forearm is taken to continue the upper arm, and to be as long. */
  private wrist(side: Side): Vector {
    if (this.has(`${side}Hand`)) return this.at(`${side}Hand`);
    return vec3d.lerp(this.at(`${side}UpperArm`), this.at(`${side}LowerArm`), 2);
  }

  private add(name: string, bone: Bone): void {
    this.bones.set(this.jointOf(name), bone);
  }

  /** A standing body's toes outrank the names of its sides, which are swapped in a mirror image with no negative scale. */
  private findForward(): Vector {
    const forward = vec3d.cross(this.left, this.up);
    const isStanding = (side: Side): boolean =>
      vec3d.angle(directionTo(this.at(`${side}Foot`), this.at(`${side}LowerLeg`)), this.up) < AXIS_TOLERANCE;
    const showsToes = SIDES.every((side) => this.has(`${side}Toes`) && isStanding(side));
    const toes = showsToes ? vec3d.dot(directionTo(this.between('Foot'), this.between('Toes')), forward) : 0;
    const hips = this.rig.restMatrix(this.jointOf('Hips'));
    return (Math.abs(toes) > 0.5 ? toes : mat4d.determinant(hips)) < 0 ? vec3d.negate(forward) : forward;
  }

  private addTorso(): number {
    const { up, forward, height } = this;
    const [pelvis, shoulders] = [this.between('UpperLeg'), this.between('UpperArm')];
    const waist = vec3d.lerp(pelvis, shoulders, WAIST);
    const spine = SPINE_BONES.filter((bone) => this.has(bone));
    // A 3ds Max Biped's thighs are children of its lowest spine joint.
    const aboveLegs = spine.filter(
      (bone) => !this.rig.isWithin(this.jointOf(bone), this.jointOf('LeftUpperLeg')),
    );
    const [chest] = (aboveLegs.length > 0 ? aboveLegs : spine).sort(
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
    return this.jointOf(chest);
  }

  private addArm(side: Side): void {
    const outward = side === 'Left' ? this.left : vec3d.negate(this.left);
    const [shoulder, elbow, wrist] = [
      this.at(`${side}UpperArm`),
      this.at(`${side}LowerArm`),
      this.wrist(side),
    ];
    const neutral: Bearing = [outward, this.forward];
    const { upper, lower, hinge } = bentLimb(shoulder, elbow, wrist, neutral, 1);
    const limit = ballJoint('shoulder', upper, neutral, this.up);
    this.addLimb(`${side}UpperArm`, elbow, RADII.upperArm, upper, limit);
    this.addLimb(`${side}LowerArm`, wrist, RADII.lowerArm, lower, hinge);
    if (!this.has(`${side}Hand`)) return;
    const knuckle = `${side}MiddleProximal`;
    const hand: Bearing = this.has(knuckle) ? swung(lower, directionTo(wrist, this.at(knuckle))) : lower;
    this.add(`${side}Hand`, {
      from: wrist,
      to: vec3d.addScaled(wrist, hand[0], 0.55 * vec3d.distance(elbow, wrist)),
      radius: RADII.hand * this.height,
      shape: 'lengthwise',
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
      shape: 'lengthwise',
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
