// Brings a rig into a neutral pose, in which its joints' rotations can be compared with another rig's.
// A bone's correction is the body-space rotation that takes it from the reference pose to the neutral pose.
import { DEGREE } from '../common/angles.js';
import { quatd, vec3d } from '../common/math/index.js';
import { FINGERS, fingerBones, humanoidProfile, SPINE_BONES, type RigProfile } from '../humanoid/profile.js';
import { headwards, leftwards } from './body-lines.js';
import { BACK, DOWN, FORWARD, LEFT, UP, type Direction } from './directions.js';
import { forearmAxis, knucklesOf } from './forearm.js';
import type { Posture, Rotation, Vector } from './posture.js';
import type { Rig } from './rig.js';

export const USUAL_INSTEP = [0, -0.5, 1];
/** A joint bent less than this does not show which way it hinges. */
const CLEAR_BEND = 25 * DEGREE;
/** A bend that points further than this from the natural direction is not a hinge's, and says nothing about twist. */
const MAX_ROLL = 75 * DEGREE;

/** `correction`, and then the shortest swing that takes the corrected `from` onto `to`. */
export function swing(correction: Rotation, from: Vector, to: Direction): Rotation {
  if (vec3d.lengthSq(from) === 0 || vec3d.lengthSq(to) === 0) return correction;
  return quatd.multiply(
    quatd.rotationTo(vec3d.transformQuat(from, correction), vec3d.normalize(to)),
    correction,
  );
}

/**
 * `correction`, and then the roll about `axis` that takes the corrected `from` onto `to`, unless it exceeds `maxAngle`.
 */
export function roll(
  correction: Rotation,
  axis: Direction,
  from: Vector,
  to: Direction,
  maxAngle = Math.PI,
): Rotation {
  const rotated = vec3d.transformQuat(from, correction);
  const angle = Math.atan2(vec3d.dot(vec3d.cross(rotated, to), axis), vec3d.dot(rotated, to));
  return Math.abs(angle) > maxAngle
    ? correction
    : quatd.multiply(quatd.fromAxisAngle(axis, angle), correction);
}

/**
 * Each joint's neutral rotation.
 * `refine` derives a bone's correction from its parent's. Other joints use their parent's.
 */
export function neutralRotations(
  rig: Rig,
  profile: RigProfile,
  pose: Posture,
  frame: Rotation,
  refine: (bone: string, inherited: Rotation) => Rotation,
): Rotation[] {
  const byBone = new Map<string | undefined, Rotation>();
  const byJoint = new Map<number, Rotation>();
  for (const { name, parent } of profile.bones) {
    const inherited = byBone.get(parent) ?? quatd.identity();
    const joint = rig.bones.get(name);
    byBone.set(name, joint === undefined ? inherited : refine(name, inherited));
    if (joint !== undefined) byJoint.set(joint, byBone.get(name)!);
  }
  const toBody = quatd.conjugate(frame);
  return pose.rotations.map((rotation, joint) => {
    const correction = byJoint.get(joint) ?? byJoint.get(rig.skeleton.parents[joint]) ?? quatd.identity();
    byJoint.set(joint, correction);
    return quatd.normalize(quatd.multiply(correction, quatd.multiply(toBody, rotation)));
  });
}

/**
 * Each joint's body-space rotation in a T-pose: legs straight down, feet flat, arms and fingers straight out,
 * palms down. The spine, neck and collar bones keep the curves that they were modelled with.
 *
 * @param known The neutral rotations of some bones, which are not taken from the pose.
 */
export function tPose(
  rig: Rig,
  pose: Posture,
  frame: Rotation,
  known?: ReadonlyMap<string, Rotation>,
): Rotation[] {
  const { bones } = rig;
  const toBody = quatd.conjugate(frame);
  const inBody = (direction: Vector): Vector => vec3d.transformQuat(direction, toBody);
  const line = (from?: string, to?: string): Vector =>
    bones.has(from!) && bones.has(to!)
      ? inBody(pose.direction(bones.get(from!)!, bones.get(to!)!))
      : vec3d.create();
  const aims = new Map(humanoidProfile.bones.map(({ name, aim }) => [name, aim]));
  const forearm = (side: string): Vector =>
    inBody(vec3d.transformQuat(forearmAxis(rig, side, pose), pose.rotations[bones.get(`${side}LowerArm`)!]));
  const along = (bone = ''): Vector =>
    bone.endsWith('LowerArm') ? forearm(bone.replace('LowerArm', '')) : line(bone, aims.get(bone));
  const chest = SPINE_BONES.findLast((bone) => bones.has(bone));

  function square(correction: Rotation, pair: string, tolerance: number): Rotation {
    const left = inBody(leftwards(rig, pose, pair));
    return vec3d.angle(vec3d.transformQuat(left, correction), LEFT) > tolerance
      ? swing(correction, left, LEFT)
      : correction;
  }

  function hips(correction: Rotation): Rotation {
    const squared = square(correction, 'UpperLeg', 3 * DEGREE);
    // Crooked hips were posed, so their lean is undone too. If square hips lean, they were modelled that way.
    return squared === correction
      ? correction
      : roll(squared, LEFT, inBody(headwards(rig, pose, 'UpperLeg')), UP);
  }

  function upperLimb(bone: string, correction: Rotation, axis: Direction, bendsTowards: Direction): Rotation {
    const [upper, lower] = [along(bone), along(aims.get(bone))];
    const straight = swing(correction, upper, axis);
    const isBent = vec3d.lengthSq(lower) > 0 && vec3d.angle(upper, lower) > CLEAR_BEND;
    return isBent ? roll(straight, axis, lower, bendsTowards, MAX_ROLL) : straight;
  }

  /** Without a wrist, this only rolls the forearm. */
  function hand(side: string, correction: Rotation, out: Direction): Rotation {
    const knuckles = knucklesOf(rig, side);
    const sum = knuckles.reduce(
      (total, knuckle) => vec3d.add(total, line(`${side}Hand`, knuckle)),
      vec3d.create(),
    );
    if (knuckles.length < 2) return correction;
    return roll(
      swing(correction, vec3d.normalize(sum), out),
      out,
      line(knuckles.at(-1), knuckles[0]),
      FORWARD,
    );
  }

  function foot(side: string, correction: Rotation): Rotation {
    const [shin, instep] = [along(`${side}LowerLeg`), line(`${side}Foot`, `${side}Toes`)];
    if (vec3d.angle(shin, DOWN) > 35 * DEGREE) {
      // Off the ground, a foot may be pointed. All that is known of a flat foot is the usual slope of an instep.
      const isPointed = vec3d.angle(vec3d.transformQuat(instep, correction), USUAL_INSTEP) > 25 * DEGREE;
      return isPointed ? swing(correction, instep, USUAL_INSTEP) : correction;
    }
    // Under a standing leg the foot is flat already, unless the whole leg was swung sideways with it.
    const splay = quatd.fromAxisAngle(FORWARD, Math.atan2(-shin[0], -shin[1]));
    const sideways = Math.abs(vec3d.transformQuat(instep, splay)[0]);
    return sideways < Math.abs(instep[0]) / 4 ? splay : quatd.identity();
  }

  function finger(side: string, part: string, correction: Rotation, out: number[]): Rotation {
    const name = FINGERS.find((candidate) => fingerBones(candidate).includes(part));
    if (!name) return correction;
    const joint = bones.get(side + part)!;
    // The last bone points at its tip, if the rig marks one.
    const tip = part.endsWith('Distal') ? rig.skeleton.parents.indexOf(joint) : -1;
    const direction = tip < 0 ? along(side + part) : inBody(pose.direction(joint, tip));
    const wanted = name === 'Thumb' ? [out[0], -0.4, 0.9] : out;
    return tip >= 0 && vec3d.angle(vec3d.transformQuat(direction, correction), wanted) > 60 * DEGREE
      ? correction
      : swing(correction, direction, wanted);
  }

  return neutralRotations(rig, humanoidProfile, pose, frame, (bone, correction) => {
    const [, side = '', part] = /^(Left|Right)?(.*)$/.exec(bone)!;
    const out = [side === 'Left' ? 1 : -1, 0, 0];
    const estimate = known?.get(bone);
    if (estimate) {
      correction = quatd.multiply(
        estimate,
        quatd.multiply(quatd.conjugate(pose.rotations[bones.get(bone)!]), frame),
      );
      // Knuckles say more about a hand than the estimate does.
      if (!/Hand|LowerArm/.test(part)) return correction;
    }
    if (bone === chest) return square(correction, 'UpperArm', 5 * DEGREE);
    switch (part) {
      case 'Hips':
        return hips(correction);
      case 'UpperArm':
        return upperLimb(bone, correction, out, FORWARD);
      case 'UpperLeg':
        return upperLimb(bone, correction, DOWN, BACK);
      case 'LowerArm':
        correction = swing(correction, along(bone), out);
        return bones.has(`${side}Hand`) ? correction : hand(side, correction, out);
      case 'LowerLeg':
        return swing(correction, along(bone), DOWN);
      case 'Hand':
        return hand(side, correction, out);
      case 'Foot':
        return foot(side, correction);
      default:
        return finger(side, part, correction, out);
    }
  });
}
