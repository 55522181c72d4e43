// KTX2 images as Babylon.js textures. Its own loader would fetch a transcoder from a CDN.
import type { WebGPUEngine } from '@babylonjs/core/Engines/webgpuEngine.js';
import type { InternalTexture } from '@babylonjs/core/Materials/Textures/internalTexture.js';
import { DeviceTexture } from '../adapter-support/device-texture.js';
import type { ImageLevels } from '../adapter-support/image-levels.js';
import { decodeLevels, isKtx2, whyUndecodable } from '../adapter-support/images.js';
import { cached } from '../common/cached.js';
import type { Material, Texture } from '../index.js';
import { deviceOf } from './internals.js';

const SLOTS = ['baseColorTexture', 'metallicRoughnessTexture', 'normalTexture', 'emissiveTexture'] as const;

/** The KTX2 images of one crowd mesh's default materials. */
export class Ktx2Textures {
  private readonly images = new Map<Uint8Array, ImageLevels | undefined>();
  private readonly made = new Map<string, { internal: InternalTexture; texture: DeviceTexture }>();
  private readonly restored: { remove(): void };

  constructor(
    private readonly engine: WebGPUEngine,
    private readonly warn: (message: string) => void,
  ) {
    this.restored = engine.onContextRestoredObservable.add(() => {
      for (const { internal, texture } of this.made.values())
        engine.updateWrappedWebGPUTexture(internal, texture.on(this.device));
    });
  }

  /** Call before `get`. */
  async decode(material: Material): Promise<void> {
    for (const slot of SLOTS) {
      const source = material[slot];
      if (!source || !isKtx2(source) || this.images.has(source.bytes)) continue;
      const image = await decodeLevels(source, this.device).catch((error) => {
        this.warn(`the ${slot} of material "${material.name}" ${whyUndecodable(source, error)}`);
        return undefined;
      });
      this.images.set(source.bytes, image);
    }
  }

  /** The caller must dispose of it. Undefined for an image that could not be decoded. */
  get({ bytes }: Texture, isColor: boolean, samplingMode: number): InternalTexture | undefined {
    const image = this.images.get(bytes);
    if (!image) return undefined;
    const key = [[...this.images.keys()].indexOf(bytes), isColor, samplingMode].join();
    const { internal } = cached(this.made, key, () => {
      const texture = new DeviceTexture(image, isColor);
      const internal = this.engine.wrapWebGPUTexture(texture.on(this.device));
      Object.assign(internal, { generateMipMaps: true, useMipMaps: true, samplingMode });
      // This makes the texture's view, by the settings above.
      this.engine.updateWrappedWebGPUTexture(internal, texture.on(this.device));
      return { internal, texture };
    });
    internal.incrementReferences();
    return internal;
  }

  dispose(): void {
    this.restored.remove();
    for (const { internal } of this.made.values()) internal.dispose();
    this.made.clear();
  }

  private get device(): GPUDevice {
    return deviceOf('createCrowdMesh', this.engine);
  }
}
