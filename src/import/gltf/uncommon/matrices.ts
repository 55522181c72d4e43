import { mat4d, quatd, vec3d } from '../../../common/math/index.js';
import type { GltfJson } from '../gltf-json.js';
import type { Transform } from '../node-transform.js';
import { nodeLabel } from '../scene.js';

/** The cosine between two axes past which a matrix counts as sheared. */
const MAX_SHEAR = 1e-3;

/** For a node that states its transform as a matrix. */
export function decompose(json: GltfJson, node: number, matrix: number[]): Transform {
  const axes = [0, 4, 8].map((at) => vec3d.create(matrix[at], matrix[at + 1], matrix[at + 2]));
  const scale = axes.map((axis) => vec3d.length(axis));
  if (!scale.every((length) => Number.isFinite(Math.fround(length)))) {
    throw json.job.damaged(`the matrix of ${nodeLabel(json, node)} is too large`);
  }
  if (vec3d.dot(vec3d.cross(axes[0], axes[1]), axes[2]) < 0) scale[0] = -scale[0];
  axes.forEach((axis, i) => scale[i] !== 0 && vec3d.divScalar(axis, scale[i], axis));
  if (axes.some((axis, i) => Math.abs(vec3d.dot(axis, axes[(i + 1) % 3])) > MAX_SHEAR)) {
    json.job.warn(
      `The matrix of ${nodeLabel(json, node)} is sheared, which glTF forbids. The shear was dropped.`,
    );
  }
  // An axis scaled to nothing has no direction of its own.
  const flattened = scale.indexOf(0);
  if (flattened >= 0) vec3d.cross(axes[(flattened + 1) % 3], axes[(flattened + 2) % 3], axes[flattened]);
  const basis = mat4d.identity();
  if (scale.lastIndexOf(0) === flattened) axes.forEach((axis, i) => basis.set(axis, i * 4));
  return { translation: matrix.slice(12, 15), rotation: quatd.fromMat(basis), scale };
}
