// An image that is ready for the GPU, with its own mipmaps. A KTX2 file is decoded into one.

/** Each also has a twin that ends in '-srgb'. */
export const LEVEL_FORMATS = {
  rgba8unorm: { blockSide: 1, blockBytes: 4, feature: undefined },
  'bc7-rgba-unorm': { blockSide: 4, blockBytes: 16, feature: 'texture-compression-bc' },
  'etc2-rgb8unorm': { blockSide: 4, blockBytes: 8, feature: 'texture-compression-etc2' },
  'etc2-rgba8unorm': { blockSide: 4, blockBytes: 16, feature: 'texture-compression-etc2' },
  'astc-4x4-unorm': { blockSide: 4, blockBytes: 16, feature: 'texture-compression-astc' },
} as const;

export type LevelFormat = keyof typeof LEVEL_FORMATS;

export interface ImageLevels {
  readonly width: number;
  readonly height: number;
  readonly format: LevelFormat;
  /** Largest first. Only 'rgba8unorm' may stop short of 1 × 1. */
  readonly levels: readonly Uint8Array[];
}

export function mipCount(width: number, height: number): number {
  return Math.floor(Math.log2(Math.max(width, height))) + 1;
}

export function canSample(device: GPUDevice, format: LevelFormat): boolean {
  const { feature } = LEVEL_FORMATS[format];
  return feature === undefined || device.features.has(feature);
}

/** `size` is in texels, rounded up to whole blocks. */
export function levelLayout(
  format: LevelFormat,
  width: number,
  height: number,
): { size: number[]; bytesPerRow: number; byteLength: number } {
  const { blockSide, blockBytes } = LEVEL_FORMATS[format];
  const [columns, rows] = [width, height].map((side) => Math.ceil(side / blockSide));
  const bytesPerRow = columns * blockBytes;
  return { size: [columns * blockSide, rows * blockSide], bytesPerRow, byteLength: rows * bytesPerRow };
}

/** Writes as many levels as both have. */
export function writeLevels(device: GPUDevice, image: ImageLevels, texture: GPUTexture, layer: number): void {
  image.levels.slice(0, texture.mipLevelCount).forEach((bytes, mipLevel) => {
    const [width, height] = [image.width, image.height].map((side) => Math.max(side >> mipLevel, 1));
    const { size, bytesPerRow } = levelLayout(image.format, width, height);
    const destination = { texture, mipLevel, origin: [0, 0, layer] };
    device.queue.writeTexture(destination, bytes as Uint8Array<ArrayBuffer>, { bytesPerRow }, size);
  });
}
