import { vec3d } from '../common/math/index.js';
import { findFingers } from './find-fingers.js';
import { findTorso } from './find-torso.js';
import type { Part } from './joint-names.js';
import { best, type JointTree, type Limb, type Limbs } from './joint-tree.js';
import { findLimbsByName } from './limbs-by-name.js';
import type { ShapeSearch } from './limbs-by-shape.js';
import { ARM_BONES, humanoidProfile, LEG_BONES, SIDES } from './profile.js';

/** The search by shape finds no body in fewer joints. */
const MIN_BODY_JOINTS = 8;

/** A quadruped's back is perpendicular to its legs. So is a sitting person's, but a person's back is upright. */
function isOnAllFours(tree: JointTree, { arms, legs }: Limbs): boolean {
  const hips = tree.middle(legs);
  const back = vec3d.normalize(vec3d.subtract(tree.middle(arms), hips));
  const stance = vec3d.normalize(vec3d.subtract(hips, tree.middle(legs, 2)));
  return Math.abs(vec3d.dot(back, stance)) < 0.6 && back[1] < 0.7;
}

/** Whether both feet point backwards: the model was mirrored, or its sides were named from the viewer's side. */
function areSidesSwapped(
  tree: JointTree,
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

function findNamed(
  tree: JointTree,
  parts: readonly Part[],
  side: number,
  accepts: (joint: number) => boolean,
): number | undefined {
  return best(tree.joints, (joint) => {
    const name = tree.names[joint];
    const fits = parts.includes(name.part!) && name.side === side && !name.isHelper && accepts(joint);
    return fits ? tree.rank(joint) : -Infinity;
  });
}

function findShoulder(tree: JointTree, arms: readonly Limb[], side: number): number | undefined {
  const [upper] = arms[side];
  const above = tree.path(tree.commonAncestor(upper, arms[1 - side][0]), tree.parents[upper]);
  const accepts = (joint: number): boolean =>
    above.includes(joint) || (tree.names[joint].deforms && !tree.isWithin(joint, upper));
  return findNamed(tree, ['collar', 'shoulder'], side, accepts) ?? above[0];
}

function findToes(tree: JointTree, foot: number, side: number): number | undefined {
  const next = tree.chain(foot, 2)[1];
  const isPlain = next !== undefined && !tree.names[next].isHelper;
  // A child with the foot's own name is its mesh, unless names mean nothing here.
  const isMesh = tree.names[foot].part === 'foot' && tree.names[next]?.core === tree.names[foot].core;
  return (
    findNamed(tree, ['toes'], side, (joint) => tree.isWithin(joint, foot)) ??
    (isPlain && !isMesh ? next : undefined)
  );
}

/** Whether the names leave some limb to be found by its shape. */
export function needsShapeSearch(tree: JointTree): boolean {
  return tree.joints.length >= MIN_BODY_JOINTS && !findLimbsByName(tree).flat().every(Boolean);
}

/**
 * Finds the humanoid bones of a skeleton, from its names and its shape. The result is in the profile's order,
 * uses no joint twice, and may lack required bones: the skeleton is then not a humanoid.
 *
 * @param shapeSearch May be undefined unless `needsShapeSearch`.
 */
export function detectHumanoid(tree: JointTree, shapeSearch: ShapeSearch | undefined): Map<string, number> {
  const [namedArms, namedLegs] = findLimbsByName(tree);
  const isNamed = [...namedArms, ...namedLegs].every(Boolean);
  const limbs = isNamed ? ({ arms: namedArms, legs: namedLegs } as Limbs) : shapeSearch?.findLimbs(tree);
  const isQuadruped = limbs !== undefined && isOnAllFours(tree, limbs);

  const found = new Map<string, number | undefined>(limbs && findTorso(tree, limbs));
  const head = found.get('Head');
  const isOnHead = (joint: number): boolean => head !== undefined && tree.isWithin(joint, head);
  found.set('Jaw', findNamed(tree, ['jaw'], -1, isOnHead));
  SIDES.forEach((prefix, side) => {
    // Forelegs are not arms, whatever they are called.
    const arm = isQuadruped ? undefined : (limbs?.arms ?? namedArms)[side];
    const leg = (limbs?.legs ?? namedLegs)[side];
    arm?.forEach((joint, index) => found.set(prefix + ARM_BONES[index], joint));
    leg?.forEach((joint, index) => found.set(prefix + LEG_BONES[index], joint));
    found.set(`${prefix}Eye`, findNamed(tree, ['eye'], side, isOnHead));
    if (leg) found.set(`${prefix}Toes`, findToes(tree, leg[2], side));
    if (arm && limbs) found.set(`${prefix}Shoulder`, findShoulder(tree, limbs.arms, side));
    for (const [bone, joint] of arm ? findFingers(tree, arm[2]) : []) found.set(prefix + bone, joint);
  });

  const isSwapped = limbs && areSidesSwapped(tree, limbs, [found.get('LeftToes'), found.get('RightToes')]);
  const bones = new Map<string, number>();
  const used = new Set<number>();
  for (const { name } of humanoidProfile.bones) {
    const joint = found.get(
      isSwapped ? name.replace(/Left|Right/, (side) => SIDES[side === 'Left' ? 1 : 0]) : name,
    );
    if (joint === undefined || used.has(joint)) continue;
    bones.set(name, joint);
    used.add(joint);
  }
  return bones;
}
