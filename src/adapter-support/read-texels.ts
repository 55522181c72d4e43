import type { Texture } from '../index.js';
import { BUFFER, MAP_READ, TEXTURE } from './gpu-flags.js';
import { decodeBitmap, decodeLevels, isKtx2 } from './images.js';

/**
 * The stored rgba bytes of an even grid of `side` by `side` texels, row by row. Rejects if the image cannot be decoded
 * or the device is lost.
 */
export async function readTexels(device: GPUDevice, source: Texture, side: number): Promise<Uint8Array> {
  const spread = (length: number): number[] =>
    Array.from({ length: side }, (_, at) => Math.floor(((at + 0.5) * length) / side));
  let width: number;
  let rows: Uint8Array[];
  if (isKtx2(source)) {
    const image = await decodeLevels(source);
    width = image.width;
    rows = spread(image.height).map((y) => image.levels[0].subarray(y * width * 4));
  } else {
    const bitmap = await decodeBitmap(source, device.limits.maxTextureDimension2D);
    width = bitmap.width;
    rows = await readRows(device, bitmap, spread(bitmap.height)).finally(() => bitmap.close());
  }
  const columns = spread(width);
  return new Uint8Array(side * side * 4).map(
    (_, at) => rows[Math.floor(at / 4 / side)][columns[(at >> 2) % side] * 4 + (at & 3)],
  );
}

/** Through the GPU, since a canvas loses the colour of a texel whose alpha is 0. */
async function readRows(device: GPUDevice, image: ImageBitmap, ys: readonly number[]): Promise<Uint8Array[]> {
  const size = [image.width, image.height];
  const rowBytes = image.width * 4;
  const usage = TEXTURE.copyTo | TEXTURE.copyFrom | TEXTURE.attachment;
  const texture = device.createTexture({ label: 'phalanx texels', size, format: 'rgba8unorm', usage });
  const buffer = device.createBuffer({ size: ys.length * rowBytes, usage: BUFFER.copyTo | BUFFER.mapRead });
  try {
    device.queue.copyExternalImageToTexture({ source: image }, { texture }, size);
    const encoder = device.createCommandEncoder();
    ys.forEach((y, at) => {
      encoder.copyTextureToBuffer({ texture, origin: [0, y] }, { buffer, offset: at * rowBytes }, [
        image.width,
        1,
      ]);
    });
    device.queue.submit([encoder.finish()]);
    await buffer.mapAsync(MAP_READ);
    const bytes = new Uint8Array(buffer.getMappedRange().slice(0));
    return ys.map((_, at) => bytes.subarray(at * rowBytes));
  } finally {
    texture.destroy();
    buffer.destroy();
  }
}
