// A level's meshes as one list of triangles, in model space at rest, and the way back to meshes.
import { mat4d, vec3d } from '../../common/math/index.js';
import type { Material, Mesh } from '../../index.js';
import { restPositions, restSkinning } from '../rest-positions.js';
import type { Albedo } from './albedo.js';

/** Where one mesh lies in a surface's arrays. */
export interface Section {
  readonly mesh: Mesh;
  /** The same at every level, for the meshes with one name and one material. */
  readonly source: number;
  readonly albedo: Albedo;
  readonly firstVertex: number;
  readonly endVertex: number;
  readonly firstIndex: number;
  readonly endIndex: number;
}

/** The attributes are those of a `Mesh`, but for these differences. */
export interface Surface {
  readonly sections: readonly Section[];
  readonly positions: Float32Array;
  /** Zero where the mesh is shaded flat. */
  readonly normals: Float32Array;
  readonly uvs: Float32Array;
  readonly colors: Float32Array;
  /** Indices into the skeleton. */
  readonly joints: Uint32Array;
  readonly weights: Float32Array;
  readonly indices: Uint32Array;
}

/** @param full The character's own meshes. */
export async function createSurface(
  meshes: readonly Mesh[],
  full: readonly Mesh[],
  albedos: ReadonlyMap<Material, Albedo>,
  pause: () => Promise<void>,
): Promise<Surface> {
  let [vertexCount, indexCount] = [0, 0];
  const sections = meshes.map((mesh) => ({
    mesh,
    source: full.findIndex(({ name, material }) => name === mesh.name && material === mesh.material),
    albedo: albedos.get(mesh.material) as Albedo,
    firstVertex: vertexCount,
    endVertex: (vertexCount += mesh.positions.length / 3),
    firstIndex: indexCount,
    endIndex: (indexCount += mesh.indices.length),
  }));
  const surface: Surface = {
    sections,
    positions: new Float32Array(vertexCount * 3),
    normals: new Float32Array(vertexCount * 3),
    uvs: new Float32Array(vertexCount * 2),
    colors: new Float32Array(vertexCount * 4).fill(1),
    joints: new Uint32Array(vertexCount * 4),
    weights: new Float32Array(vertexCount * 4),
    indices: new Uint32Array(indexCount),
  };
  for (const { mesh, firstVertex, firstIndex } of sections) {
    const { joints, indices, skin } = mesh;
    surface.positions.set(restPositions(mesh), firstVertex * 3);
    if (mesh.normals)
      surface.normals.set(transformNormals(mesh.normals, joints, restSkinning(mesh)), firstVertex * 3);
    surface.uvs.set(mesh.uvs ?? [], firstVertex * 2);
    surface.colors.set(mesh.colors ?? [], firstVertex * 4);
    surface.weights.set(mesh.weights, firstVertex * 4);
    for (let at = 0; at < joints.length; at++) surface.joints[firstVertex * 4 + at] = skin.joints[joints[at]];
    for (let at = 0; at < indices.length; at++) surface.indices[firstIndex + at] = firstVertex + indices[at];
    await pause();
  }
  return surface;
}

/**
 * A section's mesh, with the positions, normals, uvs and colours that the surface has now.
 *
 * @param gain Multiplies the r, g and b of the vertex colours.
 */
export function toMesh(
  surface: Surface,
  { mesh, firstVertex, endVertex }: Section,
  gain?: Float64Array,
): Mesh {
  const own = (values: Float32Array, width: number): Float32Array =>
    values.slice(firstVertex * width, endVertex * width);
  const toMeshSpace = restSkinning(mesh).map((matrix) => mat4d.inverse(matrix));
  const [moved, rest] = [own(surface.positions, 3), restPositions(mesh)];
  const positions = mesh.positions.slice();
  const offset = vec3d.create();
  for (let vertex = 0, at = 0; at < positions.length; vertex++, at += 3) {
    for (let axis = 0; axis < 3; axis++) offset[axis] = moved[at + axis] - rest[at + axis];
    vec3d.transformMat4Upper3x3(offset, toMeshSpace[mesh.joints[vertex * 4]], offset);
    for (let axis = 0; axis < 3; axis++) positions[at + axis] += offset[axis];
  }
  return {
    ...mesh,
    positions,
    normals: mesh.normals && transformNormals(own(surface.normals, 3), mesh.joints, toMeshSpace),
    uvs: mesh.uvs && own(surface.uvs, 2),
    colors: (mesh.colors || gain) && own(surface.colors, 4).map((value, at) => value * (gain?.[at % 4] ?? 1)),
  };
}

/** By the matrix of each vertex's heaviest joint. */
function transformNormals(
  normals: Float32Array,
  joints: Uint16Array,
  matrices: Float64Array[],
): Float32Array {
  const turned = new Float32Array(normals.length);
  const normal = vec3d.create();
  for (let vertex = 0, at = 0; at < normals.length; vertex++, at += 3) {
    vec3d.set(normals[at], normals[at + 1], normals[at + 2], normal);
    vec3d.transformMat4Upper3x3(normal, matrices[joints[vertex * 4]], normal);
    const length = vec3d.length(normal) || 1;
    for (let axis = 0; axis < 3; axis++) turned[at + axis] = normal[axis] / length;
  }
  return turned;
}
