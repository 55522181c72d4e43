// Finds the points of a foot that can touch the ground.
import { vec3d } from 'wgpu-matrix';
import { invalidArgument } from '../../common/check.js';
import type { Limb } from '../limb.js';
import type { ModifierRig } from '../stack/modifier-rig.js';

/** Model space at rest, on the ankle or on a joint that hangs on it. */
interface Point {
  readonly joint: number;
  readonly position: ArrayLike<number>;
  /** Of a vertex that other joints move too. */
  readonly isBlended?: boolean;
}

/** Values for foot-placement.wgsl's `Probe`. */
export type Probe = { joint: number; offset: number[] };

const MOST_POINTS = 32;
/**
 * The points taken from a mesh, spaced evenly round from the front: the tread, which meets the floor, the outline from
 * above, which meets a step's edge, and the top of the toe, which leads when the foot points down.
 * `lowness` is how much being low counts against being far out.
 */
const RINGS = [
  { count: 4, lowness: 5 },
  { count: 8, lowness: 0.3 },
  { count: 1, lowness: -1.2 },
];
/** With no mesh: points along the sole, as shares of the way from the ankle to the ball of the foot. */
const ALONG_SOLE = [-0.35, 0.3, 1, 1.4];

/** Those of one joint are together. */
export function findSole(
  rig: ModifierRig,
  limb: Limb,
  given: readonly ArrayLike<number>[] | undefined,
  floor: number,
): Probe[] {
  if (given !== undefined && !(Array.isArray(given) && given.length > 0 && given.length <= MOST_POINTS))
    throw invalidArgument(rig.operation, 'sole', `a list of 1 to ${MOST_POINTS} points`, given);
  const points =
    given?.map((point) => ({ joint: limb.tip, position: rig.vector('each point of sole', point) })) ??
    outlineOf(footVertices(rig, limb.tip), limb.tip, rig.forward) ??
    guessSole(rig, limb, floor);
  return points
    .sort((a, b) => a.joint - b.joint)
    .map(({ joint, position }) => ({
      joint,
      offset: rig.toJointSpace(joint, vec3d.subtract(Array.from(position), rig.restPosition(joint))),
    }));
}

/** The vertices that follow the ankle, or what hangs on it, more than any other joint. */
function footVertices(rig: ModifierRig, ankle: number): Point[] {
  const matrices = rig.skeleton.names.map((_, joint) => rig.isWithin(ankle, joint) && rig.restMatrix(joint));
  const points: Point[] = [];
  for (const { positions, joints, weights, skin } of rig.character.meshes) {
    for (let vertex = 0; vertex < positions.length / 3; vertex++) {
      const entry = joints[vertex * 4];
      const matrix = matrices[skin.joints[entry]];
      if (!matrix) continue;
      const inverseBind = skin.inverseBinds.subarray(entry * 16, entry * 16 + 16);
      const local = vec3d.transformMat4(positions.subarray(vertex * 3, vertex * 3 + 3), inverseBind);
      points.push({
        joint: skin.joints[entry],
        position: vec3d.transformMat4(local, matrix, local),
        isBlended: weights[vertex * 4] < 0.9,
      });
    }
  }
  return points;
}

function outlineOf(vertices: readonly Point[], ankle: number, forward: number[]): Point[] | undefined {
  if (vertices.length === 0) return undefined;
  const front = Math.atan2(forward[0], forward[2]);
  const ringOf = (among: readonly Point[], { count, lowness }: (typeof RINGS)[number]): Point[] =>
    Array.from({ length: among.length > 0 ? count : 0 }, (_, step) => {
      const [x, z] = [Math.sin, Math.cos].map((wave) => wave(front + (2 * Math.PI * step) / count));
      const score = ({ position }: Point): number =>
        position[0] * x + position[2] * z - position[1] * lowness;
      return among.reduce((best, point) => (score(point) > score(best) ? point : best));
    });
  const [tread, ...others] = RINGS.map((ring) => ringOf(vertices, ring));
  // Where the toes bend, the ball of the foot is a corner of its own.
  const ball = ringOf(
    vertices.filter(({ joint, isBlended }) => joint === ankle && !isBlended),
    { ...RINGS[0], count: 1 },
  );
  const middle = [0, 1, 2].map(
    (axis) => tread.reduce((sum, { position }) => sum + position[axis], 0) / tread.length,
  );
  return [...new Set([...tread, ...others.flat(), ...ball]), { joint: ankle, position: middle }];
}

/** A line on the floor, under the ankle and the toes. */
function guessSole(rig: ModifierRig, { root, tip }: Limb, floor: number): Point[] {
  const { names, humanoid } = rig.skeleton;
  const ankle = rig.restPosition(tip);
  const joints = [...names.keys()].filter((joint) => rig.isWithin(tip, joint));
  const offsetOf = (joint: number): Float64Array => vec3d.subtract(rig.restPosition(joint), ankle);
  const spread = (joint: number): number => Math.hypot(offsetOf(joint)[0], offsetOf(joint)[2]);
  const toes = joints.find(
    (joint) => joint === humanoid.get('LeftToes') || joint === humanoid.get('RightToes'),
  );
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
