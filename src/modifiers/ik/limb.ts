// In: a limb's options. Out: its three joints and its bend direction, for twoBoneIk and footPlacement.
import { vec3d } from '../../common/math/index.js';
import type { ModifierRig } from '../stack/modifier-rig.js';

export interface LimbOptions {
  /** The joint that reaches: a hand or a foot. */
  tip: string;
  /** The elbow or knee. Default: the humanoid's, for a hand or a foot, or else the tip's parent. */
  middle?: string;
  /** The shoulder or hip. Default: the humanoid's, or else the middle joint's parent. */
  root?: string;
  /**
   * Which way the middle joint points when a straight limb has to bend, in model space at rest. Default: forward
   * for a humanoid's knee, backward for its elbow, or else the way that it is bent at rest, or else forward.
   */
  bend?: ArrayLike<number>;
}

export const LIMB_OPTIONS = ['tip', 'middle', 'root', 'bend'] as const;

/** Values for two-bone-solver.wgsl's `Limb`. */
export type Limb = { root: number; middle: number; tip: number; bend: number[] };

/** `bend` is 1 where the middle joint points forward, and -1 where it points backward. */
const HUMANOID_LIMBS = [
  { tip: 'LeftHand', middle: 'LeftLowerArm', root: 'LeftUpperArm', bend: -1 },
  { tip: 'LeftFoot', middle: 'LeftLowerLeg', root: 'LeftUpperLeg', bend: 1 },
  { tip: 'RightHand', middle: 'RightLowerArm', root: 'RightUpperArm', bend: -1 },
  { tip: 'RightFoot', middle: 'RightLowerLeg', root: 'RightUpperLeg', bend: 1 },
];

/** A fraction of the limb's length. A rest pose that is bent by less gives no bend direction. */
const MIN_REST_BEND = 0.002;

/** Finds a limb's three joints. Joints between them, such as twist bones, stay rigid. */
export function findLimb(rig: ModifierRig, options: LimbOptions): Limb {
  const { parents, humanoid } = rig.skeleton;
  const tip = rig.joint(options.tip, 'tip');
  const known = HUMANOID_LIMBS.find((limb) => humanoid.get(limb.tip) === tip);
  const [usualMiddle, usualRoot] = known ? [humanoid.get(known.middle), humanoid.get(known.root)] : [];
  const middle =
    options.middle === undefined ? (usualMiddle ?? parents[tip]) : rig.joint(options.middle, 'middle');
  const aboveMiddle = (middle === usualMiddle ? usualRoot : undefined) ?? parents[middle] ?? -1;
  const root = options.root === undefined ? aboveMiddle : rig.joint(options.root, 'root');
  if (root < 0 || middle < 0) {
    throw rig.error(
      `${rig.quote(tip)} has no grandparent, and a limb needs two bones. Name a tip farther out.`,
    );
  }
  if (rig.chain(middle, tip).length < 2 || rig.chain(root, middle).length < 2) {
    throw rig.error(
      `${rig.quote(root)}, ${rig.quote(middle)} and ${rig.quote(tip)} are not three joints. Name a root, a middle and a tip that differ.`,
    );
  }
  let bend: ArrayLike<number>;
  if (options.bend !== undefined) bend = rig.direction('bend', options.bend);
  else if (known) bend = vec3d.scale(rig.forward, known.bend);
  else bend = restBend(rig, root, middle, tip) ?? rig.forward;
  return { root, middle, tip, bend: rig.toJointSpace(parents[middle], bend) };
}

/** Whether other joints lie between the limb's three. The value of two-bone-solver.wgsl's HAS_RIGID_JOINTS. */
export function hasRigidJoints({ skeleton: { parents } }: ModifierRig, { root, middle, tip }: Limb): boolean {
  return parents[tip] !== middle || parents[middle] !== root;
}

function restBend(rig: ModifierRig, ...joints: number[]): Float64Array | undefined {
  const [root, middle, tip] = joints.map((joint) => rig.restPosition(joint));
  const upper = vec3d.subtract(middle, root);
  const line = vec3d.normalize(vec3d.subtract(tip, root));
  const bend = vec3d.addScaled(upper, line, -vec3d.dot(upper, line));
  const length = vec3d.length(upper) + vec3d.distance(middle, tip);
  return vec3d.length(bend) > MIN_REST_BEND * length ? bend : undefined;
}
