// Decoding KTX2 to RGBA8, against the images that were encoded.
import fc from 'fast-check';
import { loadCharacter, loadTexture, PhalanxError } from 'phalanx-gpu';
import { expect, test } from 'vitest';
import { decodeKtx2 } from '../../src/adapter-support/ktx2/decode-ktx2.js';
import { arm, PNG, primitiveOf } from '../import/support/gltf-builder.js';
import { editKtx2, encodeKtx2, ENCODINGS, paint, plainKtx2 } from '../support/ktx2.js';

const ramps = (width, height) =>
  paint(width, height, (u, v) => [60 + u * 120, 60 + v * 120, 90, 255 - u * 100]);
const meanError = (actual, expected) =>
  expected.reduce((sum, value, at) => sum + Math.abs(actual[at] - value), 0) / expected.length;
const decode = ({ bytes }, maxSide = 8192) => decodeKtx2(bytes, maxSide);
const refusal = (code, message) => ({ code, message: expect.stringMatching(message) });

test.each(Object.keys(ENCODINGS))(
  '%s gives back the image and its mipmaps, at a size that is no multiple of 4',
  async (encoding) => {
    const { width, height, format, levels } = await decode(await encodeKtx2(ramps(70, 45), encoding));
    expect([width, height, format]).toEqual([70, 45, 'rgba8unorm']);
    expect(levels.map(({ length }) => length / 4)).toEqual([70 * 45, 35 * 22, 17 * 11, 8 * 5, 4 * 2, 2, 1]);
    expect(meanError(levels[0], ramps(70, 45).data)).toBeLessThan(3);
    expect(meanError(levels[1], ramps(35, 22).data)).toBeLessThan(5);
  },
);

test('a UASTC level of several strips has each in its place', async () => {
  const image = paint(510, 270, (u, v) => [u < 0.5 ? 0 : 255, Math.floor((v * 270) / 4) * 3, 0, 255]);
  const texture = await encodeKtx2(image, 'UASTC with Zstandard', {
    generateMipmap: false,
    uastcLDRQualityLevel: 0,
  });
  const [level] = (await decode(texture)).levels;
  expect(image.data.findIndex((value, at) => Math.abs(level[at] - value) > 8)).toBe(-1);
});

test('an image that is too large starts at the first mipmap that fits, or is refused', async () => {
  const images = [ramps(16, 8), ramps(8, 4), ramps(4, 2)];
  const { width, levels } = await decode(plainKtx2(images), 8);
  expect([width, levels.length, [...levels[0]]]).toEqual([8, 2, [...images[1].data]]);
  await expect(decode(plainKtx2(images), 2)).rejects.toMatchObject(
    refusal('limit-exceeded', /16 × 8 texels/),
  );
});

const HEADER_WORDS = { vkFormat: 3, width: 5, faceCount: 9, levelCount: 10, scheme: 11 };

test.each([
  ['UASTC', 'faceCount', 6, 'unsupported', /cube/],
  ['UASTC', 'vkFormat', 145, 'unsupported', /Vulkan format 145/],
  ['UASTC', 'scheme', 3, 'unsupported', /scheme 3/],
  ['UASTC', 'width', 0, 'invalid-file', /5 levels for 0 × 16/],
  ['UASTC', 'width', 20, 'invalid-file', /level 0 has 256 bytes, and needs 320/],
  ['UASTC with Zstandard', 'width', 20, 'invalid-file', /level 0 .* Zstandard/],
  ['ETC1S', 'levelCount', 2 ** 31, 'invalid-file', /header is wrong/],
])('%s with %s %i is refused', async (encoding, field, value, code, message) => {
  const texture = await encodeKtx2(ramps(16, 16), encoding);
  new Uint32Array(texture.bytes.buffer, 0, 12)[HEADER_WORDS[field]] = value;
  await expect(decode(texture)).rejects.toMatchObject(refusal(code, message));
});

test.each([
  [/colour model 167/, 'unsupported', (file) => (file.dataFormatDescriptor[0].colorModel = 167)],
  [/green channel/, 'unsupported', (file) => (file.dataFormatDescriptor[0].samples[0].channelType = 5)],
  [/KTXswizzle/, 'unsupported', (file) => (file.keyValue.KTXswizzle = 'bgra')],
  [/level 1 is not valid UASTC/, 'invalid-file', (file) => file.levels[1].levelData.fill(0x45)],
])('an image is refused with %s', async (message, code, change) => {
  const texture = editKtx2(await encodeKtx2(ramps(16, 16), 'UASTC'), change);
  await expect(decode(texture)).rejects.toMatchObject(refusal(code, message));
});

test.each(Object.keys(ENCODINGS))(
  'damaged %s is decoded or refused, and the next image is unharmed',
  async (encoding) => {
    const texture = await encodeKtx2(ramps(16, 16), encoding);
    const before = await decode(texture);
    const { bytes } = texture;
    await expect(decode({ bytes: bytes.subarray(0, -9) })).rejects.toMatchObject(
      refusal('invalid-file', /cut short/),
    );
    await fc.assert(
      fc.asyncProperty(fc.nat(bytes.length - 1), fc.nat(255), async (at, value) => {
        await decode({ bytes: bytes.with(at, value) }).catch((error) =>
          expect(error).toBeInstanceOf(PhalanxError),
        );
      }),
      { seed: 1, numRuns: 25 },
    );
    expect(await decode(texture)).toEqual(before);
  },
);

test('loadTexture and KHR_texture_basisu give the image, and a fallback comes first', async () => {
  const { bytes } = await encodeKtx2(ramps(8, 8), 'ETC1S');
  expect(await loadTexture(bytes)).toEqual({ bytes, mimeType: 'image/ktx2' });
  const load = async (source) => {
    const gltf = arm();
    Object.assign(gltf.json, {
      extensionsUsed: ['KHR_texture_basisu'],
      extensionsRequired: source === undefined ? ['KHR_texture_basisu'] : undefined,
      images: [bytes, PNG].map((image) => ({ bufferView: gltf.view(image) })),
      textures: [{ source, extensions: { KHR_texture_basisu: { source: 0 } } }],
      materials: [{ pbrMetallicRoughness: { baseColorTexture: { index: 0 } } }],
    });
    primitiveOf(gltf).material = 0;
    const { meshes, warnings } = await loadCharacter(gltf.glb());
    expect(warnings).toEqual([]);
    return meshes[0].material.baseColorTexture;
  };
  expect(await load(undefined)).toMatchObject({ bytes, mimeType: 'image/ktx2' });
  expect(await load(1)).toMatchObject({ mimeType: 'image/png' });
});
