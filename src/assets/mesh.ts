import type { Material } from './material.js';
import type { Skeleton } from './skeleton.js';

/** The joints that a mesh is bound to. A rigid mesh has a skin of one joint. */
export interface Skin {
  /** Indices into the skeleton. */
  readonly joints: Uint32Array;
  /** Per entry of `joints`, a column-major 4x4 from the mesh's space to that joint's. */
  readonly inverseBinds: Float32Array;
}

export interface MorphTarget {
  /** Index into `Skeleton.morphs`. */
  readonly morph: number;
  /** xyz offset per vertex at weight 1, applied before skinning. */
  readonly positions: Float32Array;
  readonly normals?: Float32Array;
}

/** The fifth to eighth heaviest joints of each vertex. */
export interface ExtraInfluences {
  /** Four per vertex: indices into `skin.joints`. */
  readonly joints: Uint16Array;
  /** Four per vertex: each joint's share of all eight. The mesh's own `weights` share the rest. */
  readonly weights: Float32Array;
}

/** Triangles of one material. Never changes. */
export interface Mesh {
  /** The node's name in the file. Meshes of one node share it. */
  readonly name: string;
  readonly skeleton: Skeleton;
  /** xyz per vertex. */
  readonly positions: Float32Array;
  /** xyz per vertex. Without them the mesh is shaded flat. */
  readonly normals?: Float32Array;
  /** uv per vertex. */
  readonly uvs?: Float32Array;
  /** Linear rgba per vertex. */
  readonly colors?: Float32Array;
  /** Three per triangle, counter-clockwise seen from outside. */
  readonly indices: Uint32Array;
  readonly skin: Skin;
  /** Four per vertex: indices into `skin.joints`, heaviest first. An unused entry repeats the first. */
  readonly joints: Uint16Array;
  /** Four per vertex, summing to 1. */
  readonly weights: Float32Array;
  /** Only if some vertex has more than four joints. A renderer's `skinning` option draws with them. */
  readonly extraInfluences?: ExtraInfluences;
  readonly morphTargets: readonly MorphTarget[];
  readonly material: Material;
  /** Whether characters spawn with this part hidden, until `setPartVisible` shows it. Default false. */
  readonly hidden?: boolean;
}

/** Parts after this many are always drawn. */
export const MAX_HIDABLE_PARTS = 96;

/** The distinct names of the meshes, in order. */
export function partNames(meshes: readonly Mesh[]): string[] {
  return [...new Set(meshes.map((mesh) => mesh.name))];
}

/** The indices in `partNames` of the parts whose meshes are all `hidden`. */
export function hiddenParts(meshes: readonly Mesh[]): number[] {
  const shown = new Set(partNames(meshes.filter((mesh) => !mesh.hidden)));
  return partNames(meshes).flatMap((name, part) => (shown.has(name) ? [] : part));
}
