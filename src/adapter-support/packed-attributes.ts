// In: the vertex arrays of a batch or of a LOD mesh. Out: each in the smallest format that shows no loss, and the
// cheapest function that skins them.
//
// The GPU expands every format as it fetches, so a shader, a user's included, reads the values that it always would.
// Positions stay floats: on a grid, a large mesh would lose its detail, and two meshes would crack apart at their seam.
import fineSkinningWgsl from '../../shaders/adapter-support/fine-skinning.wgsl?raw';
import type { Batch } from '../geometry/index.js';

/** The functions of `FINE_SKINNING_WGSL`, for the `skinning` option. */
export const FINE_SKIN_FUNCTIONS = ['phalanxSkinEight', 'phalanxSkinDual', 'phalanxSkinDualEight'] as const;
export const FINE_SKINNING_WGSL: string = fineSkinningWgsl;

/** Each takes `(record, joints, weights, vertex)`. The first three are in `drawing.wgsl`. */
export const SKIN_FUNCTIONS = [
  'phalanxSkin',
  'phalanxSkinTwo',
  'phalanxSkinOne',
  ...FINE_SKIN_FUNCTIONS,
] as const;
export type SkinFunction = (typeof SKIN_FUNCTIONS)[number];

export interface PackedAttribute {
  readonly values: Float32Array | Uint32Array | Uint16Array | Int16Array | Uint8Array;
  /** How many of a vertex's values the shader reads. */
  readonly size: number;
  /** Values from one vertex to the next. They fill whole 4-byte words. */
  readonly stride: number;
  /** Whether the integers stand for fractions of 1. */
  readonly normalized: boolean;
}

export interface PackedAttributes {
  readonly skin: SkinFunction;
  readonly indices: Uint16Array<ArrayBuffer> | Uint32Array<ArrayBuffer>;
  readonly position: PackedAttribute;
  readonly joints: PackedAttribute;
  /** Undefined for a rigid mesh. */
  readonly weights: PackedAttribute | undefined;
  readonly morphRange: PackedAttribute | undefined;
  readonly normal: PackedAttribute | undefined;
  readonly uv: PackedAttribute | undefined;
  readonly color: PackedAttribute | undefined;
}

type VertexArrays = Omit<Batch, 'level' | 'material' | 'parts'>;

const MAX_UINT8 = 0xff;
const MAX_UINT12 = 0xfff;
const MAX_INT16 = 0x7fff;
export const MAX_UINT16 = 0xffff;

export function packAttributes(arrays: VertexArrays): PackedAttributes {
  const { positions, normals, uvs, colors, morphRanges, indices } = arrays;
  return {
    ...(arrays.skinning?.influences === 8 ? packEight(arrays) : packFour(arrays)),
    indices: positions.length / 3 <= MAX_UINT16 ? new Uint16Array(indices) : indices,
    position: unpacked(positions, 3),
    morphRange: morphRanges && unpacked(morphRanges, 2),
    normal: normals && packNormals(normals),
    uv: uvs && packFractions(uvs, 2),
    color: colors && packFractions(colors, 4),
  };
}

export function unpacked(values: PackedAttribute['values'], size: number): PackedAttribute {
  return { values, size, stride: size, normalized: false };
}

export function isFineSkin(name: string): boolean {
  return (FINE_SKIN_FUNCTIONS as readonly string[]).includes(name);
}

type PackedSkin = Pick<PackedAttributes, 'skin' | 'joints' | 'weights'>;

function packFour({ joints, weights, skinning }: VertexArrays): PackedSkin {
  const influences = countInfluences(weights);
  if (influences === 1) return { skin: 'phalanxSkinOne', joints: packJoints(joints), weights: undefined };
  // All four, since a shader reads a missing fourth component as 1.
  if (skinning?.dualQuaternion)
    return { skin: 'phalanxSkinDual', joints: packJoints(joints), weights: packWeights(weights, 4) };
  const skin = influences === 2 ? 'phalanxSkinTwo' : 'phalanxSkin';
  return { skin, joints: packJoints(joints), weights: packWeights(weights, influences) };
}

/**
 * Two influences share each component, since the adapters have no vertex buffer to spare. Joints take 16 bits each. Weights take
 * 12, so that a float holds two exactly.
 */
function packEight(arrays: VertexArrays): PackedSkin {
  const { joints, weights, extraJoints, extraWeights, skinning } = arrays;
  if (!extraJoints || !extraWeights) return packFour(arrays);
  const packedWeights = new Float32Array(weights.length);
  for (let first = 0; first < weights.length; first += 4) {
    const share = 1 - extraWeights.subarray(first, first + 4).reduce((sum, weight) => sum + weight);
    let unspent = MAX_UINT12;
    for (let at = first; at < first + 4; at++) {
      const own = Math.round(weights[at] * share * MAX_UINT12);
      const extra = Math.round(extraWeights[at] * MAX_UINT12);
      packedWeights[at] = own | (extra << 12);
      unspent -= own + extra;
    }
    packedWeights[first] += unspent;
  }
  return {
    skin: skinning?.dualQuaternion ? 'phalanxSkinDualEight' : 'phalanxSkinEight',
    joints: unpacked(
      Uint32Array.from(joints, (joint, at) => joint | (extraJoints[at] << 16)),
      4,
    ),
    weights: unpacked(packedWeights, 4),
  };
}

/** 1, 2 or 4: enough for every vertex. Weights come heaviest first. */
function countInfluences(weights: Float32Array): number {
  let influences = 1;
  for (let at = 0; at < weights.length; at += 4) {
    if (Math.round(weights[at + 2] * MAX_UINT16) > 0) return 4;
    if (Math.round(weights[at + 1] * MAX_UINT16) > 0) influences = 2;
  }
  return influences;
}

function packJoints(joints: Uint16Array): PackedAttribute {
  return unpacked(joints.every((joint) => joint <= MAX_UINT8) ? new Uint8Array(joints) : joints, 4);
}

/** The heaviest weight takes up the rounding, since a sum other than 1 would scale the vertex about the model's origin. */
function packWeights(weights: Float32Array, size: number): PackedAttribute {
  const values = new Uint16Array((weights.length / 4) * size);
  for (let from = 0, to = 0; from < weights.length; from += 4, to += size) {
    values[to] = MAX_UINT16;
    for (let influence = 1; influence < size; influence++) {
      values[to + influence] = Math.round(weights[from + influence] * MAX_UINT16);
      values[to] -= values[to + influence];
    }
  }
  return { values, size, stride: size, normalized: true };
}

/** Normals far from unit length stay floats. They cannot be scaled, since morphs add to them. */
function packNormals(normals: Float32Array): PackedAttribute {
  const values = new Int16Array((normals.length / 3) * 4);
  for (let from = 0, to = 0; from < normals.length; from += 3, to += 4) {
    const squaredLength = normals[from] ** 2 + normals[from + 1] ** 2 + normals[from + 2] ** 2;
    if (squaredLength !== 0 && Math.abs(squaredLength - 1) > 0.1) return unpacked(normals, 3);
    for (let axis = 0; axis < 3; axis++)
      values[to + axis] = Math.round(Math.min(Math.max(normals[from + axis], -1), 1) * MAX_INT16);
  }
  return { values, size: 3, stride: 4, normalized: true };
}

/** Floats, unless all lie from 0 to 1. They are rounded up, so that a uv on the edge of a texel stays in that texel. */
function packFractions(fractions: Float32Array, size: number): PackedAttribute {
  const values = new Uint16Array(fractions.length);
  for (let at = 0; at < fractions.length; at++) {
    if (!(fractions[at] >= 0 && fractions[at] <= 1)) return unpacked(fractions, size);
    values[at] = Math.ceil(fractions[at] * MAX_UINT16);
  }
  return { values, size, stride: size, normalized: true };
}
