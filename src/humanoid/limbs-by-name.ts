import type { Part } from './joint-names.js';
import { best, type JointTree, type Limb } from './joint-tree.js';
import { SIDES } from './profile.js';

/** For the upper, lower and end joint of a limb: how well each named part suits it. */
export type LimbRoles = readonly Partial<Record<Part, number>>[];

// Tools disagree: a "shoulder" may be the upper arm, a "hip" the thigh, a "leg" the thigh or the shin.
export const ARM_ROLES: LimbRoles = [
  { upperArm: 3, arm: 2.5, shoulder: 1.5 },
  { lowerArm: 3, arm: 1 },
  { hand: 3, palm: 2 },
];
export const LEG_ROLES: LimbRoles = [
  { upperLeg: 3, leg: 2, hips: 1.5 },
  { lowerLeg: 3, leg: 2 },
  { foot: 3 },
];

const MAX_CANDIDATES = 10;
const MAX_IMBALANCE = Math.log(3.5);

/** 0 where a limb's two bones are equally long; NaN or Infinity where one has no length. */
export function imbalance(tree: JointTree, [upper, lower, end]: Limb): number {
  return Math.abs(Math.log(tree.distance(upper, lower) / tree.distance(lower, end)));
}

/** The arms and then the legs, each left and then right. */
export function findLimbsByName(tree: JointTree): (Limb | undefined)[][] {
  return [ARM_ROLES, LEG_ROLES].map((roles) => SIDES.map((_, side) => findLimbByName(tree, roles, side)));
}

/** The three joints that are named, linked and proportioned most like one side's arm or leg. */
function findLimbByName(tree: JointTree, roles: LimbRoles, side: number): Limb | undefined {
  const suits = (joint: number, index: number): number =>
    (roles[index][tree.names[joint].part!] ?? -Infinity) + tree.rank(joint);
  const [uppers, lowers, ends] = roles.map((_, index) =>
    tree.joints
      .filter((joint) => tree.names[joint].side === side && suits(joint, index) > -Infinity)
      .sort((a, b) => suits(b, index) - suits(a, index))
      .slice(0, MAX_CANDIDATES),
  );
  const link = (parent: number, child: number): number =>
    tree.isWithin(parent, child) ? -Infinity : tree.isWithin(child, parent) ? 3 : 0;
  return best(
    uppers.flatMap((upper) => lowers.flatMap((lower) => ends.map((end): Limb => [upper, lower, end]))),
    (limb) => {
      const uneven = imbalance(tree, limb);
      if (!(uneven < MAX_IMBALANCE) || limb[0] === limb[2]) return -Infinity;
      const named = limb.reduce((sum, joint, index) => sum + suits(joint, index), 0);
      return named + link(limb[0], limb[1]) + link(limb[1], limb[2]) - 2 * uneven;
    },
  );
}
