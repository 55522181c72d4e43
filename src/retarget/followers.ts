// Bones that do not hang from the bone that they belong to: feet that are IK targets, thighs under the
// spine, or the flat list of deforming bones that a control rig leaves behind.
import type { Skeleton } from '../assets/skeleton.js';
import { quatd, vec3d } from '../common/math/index.js';
import { readJointNames } from '../humanoid/joint-names.js';
import { best, isWithin } from '../humanoid/joint-tree.js';
import type { RigProfile } from '../humanoid/profile.js';
import type { Rotation, Vector } from './posture.js';
import type { Stance } from './rig.js';

/** A target joint that moves as if it were a child of `carrier`. */
export interface Follower {
  readonly joint: number;
  readonly carrier: number;
  /** Its model-space position is the carrier's plus this, turned by the carrier's model-space rotation. */
  readonly offset: Vector;
  /** Its model-space rotation is the carrier's times this, unless it is a bone with a rotation of its own. */
  readonly rotation: Rotation;
}

/** @param driven Bone name to joint, for the bones that the source moves. */
export function findFollowers(
  profile: RigProfile,
  { rig, reference }: Stance,
  driven: ReadonlyMap<string, number>,
): Follower[] {
  const { parents } = rig.skeleton;
  const followers = new Map<number, Follower>();
  const moved = new Set(driven.values());
  const above = (joint: number): number => followers.get(joint)?.carrier ?? parents[joint];
  const movedBy = (joint: number): number => {
    do joint = above(joint);
    while (joint >= 0 && !moved.has(joint));
    return joint;
  };
  const dependsOn = (joint: number, other: number): boolean =>
    isWithin(parents, joint, other) ||
    [...followers.values()].some(
      (link) => isWithin(parents, joint, link.joint) && dependsOn(link.carrier, other),
    );
  const follow = (joint: number, carrier: number): void => {
    if (dependsOn(carrier, joint)) return;
    const undo = quatd.conjugate(reference.rotations[carrier]);
    const offset = vec3d.subtract(reference.positions[joint], reference.positions[carrier]);
    const rotation = quatd.multiply(undo, reference.rotations[joint]);
    followers.set(joint, { joint, carrier, offset: vec3d.transformQuat(offset, undo), rotation });
  };

  const carriers = new Map<string | undefined, number | undefined>();
  for (const { name, parent } of profile.bones) {
    const carrier = carriers.get(parent);
    carriers.set(name, driven.get(name) ?? carrier);
    const bone = rig.bones.get(name);
    if (bone === undefined || carrier === undefined || name === profile.body || movedBy(bone) === carrier)
      continue;
    // Joints above it that hold no other bone, such as a palm bone, come along.
    const others = [...rig.bones.values()].filter((other) => !isWithin(parents, other, bone));
    let joint = bone;
    while (parents[joint] >= 0 && !others.some((other) => isWithin(parents, other, parents[joint])))
      joint = parents[joint];
    follow(joint, carrier);
  }

  // Skin on a deforming bone that nothing moves would be left behind.
  const root = driven.get(profile.root!);
  const body = [...moved].filter((joint) => joint !== root);
  readJointNames(rig.skeleton.names).forEach(({ deforms }, joint) => {
    const isLoose =
      deforms && movedBy(joint) === (root ?? -1) && !body.some((bone) => isWithin(parents, bone, joint));
    if (isLoose) follow(joint, best(body, (bone) => -reference.distance(bone, joint)) ?? joint);
  });
  return [...followers.values()];
}

/** `joints`, the followers and all that they depend on, each after its parent and its carrier. */
export function evaluationOrder(
  skeleton: Skeleton,
  joints: readonly number[],
  followers: readonly Follower[],
): number[] {
  const carriers = new Map(followers.map(({ joint, carrier }) => [joint, carrier]));
  const order = new Set([-1]);
  const waiting = [...joints, ...carriers.keys()];
  while (waiting.length > 0) {
    const joint = waiting.at(-1)!;
    const needed = [skeleton.parents[joint], carriers.get(joint) ?? -1].filter((other) => !order.has(other));
    if (needed.length > 0) waiting.push(...needed);
    else order.add(waiting.pop()!);
  }
  return [...order].slice(1);
}
