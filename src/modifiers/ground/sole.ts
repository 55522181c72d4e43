// Finds the points of a foot that can touch the ground.
import { footVertices, outlineOf, type FootPoint } from '../../assets/foot-outline.js';
import { invalidArgument } from '../../common/check.js';
import { vec3d } from '../../common/math/index.js';
import { SIDES } from '../../humanoid/profile.js';
import type { Limb } from '../ik/limb.js';
import type { ModifierRig } from '../stack/modifier-rig.js';

/** Values for sole.wgsl's `Probe`. */
export type Probe = { joint: number; offset: number[] };

const MAX_POINTS = 32;
/** With no mesh: points along the sole, as fractions of the way from the ankle to the ball of the foot. */
const ALONG_SOLE = [-0.35, 0.3, 1, 1.4];

/** The given points, or else the outline of the foot's mesh, or else a guess. Sorted by joint. */
export function findSole(
  rig: ModifierRig,
  limb: Limb,
  given: readonly ArrayLike<number>[] | undefined,
  floor: number,
): Probe[] {
  if (given !== undefined && !(Array.isArray(given) && given.length > 0 && given.length <= MAX_POINTS))
    throw invalidArgument(rig.operation, 'sole', `a list of 1 to ${MAX_POINTS} points`, given);
  const matrices = rig.skeleton.names.map(
    (_, joint) => rig.isWithin(limb.tip, joint) && rig.restMatrix(joint),
  );
  const points =
    given?.map((point) => ({ joint: limb.tip, position: rig.vector('each point of sole', point) })) ??
    outlineOf(footVertices(rig.character.meshes, matrices), limb.tip, rig.forward) ??
    guessSole(rig, limb, floor);
  return points
    .sort((a, b) => a.joint - b.joint)
    .map(({ joint, position }) => ({
      joint,
      offset: rig.toJointSpace(joint, vec3d.subtract(Array.from(position), rig.restPosition(joint))),
    }));
}

/** A humanoid's toe joint, if it is on this foot. */
export function findToes(rig: ModifierRig, ankle: number): number | undefined {
  return SIDES.map((side) => rig.skeleton.humanoid.get(`${side}Toes`)).find(
    (toes) => toes !== undefined && rig.isWithin(ankle, toes),
  );
}

/** A line on the floor, under the ankle and the toes. */
function guessSole(rig: ModifierRig, { root, tip }: Limb, floor: number): FootPoint[] {
  const { names } = rig.skeleton;
  const ankle = rig.restPosition(tip);
  const joints = [...names.keys()].filter((joint) => rig.isWithin(tip, joint));
  const offsetOf = (joint: number): Float64Array => vec3d.subtract(rig.restPosition(joint), ankle);
  const spread = (joint: number): number => Math.hypot(offsetOf(joint)[0], offsetOf(joint)[2]);
  const toes = findToes(rig, tip);
  const ball = toes ?? joints.reduce((far, joint) => (spread(joint) > spread(far) ? joint : far));
  // A rest pose need not stand on the floor, but the sole is never far below the foot's joints.
  const lowest = Math.min(...joints.map((joint) => rig.restPosition(joint)[1]));
  const isStanding = lowest - floor < vec3d.distance(rig.restPosition(root), ankle) / 2;
  const height = isStanding ? Math.min(floor, lowest) : lowest;
  const [x, , z] = offsetOf(ball);
  return ALONG_SOLE.map((share) => ({
    joint: share >= 1 ? (toes ?? tip) : tip,
    position: [ankle[0] + x * share, height, ankle[2] + z * share],
  }));
}
