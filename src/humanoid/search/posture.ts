// What the rest pose says about a body. It may be any frame of an action, or a heap of bones along one axis, so it
// overrules the names only where it is plain.
import { vec3d } from '../../common/math/index.js';
import { best, type Limb, type Limbs } from '../joint-tree.js';
import type { SearchTree } from './search-tree.js';

/** In leg lengths. A rigging pose is symmetrical to within this, and a frame of an action seldom is. */
const MAX_ASYMMETRY = 0.02;

/** The unit vector from the upper joints of a pair of limbs to their ends. */
const reachOf = (tree: SearchTree, pair: readonly Limb[]): Float64Array =>
  vec3d.normalize(vec3d.subtract(tree.middle(pair, 2), tree.middle(pair)));

function isSymmetrical(tree: SearchTree, { arms, legs }: Limbs): boolean {
  const left = vec3d.normalize(tree.offset(legs[1][0], legs[0][0]));
  const tolerance = MAX_ASYMMETRY * tree.length(legs[0]);
  return [arms, legs].every(([a, b]) =>
    a.every((joint, i) => vec3d.length(vec3d.cross(tree.offset(joint, b[i]), left)) < tolerance),
  );
}

/** Whether the tips of all four limbs are on one level, across the axis of the model that the legs lie along. */
function areTipsLevel(tree: SearchTree, { arms, legs }: Limbs, down: Float64Array): boolean {
  const axis = best([0, 1, 2], (index) => Math.abs(down[index]))!;
  const [hand, foot] = [arms, legs].map(([[, , end]]) => tree.positions[tree.chain(end, 8).at(-1)!]);
  const legHeight = Math.abs(tree.middle(legs)[axis] - foot[axis]);
  return Math.abs(hand[axis] - foot[axis]) < 0.15 * legHeight;
}

/**
 * A quadruped's back is perpendicular to its legs. So is a sitting person's, but a person's back is upright.
 *
 * @param isGuess Limbs that were found by shape may be the lower parts of longer legs, which tilts the back.
 */
export function isOnAllFours(tree: SearchTree, limbs: Limbs, isGuess = false): boolean {
  const { arms, legs } = limbs;
  const [left, right] = legs.map(([upper, , end]) => tree.offset(upper, end));
  if (!(vec3d.dot(left, right) > 0)) return false;
  const down = reachOf(tree, legs);
  const back = vec3d.normalize(vec3d.subtract(tree.middle(arms), tree.middle(legs)));
  const tilt = Math.abs(vec3d.dot(back, down));
  if (tilt < 0.6 && back[1] < 0.7) return true;
  // Where +Z is up, a level back may lie along Y.
  return tilt < (isGuess ? 0.8 : 0.6) && areTipsLevel(tree, limbs, down);
}

/** For a body with a human's names: whether it is an animal all the same, and not someone who crouches or crawls. */
export function isAnimal(tree: SearchTree, limbs: Limbs): boolean {
  const down = reachOf(tree, limbs.legs);
  const signs = [
    isSymmetrical(tree, limbs),
    limbs.arms.every(([upper, , end]) => vec3d.angle(tree.offset(upper, end), down) < 0.7),
    tree.names.some(({ core }) => core.includes('tail')),
  ];
  return isOnAllFours(tree, limbs) && signs.filter(Boolean).length >= 2;
}

/** Whether the body is in a pose made for rigging: symmetrical, with its legs under its torso. */
export function isStanding(tree: SearchTree, limbs: Limbs): boolean {
  const down = vec3d.subtract(tree.middle(limbs.legs), tree.middle(limbs.arms));
  return isSymmetrical(tree, limbs) && vec3d.angle(down, reachOf(tree, limbs.legs)) < 0.8;
}

/** Whether both feet point backwards: the model was mirrored, or its sides were named from the viewer's side. */
export function areSidesSwapped(
  tree: SearchTree,
  { arms, legs }: Limbs,
  toes: readonly (number | undefined)[],
): boolean {
  const left = tree.offset(legs[1][0], legs[0][0]);
  return legs.every(([, knee, ankle], side) => {
    const shin = tree.offset(ankle, knee);
    if (toes[side] === undefined || vec3d.dot(shin, tree.offset(legs[side][0], arms[side][0])) < 0)
      return false;
    return vec3d.angle(vec3d.cross(left, shin), tree.offset(ankle, toes[side])) > 2;
  });
}
