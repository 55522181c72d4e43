import type * as THREE from 'three/webgpu';
import type { Material } from '../index.js';

export interface OriginalMaterial {
  readonly material: THREE.Material;
  /** Whether the mesh's bitangents pointed against those that a crowd derives from its uvs. */
  readonly flipsGreen: boolean;
}

/** For each material that `characterFromObject` made, the three.js material that it came from. */
export const originalMaterials = new WeakMap<Material, OriginalMaterial>();
