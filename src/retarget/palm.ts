// Some rigs have two joints in a row at the wrist. The first is the Hand bone, and the second is here called the palm.
import type { Clip } from '../assets/clip.js';
import { readJointNames } from '../humanoid/joint-names.js';
import { isWithin } from '../humanoid/joint-tree.js';
import { FINGERS, SIDES } from '../humanoid/profile.js';
import type { Rig } from './rig.js';
import { isConstant } from './timeline.js';

/** The joints that are the heaviest of some vertex. */
function skinnedJoints({ meshes }: Rig): number[] {
  const skinned = new Set<number>();
  for (const { joints, skin } of meshes) {
    const isUsed = new Uint8Array(skin.joints.length);
    for (let at = 0; at < joints.length; at += 4) isUsed[joints[at]] = 1;
    skin.joints.forEach((joint, entry) => isUsed[entry] && skinned.add(joint));
  }
  return [...skinned];
}

interface Hand {
  readonly joint: number;
  /** The children that may be the palm. */
  readonly children: readonly number[];
  readonly palm: number | undefined;
  /** Whether the hand's own joint moves some skin, or it has fingers. */
  readonly isComplete: boolean;
}

function handsOf(rig: Rig): Hand[] {
  const { bones, skeleton } = rig;
  const { parents } = skeleton;
  const [names, skinned, mapped] = [readJointNames(skeleton.names), skinnedJoints(rig), [...bones.values()]];
  return SIDES.flatMap((side) => {
    const joint = bones.get(`${side}Hand`);
    if (joint === undefined) return [];
    const children = [...parents.keys()].filter(
      (child) => parents[child] === joint && !names[child].isHelper && !mapped.includes(child),
    );
    const fingers = FINGERS.flatMap((finger) => bones.get(`${side}${finger}Proximal`) ?? []);
    const carried = [...skinned.filter((part) => isWithin(parents, part, joint)), ...fingers];
    // The joint above a lone finger may be a part of that finger.
    const isShown = carried.length > 0 && fingers.length !== 1;
    const palm =
      children.find((child) => isShown && carried.every((part) => isWithin(parents, part, child))) ??
      children.find((child) => /hand$|fingerbase$/.test(names[child].core));
    return { joint, children, palm, isComplete: fingers.length > 0 || skinned.includes(joint) };
  });
}

/** From a hand's joint to its palm: the child that carries all the hand's skin and fingers, or else is named so. */
export const findPalms = (rig: Rig): Map<number, number | undefined> =>
  new Map(handsOf(rig).map(({ joint, palm }) => [joint, palm]));

/** Joints that may be palms, but were not taken for them: each is the only child of a hand that `clips` rotate. */
export function possiblePalms(rig: Rig, clips: readonly Clip[]): number[] {
  const isRotated = (joint: number): boolean =>
    clips.some(({ tracks }) =>
      tracks.some((track) => track.path === 'rotation' && track.target === joint && !isConstant(track, 1e-4)),
    );
  return handsOf(rig).flatMap(({ children, palm, isComplete }) => {
    const rotated = isComplete ? [] : children.filter(isRotated);
    return rotated.length === 1 && rotated[0] !== palm ? rotated : [];
  });
}
