import type * as THREE from 'three/webgpu';
import type { Material } from '../assets/material.js';

export interface HostMaterial {
  readonly material: THREE.Material;
  /** A crowd has none. Without them three.js reads a normal map's green the other way up. */
  readonly hadTangents: boolean;
}

/** The originals of the materials that `characterFromObject` met. */
export const hostMaterials = new WeakMap<Material, HostMaterial>();
