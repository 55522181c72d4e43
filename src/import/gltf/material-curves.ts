// The `MaterialCurve`s that take a material's property from its value in the file to another. Animation pointers and
// VRM's material binds share them.
import type { Material, MaterialCurve } from '../../assets/material.js';
import type { GltfJson } from './gltf-json.js';
import type { Materials } from './materials.js';
import { parseReference } from './textures.js';

/** A material's textures, by their keys in the file, in the order in which one is chosen to stand for all. */
const TEXTURE_KEYS = [
  'baseColorTexture',
  'diffuseTexture',
  'emissiveTexture',
  'normalTexture',
  'metallicRoughnessTexture',
] as const;

export interface UvTransform {
  readonly offset: readonly number[];
  readonly scale: readonly number[];
}

/** Our UV curves move all textures of a material together. This gives the one that they follow, with its transform. */
export function mainTexture(json: GltfJson, index: number): UvTransform & { key: string | undefined } {
  const material = json.get('materials', index);
  const references: Record<string, unknown> = {
    baseColorTexture: material.pbrMetallicRoughness.baseColorTexture,
    diffuseTexture: material.extensions.KHR_materials_pbrSpecularGlossiness?.diffuseTexture,
    emissiveTexture: material.emissiveTexture,
    normalTexture: material.normalTexture,
    metallicRoughnessTexture: material.pbrMetallicRoughness.metallicRoughnessTexture,
  };
  const key = TEXTURE_KEYS.find((each) => parseReference(references[each]));
  const transform = key && parseReference(references[key])!.extensions.KHR_texture_transform;
  return { key, offset: transform?.offset ?? [0, 0], scale: transform?.scale ?? [1, 1] };
}

/**
 * For each unit of a curve, adds `change` to the scale of a texture's own transform. 'uvScale' comes after that transform,
 * so it is relative to the scale, and also scales the offset, which the second curve undoes.
 */
export function uvScaleCurves(
  source: Pick<MaterialCurve, 'curve' | 'from'>,
  { offset, scale }: UvTransform,
  change: readonly number[],
): MaterialCurve[] {
  const amount = change.map((value, axis) => (scale[axis] === 0 ? 0 : value / scale[axis]));
  return [
    { ...source, property: 'uvScale', amount },
    { ...source, property: 'uvOffset', amount: amount.map((value, axis) => -value * offset[axis]) },
  ];
}

/** Adds curves to a material that a mesh uses, leaving out those that would change nothing. */
export async function attachCurves(
  json: GltfJson,
  materials: Materials,
  index: number,
  curvesOf: (material: Material) => MaterialCurve[],
): Promise<void> {
  const material = (await materials.surfaces.get(index))?.material;
  if (!material) return;
  const added = curvesOf(material).filter(
    ({ property, amount }) =>
      amount.some((value) => value !== 0) &&
      // glTF ignores the alpha of an opaque material.
      !(property === 'opacity' && material.alphaMode === 'opaque') &&
      // The reader has darkened a material whose emissive texture is missing.
      !(
        property === 'emissive' &&
        parseReference(json.get('materials', index).emissiveTexture) &&
        !material.emissiveTexture
      ),
  );
  // The material has not left the reader yet.
  if (added.length > 0) Object.assign(material, { curves: [...(material.curves ?? []), ...added] });
}
