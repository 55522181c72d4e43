// Finds arms and legs where names do not give them: a body has a pair of limbs at each end of a torso, and a head beyond.
import { vec3d } from '../../common/math/index.js';
import type { Limb, Limbs } from '../joint-tree.js';
import { ARM_BONES, LEG_BONES } from '../profile.js';
import { doubtBothSides, type Doubt } from './doubt.js';
import { excess, findPairs, MAX_PAIRS, top, type Scored } from './limb-pairs.js';
import { ARM_ROLES, LEG_ROLES, type LimbRoles } from './limbs-by-name.js';
import { isStanding } from './posture.js';
import type { SearchTree } from './search-tree.js';
import { sortSides } from './sort-sides.js';

export interface GuessedLimbs {
  readonly limbs: Limbs;
  readonly doubts: Doubt[];
}

const MAX_BODY_SCORE = 3;
/** The best guess is doubtful unless it scores this much more than the next. */
const MIN_LEAD = 0.3;

/** How well a pair serves as arms or legs, by its names and by being at least `width` lengths apart. */
function suitability(tree: SearchTree, pair: Limb[], roles: LimbRoles, width: number): number {
  const apart = tree.distance(pair[0][0], pair[1][0]) / tree.length(pair[0]);
  const named = pair.flatMap((limb) => limb.filter((joint, index) => roles[index][tree.names[joint].part!]));
  return named.length / 3 - 3 * excess(1 - apart / width, 0) - 3 * excess(apart, 1.2);
}

function bodyScore(tree: SearchTree, { arms, legs }: Limbs): number {
  const chest = tree.commonAncestor(arms[0][0], arms[1][0]);
  const pelvis = tree.commonAncestor(legs[0][0], legs[1][0]);
  const trunk = tree.commonAncestor(chest, pelvis);
  const isShared = arms.some((arm) => legs.some(([upper]) => tree.isWithin(arm[2], upper)));
  if (trunk < 0 || trunk === chest || isShared || legs.some(([upper]) => tree.isWithin(chest, upper)))
    return -Infinity;
  const [shoulders, hips] = [tree.middle(arms), tree.middle(legs)];
  const torso = vec3d.subtract(shoulders, hips);
  const height = vec3d.length(torso);
  const legLength = tree.length(legs[0]);
  const across = (pair: readonly Limb[]): Float64Array =>
    vec3d.normalize(tree.offset(pair[0][0], pair[1][0]));
  const standing = vec3d.dot(vec3d.normalize(vec3d.subtract(hips, tree.middle(legs, 2))), torso) / height;
  return (
    standing +
    2 * Math.abs(vec3d.dot(across(arms), across(legs))) -
    vec3d.distance(tree.positions[pelvis], hips) / height -
    vec3d.distance(tree.positions[chest], shoulders) / height -
    3 * excess(Math.abs(Math.log(height / legLength / 0.75)), 0.8) -
    4 * excess(Math.abs(Math.log(tree.length(arms[0]) / legLength / 0.8)), 0.5)
  );
}

/** Where a leg ends in a bare marker, the foot is the separate joint at the same position. */
function withRealFoot(tree: SearchTree, leg: Limb): Limb {
  const [upper, lower, end] = leg;
  if (tree.size[end] > 0 || !tree.isWithin(end, lower)) return leg;
  const foot = tree.joints.find(
    (joint) =>
      tree.size[joint] > 0 &&
      !tree.names[joint].isHelper &&
      !tree.isWithin(upper, joint) &&
      !tree.isWithin(joint, upper) &&
      tree.distance(joint, end) < tree.length(leg) * 0.03,
  );
  return [upper, lower, foot ?? end];
}

/** How far a pair's joints contradict their names, such as a forearm's in a leg. */
function contradiction(tree: SearchTree, pair: Limb[], otherRoles: LimbRoles): number {
  const isOther = (joint: number): boolean => otherRoles.some((role) => role[tree.names[joint].part!]);
  return pair.flatMap((limb) => limb.filter(isOther)).length;
}

/** A foot turns a corner, and a strand of a skirt goes straight on. */
function footScore(tree: SearchTree, [[, knee, ankle]]: readonly Limb[]): number {
  const toe = tree.chain(ankle, 2)[1];
  return toe !== undefined && vec3d.angle(tree.offset(knee, ankle), tree.offset(ankle, toe)) > 0.6 ? 0.8 : 0;
}

/** What marks a guess that has ears for arms, or a skirt for legs. It only ranks guesses, and refuses none. */
function mistakeCost(tree: SearchTree, { arms, legs }: Limbs): number {
  const chest = tree.commonAncestor(arms[0][0], arms[1][0]);
  const trunk = tree.commonAncestor(chest, legs[0][0]);
  if (trunk < 0) return 0;
  const holdsLimb = (joint: number): boolean =>
    [...arms, ...legs].some(([upper]) => tree.isWithin(upper, joint));
  const otherBranches = (joint: number): number[] =>
    tree.children[joint].filter((child) => !holdsLimb(child));
  const isLong = (joint: number): boolean => tree.reach[joint] > 0.4 * tree.length(legs[0]);
  const upperBack = tree
    .path(trunk, tree.parents[chest])
    .slice(-3)
    .filter((joint) => tree.distance(joint, chest) < tree.distance(joint, trunk));
  const hasArmsBelow = upperBack.some((joint) => otherBranches(joint).filter(isLong).length > 1);
  const [shoulders, hips] = [arms, legs].map(([left, right]) => tree.distance(left[0], right[0]));
  const hasNoHead = otherBranches(chest).length === 0;
  return (hasNoHead ? 2 : 0) + (hasArmsBelow ? 1 : 0) + Math.min(2 * excess(hips / shoulders, 0.8) || 0, 1.5);
}

/** Every arrangement of two pairs that comes near the best, best first. */
function findBodies(tree: SearchTree, named: Partial<Limbs>): Scored<Limbs>[] {
  const pairs = findPairs(tree);
  const asRole = (
    given: readonly Limb[] | undefined,
    roles: LimbRoles,
    others: LimbRoles,
    width: number,
  ): Scored<Limb[]>[] =>
    given
      ? [{ item: [...given], score: 0 }]
      : top(
          pairs.map(({ item, score }) => ({
            item,
            score: score + suitability(tree, item, roles, width) - 2 * contradiction(tree, item, others),
          })),
          MAX_PAIRS,
        );
  const legPairs = top(
    asRole(named.legs, LEG_ROLES, ARM_ROLES, 0.1).map(({ item, score }) => ({
      item,
      score: score + footScore(tree, item),
    })),
    MAX_PAIRS,
  );
  const bodies: Scored<Limbs>[] = [];
  let highest = -Infinity;
  for (const arms of asRole(named.arms, ARM_ROLES, LEG_ROLES, 0.35)) {
    for (const legs of legPairs) {
      if (arms.score + legs.score + MAX_BODY_SCORE < highest - MIN_LEAD) break;
      const item = { arms: arms.item, legs: legs.item };
      let score = arms.score + legs.score + bodyScore(tree, item);
      if (score > highest - MIN_LEAD) score -= mistakeCost(tree, item);
      if (score > highest - MIN_LEAD) bodies.push({ item, score });
      if (score > highest) highest = score;
    }
  }
  return top(bodies, Infinity).filter(({ score }) => score > highest - MIN_LEAD);
}

/** Whether a pair is really collar bones and upper arms, of arms that end at the elbow joint. */
function startsAtCollar(tree: SearchTree, [[upper, lower, end], other]: readonly Limb[]): boolean {
  const first = tree.distance(upper, lower);
  const isNarrow = tree.distance(upper, other[0]) < 0.75 * first;
  return tree.size[end] === 0 && tree.parents[upper] === tree.parents[other[0]] && isNarrow;
}

function doubtPair(
  tree: SearchTree,
  kind: keyof Limbs,
  [left, right]: readonly Limb[],
  reason: string,
): Doubt {
  const joints = `${tree.quote(left[0])} and ${tree.quote(right[0])}`;
  const message = `Its ${kind}, which start at ${joints}, were guessed from their shape, and ${reason}. Check them.`;
  return doubtBothSides((kind === 'arms' ? ARM_BONES : LEG_BONES).slice(0, 2), message);
}

/** @param named The pairs that the names give. They are kept. */
export function findLimbsByShape(tree: SearchTree, named: Partial<Limbs>): GuessedLimbs | undefined {
  const [body, ...rivals] = findBodies(tree, named).map(({ item }) => item);
  if (!body) return undefined;
  const legs = named.legs ?? body.legs.map((leg) => withRealFoot(tree, leg));
  // Any tree with enough branches has a best guess; a body scores about 2 here.
  if (!(bodyScore(tree, { arms: body.arms, legs }) > -0.5)) return undefined;
  const endsAtElbow = !named.arms && startsAtCollar(tree, body.arms);
  const arms = endsAtElbow ? body.arms.map(([, upper, lower]): Limb => [upper, lower, lower]) : body.arms;
  const { limbs, doubts } = sortSides(tree, { arms, legs });

  const reasonToDoubt = (kind: keyof Limbs): string | undefined => {
    const joints = new Set(body[kind].flat());
    if (rivals.some((rival) => rival[kind].flat().some((joint) => !joints.has(joint))))
      return 'other joints fit almost as well';
    if (kind === 'arms' && endsAtElbow) return 'seem to have no hands';
    return isStanding(tree, limbs) ? undefined : 'its rest pose does not stand straight';
  };
  for (const kind of ['arms', 'legs'] as const) {
    const reason = !named[kind] && reasonToDoubt(kind);
    if (reason) doubts.push(doubtPair(tree, kind, limbs[kind], reason));
  }
  return { limbs, doubts };
}
