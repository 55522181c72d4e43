import type { Texture } from '../index.js';
import { BUFFER, MAP_READ, TEXTURE } from './gpu-flags.js';
import { decodeBitmap, decodeLevels, isKtx2, type DecodedImage } from './images.js';

const WRAPPING = {
  repeat: (at: number) => at - Math.floor(at),
  'mirror-repeat': (at: number) => Math.abs(at - 2 * Math.round(at / 2)),
  'clamp-to-edge': (at: number) => Math.min(Math.max(at, 0), 1),
};

/**
 * The stored rgba bytes of the texel nearest each uv. Rejects if the image cannot be decoded or the device is lost.
 *
 * @param sampling The texture whose transform and wrapping apply.
 */
export async function readTexels(
  device: GPUDevice,
  source: Texture,
  uvs: readonly (readonly number[])[],
  sampling = source,
): Promise<Uint8Array> {
  const { wrapU = 'repeat', wrapV = 'repeat', transform: [a, b, c, d, e, f] = [1, 0, 0, 1, 0, 0] } = sampling;
  const texelsOf = ({ width, height }: DecodedImage): number[][] =>
    uvs.map(([u, v]) => [
      Math.min(Math.floor(WRAPPING[wrapU](a * u + c * v + e) * width) || 0, width - 1),
      Math.min(Math.floor(WRAPPING[wrapV](b * u + d * v + f) * height) || 0, height - 1),
    ]);
  if (!isKtx2(source)) {
    const bitmap = await decodeBitmap(source, device.limits.maxTextureDimension2D);
    return readBitmap(device, bitmap, texelsOf(bitmap)).finally(() => bitmap.close());
  }
  const image = await decodeLevels(source);
  const offsets = texelsOf(image).map(([x, y]) => (y * image.width + x) * 4);
  return Uint8Array.from(offsets.flatMap((at) => [...image.levels[0].subarray(at, at + 4)]));
}

/** Through the GPU, since a canvas loses the colour of a texel whose alpha is 0. */
async function readBitmap(
  device: GPUDevice,
  image: ImageBitmap,
  texels: readonly number[][],
): Promise<Uint8Array> {
  const size = [image.width, image.height];
  const usage = TEXTURE.copyTo | TEXTURE.copyFrom | TEXTURE.attachment;
  const texture = device.createTexture({ label: 'phalanx texels', size, format: 'rgba8unorm', usage });
  const buffer = device.createBuffer({ size: texels.length * 4, usage: BUFFER.copyTo | BUFFER.mapRead });
  try {
    device.queue.copyExternalImageToTexture({ source: image }, { texture }, size);
    const encoder = device.createCommandEncoder();
    texels.forEach((origin, at) => {
      encoder.copyTextureToBuffer({ texture, origin }, { buffer, offset: at * 4 }, [1, 1]);
    });
    device.queue.submit([encoder.finish()]);
    await buffer.mapAsync(MAP_READ);
    return new Uint8Array(buffer.getMappedRange().slice(0));
  } finally {
    texture.destroy();
    buffer.destroy();
  }
}
