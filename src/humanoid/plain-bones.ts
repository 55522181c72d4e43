// Finds the bones of a standing humanoid whose names and hierarchy leave nothing to guess, as most files' do. Every page has
// this file. Any other skeleton needs the folder `search`, which gives the same answer for a plain one.
import { vec3d } from '../common/math/index.js';
import { FINGER_NAMES, PALM_NAME, readJointNames } from './joint-names.js';
import { ARM_BONES, fingerBones, FINGERS, inProfileOrder, LEG_BONES, SIDES, SPINE_BONES } from './profile.js';

/** All that detection reads of a skeleton. */
export interface RestJoints {
  readonly names: readonly string[];
  /** Parents come before their children. */
  readonly parents: ArrayLike<number>;
  /** In model space, in any unit. */
  readonly positions: readonly Float64Array[];
}

/** Hips, spine and head, two arms without hands, and two legs. */
export const MIN_BODY_JOINTS = 13;

const TORSO = /^hips(,spine){1,3}(,neck)*,head$/;
const ARM = /^(collar,|shoulder,)?(upperArm|arm),lowerArm(,hand){1,2}$/;
const LEG = /^upperLeg,(lowerLeg|leg),foot(,toes)?$/;

/** Bone name to joint, or undefined if the skeleton is not plain. */
export function findPlainBones({
  names: texts,
  parents,
  positions,
}: RestJoints): Map<string, number> | undefined {
  const names = readJointNames(texts);
  const joints = [...names.keys()].filter((joint) => !names[joint].isHelper);
  const named = (side: number, parts: RegExp): number[] =>
    joints.filter((joint) => names[joint].side === side && parts.test(names[joint].part ?? ''));
  const isChain = (chain: number[], parent = parents[chain[0]]): boolean =>
    chain.every((joint, i) => parents[joint] === (chain[i - 1] ?? parent));
  const partsOf = (chain: number[]): string => chain.map((joint) => names[joint].part).join();
  const offset = (from: number, to: number): Float64Array => vec3d.subtract(positions[to], positions[from]);
  const distance = (a: number, b: number): number => vec3d.length(offset(a, b));
  const found = new Map<string, number | undefined>();
  const assign = (side: string, bones: readonly string[], chain: number[]): void =>
    bones.forEach((bone, i) => found.set(side + bone, chain[i]));

  const torso = named(-1, /hips|spine|neck|head/);
  if (!TORSO.test(partsOf(torso)) || !isChain(torso)) return undefined;
  const [hips, head, spine] = [torso[0], torso.at(-1)!, named(-1, /spine/)];
  assign('', ['Hips', ...SPINE_BONES], [hips, ...spine]);
  assign('', ['Head', 'Neck'], [head, ...named(-1, /neck/)]);
  const legs = [0, 1].map((side) => named(side, /hips|leg|foot|toes/i));

  for (const [side, prefix] of SIDES.entries()) {
    const [arm, leg] = [named(side, /collar|shoulder|arm|hand/i), legs[side]];
    if (!ARM.test(partsOf(arm)) || !LEG.test(partsOf(leg))) return undefined;
    if (!isChain(arm, spine.at(-1)) || !isChain(leg, hips)) return undefined;
    if (/^(collar|shoulder)/.test(partsOf(arm))) found.set(`${prefix}Shoulder`, arm.shift());
    assign(prefix, ARM_BONES, arm);
    assign(prefix, [...LEG_BONES, 'Toes'], leg);

    const hand = arm.at(-1)!;
    const isInHand = new Set([arm[2], hand]);
    for (const joint of names.keys()) if (isInHand.has(parents[joint])) isInHand.add(joint);
    const digits = new Set(joints.filter((joint) => isInHand.has(joint) && joint > hand));
    for (const [finger, pattern] of FINGER_NAMES.entries()) {
      const chain = [...digits].filter((joint) => pattern.test(names[joint].core));
      if (chain.length === 0) continue;
      if (chain.length < 3 || !isChain(chain, hand)) return undefined;
      const [first, second] = chain;
      const isInPalm = PALM_NAME.test(names[first].core) || distance(hand, first) < distance(first, second);
      if (finger > 0 && isInPalm) return undefined;
      assign(prefix, fingerBones(FINGERS[finger]), chain);
      for (const joint of chain) digits.delete(joint);
    }
    // Fingers or toes that no name explains.
    const isUnnamed = (joint: number): boolean =>
      digits.has(parents[joint]) || (leg.length < 4 && parents[joint] === leg[2]);
    if (joints.some(isUnnamed)) return undefined;
  }

  const up = offset(legs[0][2], legs[0][0]);
  const forward = vec3d.cross(offset(legs[1][0], legs[0][0]), up);
  const isStanding = vec3d.angle(up, offset(hips, spine.at(-1)!)) < 0.6;
  const isMirrored = legs[0].length > 3 && !(vec3d.dot(forward, offset(legs[0][2], legs[0][3])) > 0);
  if (!isStanding || isMirrored) return undefined;

  for (const [side, bone] of ['Jaw', 'LeftEye', 'RightEye'].entries()) {
    const candidates = named(side - 1, side > 0 ? /eye/ : /jaw/);
    if (candidates.length > 1 || !isChain(candidates, head)) return undefined;
    found.set(bone, candidates[0]);
  }
  const above = [];
  for (let joint = parents[hips]; joint >= 0; joint = parents[joint]) above.push(joint);
  const root =
    above.find((joint) => names[joint].part === 'root') ??
    above.find((joint) => distance(joint, legs[0][0]) > 0.6 * vec3d.length(up));
  return inProfileOrder(found.set('Root', root));
}
