// In: a mesh. Out: its indices, changed to use only the first of any equal vertices.
//
// Some exporters give every corner of every triangle a vertex of its own. Each would be skinned, and the simplifier
// would find no edges. meshoptimizer compares only positions, and `lod: false` does not download it.
import type { Mesh } from '../index.js';

type Attribute = Float32Array | Uint16Array;

/** Vertices are equal if every attribute and every morph is. */
export async function weldedIndices(mesh: Mesh, pause: () => Promise<void>): Promise<Uint32Array> {
  const firstEqual = await findEqualVertices(mesh, pause);
  return mesh.indices.map((vertex) => firstEqual[vertex]);
}

/** Per vertex, the first that is equal to it. */
async function findEqualVertices(mesh: Mesh, pause: () => Promise<void>): Promise<Uint32Array> {
  const { positions, normals, uvs, colors, joints, weights, extraInfluences: extra, morphTargets } = mesh;
  const morphs = morphTargets.flatMap((target) => [target.positions, target.normals]);
  const attributes = [
    positions,
    normals,
    uvs,
    colors,
    joints,
    weights,
    extra?.joints,
    extra?.weights,
    ...morphs,
  ].filter((values) => values !== undefined);
  const count = positions.length / 3;
  const hashes = new Uint32Array(count);
  for (const values of attributes) {
    addToHashes(hashes, values);
    await pause();
  }

  // Open addressing, at most half full.
  const table = new Int32Array(count * 2).fill(-1);
  const firstEqual = new Uint32Array(count);
  const isSame = (a: number, b: number): boolean =>
    hashes[a] === hashes[b] && attributes.every((values) => isSameValue(values, values.length / count, a, b));
  for (let vertex = 0; vertex < count; vertex++) {
    let at = hashes[vertex] % table.length;
    while (table[at] >= 0 && !isSame(table[at], vertex)) at = (at + 1) % table.length;
    if (table[at] < 0) table[at] = vertex;
    firstEqual[vertex] = table[at];
    if (vertex % 4096 === 4095) await pause();
  }
  return firstEqual;
}

const float = new Float32Array(1);
const bits = new Uint32Array(float.buffer);

function addToHashes(hashes: Uint32Array, values: Attribute): void {
  const width = values.length / hashes.length;
  for (let vertex = 0, at = 0; vertex < hashes.length; vertex++) {
    let hash = hashes[vertex];
    for (let i = 0; i < width; i++) {
      // Adding 0 turns -0 into 0.
      float[0] = values[at++] + 0;
      hash = Math.imul(hash ^ bits[0], 0x9e3779b1);
      hash ^= hash >>> 15;
    }
    hashes[vertex] = hash;
  }
}

function isSameValue(values: Attribute, width: number, a: number, b: number): boolean {
  for (let i = 0; i < width; i++) if (values[a * width + i] !== values[b * width + i]) return false;
  return true;
}
