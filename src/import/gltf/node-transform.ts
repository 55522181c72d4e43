import type { GltfJson } from './gltf-json.js';
import { nodeLabel } from './scene.js';

export interface Transform {
  readonly translation: ArrayLike<number>;
  readonly rotation: ArrayLike<number>;
  readonly scale: ArrayLike<number>;
}

/** A node's transform in its parent's space. */
export async function nodeTransform(json: GltfJson, node: number): Promise<Transform> {
  const { matrix, translation, rotation, scale } = json.get('nodes', node);
  if (matrix) return (await json.uncommon()).decompose(json, node, matrix);
  if (Math.hypot(...rotation) > 0) return { translation, rotation, scale };
  json.job.warn(`The rotation of ${nodeLabel(json, node)} is all zeros, and was read as no rotation.`);
  return { translation, rotation: [0, 0, 0, 1], scale };
}
