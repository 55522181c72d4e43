import type * as THREE from 'three/webgpu';
import type { Material } from '../assets/material.js';

export interface HostMaterial {
  readonly material: THREE.Material;
  /** Its mesh had tangents that turn a normal map's green the other way from those that a crowd gets from its uvs. */
  readonly flipsGreen: boolean;
}

/** The originals of the materials that `characterFromObject` met. */
export const hostMaterials = new WeakMap<Material, HostMaterial>();
