import { humanoidProfile } from '../../humanoid/profile.js';
import type { GltfJson } from '../gltf/gltf-json.js';
import { quote } from '../load-job.js';

/** Humanoid bone name, as in the profile, to node. `bones` uses VRM's names. */
export function readHumanoid(
  json: GltfJson,
  bones: readonly (readonly [string, number | undefined])[],
): Map<string, number> {
  // VRM 0.x, and early drafts of 1.0, count the thumb's bones from one further out.
  const hasOldThumbs =
    (json.extension('VRM') && !json.extension('VRMC_vrm')) ||
    bones.some(([bone]) => bone.endsWith('ThumbIntermediate'));
  const nodes = new Map<string, number>();
  const taken = new Set<number>();
  for (const [fileName, node] of bones) {
    if (node === undefined) continue;
    let bone = fileName.charAt(0).toUpperCase() + fileName.slice(1);
    if (hasOldThumbs)
      bone = bone.replace('ThumbProximal', 'ThumbMetacarpal').replace('ThumbIntermediate', 'ThumbProximal');
    const isKnown = humanoidProfile.bones.some(({ name }) => name === bone);
    if (!isKnown || !json.has('nodes', node) || nodes.has(bone) || taken.has(node)) {
      json.job.warn(
        `The humanoid bone ${quote(fileName)} is unknown, repeated or has no node, and was left out.`,
      );
      continue;
    }
    nodes.set(bone, node);
    taken.add(node);
  }
  return nodes;
}
