import type { Texture } from '../index.js';
import { BUFFER, MAP_READ, TEXTURE } from './gpu-flags.js';
import { decodeImage } from './images.js';

const WRAPPING = {
  repeat: (at: number) => at - Math.floor(at),
  'mirror-repeat': (at: number) => Math.abs(at - 2 * Math.round(at / 2)),
  'clamp-to-edge': (at: number) => Math.min(Math.max(at, 0), 1),
};

/**
 * The stored rgba bytes of the texel nearest each uv. It goes through the GPU, since a canvas loses the colour of a
 * texel whose alpha is 0. Rejects if the image cannot be decoded or the device is lost.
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
  const image = await decodeImage(source, device.limits.maxTextureDimension2D);
  const size = [image.width, image.height];
  const usage = TEXTURE.copyTo | TEXTURE.copyFrom | TEXTURE.attachment;
  const texture = device.createTexture({ label: 'phalanx texels', size, format: 'rgba8unorm', usage });
  const buffer = device.createBuffer({ size: uvs.length * 4, usage: BUFFER.copyTo | BUFFER.mapRead });
  try {
    device.queue.copyExternalImageToTexture({ source: image }, { texture }, size);
    const encoder = device.createCommandEncoder();
    uvs.forEach(([u, v], at) => {
      const point = [WRAPPING[wrapU](a * u + c * v + e), WRAPPING[wrapV](b * u + d * v + f)];
      const origin = point.map((share, axis) =>
        Math.min(Math.floor(share * size[axis]) || 0, size[axis] - 1),
      );
      encoder.copyTextureToBuffer({ texture, origin }, { buffer, offset: at * 4 }, [1, 1]);
    });
    device.queue.submit([encoder.finish()]);
    await buffer.mapAsync(MAP_READ);
    return new Uint8Array(buffer.getMappedRange().slice(0));
  } finally {
    image.close();
    texture.destroy();
    buffer.destroy();
  }
}
