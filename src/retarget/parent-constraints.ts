// Finds target bones that are not descendants of the bone that they belong to: feet that are IK targets, thighs under
// the spine, or the flat list of deforming bones that a control rig exports. Each gets a parent constraint.
import type { Skeleton } from '../assets/skeleton.js';
import { quatd, vec3d } from '../common/math/index.js';
import { readJointNames } from '../humanoid/joint-names.js';
import { best, isWithin } from '../humanoid/joint-tree.js';
import type { RigProfile } from '../humanoid/profile.js';
import type { Rotation, Vector } from './posture.js';
import type { Stance } from './rig.js';

/** Makes a target joint move as if it were a child of another joint, its constraint parent. */
export interface ParentConstraint {
  readonly joint: number;
  /** The constraint parent. */
  readonly parent: number;
  /** The joint's position relative to the constraint parent, in the parent's axes. */
  readonly offset: Vector;
  /** The joint's rotation relative to the constraint parent. Unused for a bone that has a rotation of its own. */
  readonly rotation: Rotation;
}

/** @param driven Bone name to joint, for the bones that the source moves. */
export function findParentConstraints(
  profile: RigProfile,
  { rig, reference }: Stance,
  driven: ReadonlyMap<string, number>,
): ParentConstraint[] {
  const { parents } = rig.skeleton;
  const constraints = new Map<number, ParentConstraint>();
  const moved = new Set(driven.values());
  const above = (joint: number): number => constraints.get(joint)?.parent ?? parents[joint];
  const movedBy = (joint: number): number => {
    do joint = above(joint);
    while (joint >= 0 && !moved.has(joint));
    return joint;
  };
  const dependsOn = (joint: number, other: number): boolean =>
    isWithin(parents, joint, other) ||
    [...constraints.values()].some(
      (constraint) => isWithin(parents, joint, constraint.joint) && dependsOn(constraint.parent, other),
    );
  const constrain = (joint: number, newParent: number): void => {
    if (dependsOn(newParent, joint)) return;
    const undo = quatd.conjugate(reference.rotations[newParent]);
    const offset = vec3d.subtract(reference.positions[joint], reference.positions[newParent]);
    const rotation = quatd.multiply(undo, reference.rotations[joint]);
    constraints.set(joint, {
      joint,
      parent: newParent,
      offset: vec3d.transformQuat(offset, undo),
      rotation,
    });
  };

  const newParents = new Map<string | undefined, number | undefined>();
  for (const { name, parent } of profile.bones) {
    const newParent = newParents.get(parent);
    newParents.set(name, driven.get(name) ?? newParent);
    const bone = rig.bones.get(name);
    if (bone === undefined || newParent === undefined || name === profile.body || movedBy(bone) === newParent)
      continue;
    // Ancestors that lead to no other bone, such as a palm bone, are constrained with it.
    const others = [...rig.bones.values()].filter((other) => !isWithin(parents, other, bone));
    let joint = bone;
    while (parents[joint] >= 0 && !others.some((other) => isWithin(parents, other, parents[joint])))
      joint = parents[joint];
    constrain(joint, newParent);
  }

  // Skin on a deforming bone that nothing moves would be left behind.
  const root = driven.get(profile.root!);
  const body = [...moved].filter((joint) => joint !== root);
  const rigOf = (joint: number): number | undefined => rig.skeleton.boneSearch?.rigOf(joint, parents);
  readJointNames(rig.skeleton.names).forEach(({ deforms }, joint) => {
    const isInOtherRig = rigOf(joint)! >= 0 && rigOf(joint) !== rigOf(driven.get(profile.body)!);
    const isLoose =
      deforms &&
      !isInOtherRig &&
      movedBy(joint) === (root ?? -1) &&
      !body.some((bone) => isWithin(parents, bone, joint));
    if (isLoose) constrain(joint, best(body, (bone) => -reference.distance(bone, joint)) ?? joint);
  });
  return [...constraints.values()];
}

/** `joints`, the constrained joints and all that they depend on, each after its parent and its constraint parent. */
export function evaluationOrder(
  skeleton: Skeleton,
  joints: readonly number[],
  constraints: readonly ParentConstraint[],
): number[] {
  const newParents = new Map(constraints.map((constraint) => [constraint.joint, constraint.parent]));
  const order = new Set([-1]);
  const waiting = [...joints, ...newParents.keys()];
  while (waiting.length > 0) {
    const joint = waiting.at(-1)!;
    const needed = [skeleton.parents[joint], newParents.get(joint) ?? -1].filter(
      (other) => !order.has(other),
    );
    if (needed.length > 0) waiting.push(...needed);
    else order.add(waiting.pop()!);
  }
  return [...order].slice(1);
}
