// In: two pairs of limbs. Out: each pair with its left limb first, by name, or else by where toes and knees point.
import { vec3d } from '../../common/math/index.js';
import type { Limb, Limbs } from '../joint-tree.js';
import { doubtBothSides, type Doubt } from './doubt.js';
import type { SearchTree } from './search-tree.js';

/** In leg lengths: how far toes and knees must point to one side to show the front. */
const MIN_FORWARD = 0.02;

/** Towards the body's left, and as long as the toes and knees are ahead of the shins. */
function leftOfLegs(tree: SearchTree, legs: readonly Limb[]): Float64Array {
  const left = vec3d.create();
  for (const [upper, lower, foot] of legs) {
    const up = vec3d.normalize(tree.offset(foot, lower));
    const toes = tree.offset(foot, tree.chain(foot, 3).pop()!);
    vec3d.add(left, vec3d.cross(up, vec3d.addScaled(toes, tree.offset(upper, lower), 0.3)), left);
  }
  return left;
}

export function sortSides(tree: SearchTree, { arms, legs }: Limbs): { limbs: Limbs; doubts: Doubt[] } {
  const isNamed = ([a, b]: readonly Limb[]): boolean => tree.names[a[0]].side + tree.names[b[0]].side === 1;
  const order = ([a, b]: readonly Limb[], towardsLeft: Float64Array): Limb[] => {
    const isSorted = isNamed([a, b])
      ? tree.names[a[0]].side === 0
      : vec3d.dot(tree.offset(b[0], a[0]), towardsLeft) >= 0;
    return isSorted ? [a, b] : [b, a];
  };
  const leftwards = ([left, right]: readonly Limb[]): Float64Array => tree.offset(right[0], left[0]);

  const legLength = tree.length(legs[0]);
  const shown = leftOfLegs(tree, legs);
  const up = vec3d.normalize(vec3d.subtract(tree.middle(arms), tree.middle(legs)));
  // With no other sign, +Z is forward, or -Y where Z is up.
  const left = vec3d.addScaled(shown, vec3d.cross(up, [0, -1, 1]), legLength * 0.004);
  const sortedLegs = order(legs, isNamed(arms) ? leftwards(order(arms, left)) : left);
  const limbs = { arms: order(arms, leftwards(sortedLegs)), legs: sortedLegs };

  const isShown = vec3d.dot(shown, vec3d.normalize(leftwards(sortedLegs))) > MIN_FORWARD * legLength;
  if (isNamed(arms) || isNamed(legs) || isShown) return { limbs, doubts: [] };
  const message = `Neither names nor toes show its front, so ${tree.quote(sortedLegs[0][0])} was taken for its left thigh.`;
  return { limbs, doubts: [doubtBothSides(['UpperLeg'], message)] };
}
