import { expect, test } from 'vitest';
import { useEngine } from '../support/engine.js';
import { FRONT, image, puppet, square, srgbByte, useStudio } from './studio.js';

const gpu = useEngine();
const openStudio = useStudio(gpu);

const [RED, GREEN, BLUE, GREY, WHITE, CLEAR] = [
  [255, 0, 0, 255],
  [0, 255, 0, 255],
  [0, 0, 255, 255],
  [100, 100, 100, 255],
  [255, 255, 255, 255],
  [0, 0, 0, 0],
];
const QUARTERS = [
  [RED, GREEN],
  [BLUE, GREY],
];
const BEHIND = { ...FRONT, position: [0, 0, -10] };
const MATTE = { unlit: false, roughness: 1, baseColor: [0.5, 0.5, 0.5, 1] };

const sunFrom = (direction) => ({ sun: { direction, color: [1, 1, 1], intensity: 1 }, sky: { ambient: 0 } });
const quartersOf = (picture) => [0.5, -0.5].map((y) => [-0.5, 0.5].map((x) => picture.at(x, y)));

async function show(meshes, options) {
  const studio = await openStudio(options);
  const crowd = await studio.add({ character: puppet(...meshes) });
  const id = crowd.spawn();
  return { ...studio, crowd, id, picture: await studio.shoot() };
}

function expectNear(bytes, expected, tolerance = 2) {
  expected.forEach((value, at) =>
    expect(Math.abs(bytes[at] - value), `${bytes} for ${expected}`).toBeLessThan(tolerance),
  );
}

test.each(['image/png', 'image/webp'])('an %s base colour map comes out as it went in', async (mimeType) => {
  const baseColorTexture = await image(QUARTERS, { mimeType });
  expect(baseColorTexture.mimeType).toBe(mimeType);
  const { picture } = await show([square({ material: { baseColorTexture } })]);
  expect(quartersOf(picture)).toEqual(QUARTERS);
  expect(picture.covered).toBe(32 * 32);
});

test('a texture transform and its wrapping apply', async () => {
  const baseColorTexture = await image(QUARTERS, {
    transform: [0, 1, 1, 0, 0.5, 0.5],
    wrapV: 'clamp-to-edge',
  });
  const { picture } = await show([square({ material: { baseColorTexture } })]);
  expect(quartersOf(picture)).toEqual([
    [GREY, GREY],
    [BLUE, BLUE],
  ]);
});

test('mipmaps average a fine chequer in linear light', async () => {
  const rows = Array.from({ length: 96 }, (_, y) =>
    Array.from({ length: 96 }, (_, x) => ((x + y) % 2 ? WHITE : RED)),
  );
  const { picture } = await show([square({ material: { baseColorTexture: await image(rows) } })]);
  for (const x of [0, 0.07, 0.13]) expectNear(picture.at(x, 0), [255, srgbByte(0.5)]);
});

test('base colour, vertex colour and tint multiply', async () => {
  const colors = new Array(4).fill([1, 0.5, 1]).flat();
  const { crowd, id, shoot } = await show([square({ colors, material: { baseColor: [0.25, 1, 0.5, 1] } })]);
  crowd.setTint(id, [1, 1, 0.2]);
  expectNear((await shoot()).at(0, 0), [0.25, 0.5, 0.1].map(srgbByte));
});

test('a mask cuts out, a blend mixes, and an opaque material ignores alpha', async () => {
  const baseColorTexture = await image([[WHITE, [255, 255, 255, 102]]]);
  const alphas = async (alphaMode) => {
    const { picture } = await show([square({ material: { baseColorTexture, alphaMode } })]);
    return [-0.5, 0.5].map((x) => picture.at(x, 0)[3]);
  };
  expect(await alphas('mask')).toEqual([255, 0]);
  expect(await alphas('blend')).toEqual([255, 102]);
  expect(await alphas('opaque')).toEqual([255, 255]);
});

test('only a double-sided material shows from behind, and it is lit as that side faces', async () => {
  const { shoot } = await show(
    [
      square({ centre: [0, 1, 0], material: MATTE }),
      square({ centre: [0, -1, 0], material: { ...MATTE, doubleSided: true } }),
    ],
    sunFrom([0, 0, -1]),
  );
  const picture = await shoot(BEHIND);
  expect(picture.at(0, 1)).toEqual(CLEAR);
  expectNear(picture.at(0, -1), [srgbByte(0.5)], 4);
});

test("light follows Lambert's law, with normals or flat without them", async () => {
  const { renderer, shoot } = await show([
    square({ centre: [0, 1, 0], material: MATTE }),
    square({ centre: [0, -1, 0], material: MATTE, normals: undefined }),
  ]);
  for (const angle of [0, 0.7, 1.2, 2]) {
    renderer.setScenery(sunFrom([Math.sin(angle), 0, Math.cos(angle)]));
    const picture = await shoot();
    expectNear(picture.at(0, 1), [srgbByte(0.5 * Math.max(Math.cos(angle), 0))], 4);
    expect(picture.at(0, -1)).toEqual(picture.at(0, 1));
  }
});

test.each([
  ['plain', [0, 1, 1, 1, 1, 0, 0, 0], 1],
  ['mirrored', [1, 1, 0, 1, 0, 0, 1, 0], -1],
])('on %s uvs, a normal map leans red along u and green up the image', async (_, uvs, alongU) => {
  const lean = [0.48, 0.6, 0.64];
  const normalTexture = await image([[[...lean.map((value) => (value + 1) * 127.5), 255]]]);
  const { renderer, shoot } = await show([square({ uvs, material: { ...MATTE, normalTexture } })]);
  for (const [direction, cosine] of [
    [[alongU, 0, 0], lean[0]],
    [[0, 1, 0], lean[1]],
    [[0, -1, 0], 0],
  ]) {
    renderer.setScenery(sunFrom(direction));
    expectNear((await shoot()).at(0, 0), [srgbByte(0.5 * cosine)], 5);
  }
});

test('in a metal-rough map, blue is metal and green is roughness', async () => {
  const metallicRoughnessTexture = await image([
    [
      [0, 255, 0, 255],
      [0, 40, 255, 255],
    ],
  ]);
  const material = { ...MATTE, metallic: 1, metallicRoughnessTexture };
  const { renderer, shoot, picture } = await show([square({ material })], sunFrom([0.8, 0, 0.6]));
  expectNear(picture.at(-0.5, 0), [srgbByte(0.3)], 4);
  expect(picture.at(0.5, 0)[0]).toBeLessThan(10);
  renderer.setScenery(sunFrom([0, 0, 1]));
  expect((await shoot()).at(0.5, 0)).toEqual(WHITE);
});

test('an emissive map glows in the dark', async () => {
  const material = { ...MATTE, emissive: [1, 1, 1], emissiveTexture: await image(QUARTERS) };
  const { picture } = await show([square({ material })], sunFrom([0, 0, -1]));
  expect(quartersOf(picture)).toEqual(QUARTERS);
});

test('a texture that cannot be decoded is one warning, and the rest is drawn', async () => {
  const warnings = [];
  const baseColorTexture = { bytes: Uint8Array.of(0xab, 0x4b, 0x54, 0x58), mimeType: 'image/ktx2' };
  const material = { name: 'cloth', baseColor: [0, 1, 0, 1], baseColorTexture };
  const { picture } = await show([square({ material }), square({ material })], {
    onWarning: (message) => warnings.push(message),
  });
  expect(picture.at(0, 0)).toEqual(GREEN);
  expect(warnings).toEqual([expect.stringMatching(/puppet.*"cloth".*image\/ktx2/)]);
});

test('a part is hidden on one character and not on its neighbour', async () => {
  const parts = [square({ name: 'hat', half: 0.4, centre: [0, 1, 0] }), square({ name: 'coat', half: 0.4 })];
  const { crowd, id, shoot } = await show(parts);
  crowd.spawn({ position: [1, 0, 0] });
  crowd.setPartVisible(id, 'hat', false);
  const picture = await shoot();
  expect([picture.at(0, 1), picture.at(0, 0), picture.at(1, 1)]).toEqual([CLEAR, WHITE, WHITE]);
});

test('characters spawn without a hidden mesh, also in a used slot, until it is shown', async () => {
  const hat = square({ name: 'hat', half: 0.4, centre: [0, 1, 0], hidden: true });
  const { crowd, id, shoot } = await show([hat, square({ name: 'coat', half: 0.4 })]);
  const other = crowd.spawn();
  crowd.setPartVisible([id, other], 'hat', true);
  crowd.restore(crowd.snapshot());
  crowd.despawn(other);
  crowd.spawn({ position: [1, 0, 0] });
  const picture = await shoot();
  expect([picture.at(0, 1), picture.at(1, 1), picture.at(1, 0)]).toEqual([WHITE, CLEAR, WHITE]);
});

test('a morph moves vertices by its weight, for each character', async () => {
  const morphTargets = [{ morph: 'bulge', positions: [0, 0, 0, 0, 0, 0, 0, 1, 0, 0, 1, 0] }];
  const { crowd, id, shoot } = await show([square({ half: 0.25, morphTargets })]);
  crowd.setMorph([id, crowd.spawn({ position: [1, 0, 0] })], 'bulge', [0.5, 1]);
  expect((await shoot()).covered).toBe(8 * 16 + 8 * 24);
});
