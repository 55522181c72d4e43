// Finds a character's legs, the soles of their feet, and their common ancestor.
import { checkOptions, invalidArgument } from '../../common/check.js';
import { SIDES } from '../../humanoid/profile.js';
import { findLimb, LIMB_OPTIONS, type Limb, type LimbOptions } from '../ik/limb.js';
import type { ModifierRig } from '../stack/modifier-rig.js';
import { findSole, type Probe } from './sole.js';

/** `tip` is the ankle. An ankle that does not descend from `middle`, as on rigs made for IK, is moved with the leg. */
export interface LegOptions extends LimbOptions {
  /** Points that can touch the ground, in model space at rest. Default: the lower edge of the foot's mesh. */
  sole?: readonly ArrayLike<number>[];
}

export interface Leg {
  readonly limb: Limb;
  readonly isDetached: boolean;
  readonly sole: readonly Probe[];
}

const MAX_LEGS = 64;

export function findLegs(
  rig: ModifierRig,
  given: readonly (string | LegOptions)[] | undefined,
  floor: number,
): Leg[] {
  if (given === undefined && !rig.skeleton.humanoid.has('LeftFoot'))
    throw rig.error(`${rig.skeleton.name} is not a humanoid. Name its feet in \`legs\`.`);
  const entries = given ?? SIDES.map((side) => `humanoid:${side}Foot`);
  if (!Array.isArray(entries) || entries.length === 0 || entries.length > MAX_LEGS)
    throw invalidArgument(rig.operation, 'legs', `a list of 1 to ${MAX_LEGS} legs`, entries);
  const legs = entries.map((entry: string | LegOptions, index) => {
    const options = typeof entry === 'string' ? { tip: entry } : entry;
    checkOptions(`${rig.operation}: legs[${index}]`, options, [...LIMB_OPTIONS, 'sole']);
    const detached = findDetachedLimb(rig, options);
    const limb = detached ?? findLimb(rig, options);
    return { limb, isDetached: detached !== undefined, sole: findSole(rig, limb, options.sole, floor) };
  });
  for (const { limb } of legs) {
    const other = legs.find((leg) => leg.limb !== limb && rig.isWithin(limb.root, leg.limb.root));
    if (other) {
      throw rig.error(
        `the legs of ${rig.quote(limb.tip)} and ${rig.quote(other.limb.tip)} both turn with ${rig.quote(limb.root)}. Give each a \`root\` of its own.`,
      );
    }
  }
  return legs;
}

/** The lowest joint that is each of these joints or an ancestor of it. -1 if there is none. */
export function commonAncestor(rig: ModifierRig, joints: readonly number[]): number {
  let ancestor = joints[0];
  while (ancestor >= 0 && !joints.every((joint) => rig.isWithin(ancestor, joint)))
    ancestor = rig.skeleton.parents[ancestor];
  return ancestor;
}

/** A leg whose foot does not descend from it. Undefined for an ordinary leg. */
function findDetachedLimb(rig: ModifierRig, options: LimbOptions): Limb | undefined {
  const { humanoid, parents } = rig.skeleton;
  const tip = rig.joint(options.tip, 'tip');
  const side = SIDES.find((side) => humanoid.get(`${side}Foot`) === tip);
  const named = (what: 'root' | 'middle', bone: string): number | undefined =>
    options[what] === undefined ? humanoid.get(`${side}${bone}`) : rig.joint(options[what], what);
  const middle = named('middle', 'LowerLeg');
  if (middle === undefined) return undefined;
  const root = named('root', 'UpperLeg') ?? parents[middle];
  if (root < 0 || root === middle || rig.isWithin(root, tip) || rig.isWithin(tip, root)) return undefined;
  rig.chain(root, middle);
  const bend = rig.direction('bend', options.bend ?? rig.forward);
  return { root, middle, tip, bend: rig.toJointSpace(parents[middle], bend) };
}
