// In: any skeleton, at rest. Out: its feet, and how it stands on them.
import { matrixAt } from '../assets/pose.js';
import type { Skeleton } from '../assets/skeleton.js';
import { lineage, statureOf } from '../assets/stature.js';
import { DEGREE } from '../common/angles.js';
import { cached } from '../common/cached.js';
import { mat4d, vec3d } from '../common/math/index.js';
import { bodyJoint, isOnGround } from './body-joint.js';
import { wrapAngle } from './joint-trace.js';

/** A foot's joints lie within this share of the body's height above the lowest foot. */
const MAX_FOOT_HEIGHT = 0.15;
/** The most that soles may lie below the lowest joint, in skeleton sizes. A simple rig has one joint for a whole leg. */
const MAX_SOLE_DEPTH = { humanoid: 0.15, other: 1 };
const MAX_REST_TWIST = 2 * DEGREE;
const MAX_POSED_YAW = 30 * DEGREE;

const skeletonFeet = new WeakMap<Skeleton, readonly number[]>();

function restHeight(skeleton: Skeleton, joint: number): number {
  return statureOf(skeleton).matrices[joint * 16 + 13];
}

/** The body's joints without children that are nearest to the ground, and the height up to which a joint is as low. */
function lowestTips(skeleton: Skeleton, hips: number): { tips: number[]; maxHeight: number } {
  const { parents } = skeleton;
  const { matrices, body } = statureOf(skeleton);
  const hasChildren = new Set(parents);
  const isOnHips = (joint: number): boolean => lineage(parents, joint).includes(hips);
  // The node of a skinned mesh lies at the origin.
  const isMeshNode = (joint: number): boolean =>
    matrices[joint * 16 + 12] === 0 && matrices[joint * 16 + 14] === 0;
  const all = body.filter(
    (joint) => !hasChildren.has(joint) && joint !== hips && (isOnHips(joint) || !isMeshNode(joint)),
  );
  const lowest = Math.min(...all.map((joint) => restHeight(skeleton, joint)));
  const top = Math.max(...body.map((joint) => restHeight(skeleton, joint)));
  const maxHeight = lowest + MAX_FOOT_HEIGHT * (top - lowest);
  const low = all.filter((joint) => restHeight(skeleton, joint) <= maxHeight);
  // Joints beside the hips are IK controls, unless the legs themselves do not reach the ground.
  const onHips = low.filter(isOnHips);
  return { tips: onHips.length >= 2 ? onHips : low, maxHeight };
}

function findFeet(skeleton: Skeleton): number[] {
  const { parents, names } = skeleton;
  const hips = bodyJoint(skeleton);
  const { tips, maxHeight } = lowestTips(skeleton, hips);
  const trunk = lineage(parents, hips);
  const isInFoot = (joint: number): boolean =>
    !trunk.includes(joint) && restHeight(skeleton, joint) <= maxHeight;
  // The low joints down to each tip. Toes of one foot share the first.
  const byTop = new Map<number, number[][]>();
  for (const tip of tips) {
    const joints = lineage(parents, tip);
    const low = joints.slice(joints.findLastIndex((joint) => joint !== tip && !isInFoot(joint)) + 1);
    cached(byTop, low[0], () => []).push(low);
  }
  const feet = [...byTop.values()]
    .map(([first, ...others]) =>
      // A tip below another low joint only marks where that joint's bone ends.
      first.findLast(
        (joint, i) => i === 0 || (i + 1 < first.length && others.every((low) => low[i] === joint)),
      )!,
    )
    .filter((foot) => !/tail/i.test(names[foot]));
  // Legs come at least in pairs, unlike a tail or a trunk that reaches the ground.
  const depths = feet.map((foot) => lineage(parents, foot).length);
  const paired = feet.filter((_, i) => depths.indexOf(depths[i]) !== depths.lastIndexOf(depths[i]));
  return paired.length > 0 ? paired : feet;
}

/** The joints that stand on the ground, one per leg, in a fixed order (a humanoid's left foot first). */
export function feetOf(skeleton: Skeleton): readonly number[] {
  const { humanoid } = skeleton;
  return cached(skeletonFeet, skeleton, () =>
    humanoid.size > 0 ? [humanoid.get('LeftFoot')!, humanoid.get('RightFoot')!] : findFeet(skeleton),
  );
}

/** A foot's joint, and those of the body below it. */
export function footJoints(skeleton: Skeleton, foot: number): number[] {
  const { body } = statureOf(skeleton);
  return [foot, ...body.filter((joint) => joint > foot && lineage(skeleton.parents, joint).includes(foot))];
}

/** The height of the soles at rest: 0 if the model stands on its origin, and else that of its feet's lowest joint. */
export function soleHeight(skeleton: Skeleton): number {
  const { size, floor } = statureOf(skeleton);
  const joints = feetOf(skeleton).flatMap((foot) => footJoints(skeleton, foot));
  if (joints.length === 0) return floor;
  const lowest = Math.min(...joints.map((joint) => restHeight(skeleton, joint)));
  const maxDepth = MAX_SOLE_DEPTH[skeleton.humanoid.size > 0 ? 'humanoid' : 'other'] * size;
  return lowest > 0 && lowest < maxDepth ? 0 : lowest;
}

/** The yaw of the direction that a humanoid faces by a pair of its bones, such as the 'UpperLeg's. */
function yawAcross(skeleton: Skeleton, bone: string): number {
  const [left, right, hips] = [`Left${bone}`, `Right${bone}`, 'Hips'].map((name) =>
    matrixAt(statureOf(skeleton).matrices, skeleton.humanoid.get(name)!),
  );
  // A mirrored body has its left leg on the right.
  const sign = Math.sign(mat4d.determinant(hips));
  return Math.atan2(sign * (right[14] - left[14]), sign * (left[12] - right[12]));
}

/** The yaw of the most level axis of the hips' parent. A model is built square to it. */
function yawOfModel({ parents }: Skeleton, matrices: Float64Array, hips: number): number {
  if (parents[hips] < 0) return 0;
  const parent = matrixAt(matrices, parents[hips]);
  const at = Math.abs(parent[1]) < Math.abs(parent[9]) ? 0 : 8;
  return Math.atan2(parent[at], parent[at + 2]);
}

function forwardOf(skeleton: Skeleton): [x: number, z: number] | undefined {
  if (skeleton.humanoid.size === 0) return undefined;
  let yaw = yawAcross(skeleton, 'UpperLeg');
  // Some files rest in a frame of a clip, with the hips a little turned. Then the arms disagree.
  if (Math.abs(wrapAngle(yaw - yawAcross(skeleton, 'UpperArm'))) > MAX_REST_TWIST) {
    const model = yawOfModel(skeleton, statureOf(skeleton).matrices, bodyJoint(skeleton));
    const offset = wrapAngle(4 * (yaw - model)) / 4;
    if (Math.abs(offset) < MAX_POSED_YAW) yaw -= offset;
  }
  return [Math.sin(yaw), Math.cos(yaw)];
}

/** A humanoid's leg from the thigh to the ankle, were it straight; 0 for any other body. */
function legLength(skeleton: Skeleton): number {
  if (skeleton.humanoid.size === 0) return 0;
  const [thigh, knee, ankle] = ['LeftUpperLeg', 'LeftLowerLeg', 'LeftFoot'].map((bone) =>
    matrixAt(statureOf(skeleton).matrices, skeleton.humanoid.get(bone)!).subarray(12, 15),
  );
  return vec3d.distance(thigh, knee) + vec3d.distance(knee, ankle);
}

/**
 * Model space: the unit xz direction that the body faces at rest, if the skeleton shows it (a humanoid), and the height
 * of the hips above the soles.
 */
export function stanceOf(skeleton: Skeleton): {
  readonly forward: readonly [x: number, z: number] | undefined;
  readonly hipHeight: number;
} {
  const { parents } = skeleton;
  const hips = bodyJoint(skeleton);
  const trunk = lineage(parents, hips);
  // Where the legs are children of a root on the ground, the hips are where the legs begin.
  const legs = feetOf(skeleton).map(
    (foot) => lineage(parents, foot).find((joint) => !trunk.includes(joint)) ?? foot,
  );
  const joints = skeleton.humanoid.size > 0 || !isOnGround(skeleton, hips) ? [hips] : [hips, ...legs];
  const atRest = Math.max(...joints.map((joint) => restHeight(skeleton, joint))) - soleHeight(skeleton);
  // The rest pose may be a crouch or a jump.
  const height = Math.max(atRest, legLength(skeleton));
  return { forward: forwardOf(skeleton), hipHeight: height > 0 ? height : statureOf(skeleton).size / 2 };
}
