import code from '../../shaders/render/mipmap.wgsl?raw';
import { TEXTURE } from '../adapter-support/gpu-flags.js';
import type { Texture } from '../index.js';
import type { Resources } from './resources.js';

const mipmapPipelines = new WeakMap<GPUDevice, Map<GPUTextureFormat, Promise<GPURenderPipeline>>>();

/** Decodes an image into a texture with mipmaps. Rejects if this platform cannot decode it. */
export async function uploadImage(
  resources: Resources,
  image: Texture,
  format: GPUTextureFormat,
): Promise<GPUTexture> {
  const { device } = resources;
  const [pipeline, bitmap] = await Promise.all([
    mipmapPipeline(device, format),
    decode(image, device.limits.maxTextureDimension2D),
  ]);
  const size = [bitmap.width, bitmap.height];
  const texture = resources.texture('image', {
    size,
    format,
    mipLevelCount: Math.floor(Math.log2(Math.max(...size))) + 1,
    usage: TEXTURE.copyTo | TEXTURE.sampled | TEXTURE.attachment,
  });
  device.queue.copyExternalImageToTexture({ source: bitmap }, { texture }, size);
  bitmap.close();

  const encoder = device.createCommandEncoder();
  const sampler = device.createSampler({ minFilter: 'linear' });
  const level = (baseMipLevel: number): GPUTextureView =>
    texture.createView({ baseMipLevel, mipLevelCount: 1 });
  for (let mip = 1; mip < texture.mipLevelCount; mip++) {
    const pass = encoder.beginRenderPass({
      colorAttachments: [{ view: level(mip), loadOp: 'clear', storeOp: 'store' }],
    });
    pass.setPipeline(pipeline);
    pass.setBindGroup(0, resources.bindGroup(pipeline.getBindGroupLayout(0), [level(mip - 1), sampler]));
    pass.draw(3);
    pass.end();
  }
  device.queue.submit([encoder.finish()]);
  return texture;
}

async function decode({ bytes, mimeType }: Texture, maxSide: number): Promise<ImageBitmap> {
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

function mipmapPipeline(device: GPUDevice, format: GPUTextureFormat): Promise<GPURenderPipeline> {
  const byFormat = mipmapPipelines.get(device) ?? new Map();
  mipmapPipelines.set(device, byFormat);
  if (!byFormat.has(format)) {
    const module = device.createShaderModule({ label: 'phalanx mipmaps', code });
    const fragment = { module, targets: [{ format }] };
    byFormat.set(format, device.createRenderPipelineAsync({ layout: 'auto', vertex: { module }, fragment }));
  }
  return byFormat.get(format);
}
