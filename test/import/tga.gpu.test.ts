// TGA images, as the browser decodes what Phalanx makes of them, against three.js's TGA reader.
import { loadTexture } from 'phalanx-gpu';
import { TGALoader } from 'three/addons/loaders/TGALoader.js';
import { expect, test } from 'vitest';
import { decodeBitmap } from '../../src/adapter-support/images.js';
import { writeTga } from './support/tga-writer.js';

const numbers = (length) => Array.from({ length }, (_, at) => (at * 37 + 11) % 256);
const image = (options) => writeTga({ width: 3, height: 2, ...options });

/** Rgba from the top row down. A canvas premultiplies, so colours are exact only where alpha is 255. */
async function decoded(tga) {
  const bitmap = await decodeBitmap(await loadTexture(tga), 8192);
  const context = new OffscreenCanvas(bitmap.width, bitmap.height).getContext('2d');
  context.drawImage(bitmap, 0, 0);
  return [...context.getImageData(0, 0, bitmap.width, bitmap.height).data];
}

test.each([
  ['24 bits', { data: numbers(18) }],
  ['the top row first', { data: numbers(18), flags: 0x20 }],
  ['the right column first', { data: numbers(18), flags: 0x10 }],
  ['runs that cross rows', { type: 10, data: [0x83, 9, 8, 7, 0x01, ...numbers(6)] }],
  ['greys', { type: 3, bits: 8, data: numbers(6) }],
  ['runs of indices', { type: 9, bits: 8, palette: numbers(9), data: [0x82, 2, 0x02, 0, 1, 2] }],
])('%s', async (_, options) => {
  const tga = image(options);
  expect(await decoded(tga)).toEqual([...new TGALoader().parse(tga.buffer).data]);
});

test('five bits a colour reach 255', async () => {
  const tga = writeTga({ width: 2, height: 1, bits: 16, data: [0x00, 0x7c, 0xff, 0x03] });
  expect(await decoded(tga)).toEqual([255, 0, 0, 255, 0, 255, 255, 255]);
});

test('alpha is kept, unless it is 0 throughout', async () => {
  const withAlpha = (...alphas) =>
    decoded(writeTga({ width: 2, height: 1, bits: 32, data: alphas.flatMap((alpha) => [0, 0, 255, alpha]) }));
  expect(await withAlpha(128, 255)).toEqual([255, 0, 0, 128, 255, 0, 0, 255]);
  expect(await withAlpha(0, 0)).toEqual([255, 0, 0, 255, 255, 0, 0, 255]);
});

test.each([
  ['ends early', { data: numbers(17) }],
  ['ends within a run', { type: 10, data: [0x05, ...numbers(17)] }],
  ['claims more than its runs could hold', { type: 10, width: 60_000, height: 60_000, data: numbers(99) }],
])('a file that %s is refused', async (_, options) => {
  await expect(loadTexture(image(options))).rejects.toMatchObject({ code: 'invalid-file' });
});
