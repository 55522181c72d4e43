// Brings a rig into the pose in which its joints' rotations can be compared with another's.
// A "turn" is the body-space rotation that takes a bone from the reference pose to that neutral one.
import { DEGREE } from '../common/angles.js';
import { quatd, vec3d } from '../common/math/index.js';
import { FINGERS, fingerBones, humanoidProfile, SPINE_BONES, type RigProfile } from '../humanoid/profile.js';
import type { Posture, Rotation, Vector } from './posture.js';
import { headwards, leftwards } from './reference-pose.js';
import type { Rig } from './rig.js';

const [X, UP, DOWN, FORWARD] = [
  [1, 0, 0],
  [0, 1, 0],
  [0, -1, 0],
  [0, 0, 1],
];
const USUAL_INSTEP = [0, -0.5, 1];
/** A joint bent less than this does not show which way it hinges. */
const CLEAR_BEND = 25 * DEGREE;
/** A bend that points further than this from the natural one is not a hinge's, and says nothing of twist. */
const MAX_ROLL = 75 * DEGREE;

type Direction = Vector | number[];

/** `turn`, and then the shortest swing that takes the turned `from` onto `to`. */
export function swing(turn: Rotation, from: Vector, to: Direction): Rotation {
  if (vec3d.lengthSq(from) === 0 || vec3d.lengthSq(to) === 0) return turn;
  return quatd.multiply(quatd.rotationTo(vec3d.transformQuat(from, turn), vec3d.normalize(to)), turn);
}

/** `turn`, and then the roll about `axis` that brings the turned `from` round to `to`, unless it exceeds `most`. */
function roll(turn: Rotation, axis: Direction, from: Vector, to: Direction, most = Math.PI): Rotation {
  const turned = vec3d.transformQuat(from, turn);
  const angle = Math.atan2(vec3d.dot(vec3d.cross(turned, to), axis), vec3d.dot(turned, to));
  return Math.abs(angle) > most ? turn : quatd.multiply(quatd.fromAxisAngle(axis, angle), turn);
}

/** Gives each bone a turn, parents first. `refine` starts from the parent's. Joints between bones share it. */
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
    const turn = byJoint.get(joint) ?? byJoint.get(rig.skeleton.parents[joint]) ?? quatd.identity();
    byJoint.set(joint, turn);
    return quatd.normalize(quatd.multiply(turn, quatd.multiply(toBody, rotation)));
  });
}

/**
 * Each joint's body-space rotation in a T-pose: legs straight down, feet flat, arms and fingers straight out,
 * palms down. The spine, neck and collar bones keep the curves that they were modelled with.
 */
export function tPose(rig: Rig, pose: Posture, frame: Rotation): Rotation[] {
  const { bones } = rig;
  const toBody = quatd.conjugate(frame);
  const inBody = (direction: Vector): Vector => vec3d.transformQuat(direction, toBody);
  const line = (from?: string, to?: string): Vector =>
    bones.has(from!) && bones.has(to!)
      ? inBody(pose.direction(bones.get(from!)!, bones.get(to!)!))
      : vec3d.create();
  const aims = new Map(humanoidProfile.bones.map(({ name, aim }) => [name, aim]));
  const along = (bone?: string): Vector => line(bone, aims.get(bone!));
  const chest = SPINE_BONES.findLast((bone) => bones.has(bone));

  function square(turn: Rotation, pair: string, tolerance: number): Rotation {
    const left = inBody(leftwards(rig, pose, pair));
    return vec3d.angle(vec3d.transformQuat(left, turn), X) > tolerance ? swing(turn, left, X) : turn;
  }

  function hips(turn: Rotation): Rotation {
    const squared = square(turn, 'UpperLeg', 3 * DEGREE);
    // Crooked hips are posed, so their lean is too. Square ones lean by design.
    return squared === turn ? turn : roll(squared, X, inBody(headwards(rig, pose, 'UpperLeg')), UP);
  }

  function upperLimb(bone: string, turn: Rotation, axis: Direction, bendsTowards: Direction): Rotation {
    const [upper, lower] = [along(bone), along(aims.get(bone))];
    const straight = swing(turn, upper, axis);
    const bend = vec3d.angle(upper, lower);
    return bend > CLEAR_BEND ? roll(straight, axis, lower, bendsTowards, MAX_ROLL) : straight;
  }

  function hand(side: string, turn: Rotation, out: Direction): Rotation {
    const knuckles = FINGERS.slice(1)
      .map((finger) => `${side}${finger}Proximal`)
      .filter((bone) => bones.has(bone));
    const sum = knuckles.reduce(
      (total, knuckle) => vec3d.add(total, line(`${side}Hand`, knuckle)),
      vec3d.create(),
    );
    if (knuckles.length < 2) return turn;
    return roll(swing(turn, vec3d.normalize(sum), out), out, line(knuckles.at(-1), knuckles[0]), FORWARD);
  }

  function foot(side: string, turn: Rotation): Rotation {
    const [shin, instep] = [along(`${side}LowerLeg`), line(`${side}Foot`, `${side}Toes`)];
    if (vec3d.angle(shin, DOWN) > 35 * DEGREE) {
      // Off the ground, a foot may be pointed. All that is known of a flat one is the usual slope of an instep.
      const isPointed = vec3d.angle(vec3d.transformQuat(instep, turn), USUAL_INSTEP) > 25 * DEGREE;
      return isPointed ? swing(turn, instep, USUAL_INSTEP) : turn;
    }
    // Under a standing leg the foot is flat already, unless the whole leg was swung sideways with it.
    const splay = quatd.fromAxisAngle(FORWARD, Math.atan2(-shin[0], -shin[1]));
    const sideways = Math.abs(vec3d.transformQuat(instep, splay)[0]);
    return sideways < Math.abs(instep[0]) / 4 ? splay : quatd.identity();
  }

  function finger(side: string, part: string, turn: Rotation, out: number[]): Rotation {
    const name = FINGERS.find((candidate) => fingerBones(candidate).includes(part));
    if (!name) return turn;
    const joint = bones.get(side + part)!;
    // The last bone points at its tip, if the rig marks one.
    const tip = part.endsWith('Distal') ? rig.skeleton.parents.indexOf(joint) : -1;
    const direction = tip < 0 ? along(side + part) : inBody(pose.direction(joint, tip));
    const wanted = name === 'Thumb' ? [out[0], -0.4, 0.9] : out;
    return tip >= 0 && vec3d.angle(vec3d.transformQuat(direction, turn), wanted) > 60 * DEGREE
      ? turn
      : swing(turn, direction, wanted);
  }

  return neutralRotations(rig, humanoidProfile, pose, frame, (bone, turn) => {
    const [, side = '', part] = /^(Left|Right)?(.*)$/.exec(bone)!;
    const out = [side === 'Left' ? 1 : -1, 0, 0];
    if (bone === chest) return square(turn, 'UpperArm', 5 * DEGREE);
    switch (part) {
      case 'Hips':
        return hips(turn);
      case 'UpperArm':
        return upperLimb(bone, turn, out, FORWARD);
      case 'UpperLeg':
        return upperLimb(bone, turn, DOWN, [0, 0, -1]);
      case 'LowerArm':
        return swing(turn, along(bone), out);
      case 'LowerLeg':
        return swing(turn, along(bone), DOWN);
      case 'Hand':
        return hand(side, turn, out);
      case 'Foot':
        return foot(side, turn);
      default:
        return finger(side, part, turn, out);
    }
  });
}
