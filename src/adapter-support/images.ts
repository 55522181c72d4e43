// In: encoded images. Out: a GPU texture with mipmaps, and a layer for each image.
import code from '../../shaders/adapter-support/resample.wgsl?raw';
import { cached } from '../common/cached.js';
import type { Texture } from '../index.js';
import { TEXTURE } from './gpu-flags.js';

const USAGE = TEXTURE.copyTo | TEXTURE.sampled | TEXTURE.attachment;

const resamplePipelines = new WeakMap<GPUDevice, Map<GPUTextureFormat, GPURenderPipeline>>();

/** Rejects if this platform cannot decode the image. The default `maxSide` fits every device. */
export async function decodeImage({ bytes, mimeType }: Texture, maxSide = 8192): Promise<ImageBitmap> {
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
  readonly format: GPUTextureFormat;
  /** How an image is stretched to the size of the largest. Default 'linear'. */
  readonly filter?: GPUFilterMode;
  /** Every channel of a layer that has no image. Default 0. */
  readonly blank?: number;
}

/** The caller owns the texture, and still owns the images. */
export function uploadImages(
  device: GPUDevice,
  images: readonly (ImageBitmap | undefined)[],
  { format, filter = 'linear', blank = 0 }: UploadOptions,
): GPUTexture {
  const width = Math.max(...images.map((image) => image?.width ?? 1));
  const height = Math.max(...images.map((image) => image?.height ?? 1));
  const texture = device.createTexture({
    label: 'phalanx image',
    size: [width, height, images.length],
    format,
    mipLevelCount: Math.floor(Math.log2(Math.max(width, height))) + 1,
    usage: USAGE,
  });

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
  images.forEach((image, layer) => {
    const level = (baseMipLevel: number): GPUTextureView =>
      texture.createView({ dimension: '2d', baseArrayLayer: layer, baseMipLevel, mipLevelCount: 1 });
    if (!image) {
      fill(level(0));
    } else if (image.width === width && image.height === height) {
      device.queue.copyExternalImageToTexture({ source: image }, { texture, origin: [0, 0, layer] }, [
        width,
        height,
      ]);
    } else {
      const size = [image.width, image.height];
      const smaller = device.createTexture({ size, format, usage: USAGE });
      device.queue.copyExternalImageToTexture({ source: image }, { texture: smaller }, size);
      fill(level(0), smaller.createView());
      temporaries.push(smaller);
    }
    for (let mip = 1; mip < texture.mipLevelCount; mip++) fill(level(mip), level(mip - 1));
  });
  device.queue.submit([encoder.finish()]);
  for (const temporary of temporaries) temporary.destroy();
  return texture;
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
