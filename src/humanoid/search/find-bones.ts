// In: the joints of one rig. Out: its bones, and what is doubtful about them. Names win wherever they are plain.
import { vec3d } from '../../common/math/index.js';
import type { Part } from '../joint-names.js';
import { best, type Limb, type Limbs } from '../joint-tree.js';
import { ARM_BONES, inProfileOrder, isHumanoid, LEG_BONES, SIDES } from '../profile.js';
import { doubtBothSides, type Doubt } from './doubt.js';
import { findFingers, withRealHand } from './find-fingers.js';
import { findTorso } from './find-torso.js';
import { ARM_ROLES, findLimbsByName, LEG_ROLES, type LimbRoles } from './limbs-by-name.js';
import { findLimbsByShape, type GuessedLimbs } from './limbs-by-shape.js';
import { areSidesSwapped, isAnimal, isOnAllFours } from './posture.js';
import type { SearchTree } from './search-tree.js';

export interface Detection {
  /** Bone name to joint, in the profile's order. No joint is used twice. If required bones are missing, it is not a humanoid. */
  readonly bones: ReadonlyMap<string, number>;
  readonly doubts: readonly Doubt[];
}

type Found = Map<string, number | undefined>;

/** In leg lengths, from the ankle. */
const TOE_DISTANCE = { min: 0.03, max: 1 };

export const ON_ALL_FOURS = /* @__PURE__ */ doubtBothSides(
  ['UpperArm', 'LowerArm'],
  'It rests on all fours, so its front limbs were not taken for arms.',
);
const SIDES_SWAPPED = /* @__PURE__ */ doubtBothSides(
  ['UpperLeg'],
  'Its toes show that the joints named left are on its right, so the sides were swapped.',
);
export const NOT_LINKED = /* @__PURE__ */ doubtBothSides(
  ['UpperArm', 'UpperLeg'],
  'Its joints are not linked as a body is, so some bones were found by their names alone. Check them.',
);

function findNamed(
  tree: SearchTree,
  parts: readonly Part[],
  side: number,
  accepts: (joint: number) => boolean = () => true,
): number | undefined {
  return best(tree.joints, (joint) => {
    const name = tree.names[joint];
    const fits = parts.includes(name.part!) && name.side === side && !name.isHelper && accepts(joint);
    return fits ? tree.rank(joint) : -Infinity;
  });
}

function findShoulder(tree: SearchTree, arms: readonly Limb[], side: number): number | undefined {
  const [upper] = arms[side];
  const above = tree.path(tree.commonAncestor(upper, arms[1 - side][0]), tree.parents[upper]);
  const accepts = (joint: number): boolean =>
    above.includes(joint) || (tree.names[joint].deforms && !tree.isWithin(joint, upper));
  return findNamed(tree, ['collar', 'shoulder'], side, accepts) ?? above[0];
}

function findToes(tree: SearchTree, leg: Limb, side: number): number | undefined {
  const [, knee, foot] = leg;
  const named = findNamed(tree, ['toes'], side, (joint) => tree.isWithin(joint, foot));
  const next = tree.chain(foot, 2)[1];
  if (named !== undefined || next === undefined || foot === knee) return named;
  const { isHelper, isAccessory, core } = tree.names[next];
  // A childless child with the foot's own name is its mesh, unless names mean nothing here.
  const isMesh = tree.names[foot].part === 'foot' && core === tree.names[foot].core && tree.size[next] === 0;
  const distance = tree.distance(foot, next) / tree.length(leg);
  const isUpTheLeg = vec3d.angle(tree.offset(foot, next), tree.offset(foot, knee)) < 0.8;
  const isInPlace = distance > TOE_DISTANCE.min && distance < TOE_DISTANCE.max && !isUpTheLeg;
  return isInPlace && !isHelper && !isAccessory && !isMesh ? next : undefined;
}

/** Without the parts that are seldom the bone, such as a shoulder for an upper arm. */
const likelyParts = (role: LimbRoles[number]): Part[] =>
  (Object.keys(role) as Part[]).filter((part) => role[part]! >= 2);

/** Fills in what single names give, so that a skeleton that is refused is not said to lack the bones that it has. */
function addLoneBones(tree: SearchTree, found: Found, hasArms: boolean): void {
  const add = (bone: string, parts: readonly Part[], side: number): void => {
    const used = new Set(found.values());
    for (const part of parts)
      found.set(bone, found.get(bone) ?? findNamed(tree, [part], side, (joint) => !used.has(joint)));
  };
  add('Hips', ['hips'], -1);
  add('Spine', ['spine'], -1);
  add('Neck', ['neck'], -1);
  add('Head', ['head'], -1);
  const limbs = [[LEG_BONES, LEG_ROLES] as const, ...(hasArms ? [[ARM_BONES, ARM_ROLES] as const] : [])];
  for (const [side, prefix] of SIDES.entries()) {
    for (const [bones, roles] of limbs)
      bones.forEach((bone, index) => add(prefix + bone, likelyParts(roles[index]), side));
  }
  const [left, right] = SIDES.map((side) => found.get(`${side}UpperLeg`) ?? -1);
  const pelvis = tree.commonAncestor(left, right);
  if (found.get('Hips') === undefined && pelvis >= 0) found.set('Hips', pelvis);
}

function addSide(tree: SearchTree, found: Found, side: number, arm?: Limb, leg?: Limb): void {
  const prefix = SIDES[side];
  arm?.forEach((joint, index) => found.set(prefix + ARM_BONES[index], joint));
  leg?.forEach((joint, index) => found.set(prefix + LEG_BONES[index], joint));
  if (leg) found.set(`${prefix}Toes`, findToes(tree, leg, side));
  for (const [bone, joint] of arm ? findFingers(tree, arm) : []) found.set(prefix + bone, joint);
}

function addFace(tree: SearchTree, found: Found): void {
  const head = found.get('Head');
  const isOnHead = (joint: number): boolean => head !== undefined && tree.isWithin(joint, head);
  found.set('Jaw', findNamed(tree, ['jaw'], -1, isOnHead));
  SIDES.forEach((prefix, side) => found.set(`${prefix}Eye`, findNamed(tree, ['eye'], side, isOnHead)));
}

/** Legs that hang from elsewhere are usual only among the deforming bones of a control rig. */
function doubtHips(tree: SearchTree, [[thigh]]: readonly Limb[], hips: number | undefined): Doubt[] {
  if (hips === undefined || tree.isWithin(thigh, hips) || tree.names[thigh].deforms) return [];
  const message = `Its legs do not hang from ${tree.quote(hips)}, which was taken for its hips. Check them.`;
  return [{ bones: ['Hips'], message }];
}

const otherSide = (bone: string): string =>
  bone.replace(/Left|Right/, (side) => SIDES[side === 'Left' ? 1 : 0]);

const wholePair = (pair: readonly (Limb | undefined)[]): Limb[] | undefined =>
  pair.every(Boolean) ? (pair as Limb[]) : undefined;

/** Shape supplies only the limbs that the names do not. */
function completeLimbs(tree: SearchTree, { arms, legs }: Partial<Limbs>): GuessedLimbs | undefined {
  const named = arms && legs && { limbs: { arms, legs }, doubts: [] };
  if (legs?.every(([, , end]) => tree.names[end].part === 'foot'))
    return named ?? findLimbsByShape(tree, { arms, legs });
  // Feet without names may lie outside the legs, where only their position ties them on.
  const guess = findLimbsByShape(tree, { arms });
  const agrees = legs?.every((leg, side) => [0, 1].every((i) => guess?.limbs.legs[side][i] === leg[i]));
  if (!legs || (agrees && !arms)) return guess;
  return agrees ? { limbs: guess!.limbs, doubts: [] } : (named ?? findLimbsByShape(tree, { legs }));
}

export function findBones(tree: SearchTree): Detection {
  const namedLegs = findLimbsByName(tree, LEG_ROLES);
  const namedArms = findLimbsByName(tree, ARM_ROLES, namedLegs[0]?.[0]);
  const arms = wholePair(namedArms);
  const { limbs, doubts: limbDoubts = [] } = completeLimbs(tree, { arms, legs: wholePair(namedLegs) }) ?? {};
  const isQuadruped = limbs !== undefined && (arms ? isAnimal(tree, limbs) : isOnAllFours(tree, limbs, true));
  const doubts = isQuadruped ? [ON_ALL_FOURS] : limbDoubts;

  let found: Found = new Map(limbs && findTorso(tree, limbs));
  SIDES.forEach((prefix, side) => {
    const arm = isQuadruped ? undefined : (limbs?.arms ?? namedArms)[side];
    addSide(tree, found, side, arm && withRealHand(tree, arm), (limbs?.legs ?? namedLegs)[side]);
    if (arm && limbs) found.set(`${prefix}Shoulder`, findShoulder(tree, limbs.arms, side));
  });
  if (!isHumanoid(inProfileOrder(found))) {
    found = inProfileOrder(found);
    addLoneBones(tree, found, !isQuadruped);
    if (isHumanoid(inProfileOrder(found))) doubts.push(NOT_LINKED);
  }
  if (limbs) doubts.push(...doubtHips(tree, limbs.legs, found.get('Hips')));
  addFace(tree, found);
  if (limbs && areSidesSwapped(tree, limbs, [found.get('LeftToes'), found.get('RightToes')])) {
    found = new Map([...found].map(([bone, joint]) => [otherSide(bone), joint]));
    if (tree.names[limbs.legs[0][0]].side >= 0) doubts.push(SIDES_SWAPPED);
  }
  const bones = [...inProfileOrder(found)].map(([bone, joint]) => [bone, tree.inSkeleton[joint]] as const);
  return { bones: new Map(bones), doubts };
}
