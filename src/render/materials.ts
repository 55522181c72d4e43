import { BUFFER, TEXTURE } from '../adapter-support/gpu-flags.js';
import {
  closeImage,
  decodeImage,
  uploadImages,
  whyUndecodable,
  type UploadOptions,
} from '../adapter-support/images.js';
import { ShadingImages } from '../adapter-support/shading/shading-images.js';
import type { Shading } from '../adapter-support/shading/shading.js';
import type { Material, Texture } from '../index.js';
import type { Pipelines } from './pipelines.js';
import type { Resources } from './resources.js';

/** In the order of character.wgsl's bindings. */
const MAPS = [
  { slot: 'baseColorTexture', format: 'rgba8unorm-srgb' },
  { slot: 'metallicRoughnessTexture', format: 'rgba8unorm' },
  { slot: 'normalTexture', format: 'rgba8unorm' },
  { slot: 'emissiveTexture', format: 'rgba8unorm-srgb' },
] as const;
/** A blended surface writes depth, so its clear parts must not be drawn at all. */
const BLEND_CUTOFF = 0.02;

/** Turns one character's materials into bind groups. An image that several materials use is uploaded once. */
export class MaterialBinder {
  private readonly images = new Map<Uint8Array, Map<GPUTextureFormat, Promise<GPUTexture | undefined>>>();
  private readonly groups = new Map<Material, Promise<GPUBindGroup>>();
  private readonly shadingImages: ShadingImages;
  private readonly white: GPUTexture;

  constructor(
    private readonly resources: Resources,
    private readonly pipelines: Pipelines,
    private readonly warn: (message: string) => void,
  ) {
    this.shadingImages = resources.own(new ShadingImages(warn));
    const usage = TEXTURE.sampled | TEXTURE.copyTo;
    this.white = resources.texture('white', { size: [1, 1], format: 'rgba8unorm', usage });
    resources.device.queue.writeTexture({ texture: this.white }, Uint32Array.of(0xffffffff), {}, [1, 1]);
  }

  bind(material: Material, shading: Shading | undefined): Promise<GPUBindGroup> {
    const group = this.groups.get(material) ?? this.createGroup(material, shading);
    this.groups.set(material, group);
    return group;
  }

  /** Call when every `bind` has settled. */
  finish(): void {
    this.shadingImages.closeImages();
  }

  private async createGroup(material: Material, shading: Shading | undefined): Promise<GPUBindGroup> {
    if (shading) await this.shadingImages.decode(material, shading, this.resources.device);
    const textures = await Promise.all(MAPS.map((map) => this.image(material, map)));
    const buffer = this.resources.buffer('material', packMaterial(material, textures), BUFFER.uniform);
    const maps = MAPS.flatMap(({ slot }, index) => [
      (textures[index] ?? this.white).createView(),
      this.sampler(material[slot]),
    ]);
    const arrays = (shading?.textures ?? []).flatMap((texture) => [
      this.shadingImages.texture(this.resources.device, texture).createView({ dimension: '2d-array' }),
      this.sampler(texture.layers[0]),
    ]);
    return this.resources.bindGroup(this.pipelines.materialLayout(shading), [{ buffer }, ...maps, ...arrays]);
  }

  private async image(
    material: Material,
    { slot, format }: (typeof MAPS)[number],
  ): Promise<GPUTexture | undefined> {
    const image = material[slot];
    if (!image || (slot === 'baseColorTexture' && material.variants)) return undefined;
    const byFormat = this.images.get(image.bytes) ?? new Map();
    this.images.set(image.bytes, byFormat);
    if (!byFormat.has(format)) {
      const leaveOut = (error: unknown): undefined => {
        this.warn(`the ${slot} of material "${material.name}" ${whyUndecodable(image, error)}`);
      };
      byFormat.set(format, this.upload(image, format).catch(leaveOut));
    }
    return byFormat.get(format);
  }

  private async upload(image: Texture, format: UploadOptions['format']): Promise<GPUTexture> {
    const { device } = this.resources;
    const decoded = await decodeImage(image, device);
    const texture = this.resources.own(uploadImages(device, [decoded], { format }));
    closeImage(decoded);
    return texture;
  }

  private sampler({
    wrapU = 'repeat',
    wrapV = 'repeat',
    filter = 'linear',
  }: Partial<Texture> = {}): GPUSampler {
    return this.resources.device.createSampler({
      addressModeU: wrapU,
      addressModeV: wrapV,
      magFilter: filter,
      minFilter: 'linear',
      mipmapFilter: 'linear',
      maxAnisotropy: filter === 'linear' ? 4 : 1,
    });
  }
}

/** character.wgsl's `Material`. */
function packMaterial(material: Material, textures: (GPUTexture | undefined)[]): Float32Array<ArrayBuffer> {
  // With a map the emissive colour is usually white, so without that map the whole surface would glow.
  const glows = !material.unlit && (!material.emissiveTexture || textures[3]);
  return Float32Array.of(
    ...material.baseColor,
    ...(glows ? material.emissive : [0, 0, 0]),
    material.alphaMode === 'blend' ? BLEND_CUTOFF : material.alphaCutoff,
    material.metallic,
    material.roughness,
    material.normalScale,
    Number(material.unlit),
    ...textures.map((texture) => Number(texture !== undefined)),
    ...MAPS.flatMap(({ slot }) => {
      const [a, b, c, d, e, f] = material[slot]?.transform ?? [1, 0, 0, 1, 0, 0];
      return [a, c, e, 0, b, d, f, 0];
    }),
  );
}
