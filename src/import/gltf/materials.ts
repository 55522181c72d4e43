import { DEFAULT_MATERIAL, type Material } from '../../assets/material.js';
import type { ReadSideFile } from '../source/side-files.js';
import type { BufferViews } from './buffer-views.js';
import { field, type GltfJson } from './gltf-json.js';
import type { MaterialTextures, Textures } from './textures.js';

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
    const { references, textures, uvSet } = await this.readTextures(source.name, [
      glossy ? glossy.diffuseTexture : pbr.baseColorTexture,
      glossy || isToon ? undefined : pbr.metallicRoughnessTexture,
      source.normalTexture,
      source.emissiveTexture,
    ]);
    const [baseColorTexture, metallicRoughnessTexture, normalTexture, emissiveTexture] = textures;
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
      normalScale: references[2]?.scale ?? 1,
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

  private async readTextures(name: string, stated: readonly unknown[]): Promise<MaterialTextures> {
    if (!stated.some(Boolean)) return { references: [], textures: [], uvSet: 0 };
    const { json, views, readSideFile } = this;
    const { Textures } = await json.job.import('textures', import('./textures.js'));
    return (this.textures ??= new Textures(json, views, readSideFile)).ofMaterial(name, stated);
  }
}
