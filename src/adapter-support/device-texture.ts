import type { ImageLevels } from './image-levels.js';
import { uploadImages } from './images.js';

/** A KTX2 image's texture, for a renderer that is handed `GPUTexture`s. The image is kept for the device that follows a loss. */
export class DeviceTexture {
  private uploaded: { device: GPUDevice; texture: GPUTexture } | undefined = undefined;

  constructor(
    private readonly image: ImageLevels,
    private readonly isColor: boolean,
  ) {}

  on(device: GPUDevice): GPUTexture {
    if (this.uploaded?.device !== device) {
      this.destroy();
      const format = this.isColor ? 'rgba8unorm-srgb' : 'rgba8unorm';
      this.uploaded = { device, texture: uploadImages(device, [this.image], { format, blank: 1 }) };
    }
    return this.uploaded.texture;
  }

  destroy(): void {
    this.uploaded?.texture.destroy();
    this.uploaded = undefined;
  }
}
