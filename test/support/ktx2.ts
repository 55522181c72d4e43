// KTX2 files for tests: encoded by Basis Universal, or assembled from texels.
import { createDefaultContainer, read, VK_FORMAT_R8G8B8A8_SRGB, write } from 'ktx-parse';
import { encodeToKTX2 } from 'ktx2-encoder';

/** An image whose rgba bytes are `texel(u, v)`. */
export function paint(width, height, texel) {
  const data = new Uint8ClampedArray(width * height * 4);
  for (let at = 0; at < width * height; at++)
    data.set(texel(((at % width) + 0.5) / width, (Math.floor(at / width) + 0.5) / height), at * 4);
  return { width, height, data };
}

export const ENCODINGS = {
  ETC1S: { isUASTC: false, needSupercompression: false, qualityLevel: 255 },
  UASTC: { isUASTC: true, needSupercompression: false },
  'UASTC with Zstandard': { isUASTC: true, needSupercompression: true },
};

const toTexture = (bytes) => ({ bytes, mimeType: 'image/ktx2' });

/** A `Texture` with mipmaps, unless the encoder's `options` say otherwise. */
export async function encodeKtx2(image, encoding, options = {}) {
  // The encoder logs its progress to the function that it finds here at first.
  const { log } = console;
  console.log = () => {};
  try {
    const imageDecoder = async () => image;
    return toTexture(
      await encodeToKTX2(new Uint8Array(), { ...ENCODINGS[encoding], ...options, imageDecoder }),
    );
  } finally {
    console.log = log;
  }
}

/** A `Texture` of plain texels, with these images as its levels. */
export function plainKtx2(images) {
  const file = Object.assign(createDefaultContainer(), {
    vkFormat: VK_FORMAT_R8G8B8A8_SRGB,
    pixelWidth: images[0].width,
    pixelHeight: images[0].height,
    levelCount: images.length,
    levels: images.map(({ data }) => ({
      levelData: new Uint8Array(data),
      uncompressedByteLength: data.length,
    })),
  });
  file.dataFormatDescriptor[0].bytesPlane[0] = 4;
  return toTexture(write(file));
}

/** A copy, after `change` has edited its parsed container. */
export function editKtx2({ bytes }, change) {
  const file = read(bytes.slice());
  change(file);
  return toTexture(write(file));
}

/** A square UASTC `Texture` whose largest level has one colour, and whose mipmaps have another. */
export async function twoToneKtx2(side, largest, others) {
  const [first, rest] = [await flat(largest), await flat(others)];
  return editKtx2(rest, ({ levels }) => (levels[0] = read(first.bytes).levels[0]));

  function flat(color) {
    return encodeKtx2(
      paint(side, side, () => color),
      'UASTC',
    );
  }
}
