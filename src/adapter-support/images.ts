// In: encoded images. Out: a GPU texture with mipmaps, and a layer for each image.
import code from '../../shaders/adapter-support/resample.wgsl?raw';
import { cached } from '../common/cached.js';
import { PhalanxError } from '../common/errors.js';
import { loadCode } from '../common/load-code.js';
import type { Texture } from '../index.js';
import { TEXTURE } from './gpu-flags.js';
import { canSample, mipCount, writeLevels, type ImageLevels } from './image-levels.js';

const COMPRESSED_USAGE = TEXTURE.copyTo | TEXTURE.sampled;
const USAGE = COMPRESSED_USAGE | TEXTURE.attachment;
/** Every device allows a texture this wide. */
const PORTABLE_SIDE = 8192;

const resamplePipelines = new WeakMap<GPUDevice, Map<GPUTextureFormat, GPURenderPipeline>>();

export type DecodedImage = ImageBitmap | ImageLevels;

export function isKtx2({ bytes, mimeType }: Texture): boolean {
  return mimeType === 'image/ktx2' || String.fromCharCode(...bytes.subarray(1, 7)) === 'KTX 20';
}

/** Rejects if the image cannot be decoded here. Without a device, the result suits any, and is not compressed. */
export function decodeImage(source: Texture, device?: GPUDevice): Promise<DecodedImage> {
  return isKtx2(source) ? decodeLevels(source, device) : decodeBitmap(source, maxSideOf(device));
}

export function closeImage(image: DecodedImage): void {
  if ('close' in image) image.close();
}

/** The end of a warning that starts by naming an image, given what its decoding rejected with. */
export function whyUndecodable({ mimeType }: Texture, error: unknown): string {
  const reason =
    error instanceof PhalanxError
      ? error.message
      : 'KTX2 is decoded everywhere, and PNG, JPEG and WebP in browsers.';
  return `(${mimeType}) cannot be decoded here, and is left out. ${reason}`;
}

export function maxSideOf(device: GPUDevice | undefined): number {
  return device?.limits.maxTextureDimension2D ?? PORTABLE_SIDE;
}

/** `decodeImage`, for KTX2. */
export async function decodeLevels({ bytes }: Texture, device?: GPUDevice): Promise<ImageLevels> {
  const { decodeKtx2 } = await loadCode('KTX2', import('./ktx2/decode-ktx2.js'));
  return decodeKtx2(bytes, maxSideOf(device), device);
}

/** `decodeImage`, for the formats that a browser decodes. */
export async function decodeBitmap({ bytes, mimeType }: Texture, maxSide: number): Promise<ImageBitmap> {
  const asStored = { premultiplyAlpha: 'none', colorSpaceConversion: 'none' } as const;
  const blob = new Blob([bytes as Uint8Array<ArrayBuffer>], { type: mimeType });
  const whole = await createImageBitmap(blob, asStored);
  if (Math.max(whole.width, whole.height) <= maxSide) return whole;
  return createImageBitmap(whole, {
    ...asStored,
    resizeWidth: Math.min(whole.width, maxSide),
    resizeHeight: Math.min(whole.height, maxSide),
  }).finally(() => whole.close());
}

export interface UploadOptions {
  /** Compressed images keep their own format, and take only the colour space from this. */
  readonly format: 'rgba8unorm' | 'rgba8unorm-srgb';
  /** How an image is stretched to the size of the largest. Default 'linear'. */
  readonly filter?: GPUFilterMode;
  /** Every channel of a layer that has no image. Default 0. */
  readonly blank?: number;
}

/**
 * The caller owns the texture, and still owns the images. It is compressed if all images are, and have one format and
 * size.
 */
export function uploadImages(
  device: GPUDevice,
  images: readonly (DecodedImage | undefined)[],
  { format, filter = 'linear', blank = 0 }: UploadOptions,
): GPUTexture {
  const width = Math.max(...images.map((image) => image?.width ?? 1));
  const height = Math.max(...images.map((image) => image?.height ?? 1));
  const create = (size: number[], as: GPUTextureFormat, mipLevelCount = 1): GPUTexture =>
    device.createTexture({
      label: 'phalanx image',
      size,
      format: as,
      mipLevelCount,
      usage: as === format ? USAGE : COMPRESSED_USAGE,
    });
  const formatOf = (image: DecodedImage): GPUTextureFormat =>
    'levels' in image ? (format.replace('rgba8unorm', image.format) as GPUTextureFormat) : format;
  const write = (image: DecodedImage, texture: GPUTexture, layer: number): void => {
    if ('levels' in image) return writeLevels(device, image, texture, layer);
    const destination = { texture, origin: [0, 0, layer] };
    device.queue.copyExternalImageToTexture({ source: image }, destination, [image.width, image.height]);
  };
  const fits = (image: DecodedImage | undefined, as: GPUTextureFormat): boolean =>
    image?.width === width && image.height === height && formatOf(image) === as;

  const layers = images.map((image) => ifSampleable(device, image));
  const firstFormat = layers[0] ? formatOf(layers[0]) : format;
  const commonFormat = layers.every((image) => fits(image, firstFormat)) ? firstFormat : format;
  const texture = create([width, height, layers.length], commonFormat, mipCount(width, height));

  const pipeline = resamplePipeline(device, format);
  const sampler = device.createSampler({ minFilter: 'linear', magFilter: filter });
  const encoder = device.createCommandEncoder();
  const fill = (view: GPUTextureView, source?: GPUTextureView): void => {
    const pass = encoder.beginRenderPass({
      colorAttachments: [
        { view, loadOp: 'clear', clearValue: [blank, blank, blank, blank], storeOp: 'store' },
      ],
    });
    if (source) {
      const entries = [source, sampler].map((resource, binding) => ({ binding, resource }));
      pass.setPipeline(pipeline);
      pass.setBindGroup(0, device.createBindGroup({ layout: pipeline.getBindGroupLayout(0), entries }));
      pass.draw(3);
    }
    pass.end();
  };

  const temporaries: GPUTexture[] = [];
  layers.forEach((image, layer) => {
    const level = (baseMipLevel: number): GPUTextureView =>
      texture.createView({ dimension: '2d', baseArrayLayer: layer, baseMipLevel, mipLevelCount: 1 });
    let filled = 1;
    if (!image) {
      fill(level(0));
    } else if (fits(image, commonFormat)) {
      write(image, texture, layer);
      if ('levels' in image) filled = image.levels.length;
    } else {
      const own = create([image.width, image.height], formatOf(image));
      write(image, own, 0);
      fill(level(0), own.createView());
      temporaries.push(own);
    }
    for (let mip = filled; mip < texture.mipLevelCount; mip++) fill(level(mip), level(mip - 1));
  });
  device.queue.submit([encoder.finish()]);
  for (const temporary of temporaries) temporary.destroy();
  return texture;
}

/** An image may have been transcoded for a device that was lost since. */
function ifSampleable(device: GPUDevice, image: DecodedImage | undefined): DecodedImage | undefined {
  if (!image || !('levels' in image) || canSample(device, image.format)) return image;
  console.warn(
    `Phalanx: a KTX2 texture is left out, since the new device lacks ${image.format}. Add the crowd again.`,
  );
  return undefined;
}

function resamplePipeline(device: GPUDevice, format: GPUTextureFormat): GPURenderPipeline {
  const byFormat = cached(resamplePipelines, device, () => new Map<GPUTextureFormat, GPURenderPipeline>());
  return cached(byFormat, format, () => {
    const module = device.createShaderModule({ label: 'phalanx resample', code });
    return device.createRenderPipeline({
      layout: 'auto',
      vertex: { module },
      fragment: { module, targets: [{ format }] },
    });
  });
}
