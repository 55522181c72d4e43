// Finds a character's legs, the soles of their feet, and the joint that carries them all.
import { vec3d } from 'wgpu-matrix';
import { checkOptions, invalidArgument } from '../../common/check.js';
import { findLimb, LIMB_OPTIONS, type Limb, type LimbOptions } from '../limb.js';
import type { ModifierRig } from '../stack/modifier-rig.js';

/** `tip` is the ankle. Where it does not hang on `middle`, as on rigs made for IK, it is moved with the leg. */
export interface LegOptions extends LimbOptions {
  /** The back of the sole, in model space at rest. Default: on the floor, a little behind the ankle. */
  heel?: ArrayLike<number>;
  /** The front of the sole. Default: on the floor, a little past the joints that hang on the ankle. */
  toe?: ArrayLike<number>;
}

/** Values for foot-placement.wgsl's `Leg`. */
export type Leg = { limb: Limb; isDetached: boolean; heel: number[]; toe: number[] };

const SIDES = ['Left', 'Right'];
const MOST_LEGS = 64;
/** Where the sole's ends lie, as shares of the way from the ankle to the ball of the foot. */
const SOLE = { heel: -0.35, toe: 1.4 };

export function findLegs(
  rig: ModifierRig,
  given: readonly (string | LegOptions)[] | undefined,
  floor: number,
): Leg[] {
  if (given === undefined && !rig.skeleton.humanoid.has('LeftFoot'))
    throw rig.error(`${rig.skeleton.name} is not a humanoid. Name its feet in \`legs\`.`);
  const entries = given ?? SIDES.map((side) => `humanoid:${side}Foot`);
  if (!Array.isArray(entries) || entries.length === 0 || entries.length > MOST_LEGS)
    throw invalidArgument(rig.operation, 'legs', `a list of 1 to ${MOST_LEGS} legs`, entries);
  const legs = entries.map((entry: string | LegOptions, index) => {
    const options = typeof entry === 'string' ? { tip: entry } : entry;
    checkOptions(`${rig.operation}: legs[${index}]`, options, [...LIMB_OPTIONS, 'heel', 'toe']);
    const detached = findDetachedLimb(rig, options);
    const limb = detached ?? findLimb(rig, options);
    return { limb, isDetached: detached !== undefined, ...findSole(rig, limb, options, floor) };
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

/** The lowest joint that all of these hang on, or are. -1 if there is none. */
export function commonAncestor(rig: ModifierRig, joints: readonly number[]): number {
  let ancestor = joints[0];
  while (ancestor >= 0 && !joints.every((joint) => rig.isWithin(ancestor, joint)))
    ancestor = rig.skeleton.parents[ancestor];
  return ancestor;
}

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

function findSole(
  rig: ModifierRig,
  limb: Limb,
  options: LegOptions,
  floor: number,
): Pick<Leg, 'heel' | 'toe'> {
  const ankle = rig.restPosition(limb.tip);
  const offsets = rig.skeleton.names.flatMap((_, joint) =>
    rig.isWithin(limb.tip, joint) ? [vec3d.subtract(rig.restPosition(joint), ankle)] : [],
  );
  const balls = offsets.filter((_, index) => index > 0);
  const toes = SIDES.map((side) => rig.skeleton.humanoid.get(`${side}Toes`) ?? -1).find(
    (joint) => joint >= 0 && rig.isWithin(limb.tip, joint),
  );
  const spread = ([x, , z]: Float64Array): number => Math.hypot(x, z);
  const ball =
    toes === undefined
      ? balls.reduce((far, offset) => (spread(offset) > spread(far) ? offset : far), offsets[0])
      : vec3d.subtract(rig.restPosition(toes), ankle);
  // A rest pose need not stand on the floor, but the sole is never far below the foot's joints.
  const lowest = Math.min(...offsets.map(([, y]) => y));
  const deepest = lowest - vec3d.distance(rig.restPosition(limb.root), ankle) / 2;
  const depth = floor - ankle[1] < deepest ? lowest : Math.min(floor - ankle[1], lowest);
  const end = (name: 'heel' | 'toe'): number[] =>
    rig.toJointSpace(
      limb.tip,
      options[name] === undefined
        ? [ball[0] * SOLE[name], depth, ball[2] * SOLE[name]]
        : vec3d.subtract(rig.vector(name, options[name]), ankle),
    );
  return { heel: end('heel'), toe: end('toe') };
}
