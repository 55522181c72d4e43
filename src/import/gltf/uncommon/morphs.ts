// Reads morphs: their names, their targets in a primitive, and their weights in a clip.
import type { Track } from '../../../assets/clip.js';
import type { MorphOptions } from '../../../assets/create-skeleton.js';
import type { MorphTarget } from '../../../assets/mesh.js';
import { uniqueNames } from '../../../common/unique-names.js';
import type { LoadJob } from '../../load-job.js';
import type { Channel } from '../clips.js';
import type { PrimitiveReader } from '../geometry.js';
import type { GltfJson } from '../gltf-json.js';
import type { Keys } from '../keys.js';
import type { Model } from '../meshes.js';
import { column } from '../rearrange-keys.js';
import type { Rig } from '../rig.js';
import { nodeLabel } from '../scene.js';
import type { Primitive } from '../schema.js';

/** The morphs of a node that holds a mesh. */
export function nameMorphs(json: GltfJson, node: number, nodeName: string): MorphOptions[] {
  const { mesh, weights } = json.get('nodes', node);
  const { primitives, extras, weights: meshWeights } = json.get('meshes', mesh!);
  const count = primitives.reduce((max, { targets }) => Math.max(max, targets.length), 0);
  json.job.spend('morphs', count);
  // UniVRM names the targets on each primitive.
  const labels = extras.targetNames.length > 0 ? extras.targetNames : primitives[0].extras.targetNames;
  const names = uniqueNames(Array.from({ length: count }, (_, i) => labels[i] || String(i)));
  return names.map((name, i) => ({ name, node: nodeName, weight: (weights ?? meshWeights)[i] ?? 0 }));
}

/** `morph` is an index into the primitive's own targets. */
export async function readMorphTargets(
  job: LoadJob,
  reader: PrimitiveReader,
  primitive: Primitive,
): Promise<MorphTarget[]> {
  const targets: MorphTarget[] = [];
  job.spend('morph targets', primitive.targets.length);
  job.spend('morph offsets', primitive.targets.length * reader.vertexCount);
  for (const [morph, target] of primitive.targets.entries()) {
    let positions = await reader.attribute(target, 'POSITION', [3]);
    const normals = await reader.attribute(target, 'NORMAL', [3]);
    if (normals && !positions) {
      job.spend('bytes of decoded data', normals.byteLength);
      positions = new Float32Array(normals.length);
    }
    if (positions) targets.push({ morph, positions, normals });
  }
  return targets;
}

/** How many morphs a channel of weights moves. If none, it warns. */
export function morphCountOf(
  { json, rig }: Model,
  { node, morph }: Channel,
  warn: (problem: string) => void,
): number | void {
  const count = rig.meshNodes.get(node)?.morphCount ?? 0;
  if (count === 0) return warn('weights for a node with no morph targets were left out');
  if (morph === undefined) return count;
  if (morph < count) return 1;
  warn(`weight ${morph} of ${nodeLabel(json, node)} was left out, since it has ${count} morph targets`);
}

/** A track for each morph that a channel of weights moves. */
export function* morphTracks(rig: Rig, { node, morph }: Channel, keys: Keys): Generator<Track> {
  const { firstMorph, morphCount } = rig.meshNodes.get(node)!;
  const count = morph === undefined ? morphCount : 1;
  for (let offset = 0; offset < count; offset++)
    yield { path: 'morph', target: firstMorph + (morph ?? offset), ...column(keys, offset, count) };
}
