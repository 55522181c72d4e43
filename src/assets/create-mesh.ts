import {
  checkBoolean,
  checkInteger,
  checkNumber,
  checkNumbers,
  checkOptions,
  invalidArgument,
} from '../common/check.js';
import { PhalanxError } from '../common/errors.js';
import { mat4d } from '../common/math/index.js';
import { toNumbers } from '../common/vectors.js';
import { completeMaterial, type Material } from './material.js';
import {
  emptyInfluences,
  keepHeaviest,
  MAX_SKIN_JOINTS,
  rigidInfluences,
  type Influences,
} from './mesh-influences.js';
import type { Mesh, MorphTarget, Skin } from './mesh.js';
import { matrixAt, modelMatrices } from './pose.js';
import { Skeleton } from './skeleton.js';
import type { MeshInput, MorphTargetInput, SkinInput } from './vector-inputs.js';

export interface MorphTargetOptions {
  /** One of the skeleton's morphs: its name, `node/name` or its index. */
  morph: string | number;
  /** xyz offset per vertex at weight 1. */
  positions: ArrayLike<number>;
  /** xyz offset per normal at weight 1. */
  normals?: ArrayLike<number>;
}

export interface SkinOptions {
  /** The skeleton's joints, by name or index, that the values of the mesh's `joints` refer to. */
  joints: ArrayLike<string | number>;
  /** A column-major 4x4 per joint, from the mesh's space to the joint's. Default: bound in the rest pose. */
  inverseBinds?: ArrayLike<number>;
}

/** Give `joints` and `weights` for a skinned mesh, or `joint` for a rigid one. */
export interface MeshOptions {
  skeleton: Skeleton;
  /** Default 'mesh'. */
  name?: string;
  /** xyz per vertex: in model space as bound, or for a rigid mesh in its joint's space. */
  positions: ArrayLike<number>;
  /** xyz per vertex. Without them the mesh is shaded flat. */
  normals?: ArrayLike<number>;
  /** uv per vertex, with v running down the image. */
  uvs?: ArrayLike<number>;
  /** Linear rgb or rgba per vertex. */
  colors?: ArrayLike<number>;
  /** Three per triangle, counter-clockwise seen from outside. Default: the vertices in order. */
  indices?: ArrayLike<number>;
  /** Default: white, rough and opaque. */
  material?: Partial<Material>;
  morphTargets?: readonly MorphTargetOptions[];
  /** The same number of indices into `skin.joints` for every vertex. */
  joints?: ArrayLike<number>;
  /** One per entry of `joints`, none negative. A vertex keeps its heaviest four, scaled to sum to 1, and the next four as `extraInfluences`. */
  weights?: ArrayLike<number>;
  /** Default: all the skeleton's joints in its order, bound in the rest pose. Another mesh's `skin` is shared. */
  skin?: SkinOptions;
  /** The one joint, by name or index, that a rigid mesh is attached to. */
  joint?: string | number;
  /** Whether characters spawn with this part hidden, until `setPartVisible` shows it. Default false. */
  hidden?: boolean;
}

const OPTIONS = [
  ...['skeleton', 'name', 'positions', 'normals', 'uvs', 'colors', 'indices', 'material', 'morphTargets'],
  ...['joints', 'weights', 'skin', 'joint', 'hidden'],
];

/** Meshes that share a Skin object share its matrices on the GPU. */
const restSkins = new WeakMap<Skeleton, Skin>();

/**
 * Builds a mesh in code. The vertex data is copied.
 *
 * @example
 * const sleeve = createMesh({
 *   skeleton: arm,
 *   positions: [0, 0, 0, 0.6, 0, 0, 0.3, 0.1, 0],
 *   joints: [0, 1, 0, 1, 0, 1],
 *   weights: [1, 0, 0, 1, 0.5, 0.5],
 *   material: { baseColor: [1, 0, 0, 1] },
 * });
 */
export function createMesh(options: MeshInput): Mesh {
  checkOptions('createMesh', options, OPTIONS);
  const { skeleton, name = 'mesh', morphTargets = [] } = options;
  if (typeof name !== 'string') throw invalidArgument('createMesh', 'name', 'some text', name);
  const operation = `createMesh "${name}"`;
  if (!(skeleton instanceof Skeleton)) throw invalidArgument(operation, 'skeleton', 'a Skeleton', skeleton);
  const positions = toNumbers(operation, 'positions', options.positions, 'vector3');
  const vertexCount = positions?.length / 3;
  if (!Number.isInteger(vertexCount) || vertexCount === 0) {
    throw invalidArgument(operation, 'positions', 'three numbers for each vertex', options.positions);
  }
  if (!Array.isArray(morphTargets)) throw invalidArgument(operation, 'morphTargets', 'a list', morphTargets);
  const normals = options.normals && toNumbers(operation, 'normals', options.normals, 'vector3', vertexCount);
  const uvs = options.uvs && toNumbers(operation, 'uvs', options.uvs, 'vector2', vertexCount);
  const colors = options.colors && toNumbers(operation, 'colors', options.colors, 'rgba', vertexCount);
  const colorWidth = colors?.length === vertexCount * 3 ? 3 : 4;
  const { skin, joints, weights, extraInfluences } =
    options.joint === undefined
      ? bindToSkin(operation, options, vertexCount)
      : bindToJoint(operation, options, options.joint, vertexCount);
  return {
    name,
    skeleton,
    positions: copyNumbers(operation, 'positions', positions, vertexCount * 3),
    normals: normals && copyNumbers(operation, 'normals', normals, vertexCount * 3),
    uvs: uvs && copyNumbers(operation, 'uvs', uvs, vertexCount * 2),
    colors: colors && toRgba(copyNumbers(operation, 'colors', colors, vertexCount * colorWidth), colorWidth),
    indices: buildIndices(operation, options.indices, vertexCount),
    skin,
    joints,
    weights,
    ...(extraInfluences && { extraInfluences }),
    morphTargets: morphTargets.map((target) => buildMorphTarget(operation, skeleton, target, vertexCount)),
    material: completeMaterial(operation, options.material ?? {}),
    ...(checkBoolean(operation, 'hidden', options.hidden ?? false) && { hidden: true }),
  };
}

/** The skin of a mesh whose vertices are in one joint's space. */
export function rigidSkin(joint: number): Skin {
  return { joints: Uint32Array.of(joint), inverseBinds: new Float32Array(mat4d.identity()) };
}

/** Gives rgb colours an alpha of 1. */
export function toRgba(colors: Float32Array, width: number): Float32Array {
  if (width === 4) return colors;
  const rgba = new Float32Array((colors.length / 3) * 4).fill(1);
  for (let at = 0; at < colors.length; at++) rgba[at + Math.floor(at / 3)] = colors[at];
  return rgba;
}

/** 0, 1, 2 and so on. */
export function countingIndices(count: number): Uint32Array {
  const indices = new Uint32Array(count);
  for (let i = 0; i < count; i++) indices[i] = i;
  return indices;
}

function copyNumbers(
  operation: string,
  what: string,
  values: ArrayLike<number>,
  length: number,
): Float32Array {
  checkNumbers(operation, what, values, length);
  return new Float32Array(values);
}

function buildIndices(
  operation: string,
  given: ArrayLike<number> | undefined,
  vertexCount: number,
): Uint32Array {
  const indices = given ?? countingIndices(vertexCount);
  if (!(indices.length > 0) || indices.length % 3 !== 0) {
    const what = given ? 'the number of indices' : 'without indices, the number of vertices';
    throw invalidArgument(operation, what, 'three for each triangle', indices.length);
  }
  for (let i = 0; i < indices.length; i++)
    checkInteger(operation, 'each index', indices[i], 0, vertexCount - 1);
  return new Uint32Array(indices);
}

function jointIndex(operation: string, skeleton: Skeleton, joint: string | number): number {
  return typeof joint === 'string'
    ? skeleton.joint(joint, operation)
    : checkInteger(operation, 'a joint', joint, 0, skeleton.jointCount - 1);
}

type Binding = Influences & { skin: Skin };

function bindToJoint(
  operation: string,
  options: MeshInput,
  joint: string | number,
  vertexCount: number,
): Binding {
  if (options.joints || options.weights || options.skin) {
    throw new PhalanxError(
      'invalid-argument',
      `${operation}: a rigid mesh on one joint takes no joints, weights or skin. Leave out those, or joint.`,
    );
  }
  return { ...rigidInfluences(vertexCount), skin: rigidSkin(jointIndex(operation, options.skeleton, joint)) };
}

function bindToSkin(operation: string, options: MeshInput, vertexCount: number): Binding {
  const { skeleton, joints, weights } = options;
  if (!joints || !weights) {
    throw new PhalanxError(
      'invalid-argument',
      `${operation}: nothing ties it to the skeleton. Give joints and weights, or joint for a rigid mesh.`,
    );
  }
  const width = joints.length / vertexCount;
  if (!Number.isInteger(width) || width === 0) {
    throw invalidArgument(operation, 'joints', `the same number for each of ${vertexCount} vertices`, joints);
  }
  const skin = options.skin ? buildSkin(operation, skeleton, options.skin) : restSkin(operation, skeleton);
  checkNumbers(operation, 'weights', weights, joints.length);
  for (let vertex = 0; vertex < vertexCount; vertex++) {
    let total = 0;
    for (let at = vertex * width; at < (vertex + 1) * width; at++) {
      checkInteger(operation, 'each of joints', joints[at], 0, skin.joints.length - 1);
      total += checkNumber(operation, 'each weight', weights[at], 0);
    }
    if (total === 0) throw invalidArgument(operation, `the total weight of vertex ${vertex}`, 'above 0', 0);
  }
  const influences = emptyInfluences(vertexCount);
  keepHeaviest([{ joints, weights, width }], skin.joints.length, influences, 0, vertexCount);
  return { ...influences, skin };
}

function restSkin(operation: string, skeleton: Skeleton): Skin {
  const skin = restSkins.get(skeleton) ?? buildSkin(operation, skeleton, { joints: skeleton.names });
  restSkins.set(skeleton, skin);
  return skin;
}

function buildSkin(operation: string, skeleton: Skeleton, options: SkinInput): Skin {
  checkOptions(operation, options, ['joints', 'inverseBinds']);
  checkInteger(operation, 'the number of skin.joints', options.joints?.length, 1, MAX_SKIN_JOINTS);
  const joints = Uint32Array.from(options.joints, (joint) => jointIndex(operation, skeleton, joint));
  if (options.inverseBinds) {
    const inverseBinds = copyNumbers(
      operation,
      'skin.inverseBinds',
      toNumbers(operation, 'skin.inverseBinds', options.inverseBinds, 'matrix', joints.length),
      joints.length * 16,
    );
    const isSkin = options.joints instanceof Uint32Array && options.inverseBinds instanceof Float32Array;
    return isSkin ? (options as Skin) : { joints, inverseBinds };
  }
  const rest = modelMatrices(skeleton.parents, skeleton.rest);
  const inverseBinds = new Float32Array(joints.length * 16);
  joints.forEach((joint, entry) => {
    const inverse = mat4d.inverse(matrixAt(rest, joint));
    if (!inverse.every((value) => Number.isFinite(Math.fround(value)))) {
      throw new PhalanxError(
        'invalid-argument',
        `${operation}: joint "${skeleton.names[joint]}" has a scale of 0 at rest, so nothing can be bound to it there. ` +
          'Give skin.inverseBinds, or leave it out of skin.joints.',
      );
    }
    inverseBinds.set(inverse, entry * 16);
  });
  return { joints, inverseBinds };
}

function buildMorphTarget(
  operation: string,
  skeleton: Skeleton,
  options: MorphTargetInput,
  vertexCount: number,
): MorphTarget {
  checkOptions(operation, options, ['morph', 'positions', 'normals']);
  const morphs =
    typeof options.morph === 'string'
      ? skeleton.morph(options.morph, operation).map((binding) => binding.morph)
      : [checkInteger(operation, 'morph', options.morph, 0, skeleton.morphs.length - 1)];
  if (morphs.length !== 1) {
    throw invalidArgument(
      operation,
      'morph',
      'a name of exactly one morph (try node/name, or an index)',
      options.morph,
    );
  }
  const copy = (field: string, values: MorphTargetInput['positions']): Float32Array => {
    const what = `the ${field} of morph "${options.morph}"`;
    return copyNumbers(operation, what, toNumbers(operation, what, values, 'vector3'), vertexCount * 3);
  };
  return {
    morph: morphs[0],
    positions: copy('positions', options.positions),
    normals: options.normals && copy('normals', options.normals),
  };
}
