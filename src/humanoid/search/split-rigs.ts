// In: a skeleton. Out: its humanoids, if it has several, such as two characters of one scene.
import { readJointNames, type JointName } from '../joint-names.js';
import { JointTree } from '../joint-tree.js';
import { MIN_BODY_JOINTS, type RestJoints } from '../plain-bones.js';
import { isHumanoid } from '../profile.js';
import { findBones, NOT_LINKED, ON_ALL_FOURS, type Detection } from './find-bones.js';
import { SearchTree } from './search-tree.js';

const LEG_NAME = /leg|thigh|knee|foot|ankle|足/i;
/** A branch without such a name is slow to search, so it is tried only if it is this near the top of the scene and this small. */
const UNNAMED_BRANCH = { depth: 4, joints: 160 };
/** Of the joints above a branch, the nearest are searched with it, since one of them may be its root. */
const MAX_ANCESTORS = 8;
const UPPER_LIMBS = ['LeftUpperArm', 'RightUpperArm', 'LeftUpperLeg', 'RightUpperLeg'];

/** @param joints In rising order. */
export function findBonesAmong(skeleton: RestJoints, joints: readonly number[]): Detection {
  return findBones(new SearchTree(skeleton, joints).withoutMeshNodes());
}

/** Says what kind of joints a humanoid has: controls, deforming bones or neither. */
export function thighName({ names }: RestJoints, { bones }: Detection): JointName {
  // Alone in a list, all its words would count as shared by the whole skeleton.
  return readJointNames([names[bones.get('LeftUpperLeg')!], ''])[0];
}

function branchFilter(tree: JointTree, names: readonly string[]): (top: number) => boolean {
  const hasLeg = names.map((name) => LEG_NAME.test(name));
  const depths = tree.joints.map(() => 0);
  for (const joint of tree.joints) depths[joint] = (depths[tree.parents[joint]] ?? -1) + 1;
  for (const joint of tree.joints.toReversed())
    if (hasLeg[joint] && tree.parents[joint] >= 0) hasLeg[tree.parents[joint]] = true;
  return (top) =>
    hasLeg[top] || (depths[top] <= UNNAMED_BRANCH.depth && tree.size[top] < UNNAMED_BRANCH.joints);
}

/** A control rig is a second set of limbs, but no second character. */
function isCharacter(skeleton: RestJoints, rig: Detection): boolean {
  return isHumanoid(rig.bones) && !rig.doubts.includes(NOT_LINKED) && !thighName(skeleton, rig).isHelper;
}

/** The skeleton's rigs, given the only one that was found in a part of it. */
function compareWithWhole(skeleton: RestJoints, part: Detection): Detection[] {
  const whole = findBonesAmong(skeleton, [...skeleton.names.keys()]);
  if (!isCharacter(skeleton, whole)) return [part];
  const shared = UPPER_LIMBS.filter((bone) => whole.bones.get(bone) === part.bones.get(bone));
  if (shared.length === 0) return [whole, part];
  // The whole may add feet or a root that lie outside the part, but may also mix it with an animal's limbs.
  return [shared.length === UPPER_LIMBS.length ? whole : part];
}

/**
 * Where a joint has several large branches, each but the largest is tried as a rig of its own. What is left at the end is
 * one more rig. Yields after each try, so that a loader can pause.
 *
 * @returns In the order of their hips. None means that the skeleton does not split, and should be searched whole.
 */
export function* splitRigs(skeleton: RestJoints): Generator<void, Detection[]> {
  const tree = new JointTree(skeleton.parents, skeleton.positions);
  const isWorthTrying = branchFilter(tree, skeleton.names);
  const taken = new Set<number>();
  const remaining = (tops: readonly number[]): number[] => {
    const joints = tops.filter((top) => !taken.has(top));
    for (const joint of joints)
      for (const child of tree.children[joint]) if (!taken.has(child)) joints.push(child);
    return joints.sort((a, b) => a - b);
  };

  let rigs: Detection[] = [];
  const roots = tree.joints.filter((joint) => tree.parents[joint] < 0);
  // Children first, so that a group of rigs is not taken for one.
  for (const siblings of [roots, ...tree.children].reverse()) {
    const large = siblings.filter((joint) => tree.size[joint] + 1 >= MIN_BODY_JOINTS);
    for (const top of large
      .sort((a, b) => tree.size[b] - tree.size[a])
      .slice(1)
      .filter(isWorthTrying)) {
      const above = tree.path(-1, tree.parents[top]).slice(-MAX_ANCESTORS);
      const rig = findBonesAmong(skeleton, [...above, ...remaining([top])]);
      if (isCharacter(skeleton, rig)) rigs.push(rig);
      if (rigs.at(-1) === rig || rig.doubts.includes(ON_ALL_FOURS)) taken.add(top);
      yield;
    }
  }
  if (taken.size === 0) return [];
  const rest = findBonesAmong(skeleton, remaining(roots));
  if (isCharacter(skeleton, rest)) rigs.push(rest);
  yield;
  if (rigs.length === 1) rigs = compareWithWhole(skeleton, rigs[0]);
  return rigs.sort((a, b) => a.bones.get('Hips')! - b.bones.get('Hips')!);
}
