// In: a KTX2 file. Out: its levels, in the best format that a device has. This is downloaded only for such an image.
import { PhalanxError } from '../../common/errors.js';
import { createTimeSlicer, nextTask } from '../../common/time-slicer.js';
import { canSample, levelLayout, mipCount, type ImageLevels, type LevelFormat } from '../image-levels.js';
import { transcodeEtc1s, transcodeUastc, uastcByteLength } from './basis.js';
import { damaged, readContainer, type Ktx2Image, type Level } from './container.js';
import { decompress } from './zstandard.js';

/** Images are decoded one after another, so that their slices of work do not add up within one task. */
let queue: Promise<unknown> = Promise.resolve();

/** @param device Without one, the result is RGBA8. */
export function decodeKtx2(bytes: Uint8Array, maxSide: number, device?: GPUDevice): Promise<ImageLevels> {
  const decoded = queue.then(nextTask).then(() => decode(bytes, maxSide, device));
  queue = decoded.then(
    () => undefined,
    () => undefined,
  );
  return decoded;
}

async function decode(
  bytes: Uint8Array,
  maxSide: number,
  device: GPUDevice | undefined,
): Promise<ImageLevels> {
  const image = readContainer(bytes);
  const levels = image.levels.filter(({ width, height }) => Math.max(width, height) <= maxSide);
  if (levels.length === 0) {
    const { width, height } = image.levels[0];
    throw new PhalanxError(
      'limit-exceeded',
      `The KTX2 image has ${width} × ${height} texels, and the limit is ${maxSide} a side. Reduce it, or give it mipmaps.`,
    );
  }
  const format = chooseFormat(image, levels, device);
  const pause = createTimeSlicer();
  const { width, height } = levels[0];
  if (image.encoding === 'etc1s')
    return { width, height, format, levels: await transcodeEtc1s(bytes, levels, format, pause) };
  const results = [];
  for (const level of levels) {
    const stored = { ...level, bytes: await unpack(image, level, pause) };
    results.push(
      image.encoding === 'uastc' ? await transcodeUastc(image, stored, format, pause) : stored.bytes,
    );
  }
  return { width, height, format, levels: results };
}

/**
 * WebGPU wants a compressed texture to be a whole number of blocks, and cannot render the mipmaps that one lacks.
 * UASTC becomes ASTC without loss, and ETC1S becomes ETC2. BC7 loses little of either.
 */
function chooseFormat(
  { encoding, hasAlpha }: Ktx2Image,
  levels: readonly Level[],
  device: GPUDevice | undefined,
): LevelFormat {
  const { width, height } = levels[0];
  const canCompress =
    encoding !== 'rgba8' && width % 4 === 0 && height % 4 === 0 && levels.length === mipCount(width, height);
  if (!device || !canCompress) return 'rgba8unorm';
  const etc2 = hasAlpha ? 'etc2-rgba8unorm' : 'etc2-rgb8unorm';
  const bestFirst: LevelFormat[] =
    encoding === 'uastc'
      ? ['astc-4x4-unorm', 'bc7-rgba-unorm', etc2]
      : [etc2, 'bc7-rgba-unorm', 'astc-4x4-unorm'];
  return bestFirst.find((format) => canSample(device, format)) ?? 'rgba8unorm';
}

/** A level's UASTC blocks or its texels. */
async function unpack(
  { encoding, isZstandard }: Ktx2Image,
  level: Level,
  pause: () => Promise<void>,
): Promise<Uint8Array> {
  const { index, width, height, bytes } = level;
  const length =
    encoding === 'uastc' ? uastcByteLength(level) : levelLayout('rgba8unorm', width, height).byteLength;
  if (isZstandard) {
    return decompress(bytes, length, pause).catch((cause) => {
      throw damaged(`level ${index} is not the Zstandard data of ${width} × ${height} texels`, cause);
    });
  }
  if (bytes.length === length) return bytes;
  throw damaged(`level ${index} has ${bytes.length} bytes, and needs ${length}`);
}
