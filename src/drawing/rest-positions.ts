import { mat4d } from 'wgpu-matrix';
import type { Mesh } from '../assets/mesh.js';
import { matrixAt, modelMatrices } from '../assets/pose.js';
import type { Skeleton } from '../assets/skeleton.js';

const restBySkeleton = new WeakMap<Skeleton, Float64Array>();

/** Per joint of the mesh's skin, from the mesh's space to model space in the rest pose. */
export function restSkinning({ skeleton, skin }: Mesh): Float64Array[] {
  const rest = restBySkeleton.get(skeleton) ?? modelMatrices(skeleton.parents, skeleton.rest);
  restBySkeleton.set(skeleton, rest);
  return Array.from(skin.joints, (joint, at) => {
    const matrix = mat4d.multiply(matrixAt(rest, joint), matrixAt(skin.inverseBinds, at));
    // A part that is scaled to nothing at rest, for a clip to bring out, is measured as it is stored.
    return mat4d.determinant(matrix) === 0 ? mat4d.translation(mat4d.getTranslation(matrix)) : matrix;
  });
}

/** Model-space xyz per vertex in the rest pose: the one space in which all of a character's meshes compare. */
export function restPositions(mesh: Mesh): Float32Array {
  const { positions, joints, weights } = mesh;
  const skinning = restSkinning(mesh);
  const placed = new Float32Array(positions.length);
  for (let influence = 0; influence < weights.length; influence++) {
    const matrix = skinning[joints[influence]];
    const at = (influence >> 2) * 3;
    for (let axis = 0; axis < 3; axis++) {
      placed[at + axis] +=
        weights[influence] *
        (matrix[axis] * positions[at] +
          matrix[axis + 4] * positions[at + 1] +
          matrix[axis + 8] * positions[at + 2] +
          matrix[axis + 12]);
    }
  }
  return placed;
}
