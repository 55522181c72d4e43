import type { Mesh } from '../../assets/mesh.js';
import type { packMorphDeltas } from './morph-deltas.js';
import { entriesOfMesh, type PaletteLayout } from './palette-layout.js';

/** The attributes that tie one mesh's vertices to a palette. Its positions and weights are the mesh's own. */
export interface MeshAttributes {
  /** Four per vertex, for `phalanxSkin`. */
  readonly joints: Uint16Array<ArrayBuffer>;
  /** Two per vertex, for `phalanxMorph`: its first delta in `morphs`, and how many it has. */
  readonly morphRanges: Uint32Array<ArrayBuffer>;
}

/** What the skinning functions need, beside the palette, to draw some meshes. */
export interface VertexData {
  /** In the order of the meshes. */
  readonly meshes: readonly MeshAttributes[];
  /** The content of `phalanxMorphs`, for all of them. Only offsets that are not zero are kept. Never empty. */
  readonly morphs: Float32Array<ArrayBuffer>;
}

export const DELTA_FLOATS = 8;

/** @param packDeltas Undefined for a character without morphs, whose page has not fetched it. */
export function packVertexData(
  layout: PaletteLayout,
  meshes: readonly Mesh[],
  packDeltas: typeof packMorphDeltas | undefined,
): VertexData {
  const attributes = meshes.map((mesh) => {
    const entries = entriesOfMesh(layout, mesh);
    return {
      joints: new Uint16Array(mesh.joints).map((joint) => layout.weightCells + entries[joint]),
      morphRanges: new Uint32Array((mesh.positions.length / 3) * 2),
    };
  });
  return { meshes: attributes, morphs: packDeltas?.(meshes, attributes) ?? new Float32Array(DELTA_FLOATS) };
}
