import type * as THREE from 'three/webgpu';
import { isSameSurface } from '../geometry/level-materials.js';
import type { Material } from '../index.js';

export interface OriginalMaterial {
  readonly material: THREE.Material;
  /** Whether the mesh's bitangents pointed against those that a crowd derives from its uvs. */
  readonly flipsGreen: boolean;
}

/** By the converted material's `baseColor` array, which its shallow copies share. */
const originals = new WeakMap<object, OriginalMaterial & { converted: Material }>();

/** Notes the three.js material from which `characterFromObject` made a material. */
export function setOriginal(converted: Material, original: OriginalMaterial): void {
  originals.set(converted.baseColor, { ...original, converted });
}

/** A copy that only adds curves, colours or variants has the same original. */
export function originalOf(material: Material): OriginalMaterial | undefined {
  const original = originals.get(material.baseColor);
  return original && isSameSurface(original.converted, material) ? original : undefined;
}
