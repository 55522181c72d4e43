import type { Character } from '../../assets/character.js';
import type { Mesh } from '../../assets/mesh.js';
import { matrixAt, modelMatrices } from '../../assets/pose.js';
import type { Skeleton } from '../../assets/skeleton.js';
import { mat4d } from '../../common/math/index.js';

/** How far the meshes extend around each joint. It sets the precision of clip tables and the culling bounds. */
export interface CharacterShape {
  readonly skeleton: Skeleton;
  readonly meshes: readonly Mesh[];
  /**
   * Diagonal of the box around the rest pose, in model space: of the vertices, or without a mesh, of the joints.
   * Above 0.
   */
  readonly size: number;
  /** Per joint, in its own space: the distance to the farthest vertex that it moves, morphs at weight 1 included. */
  readonly skinRadii: Float32Array;
}

const shapesBySkeleton = new WeakMap<Skeleton, CharacterShape[]>();

/** Characters with the same skeleton and meshes get the same object, and so share clip tables. */
export function characterShape({ skeleton, meshes }: Pick<Character, 'skeleton' | 'meshes'>): CharacterShape {
  const known = shapesBySkeleton.get(skeleton) ?? [];
  shapesBySkeleton.set(skeleton, known);
  let shape = known.find(
    (other) => other.meshes.length === meshes.length && other.meshes.every((mesh, i) => mesh === meshes[i]),
  );
  if (!shape) known.push((shape = measure(skeleton, meshes)));
  return shape;
}

function measure(skeleton: Skeleton, meshes: readonly Mesh[]): CharacterShape {
  const rest = modelMatrices(skeleton.parents, skeleton.rest);
  const skinRadii = new Float32Array(skeleton.jointCount);
  const low = [Infinity, Infinity, Infinity];
  const high = [-Infinity, -Infinity, -Infinity];
  const include = (axis: number, value: number): void => {
    low[axis] = Math.min(low[axis], value);
    high[axis] = Math.max(high[axis], value);
  };

  for (const mesh of meshes) {
    const { positions, skin, extraInfluences } = mesh;
    const influenceSets = extraInfluences ? [mesh, extraInfluences] : [mesh];
    const { inverseBinds } = skin;
    const skinning = Array.from(skin.joints, (joint, i) =>
      mat4d.multiply(matrixAt(rest, joint), matrixAt(inverseBinds, i)),
    );
    const bindScales = Array.from(skin.joints, (_, i) =>
      Math.max(...mat4d.getScaling(matrixAt(inverseBinds, i))),
    );
    const morphed = morphDistances(mesh);
    for (let vertex = 0; vertex < morphed.length; vertex++) {
      const heaviest = skinning[mesh.joints[vertex * 4]];
      for (let axis = 0; axis < 3; axis++)
        include(axis, transformAxis(heaviest, axis, positions, vertex * 3));
      for (const { joints, weights } of influenceSets)
        for (let i = vertex * 4; i < vertex * 4 + 4 && weights[i] > 0; i++) {
          let squared = 0;
          for (let axis = 0; axis < 3; axis++)
            squared += transformAxis(inverseBinds, joints[i] * 16 + axis, positions, vertex * 3) ** 2;
          const joint = skin.joints[joints[i]];
          skinRadii[joint] = Math.max(
            skinRadii[joint],
            Math.sqrt(squared) + morphed[vertex] * bindScales[joints[i]],
          );
        }
    }
  }
  if (low[0] === Infinity) {
    for (let joint = 0; joint < skeleton.jointCount; joint++) {
      for (let axis = 0; axis < 3; axis++) include(axis, rest[joint * 16 + 12 + axis]);
    }
  }
  return {
    skeleton,
    meshes,
    size: Math.hypot(...high.map((value, axis) => value - low[axis])) || 1,
    skinRadii,
  };
}

/** One coordinate of a point through a column-major 4x4; `row` is where that coordinate's row starts. */
function transformAxis(matrix: ArrayLike<number>, row: number, points: Float32Array, at: number): number {
  return (
    matrix[row] * points[at] +
    matrix[row + 4] * points[at + 1] +
    matrix[row + 8] * points[at + 2] +
    matrix[row + 12]
  );
}

/** Per vertex, the farthest that all its morphs together can move it. */
function morphDistances({ positions, morphTargets }: Mesh): Float32Array {
  const distances = new Float32Array(positions.length / 3);
  for (const { positions: offsets } of morphTargets) {
    for (let vertex = 0, at = 0; vertex < distances.length; vertex++, at += 3) {
      distances[vertex] += Math.sqrt(offsets[at] ** 2 + offsets[at + 1] ** 2 + offsets[at + 2] ** 2);
    }
  }
  return distances;
}
