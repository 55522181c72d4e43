// Reduces a foot's mesh to the few points that can touch the ground.
import { vec3d } from '../common/math/index.js';
import type { Mesh } from './mesh.js';

/** A point on the ankle joint, or on a descendant of it. */
export interface FootPoint {
  readonly joint: number;
  readonly position: ArrayLike<number>;
  /** True for a vertex that other joints move too. */
  readonly isBlended?: boolean;
}

/**
 * Three rings of points are taken from a mesh, each spaced evenly around the foot from the front:
 * the tread, which meets the floor; the outline seen from above, which meets a step's edge; and the top of the toe,
 * which touches first when the foot points down.
 * In each direction, the vertex with the greatest (distance outward - height × `heightPenalty`) is chosen.
 */
const RINGS = [
  { count: 4, heightPenalty: 5 },
  { count: 8, heightPenalty: 0.3 },
  { count: 1, heightPenalty: -1.2 },
];

/**
 * The vertices whose heaviest joint belongs to the foot. Hidden meshes, such as boots that are not worn, do not count.
 * @param matrices For each joint of the foot, from its space to a space in which the foot is flat and +Y is up.
 */
export function footVertices(
  meshes: readonly Mesh[],
  matrices: readonly (number[] | Float64Array | false)[],
): FootPoint[] {
  const points: FootPoint[] = [];
  for (const { positions, joints, weights, skin } of meshes.filter(({ hidden }) => !hidden)) {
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

/** About a dozen of a foot's vertices. At any tilt, one of them is close to the first to touch the ground. */
export function outlineOf(
  vertices: readonly FootPoint[],
  ankle: number,
  forward: number[],
): FootPoint[] | undefined {
  if (vertices.length === 0) return undefined;
  const front = Math.atan2(forward[0], forward[2]);
  const ringOf = (
    among: readonly FootPoint[],
    { count, heightPenalty }: (typeof RINGS)[number],
  ): FootPoint[] =>
    Array.from({ length: among.length > 0 ? count : 0 }, (_, step) => {
      const [x, z] = [Math.sin, Math.cos].map((wave) => wave(front + (2 * Math.PI * step) / count));
      const score = ({ position }: FootPoint): number =>
        position[0] * x + position[2] * z - position[1] * heightPenalty;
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
