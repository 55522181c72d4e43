// In: a skeleton's arms and legs. Out: the root, hips, spine, neck and head between them.
import { vec3d } from '../../common/math/index.js';
import { best, type Limbs } from '../joint-tree.js';
import { SPINE_BONES } from '../profile.js';
import type { SearchTree } from './search-tree.js';

/** The torso's own measures. Heights are in torso lengths: -1 at the hip joints, 0 at the shoulders. */
interface Torso {
  readonly length: number;
  height(joint: number): number;
  /** How far a joint is from the line through the hips and shoulders, in torso lengths. */
  distanceFromAxis(joint: number): number;
}

function measureTorso(tree: SearchTree, { arms, legs }: Limbs): Torso {
  const shoulders = tree.middle(arms);
  const axis = vec3d.subtract(shoulders, tree.middle(legs));
  const squared = vec3d.lengthSq(axis);
  const offset = (joint: number): Float64Array => vec3d.subtract(tree.positions[joint], shoulders);
  return {
    length: Math.sqrt(squared),
    height: (joint) => vec3d.dot(offset(joint), axis) / squared,
    distanceFromAxis: (joint) => vec3d.length(vec3d.cross(offset(joint), axis)) / squared,
  };
}

/**
 * The arms' common ancestor. In a control rig, where the arms are parented elsewhere, the spine joint just below them.
 */
function findChest(tree: SearchTree, { arms }: Limbs, torso: Torso): number {
  const commonAncestor = tree.commonAncestor(arms[0][0], arms[1][0]);
  const { deforms } = tree.names[arms[0][0]];
  const name = tree.names[commonAncestor];
  const isAboveHips =
    name && (name.part === 'spine' || name.part === 'neck' || torso.height(commonAncestor) > -1);
  if (isAboveHips && name.deforms === deforms) return commonAncestor;
  const named = best(tree.joints, (joint) => {
    const name = tree.names[joint];
    const fits = name.part === 'spine' && name.deforms === deforms && torso.height(joint) < -0.1;
    return fits ? torso.height(joint) : -Infinity;
  });
  return named ?? commonAncestor;
}

function findHead(tree: SearchTree, { arms }: Limbs, torso: Torso, chest: number): number | undefined {
  const named = best(tree.joints, (joint) => {
    const { part, side, isHelper } = tree.names[joint];
    if (part !== 'head' || side >= 0 || isHelper || tree.isWithin(chest, joint)) return -Infinity;
    if (tree.isWithin(joint, chest)) return tree.rank(joint) + 1 - tree.path(chest, joint).length / 50;
    return torso.height(joint) > 0 && tree.names[joint].deforms ? tree.rank(joint) : -Infinity;
  });
  if (named !== undefined) return named;

  // Climb the middle of the body until the face or the hair branches off, or the chain ends.
  const chain: number[] = [];
  for (let joint = chest, steps = 0; steps < 6; steps++) {
    const next = best(tree.children[joint], (child) => {
      const rise = Math.max(...tree.chain(child, 2).map(torso.height));
      const { isEnd, isAccessory, part, side } = tree.names[child];
      const isCentral = rise > Math.max(torso.height(joint), 0) && torso.distanceFromAxis(child) < 0.4;
      const isNamed = (part === 'neck' || (part === 'spine' && tree.names[child].deforms)) && side < 0;
      if (isEnd || isAccessory || part === 'jaw' || part === 'eye') return -Infinity;
      if (!(isCentral || isNamed) || arms.some(([upper]) => tree.isWithin(upper, child))) return -Infinity;
      return Math.min(rise, 0.3) + Math.log(1 + tree.size[child]) / 4 - 2 * torso.distanceFromAxis(child);
    });
    if (next === undefined) break;
    // A joint at the same position as the previous joint is a helper.
    if (chain.length === 0 || tree.distance(joint, next) > torso.length * 0.01) chain.push(next);
    joint = next;
    const branches = tree.children[joint];
    const holdsHead =
      chain.length === 1 &&
      branches.some((child) => tree.children[child].length > Math.max(1, branches.length / 2));
    if (branches.length > 1 && !holdsHead) return chain.at(-1);
  }
  const [last, previous, earlier] = chain.reverse();
  if (previous === undefined || tree.size[last] > 0) return last;
  // A childless last joint marks the top of the head, unless its bone is as short as a neck bone.
  const step = tree.distance(last, previous);
  if (step < torso.length * 0.04) return previous;
  if (tree.names[last].deforms) return last;
  const isNeckStep =
    earlier === undefined
      ? step < torso.length * 0.3
      : step < torso.length * 0.2 && Math.abs(Math.log(step / tree.distance(previous, earlier))) < 0.3;
  return isNeckStep ? last : previous;
}

/** Root, Hips, the spine, Neck and Head, as far as they exist. */
export function findTorso(tree: SearchTree, limbs: Limbs): [string, number | undefined][] {
  const torso = measureTorso(tree, limbs);
  const chest = findChest(tree, limbs, torso);
  const head = chest < 0 ? undefined : findHead(tree, limbs, torso, chest);
  const line = tree.path(-1, head ?? chest);
  const partOf = (joint: number): string | undefined => tree.names[joint]?.part;
  const legLength = tree.length(limbs.legs[0]);
  const fromHipJoints = (joint: number): number =>
    vec3d.distance(tree.positions[joint], tree.middle(limbs.legs)) / legLength;

  const isAbovePelvis = (joint: number, parent = tree.parents[joint]): boolean => {
    if (parent < 0 || partOf(joint) === 'hips' || tree.names[parent].isHelper) return false;
    if (partOf(joint) === 'spine' && partOf(parent) === 'hips') return true;
    return fromHipJoints(parent) < 0.1 && fromHipJoints(joint) > fromHipJoints(parent) + 0.07;
  };

  let hips = tree.commonAncestor(tree.commonAncestor(limbs.legs[0][0], limbs.legs[1][0]), chest);
  if (hips < 0 || (fromHipJoints(hips) > 0.6 && partOf(hips) !== 'hips')) {
    hips = line.find((joint) => joint > hips && joint < chest && fromHipJoints(joint) < 0.3) ?? hips;
  } else if (isAbovePelvis(hips)) {
    // 3ds Max parents the thighs to the first spine bone, and the collar bones to the neck.
    hips = tree.parents[hips];
  }
  if (hips < 0) return [];

  const between = line.filter((joint) => joint > hips && joint !== head);
  const isChestNeck = between.length > 2 && between.at(-1) === chest && torso.height(chest) > -0.02;
  const neck =
    best(between.slice(1), (joint) =>
      partOf(joint) === 'neck' ? -Number(tree.names[joint].isHelper) : -Infinity,
    ) ?? (isChestNeck && partOf(chest) !== 'spine' ? chest : between.find((joint) => joint > chest));
  const back = between.filter((joint) => neck === undefined || (joint < neck && partOf(joint) !== 'neck'));
  const plain = back.filter((joint) => partOf(joint) !== 'hips' && !tree.names[joint].isHelper);
  let spine = plain.length > 0 ? plain : back;
  if (spine.length > 3) spine = [spine[0], spine[spine.length >> 1], spine[spine.length - 1]];

  const above = line.filter((joint) => joint < hips).reverse();
  const root =
    above.find((joint) => partOf(joint) === 'root') ?? above.find((joint) => fromHipJoints(joint) > 0.6);
  return [
    ['Root', root],
    ['Hips', hips],
    ...spine.map((joint, i): [string, number] => [SPINE_BONES[i], joint]),
    ['Neck', neck],
    ['Head', head],
  ];
}
