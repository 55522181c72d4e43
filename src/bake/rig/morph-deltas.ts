import type { Mesh } from '../../assets/mesh.js';
import { weightWord } from './record-addresses.js';
import { DELTA_FLOATS, type MeshAttributes } from './vertex-data.js';

/** Fills each mesh's `morphRanges`, and returns `VertexData.morphs`. */
export function packMorphDeltas(
  meshes: readonly Mesh[],
  attributes: readonly MeshAttributes[],
): Float32Array<ArrayBuffer> {
  let deltaCount = 0;
  attributes.forEach(({ morphRanges }, mesh) =>
    forEachDelta(meshes[mesh], (vertex) => {
      if (morphRanges[vertex * 2 + 1]++ === 0) morphRanges[vertex * 2] = deltaCount;
      deltaCount++;
    }),
  );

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
  return morphs;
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
