// Reduces a foot's mesh to the few points that can touch the ground.
import { vec3d } from '../common/math/index.js';
import type { Mesh } from './mesh.js';

/** On the ankle, or on a joint that hangs on it. */
export interface FootPoint {
  readonly joint: number;
  readonly position: ArrayLike<number>;
  /** Of a vertex that other joints move too. */
  readonly isBlended?: boolean;
}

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

/**
 * The vertices that follow a joint of the foot more than any other.
 * @param matrices For each joint of the foot, from its space to one where the foot is flat and +Y is up.
 */
export function footVertices(
  meshes: readonly Mesh[],
  matrices: readonly (number[] | Float64Array | false)[],
): FootPoint[] {
  const points: FootPoint[] = [];
  for (const { positions, joints, weights, skin } of meshes) {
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

/** A dozen or so of a foot's vertices, one of which is about the first to touch the ground at any tilt. */
export function outlineOf(
  vertices: readonly FootPoint[],
  ankle: number,
  forward: number[],
): FootPoint[] | undefined {
  if (vertices.length === 0) return undefined;
  const front = Math.atan2(forward[0], forward[2]);
  const ringOf = (among: readonly FootPoint[], { count, lowness }: (typeof RINGS)[number]): FootPoint[] =>
    Array.from({ length: among.length > 0 ? count : 0 }, (_, step) => {
      const [x, z] = [Math.sin, Math.cos].map((wave) => wave(front + (2 * Math.PI * step) / count));
      const score = ({ position }: FootPoint): number =>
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
