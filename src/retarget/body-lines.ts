// Lines and lengths of a humanoid in one pose.
import { vec3d } from '../common/math/index.js';
import { LEG_BONES } from '../humanoid/profile.js';
import type { Direction } from './directions.js';
import type { ModelPose, Vector } from './posture.js';
import { pairOf, type Rig } from './rig.js';

/** The greatest heights of a standing foot's joints over the ground, in leg lengths. */
export const [MAX_TOE_HEIGHT, MAX_ANKLE_HEIGHT] = [0.15, 0.45];

export function legLength(rig: Rig, pose: ModelPose): number {
  const [hips, knees, ankles] = LEG_BONES.map((bone) => pairOf(rig, bone));
  const lengths = hips.map(
    (hip, side) => pose.distance(hip, knees[side]) + pose.distance(knees[side], ankles[side]),
  );
  return (lengths[0] + lengths[1]) / 2;
}

/** The point between the hip joints. */
export const centreOf = (rig: Rig, pose: ModelPose): Vector => pose.middle(pairOf(rig, 'UpperLeg'));

/** The unit vector from the right joint of a pair to the left joint. */
export function leftwards(rig: Rig, pose: ModelPose, bone: string): Vector {
  const [left, right] = pairOf(rig, bone);
  return pose.direction(right, left);
}

/** The unit vector from between a pair of joints to the head. */
export function headwards(rig: Rig, pose: ModelPose, bone: string): Vector {
  const line = vec3d.subtract(pose.positions[rig.bones.get('Head')!], pose.middle(pairOf(rig, bone)));
  return vec3d.divScalar(line, vec3d.length(line) || 1);
}

/** From between the ankles to between the hip joints, in leg lengths. */
export function legLine(rig: Rig, pose: ModelPose): Vector {
  const line = vec3d.subtract(centreOf(rig, pose), pose.middle(pairOf(rig, 'Foot')));
  return vec3d.divScalar(line, legLength(rig, pose) || 1);
}

/** The least height of `joints` over the plane through the origin. */
export function lowest(pose: ModelPose, joints: readonly number[], up: Direction): number {
  return Math.min(...joints.map((joint) => vec3d.dot(pose.positions[joint], up)));
}

/** Whether the lower foot is on the plane through the origin. */
export function isOnFeet(rig: Rig, pose: ModelPose, up: Direction): boolean {
  const toes = pairOf(rig, 'Toes').filter((joint) => joint !== undefined);
  const height = lowest(pose, [...pairOf(rig, 'Foot'), ...toes], up) / legLength(rig, pose);
  return height > -MAX_TOE_HEIGHT && height < (toes.length > 0 ? MAX_TOE_HEIGHT : MAX_ANKLE_HEIGHT);
}

/** How far the pairs of `bones` are from mirroring each other, in leg lengths. */
export function asymmetry(rig: Rig, pose: ModelPose, bones: readonly string[]): number {
  const [left, centre] = [leftwards(rig, pose, 'UpperLeg'), centreOf(rig, pose)];
  const distances = bones.map((bone) => {
    const pair = pairOf(rig, bone);
    if (pair.some((joint) => joint === undefined)) return 0;
    const [a, b] = pair.map((joint) => vec3d.subtract(pose.positions[joint], centre));
    return vec3d.distance(vec3d.addScaled(a, left, -2 * vec3d.dot(a, left)), b);
  });
  return Math.max(...distances) / legLength(rig, pose);
}

/** 0 if the legs are about straight and in line with the torso, and about 1 if the body sits. */
export function slack(rig: Rig, pose: ModelPose): number {
  return Math.max(0.92 - vec3d.dot(legLine(rig, pose), headwards(rig, pose, 'UpperLeg')), 0);
}
