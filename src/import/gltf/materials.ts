import { DEFAULT_MATERIAL, type Material, type Texture } from '../../assets/material.js';
import { quote } from '../load-job.js';
import type { ReadSideFile } from '../source/side-files.js';
import type { BufferViews } from './buffer-views.js';
import { field, type GltfJson } from './gltf-json.js';
import type { TextureReference } from './schema.js';
import type { Textures } from './textures.js';

/** A material, and which TEXCOORD set its textures read. */
export interface Surface {
  readonly material: Material;
  readonly uvSet: number;
}

/** Converts materials, each once. */
export class Materials {
  /** By index: the materials that meshes have asked for. */
  readonly surfaces = new Map<number, Promise<Surface>>();
  private textures: Textures | undefined = undefined;

  constructor(
    private readonly json: GltfJson,
    private readonly views: BufferViews,
    private readonly readSideFile: ReadSideFile,
  ) {}

  async get(index: number | undefined): Promise<Surface> {
    if (!this.json.has('materials', index)) {
      if (index !== undefined)
        this.json.job.warn(`materials[${index}] does not exist, so the default was used.`);
      return { material: DEFAULT_MATERIAL, uvSet: 0 };
    }
    const surface = this.surfaces.get(index) ?? this.convert(index);
    this.surfaces.set(index, surface);
    return surface;
  }

  private async convert(index: number): Promise<Surface> {
    const source = this.json.get('materials', index);
    const { pbrMetallicRoughness: pbr, extensions } = source;
    const glossy = extensions.KHR_materials_pbrSpecularGlossiness;
    const isToon = extensions.VRMC_materials_mtoon !== undefined || this.isVrm0Toon(index);
    const references = [
      glossy ? glossy.diffuseTexture : pbr.baseColorTexture,
      glossy || isToon ? undefined : pbr.metallicRoughnessTexture,
      source.normalTexture,
      source.emissiveTexture,
    ];
    const uvSets = references.map(
      (reference) => reference?.extensions.KHR_texture_transform?.texCoord ?? reference?.texCoord,
    );
    const uvSet = uvSets.find((set) => set !== undefined) ?? 0;
    const [baseColorTexture, metallicRoughnessTexture, normalTexture, emissiveTexture] = await Promise.all(
      references.map((reference, i) => {
        if (!reference || uvSets[i] === uvSet) return reference && this.texture(reference);
        this.json.job.warn(
          `A texture of material ${quote(source.name)} needs a second UV set, and was left out.`,
        );
      }),
    );
    // The factor is meant to be masked by the texture: alone, it would light up the whole surface.
    const glow =
      references[3] && !emissiveTexture ? 0 : extensions.KHR_materials_emissive_strength.emissiveStrength;
    const isDielectric = glossy || isToon || (references[1] && !metallicRoughnessTexture);
    const material: Material = {
      name: source.name,
      baseColor: glossy?.diffuseFactor ?? pbr.baseColorFactor,
      baseColorTexture,
      metallic: isDielectric ? 0 : pbr.metallicFactor,
      roughness: isToon ? 1 : glossy ? 1 - glossy.glossinessFactor : pbr.roughnessFactor,
      metallicRoughnessTexture,
      normalTexture,
      normalScale: source.normalTexture?.scale ?? 1,
      emissive: source.emissiveFactor.map((value) => value * glow),
      emissiveTexture,
      alphaMode: source.alphaMode.toLowerCase() as Material['alphaMode'],
      alphaCutoff: source.alphaCutoff,
      doubleSided: source.doubleSided,
      // MToon is lit, though it names the unlit model as its fallback. A matte material keeps shading and shadows.
      unlit: extensions.KHR_materials_unlit !== undefined && !isToon,
    };
    return { material, uvSet };
  }

  private isVrm0Toon(index: number): boolean {
    const properties = field(field(this.json.extension('VRM'), 'materialProperties'), String(index));
    return field(properties, 'shader') === 'VRM/MToon';
  }

  private async texture(reference: TextureReference): Promise<Texture | undefined> {
    const { json, views, readSideFile } = this;
    const { Textures } = await json.job.import('textures', import('./textures.js'));
    return (this.textures ??= new Textures(json, views, readSideFile)).get(reference);
  }
}
