import { cached } from '../common/cached.js';
import { mat4d } from '../common/math/index.js';
import type { Mesh, Skeleton } from '../index.js';

const restBySkeleton = new WeakMap<Skeleton, Float64Array[]>();

/** Each joint's model-space matrix in the rest pose. A skeleton lists parents before their children. */
export function restMatrices(skeleton: Skeleton): Float64Array[] {
  return cached(restBySkeleton, skeleton, () => modelMatrices(skeleton, skeleton.rest.rotations));
}

/** Each joint's model-space matrix, with these local rotations and the rest pose's translations and scales. */
export function modelMatrices({ parents, rest }: Skeleton, rotations: Float32Array): Float64Array[] {
  const matrices: Float64Array[] = [];
  for (const [joint, parent] of parents.entries()) {
    const rotation = mat4d.fromQuat(rotations.subarray(joint * 4, joint * 4 + 4));
    const local = mat4d.scale(rotation, rest.scales.subarray(joint * 3, joint * 3 + 3));
    local.set(rest.translations.subarray(joint * 3, joint * 3 + 3), 12);
    matrices.push(parent < 0 ? local : mat4d.multiply(matrices[parent], local));
  }
  return matrices;
}

/** Per joint of the mesh's skin, from the mesh's space to model space in the rest pose. */
export function restSkinning({ skeleton, skin }: Mesh): Float64Array[] {
  const rest = restMatrices(skeleton);
  return Array.from(skin.joints, (joint, at) => {
    const matrix = mat4d.multiply(rest[joint], skin.inverseBinds.subarray(at * 16, at * 16 + 16));
    // A part with a scale of 0 at rest, which some clip scales up, is measured at its stored size.
    return mat4d.determinant(matrix) === 0 ? mat4d.translation(mat4d.getTranslation(matrix)) : matrix;
  });
}

/** Model-space xyz per vertex in the rest pose: the space that all of a character's meshes share. */
export function restPositions(mesh: Mesh): Float32Array {
  const { positions, joints, weights } = mesh;
  const skinning = restSkinning(mesh);
  const skinned = new Float32Array(positions.length);
  for (let influence = 0; influence < weights.length; influence++) {
    if (weights[influence] === 0) continue;
    const matrix = skinning[joints[influence]];
    const at = (influence >> 2) * 3;
    for (let axis = 0; axis < 3; axis++) {
      skinned[at + axis] +=
        weights[influence] *
        (matrix[axis] * positions[at] +
          matrix[axis + 4] * positions[at + 1] +
          matrix[axis + 8] * positions[at + 2] +
          matrix[axis + 12]);
    }
  }
  return skinned;
}
