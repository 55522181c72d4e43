import type { Mesh } from '../../assets/mesh.js';
import { entriesOfMesh, type PaletteLayout } from './palette-layout.js';
import { weightWord } from './record-layout.js';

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

const DELTA_FLOATS = 8;

export function packVertexData(layout: PaletteLayout, meshes: readonly Mesh[]): VertexData {
  let deltaCount = 0;
  const attributes = meshes.map((mesh) => {
    const entries = entriesOfMesh(layout, mesh);
    const morphRanges = new Uint32Array((mesh.positions.length / 3) * 2);
    forEachDelta(mesh, (vertex) => {
      if (morphRanges[vertex * 2 + 1]++ === 0) morphRanges[vertex * 2] = deltaCount;
      deltaCount++;
    });
    return {
      joints: new Uint16Array(mesh.joints).map((joint) => layout.weightCells + entries[joint]),
      morphRanges,
    };
  });

  const morphs = new Float32Array(Math.max(deltaCount, 1) * DELTA_FLOATS);
  let at = 0;
  for (const mesh of meshes) {
    forEachDelta(mesh, (vertex, { morph, positions, normals }) => {
      for (let axis = 0; axis < 3; axis++) {
        morphs[at + axis] = positions[vertex * 3 + axis];
        morphs[at + 4 + axis] = normals ? normals[vertex * 3 + axis] : 0;
      }
      morphs[at + 3] = weightWord(morph);
      at += DELTA_FLOATS;
    });
  }
  return { meshes: attributes, morphs };
}

function forEachDelta(
  mesh: Mesh,
  visit: (vertex: number, target: Mesh['morphTargets'][number]) => void,
): void {
  const isSet = (values: Float32Array | undefined, at: number): boolean =>
    values !== undefined && (values[at] !== 0 || values[at + 1] !== 0 || values[at + 2] !== 0);
  for (let at = 0; at < mesh.positions.length; at += 3) {
    for (const target of mesh.morphTargets)
      if (isSet(target.positions, at) || isSet(target.normals, at)) visit(at / 3, target);
  }
}
