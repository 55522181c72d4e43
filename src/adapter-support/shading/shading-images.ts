import { cached } from '../../common/cached.js';
import type { Material } from '../../index.js';
import { closeImage, decodeImage, uploadImages, whyUndecodable, type DecodedImage } from '../images.js';
import { decodeMask } from './decode-mask.js';
import type { Shading, ShadingTexture } from './shading.js';

/** A mask is data. One that cannot be decoded colours nothing, and such a variant is white. */
const UPLOADS = {
  mask: { format: 'rgba8unorm', blank: 0 },
  variants: { format: 'rgba8unorm-srgb', blank: 1 },
} as const;

/**
 * The masks and variants of one character's materials. A texture that several materials use is uploaded once.
 * The decoded images are kept, so that a new device gets its textures in the first frame.
 */
export class ShadingImages {
  private readonly decoding = new Map<Uint8Array, Promise<unknown>>();
  private readonly images = new Map<Uint8Array, DecodedImage>();
  private readonly imageNumbers = new Map<Uint8Array, number>();
  private readonly uploaded = new Map<string, GPUTexture>();
  private device: GPUDevice | undefined = undefined;

  constructor(private readonly warn: (message: string) => void) {}

  /** Call before `texture`. */
  async decode(material: Material, { textures }: Shading, device: GPUDevice | undefined): Promise<void> {
    const decoding = textures.flatMap(({ kind, layers }) =>
      layers.map((layer) =>
        cached(this.decoding, layer.bytes, () =>
          (kind === 'mask' ? decodeMask : decodeImage)(layer, device).then(
            (image) => this.images.set(layer.bytes, image),
            (error) =>
              this.warn(
                `a ${kind === 'mask' ? 'colour mask' : 'variant'} of material "${material.name}" ${whyUndecodable(layer, error)}`,
              ),
          ),
        ),
      ),
    );
    await Promise.all(decoding);
  }

  /** To be viewed as a 2D array. */
  texture(device: GPUDevice, { kind, layers }: ShadingTexture): GPUTexture {
    if (device !== this.device) this.destroyTextures();
    this.device = device;
    const { filter } = layers[0];
    const numbers = layers.map(({ bytes }) => cached(this.imageNumbers, bytes, () => this.imageNumbers.size));
    return cached(this.uploaded, [kind, filter, numbers].join(), () =>
      uploadImages(
        device,
        layers.map(({ bytes }) => this.images.get(bytes)),
        { ...UPLOADS[kind], filter },
      ),
    );
  }

  /** Frees the decoded images alone, for a renderer that starts again after a device loss. */
  closeImages(): void {
    for (const image of this.images.values()) closeImage(image);
    this.images.clear();
  }

  destroy(): void {
    this.closeImages();
    this.destroyTextures();
  }

  private destroyTextures(): void {
    for (const texture of this.uploaded.values()) texture.destroy();
    this.uploaded.clear();
  }
}
