// In: a skeleton. Out: the pairs of chains that are shaped like limbs. A limb is two long bones of similar length.
// Scores are sums of logarithms and ratios, so units do not matter, and the pose matters little.
import { vec3d } from '../../common/math/index.js';
import { best, type Limb } from '../joint-tree.js';
import { imbalance } from './limbs-by-name.js';
import type { SearchTree } from './search-tree.js';

export interface Scored<T> {
  readonly item: T;
  readonly score: number;
}

/** Room for two twist bones in each of a limb's bones. */
const MAX_CHAIN_LENGTH = 7;
const MAX_DETOUR = 2;
const MAX_LIMBS = 160;
export const MAX_PAIRS = 60;

export const top = <T>(list: Scored<T>[], count: number): Scored<T>[] =>
  list
    .filter(({ score }) => Number.isFinite(score))
    .sort((a, b) => b.score - a.score)
    .slice(0, count);
export const excess = (value: number, limit: number): number => Math.max(value - limit, 0);

/**
 * The cost of treating the joints between a chain's first and `end` as twist bones, which lie on the bone, away
 * from its end.
 */
function detour(tree: SearchTree, chain: readonly number[], end: number): number {
  const length = tree.distance(chain[0], chain[end]);
  let cost = 0;
  for (let i = 1; i < end; i++) {
    const [before, after] = [tree.distance(chain[0], chain[i]), tree.distance(chain[i], chain[end])];
    cost +=
      0.25 + 5 * Math.sqrt(excess(((before + after) / length) ** 2, 1)) + 4 * excess(before / length, 0.67);
  }
  return cost;
}

function findLimbs(tree: SearchTree): Scored<Limb>[] {
  const found: Scored<Limb>[] = [];
  const add = (limb: Limb, cost: number): void => {
    if (limb.some((joint) => tree.names[joint].isAccessory)) return;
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

export function findPairs(tree: SearchTree): Scored<Limb[]>[] {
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
