// In: a skeleton. Out: the arms and legs that its names point to. Positions only choose between joints of like names.
import type { Part } from '../joint-names.js';
import { best, type Limb } from '../joint-tree.js';
import { SIDES } from '../profile.js';
import type { SearchTree } from './search-tree.js';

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
/** A path of joints that is this much longer than the straight line has a corner, so it is more than one bone. */
const MIN_CORNER = 1.03;

/** 0 where a limb's two bones are equally long; NaN or Infinity where one has no length. */
export function imbalance(tree: SearchTree, [upper, lower, end]: Limb): number {
  return Math.abs(Math.log(tree.distance(upper, lower) / tree.distance(lower, end)));
}

/**
 * Left, then right. A limb whose end is its lower joint has no hand or foot.
 *
 * @param thigh A joint of the same body. It tells that body's arms from others, such as a first-person view's.
 */
export function findLimbsByName(tree: SearchTree, roles: LimbRoles, thigh = -1): (Limb | undefined)[] {
  return SIDES.map((_, side) => new NamedLimb(tree, roles, side).find(thigh));
}

/** The search for one side's arm or leg. */
class NamedLimb {
  /** For the upper, lower and end joint. */
  private readonly candidates: number[][];

  constructor(
    private readonly tree: SearchTree,
    private readonly roles: LimbRoles,
    private readonly side: number,
  ) {
    this.candidates = roles.map((_, index) =>
      tree.joints
        .filter((joint) => tree.names[joint].side === side && this.suits(joint, index) > -Infinity)
        .sort((a, b) => this.suits(b, index) - this.suits(a, index))
        .slice(0, MAX_CANDIDATES),
    );
  }

  find(thigh: number): Limb | undefined {
    const [uppers, lowers, ends] = this.candidates;
    const [endScores, upperBones] = [
      new Map<number, number[]>(),
      [] as { upper: number; lower: number; score: number }[],
    ];
    const kinship = (upper: number): number => this.tree.commonAncestor(upper, thigh);
    const closest = Math.max(...uppers.map(kinship));
    for (const lower of lowers) {
      endScores.set(
        lower,
        ends.map((end) => this.lowerBoneScore(lower, end)),
      );
      for (const upper of uppers)
        upperBones.push({
          upper,
          lower,
          score: this.upperBoneScore(upper, lower) + (kinship(upper) === closest ? 1.5 : 0),
        });
    }
    const whole = best(
      upperBones.flatMap(({ upper, lower, score }) =>
        ends.map((end, i) => {
          const limb: Limb = [upper, lower, end];
          return { limb, score: score + endScores.get(lower)![i] + this.balanceScore(limb) };
        }),
      ),
      ({ score }) => score,
    );
    const bone = best(upperBones, ({ upper, lower, score }) =>
      this.isPlainPair(upper, lower) ? score : -Infinity,
    );
    const isControl = whole?.limb.slice(0, 2).some((joint) => this.tree.names[joint].isHelper);
    if (!bone || (whole && !isControl)) return whole && this.withWrist(whole.limb);
    return [bone.upper, bone.lower, this.findUnnamedEnd(bone.upper, bone.lower)];
  }

  /** A palm bone serves as the hand only if there is no wrist joint above it, whatever that is called. */
  private withWrist([upper, lower, end]: Limb): Limb {
    const { names, parents } = this.tree;
    const parent = parents[end];
    const { part, isHelper } = names[parent] ?? {};
    const isWrist =
      parent !== lower && this.tree.isWithin(parent, lower) && !isHelper && (part ?? 'hand') === 'hand';
    const isAtPalm = isWrist && this.tree.distance(parent, end) < 0.5 * this.tree.distance(lower, parent);
    return [upper, lower, names[end].part === 'palm' && isAtPalm ? parent : end];
  }

  private suits(joint: number, index: number): number {
    return (this.roles[index][this.tree.names[joint].part!] ?? -Infinity) + this.tree.rank(joint);
  }

  private upperBoneScore(upper: number, lower: number): number {
    const spacer = this.isSpacer(upper, lower) ? 3 : 0;
    return this.suits(upper, 0) + this.suits(lower, 1) + this.linkScore(upper, lower) - spacer;
  }

  private lowerBoneScore(lower: number, end: number): number {
    const { isHelper, part } = this.tree.names[end];
    // An arm needs no hand, and is better without one than with its IK target.
    if (isHelper && part !== 'foot' && !this.tree.isWithin(end, lower)) return -Infinity;
    return this.suits(end, 2) + this.linkScore(lower, end);
  }

  /** How well the joints from `start` to just before `next` serve as one whole bone. */
  private linkScore(start: number, next: number): number {
    const { tree } = this;
    if (tree.isWithin(start, next)) return -Infinity;
    if (!tree.isWithin(next, start)) return 0;
    const parent = tree.parents[start];
    const isSecondHalf =
      tree.continuesParent(start) &&
      tree.names[parent].side === this.side &&
      this.isStraight(parent, next) &&
      !this.isSpacer(parent, next);
    const hasCorner = !this.isStraight(start, next);
    return 3 - (isSecondHalf ? 1 : 0) - (hasCorner ? 2 : 0) - tree.path(start, next).length / 100;
  }

  /** Proportions cannot refuse plainly named joints, except a loose hand, which may be a mesh or a prop. */
  private balanceScore(limb: Limb): number {
    const [upper, lower, end] = limb;
    const uneven = imbalance(this.tree, limb);
    if (uneven < MAX_IMBALANCE && upper !== end) return -2 * uneven;
    const { part, isHelper } = this.tree.names[end];
    const isOwnEnd = this.tree.isWithin(end, lower) || (part === 'foot' && !isHelper);
    return isOwnEnd && this.isPlainPair(upper, lower) ? -2 * MAX_IMBALANCE : -Infinity;
  }

  private isStraight(start: number, end: number): boolean {
    const { tree } = this;
    const length = tree
      .path(start, end)
      .reduce((sum, joint) => sum + tree.distance(tree.parents[joint], joint), 0);
    return length <= MIN_CORNER * tree.distance(start, end);
  }

  /** Whether a joint lies in the middle of the body, where its namesake of the other side is too. */
  private isSpacer(joint: number, next: number): boolean {
    const { tree } = this;
    return (tree.children[tree.parents[joint]] ?? []).some(
      (other) =>
        tree.names[other].side === 1 - this.side &&
        tree.names[other].core === tree.names[joint].core &&
        tree.distance(joint, other) < 0.02 * tree.distance(joint, next),
    );
  }

  /** Whether two linked joints' names say which is which. Two joints called "arm" do, but three do not. */
  private isPlainPair(upper: number, lower: number): boolean {
    const { names } = this.tree;
    const isSpecific = [upper, lower].some((joint, index) => this.roles[index][names[joint].part!] === 3);
    if (names[upper].isHelper || names[lower].isHelper || !this.tree.isWithin(lower, upper)) return false;
    if (names[upper].part !== names[lower].part) return isSpecific;
    const isArm = (joint: number): boolean => names[joint].part === 'arm' && !names[joint].isHelper;
    return isArm(upper) && this.candidates[1].filter(isArm).length === 2;
  }

  /** The joint or end marker that lies where a hand or foot would, or else `lower`. */
  private findUnnamedEnd(upper: number, lower: number): number {
    const { tree } = this;
    const below = tree.chain(lower, 4).slice(1);
    const firstFinger = below.findIndex((joint) => tree.names[joint].part === 'finger');
    const end = best(firstFinger < 0 ? below : below.slice(0, firstFinger), (joint) => {
      const { part, isEnd, isHelper, isAccessory } = tree.names[joint];
      const uneven = imbalance(tree, [upper, lower, joint]);
      const isMarker = isEnd && !below.some((other) => other < joint && tree.names[other].part === undefined);
      // A hand or foot may lack a side, or have the wrong one.
      const mayBeEnd = part === undefined || part in this.roles[2] || part === 'toes';
      const isCandidate = isMarker || (mayBeEnd && !isHelper && !isAccessory);
      return isCandidate && uneven < MAX_IMBALANCE && this.isStraight(lower, joint)
        ? -uneven - below.indexOf(joint) / 3
        : -Infinity;
    });
    return end ?? lower;
  }
}
