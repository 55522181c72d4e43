import { DEFAULT_MATERIAL, type Material, type Texture } from '../../assets/material.js';
import { quote } from '../load-job.js';
import type { ReadSideFile } from '../source/side-files.js';
import { keepFileError, type BufferViews } from './buffer-views.js';
import { field, type GltfJson } from './gltf-json.js';
import type { TextureReference } from './schema.js';

type Image = Pick<Texture, 'bytes' | 'mimeType'>;

/** A material, and which TEXCOORD set its textures read. */
export interface Surface {
  readonly material: Material;
  readonly uvSet: number;
}

const WRAP_MODES: Readonly<Record<number, Texture['wrapU']>> = {
  33071: 'clamp-to-edge',
  33648: 'mirror-repeat',
};
const NEAREST = 9728;
const IMAGE_SIGNATURES = [
  [/^.PNG/, 'image/png'],
  [/^\xff\xd8/, 'image/jpeg'],
  [/^RIFF....WEBP/s, 'image/webp'],
  [/^....ftypavi[fs]/s, 'image/avif'],
  [/^GIF8/, 'image/gif'],
  [/^BM/, 'image/bmp'],
] as const;

/** Converts materials, each once. A texture that cannot be read is left out with a warning. */
export class Materials {
  private readonly surfaces = new Map<number, Promise<Surface>>();
  private readonly images = new Map<number, Promise<Image | undefined>>();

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
    const { json } = this;
    const texture = json.has('textures', reference.index) ? json.get('textures', reference.index) : undefined;
    const { EXT_texture_webp, EXT_texture_avif, KHR_texture_basisu } = texture?.extensions ?? {};
    const source =
      texture?.source ?? EXT_texture_webp?.source ?? EXT_texture_avif?.source ?? KHR_texture_basisu?.source;
    if (!json.has('images', source)) {
      json.job.warn(`textures[${reference.index}] has no image, and was left out.`);
      return undefined;
    }
    if (!this.images.has(source)) this.images.set(source, this.image(source));
    const image = await this.images.get(source);
    const sampler = json.has('samplers', texture?.sampler)
      ? json.get('samplers', texture.sampler)
      : undefined;
    const transform = reference.extensions.KHR_texture_transform;
    return (
      image && {
        ...image,
        wrapU: WRAP_MODES[sampler?.wrapS ?? 0] ?? 'repeat',
        wrapV: WRAP_MODES[sampler?.wrapT ?? 0] ?? 'repeat',
        filter: sampler?.magFilter === NEAREST ? 'nearest' : 'linear',
        transform: transform && uvMatrix(transform.offset, transform.rotation, transform.scale),
      }
    );
  }

  private async image(index: number): Promise<Image | undefined> {
    const { job } = this.json;
    const { name, uri, bufferView } = this.json.get('images', index);
    const label = uri && !uri.startsWith('data:') ? uri : name;
    const leaveOut = (reason: string): undefined =>
      void job.warn(`The texture ${label ? quote(label) : `images[${index}]`} was left out: ${reason}`);
    let bytes: Uint8Array;
    try {
      if (bufferView !== undefined) bytes = this.views.bytes(bufferView);
      else if (uri) bytes = await this.readSideFile(uri);
      else return leaveOut('it has no data.');
    } catch (error) {
      return leaveOut(job.problemOf(keepFileError(error)));
    }
    const opening = String.fromCharCode(...bytes.subarray(0, 12));
    const mimeType = IMAGE_SIGNATURES.find(([signature]) => signature.test(opening))?.[1];
    if (!mimeType) {
      return leaveOut(
        `it is ${opening.includes('KTX') ? 'KTX2, ' : ''}not PNG, JPEG, WebP or AVIF. Convert it.`,
      );
    }
    job.spend('bytes of decoded data', bytes.length);
    // A copy, so that the rest of the file can be freed.
    return { bytes: bufferView === undefined ? bytes : bytes.slice(), mimeType };
  }
}

function uvMatrix([u, v]: number[], angle: number, [scaleU, scaleV]: number[]): number[] {
  const [cos, sin] = [Math.cos(angle), Math.sin(angle)];
  return [cos * scaleU, -sin * scaleU, sin * scaleV, cos * scaleV, u, v];
}
