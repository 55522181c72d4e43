// In: poses of a humanoid, none of them neutral. Out: each bone's likely body-space rotation in a T-pose.
//
// It relies on what no pose changes: where a joint's children lie in its own axes, the axis about which a knee or an
// elbow bends, and how a foot lies when it is on the ground. For the rest it takes the mean of the poses.
import { DEGREE } from '../common/angles.js';
import { quatd, vec3d } from '../common/math/index.js';
import { humanoidProfile, SPINE_BONES } from '../humanoid/profile.js';
import { isOnFeet, leftwards, legLength, legLine } from './body-lines.js';
import { BACK, DOWN, FORWARD, frameOf, LEFT, meanOf, nearestAxis, UP, type Direction } from './directions.js';
import { forearmAxis } from './forearm.js';
import { isFinger, type MotionSamples } from './motion-samples.js';
import { roll, swing, USUAL_INSTEP } from './neutral-pose.js';
import type { ModelPose, Posture, Rotation, Vector } from './posture.js';
import { pairOf, type Rig } from './rig.js';

/** The mean sine of a joint's bend, from which on it shows its hinge. */
const MIN_BEND = 0.15;
/** An ankle this close to its lowest, in leg lengths, belongs to a flat foot. */
const FLAT_FOOT_RISE = 0.015;
/** How far an estimate may be from a rotation that puts a joint's axes along the body's, to be taken for it. */
const MAX_SQUARING = 25 * DEGREE;

const unrotate = (vector: Direction, rotation: Rotation): Vector =>
  vec3d.transformQuat(vector, quatd.conjugate(rotation));

/** A joint's mean rotation, in the axes of another. */
function meanLocal(poses: readonly ModelPose[], parent: number, joint: number): Rotation {
  const rotations = poses.map((pose) =>
    quatd.multiply(quatd.conjugate(pose.rotations[parent]), pose.rotations[joint]),
  );
  const sum = new Float64Array(4);
  for (const rotation of rotations) {
    const sign = quatd.dot(rotation, rotations[0]) < 0 ? -1 : 1;
    for (let i = 0; i < 4; i++) sum[i] += sign * rotation[i];
  }
  return quatd.normalize(sum);
}

const isAlongAxis = (vector: Vector): boolean =>
  vec3d.angle(vector, nearestAxis(vec3d.normalize(vector))) < DEGREE;

/** The nearby rotation that takes axes onto axes, if there is one. */
function squared(rotation: Rotation, within: number): Rotation {
  const [up, forward] = [UP, FORWARD].map((axis) => nearestAxis(vec3d.transformQuat(axis, rotation)));
  if (vec3d.dot(up, forward) !== 0) return rotation;
  const square = frameOf(up, forward);
  return Math.abs(quatd.dot(square, rotation)) > Math.cos(within / 2) ? square : rotation;
}

export class NeutralEstimate {
  /** By bone, for all but the root and the fingers. */
  readonly rotations = new Map<string, Rotation>();
  /** The upper arms and thighs whose hinges the poses show. */
  readonly hinges = new Set<string>();
  /** Whether the joints' axes follow the body's, as most tools set them. The hips' axes show it. */
  private readonly hasSquareAxes: boolean;
  /** Hips to head. */
  private readonly torso: string[];
  private readonly poses: readonly ModelPose[];

  /** `up` is in model space. */
  constructor(
    private readonly rig: Rig,
    private readonly reference: Posture,
    { frames }: MotionSamples,
    private readonly up: Vector,
  ) {
    this.poses = frames.length > 0 ? frames.map(({ pose }) => pose) : [reference];
    this.torso = ['Hips', ...SPINE_BONES, 'Neck', 'Head'].filter((bone) => rig.bones.has(bone));
    const left = this.inAxesOf('Hips', (pose) => leftwards(rig, pose, 'UpperLeg'));
    this.hasSquareAxes = isAlongAxis(left);
    const parents = new Map<string | undefined, string>();
    for (const { name, parent } of humanoidProfile.bones) {
      const isEstimated = rig.bones.has(name) && !isFinger(name) && name !== 'Root';
      parents.set(name, isEstimated ? name : parents.get(parent)!);
      if (isEstimated) this.rotations.set(name, this.estimate(name, parents.get(parent)!));
    }
  }

  /** Puts the later parts of split limbs, such as twist bones and palms, in line with their parents in `neutral`. */
  alignParts(neutral: Rotation[]): void {
    const { bones, skeleton } = this.rig;
    const named = new Set(bones.values());
    const limbs = new Set([...bones].flatMap(([bone, joint]) => (/(Arm|Leg|Hand)$/.test(bone) ? joint : [])));
    skeleton.parents.forEach((parent, joint) => {
      if (named.has(joint) || !limbs.has(parent) || !this.poses[0].rotations[joint]) return;
      neutral[joint] = this.inLineWith(
        neutral[parent],
        quatd.multiply(neutral[parent], meanLocal(this.poses, parent, joint)),
      );
      limbs.add(joint);
    });
  }

  private estimate(bone: string, parent: string): Rotation {
    if (bone === 'Hips') return this.hips();
    const [, side = '', part] = /^(Left|Right)?(.*)$/.exec(bone)!;
    const out = side === 'Left' ? LEFT : vec3d.negate(LEFT);
    const mean = this.meanUnder(parent, bone, /Foot|Toes/.test(part) ? this.onFlatFoot(side) : []);
    switch (part) {
      case 'UpperArm':
        return this.hinged(mean, [bone, `${side}LowerArm`], this.forearm(side), out, FORWARD);
      case 'UpperLeg':
        return this.hinged(
          mean,
          [bone, `${side}LowerLeg`],
          this.towards(`${side}LowerLeg`, `${side}Foot`),
          DOWN,
          BACK,
        );
      case 'LowerArm':
        return this.inLineWith(this.rotations.get(parent)!, swing(mean, this.forearm(side), out));
      case 'LowerLeg':
        return swing(mean, this.towards(bone, `${side}Foot`), DOWN);
      case 'Hand':
        return this.inLineWith(this.rotations.get(parent)!, mean);
      case 'Foot':
        return this.foot(side, mean);
      default:
        return this.torso.includes(bone) ? this.spine(bone, mean) : mean;
    }
  }

  private hips(): Rotation {
    const { rig } = this;
    const left = this.inAxesOf('Hips', (pose) => leftwards(rig, pose, 'UpperLeg'));
    // The first spine joint may be too near the hip joints to give a direction.
    const above = rig.bones.get(this.torso[2])!;
    const up = this.inAxesOf('Hips', (pose) =>
      vec3d.subtract(pose.positions[above], pose.middle(pairOf(rig, 'UpperLeg'))),
    );
    return this.square(roll(swing(quatd.identity(), vec3d.normalize(left), LEFT), LEFT, up, UP));
  }

  private spine(bone: string, mean: Rotation): Rotation {
    const next = this.torso[this.torso.indexOf(bone) + 1];
    if (!next) return this.head(mean);
    const upright = swing(mean, this.towards(bone, next), UP);
    if (next !== 'Neck' && (next !== 'Head' || bone === 'Neck')) return this.square(upright);
    const pair = pairOf(this.rig, 'Shoulder').every((joint) => joint !== undefined) ? 'Shoulder' : 'UpperArm';
    const left = this.inAxesOf(bone, (pose) => leftwards(this.rig, pose, pair));
    const level = roll(upright, UP, left, LEFT);
    return isAlongAxis(left) ? this.square(level) : level;
  }

  /** Nothing marks where a head looks, and it is seldom held straight. Its children only show if a guess is lopsided. */
  private head(mean: Rotation): Rotation {
    const { bones, skeleton } = this.rig;
    const square = this.square(mean, 2 * MAX_SQUARING);
    const children = this.reference.local.translations.filter(
      (_, joint) => skeleton.parents[joint] === bones.get('Head'),
    );
    const [sideways] = vec3d.transformQuat(vec3d.normalize(meanOf(children)), square);
    return Math.abs(sideways) < 0.1 ? square : mean;
  }

  /** `lowerAxis` runs along the lower bone, in its own axes. The limb lies along `axis`, and bends towards `bend`. */
  private hinged(
    mean: Rotation,
    [upper, lower]: string[],
    lowerAxis: Vector,
    axis: Direction,
    bend: Direction,
  ): Rotation {
    const along = this.towards(upper, lower);
    const straight = swing(mean, along, axis);
    const onwards = this.inAxesOf(upper, ({ rotations }) =>
      vec3d.transformQuat(lowerAxis, rotations[this.rig.bones.get(lower)!]),
    );
    if (vec3d.length(vec3d.cross(along, onwards)) < MIN_BEND) return straight;
    this.hinges.add(upper);
    return roll(straight, axis, onwards, bend);
  }

  /** Along the forearm, in its axes. If nothing marks its end, it is taken to lie along the same axis as the upper arm. */
  private forearm(side: string): Vector {
    const axis = forearmAxis(this.rig, side, this.reference);
    return vec3d.lengthSq(axis) === 0 && this.hasSquareAxes
      ? this.towards(`${side}UpperArm`, `${side}LowerArm`)
      : axis;
  }

  private foot(side: string, mean: Rotation): Rotation {
    const bone = `${side}Foot`;
    const [flat, instep] = [this.onFlatFoot(side), this.towards(bone, `${side}Toes`)];
    if (flat.length === 0) return swing(mean, instep, USUAL_INSTEP);
    const level = swing(mean, vec3d.normalize(this.inAxesOf(bone, () => this.up, flat)), UP);
    const [x, , z] = vec3d.transformQuat(instep, level);
    return quatd.multiply(quatd.fromAxisAngle(UP, -Math.atan2(x, z)), level);
  }

  /** The poses in which the body is on its feet, and this side's ankle is at its lowest. */
  private onFlatFoot(side: string): ModelPose[] {
    const { rig, up } = this;
    const [knee, ankle] = ['LowerLeg', 'Foot'].map((bone) => rig.bones.get(side + bone)!);
    const standing = this.poses.filter(
      (pose) =>
        isOnFeet(rig, pose, up) &&
        vec3d.dot(legLine(rig, pose), up) > 0.3 &&
        vec3d.dot(pose.direction(ankle, knee), up) > 0.7,
    );
    const heights = standing.map((pose) => vec3d.dot(pose.positions[ankle], up) / legLength(rig, pose));
    // Not the very lowest, which may be a heel strike or a fault.
    const low = [...heights].sort((a, b) => a - b)[heights.length >> 2];
    return standing.filter((_, i) => Math.abs(heights[i] - low) < FLAT_FOOT_RISE);
  }

  /** The bone's rotation if it has its mean rotation from its parent, in `among` or else in all poses. */
  private meanUnder(parent: string, bone: string, among: readonly ModelPose[]): Rotation {
    const [from, to] = [parent, bone].map((name) => this.rig.bones.get(name)!);
    return quatd.multiply(
      this.rotations.get(parent)!,
      meanLocal(among.length > 0 ? among : this.poses, from, to),
    );
  }

  private square(rotation: Rotation, within = MAX_SQUARING): Rotation {
    return this.hasSquareAxes ? squared(rotation, within) : rotation;
  }

  /** Takes out the mean twist or bend from the parent, where the joints' axes show it. */
  private inLineWith(above: Rotation, rotation: Rotation): Rotation {
    return quatd.multiply(
      above,
      this.square(quatd.multiply(quatd.conjugate(above), rotation), 2 * MAX_SQUARING),
    );
  }

  /** The mean direction from one bone to another, in the first's axes. Zero if the second is missing. */
  private towards(from: string, to: string): Vector {
    const [start, end] = [from, to].map((bone) => this.rig.bones.get(bone));
    if (end === undefined) return vec3d.create();
    return vec3d.normalize(this.inAxesOf(from, (pose) => pose.direction(start!, end)));
  }

  private inAxesOf(bone: string, vectorOf: (pose: ModelPose) => Direction, poses = this.poses): Vector {
    const joint = this.rig.bones.get(bone)!;
    return meanOf(poses.map((pose) => unrotate(vectorOf(pose), pose.rotations[joint])));
  }
}
