// Finds arms and legs where names do not help. A limb is two long bones of similar length, and a body has a pair of
// limbs at each end of a torso.
// Scores are sums of logarithms and ratios, so units do not matter, and the pose matters little.
import { vec3d } from '../common/math/index.js';
import { best, type JointTree, type Limb, type Limbs } from './joint-tree.js';
import { ARM_ROLES, imbalance, LEG_ROLES, type LimbRoles } from './limbs-by-name.js';

interface Scored<T> {
  readonly item: T;
  readonly score: number;
}

/** Room for two twist bones in each of a limb's bones. */
const MAX_CHAIN_LENGTH = 7;
const MAX_DETOUR = 2;
const MAX_LIMBS = 160;
const MAX_PAIRS = 60;
const MAX_BODY_SCORE = 3;

const top = <T>(list: Scored<T>[], count: number): Scored<T>[] =>
  list
    .filter(({ score }) => Number.isFinite(score))
    .sort((a, b) => b.score - a.score)
    .slice(0, count);
const excess = (value: number, limit: number): number => Math.max(value - limit, 0);

/**
 * The cost of treating the joints between a chain's first and `end` as twist bones, which lie on the bone, away
 * from its end.
 */
function detour(tree: JointTree, chain: readonly number[], end: number): number {
  const length = tree.distance(chain[0], chain[end]);
  let cost = 0;
  for (let i = 1; i < end; i++) {
    const [before, after] = [tree.distance(chain[0], chain[i]), tree.distance(chain[i], chain[end])];
    cost +=
      0.25 + 5 * Math.sqrt(excess(((before + after) / length) ** 2, 1)) + 4 * excess(before / length, 0.67);
  }
  return cost;
}

function findLimbs(tree: JointTree): Scored<Limb>[] {
  const found: Scored<Limb>[] = [];
  const add = (limb: Limb, cost: number): void => {
    const length = tree.length(limb);
    const end = limb[2];
    const digits = tree.children[end].filter((child) => tree.size[child] > 0).length;
    const helpers = limb.filter((joint) => tree.names[joint].isHelper && !tree.names[joint].isEnd).length;
    const shape =
      2 * Math.log(length) - 1.5 * imbalance(tree, limb) - 3 * excess(tree.reach[end] / length, 0.5);
    found.push({ item: limb, score: shape + (digits > 1 ? 1 : 0) - helpers - cost });
  };
  const chains = tree.joints.map((joint) => tree.chain(joint, MAX_CHAIN_LENGTH));
  const detours = chains.map((chain) => chain.map((_, end) => detour(tree, chain, end)));
  for (const [upper, chain] of chains.entries()) {
    for (let i = 1; i < chain.length; i++) {
      for (let k = i + 1; k < chain.length; k++) {
        const cost = detours[upper][i] + detours[chain[i]][k - i];
        if (cost < MAX_DETOUR) add([upper, chain[i], chain[k]], cost);
      }
    }
    if (chain.length !== 2) continue;
    // A leg that stops at the knee: its foot may be a child of a joint further up, as an IK target.
    const thigh = tree.offset(upper, chain[1]);
    const ankle = vec3d.add(tree.positions[chain[1]], thigh);
    const miss = (joint: number): number =>
      vec3d.distance(tree.positions[joint], ankle) / vec3d.length(thigh);
    const loose = tree.path(-1, upper).flatMap((joint, depth) => (depth < 5 ? tree.children[joint] : []));
    const foot = best(loose, (joint) => (miss(joint) < 0.8 ? -miss(joint) : -Infinity));
    if (foot !== undefined && !tree.isWithin(upper, foot)) add([upper, chain[1], foot], 0.5 + miss(foot));
  }
  return top(found, MAX_LIMBS);
}

function findPairs(tree: JointTree): Scored<Limb[]>[] {
  const limbs = findLimbs(tree);
  const pairs: Scored<Limb[]>[] = [];
  const bones = limbs.map(({ item }) => [tree.distance(item[0], item[1]), tree.distance(item[1], item[2])]);
  limbs.forEach(({ item: a, score }, i) => {
    const length = tree.length(a);
    for (let k = 0; k < i; k++) {
      const { item: b, score: other } = limbs[k];
      const mismatch = (Math.abs(bones[i][0] - bones[k][0]) + Math.abs(bones[i][1] - bones[k][1])) / length;
      if (mismatch > 0.2 || a[2] === b[2]) continue;
      const commonAncestor = tree.commonAncestor(a[0], b[0]);
      if (commonAncestor < 0 || commonAncestor === a[0] || commonAncestor === b[0]) continue;
      const unequal = Math.abs(Math.log((1 + tree.size[a[0]]) / (1 + tree.size[b[0]])));
      const offCentre =
        Math.abs(tree.distance(commonAncestor, a[0]) - tree.distance(commonAncestor, b[0])) / length;
      const cost = 3 * (mismatch + offCentre) + unequal / 2;
      pairs.push({ item: [a, b], score: (score + other) / 2 - cost });
    }
  });
  return top(pairs, MAX_PAIRS);
}

/** How well a pair serves as arms or legs, by its names and by being at least `width` lengths apart. */
function suitability(tree: JointTree, pair: Limb[], roles: LimbRoles, width: number): number {
  const apart = tree.distance(pair[0][0], pair[1][0]) / tree.length(pair[0]);
  const named = pair.flatMap((limb) => limb.filter((joint, index) => roles[index][tree.names[joint].part!]));
  return named.length / 3 - 3 * excess(1 - apart / width, 0) - 3 * excess(apart, 1.2);
}

function bodyScore(tree: JointTree, { arms, legs }: Limbs): number {
  const chest = tree.commonAncestor(arms[0][0], arms[1][0]);
  const pelvis = tree.commonAncestor(legs[0][0], legs[1][0]);
  const trunk = tree.commonAncestor(chest, pelvis);
  if (trunk < 0 || trunk === chest || legs.some(([upper]) => tree.isWithin(chest, upper))) return -Infinity;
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

/** Puts each pair's left limb first: by name, or else by where toes and knees point. */
function sortSides(tree: JointTree, { arms, legs }: Limbs): Limbs {
  const up = vec3d.normalize(vec3d.subtract(tree.middle(arms), tree.middle(legs)));
  // With no other sign, +Z is forward, or -Y where Z is up.
  const forward = vec3d.scale([0, -1, 1], tree.length(legs[0]) * 0.004);
  for (const [upper, lower, foot] of legs) {
    const shin = vec3d.normalize(tree.offset(lower, foot));
    for (const hint of [
      tree.offset(foot, tree.chain(foot, 3).pop()!),
      vec3d.scale(tree.offset(upper, lower), 0.3),
    ])
      vec3d.add(forward, vec3d.addScaled(hint, shin, -vec3d.dot(hint, shin)), forward);
  }
  const left = vec3d.cross(up, forward);
  const [leftLeg, rightLeg] = order(legs, left);
  return { arms: order(arms, tree.offset(rightLeg[0], leftLeg[0])), legs: [leftLeg, rightLeg] };

  function order([a, b]: readonly Limb[], towardsLeft: Float64Array): Limb[] {
    const [sideA, sideB] = [a, b].map(([upper]) => tree.names[upper].side);
    const isSorted = sideA + sideB === 1 ? sideA === 0 : vec3d.dot(tree.offset(b[0], a[0]), towardsLeft) >= 0;
    return isSorted ? [a, b] : [b, a];
  }
}

/** Where a leg ends in a bare marker, the foot is the separate joint at the same position. */
function withRealFoot(tree: JointTree, leg: Limb): Limb {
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

/** A skeleton is given this if it may need it. Most rigs name their limbs, and their pages do not download this file. */
export class ShapeSearch {
  findLimbs(tree: JointTree): Limbs | undefined {
    return findBody(tree);
  }
}

function findBody(tree: JointTree): Limbs | undefined {
  const pairs = findPairs(tree);
  const asRole = (roles: LimbRoles, width: number): Scored<Limb[]>[] =>
    top(
      pairs.map(({ item, score }) => ({ item, score: score + suitability(tree, item, roles, width) })),
      MAX_PAIRS,
    );
  const legPairs = asRole(LEG_ROLES, 0.1);
  let body: Limbs | undefined;
  let highest = -Infinity;
  for (const arms of asRole(ARM_ROLES, 0.35)) {
    for (const legs of legPairs) {
      if (arms.score + legs.score + MAX_BODY_SCORE < highest) break;
      const candidate = { arms: arms.item, legs: legs.item };
      const score = arms.score + legs.score + bodyScore(tree, candidate);
      if (score > highest) [body, highest] = [candidate, score];
    }
  }
  if (!body) return undefined;
  const limbs = { arms: body.arms, legs: body.legs.map((leg) => withRealFoot(tree, leg)) };
  // Any tree with enough branches has a best guess; a body scores about 2 here.
  return bodyScore(tree, limbs) > -0.5 ? sortSides(tree, limbs) : undefined;
}
