// What every renderer must draw for KTX2 images: what it draws for the same pictures as PNG.
import { createWardrobe } from 'phalanx-gpu';
import { expect, onTestFinished, test, vi } from 'vitest';
import { puppet } from '../render/studio.js';
import { encodeKtx2, paint, twoToneKtx2 } from '../support/ktx2.js';
import { BLUE, expectColor, LEFT, RED, RIGHT, spawnPair, tile } from './shading-suite.js';

export async function toPng({ width, height, data }) {
  const canvas = new OffscreenCanvas(width, height);
  canvas.getContext('2d').putImageData(new ImageData(data, width), 0, 0);
  return { bytes: new Uint8Array(await (await canvas.convertToBlob()).arrayBuffer()), mimeType: 'image/png' };
}

/** Four different quarters. Values between 0 and 255 show a wrong colour space. */
export const quartered = (width, height, texels) =>
  paint(width, height, (u, v) => [...texels[Number(u > 0.5) + 2 * Number(v > 0.5)], 255].slice(0, 4));
// prettier-ignore
export const [COLORS, NORMALS, MASK] = [
  [[200, 60, 40], [50, 180, 70], [60, 80, 210], [150, 150, 150]],
  [[128, 128, 255], [200, 128, 233], [56, 128, 233], [128, 200, 233]],
  [[255, 255, 255], [0, 0, 0], [128, 128, 128], [0, 0, 0]],
];

/** Tiles above one another, from y = -1.5. */
const tiles = (...materials) =>
  puppet(
    ...materials.map((material, at) => tile(material, { name: `tile ${at}`, centre: [0, at - 1.5, 0] })),
  );

/** @param open As for `testShading`. */
export function testKtx2(open) {
  /** Draws `make(encode)` at the left with PNG images, and at the right with KTX2. */
  async function expectSameAsPng(make, options, dress = () => {}) {
    const spawn = async (encode, x) => {
      const { crowd, shoot } = await open(await make(encode), options);
      dress(crowd, crowd.spawn({ position: [x, 0, 0] }));
      return shoot();
    };
    const [expected, actual] = [await spawn(toPng, LEFT), await spawn(encodeKtx2, RIGHT)];
    for (let y = -1.75; y < 2; y += 0.5) {
      for (const x of [-0.25, 0.25]) expectColor(actual(RIGHT + x, y), expected(LEFT + x, y), 0.04);
      expect(Math.max(...actual(RIGHT - 0.25, y))).toBeGreaterThan(0.05);
    }
  }

  test('KTX2 colours, emission and normals look as PNG does', async () => {
    const make = async (encode) => {
      const uastc = await encode(quartered(32, 32, COLORS), 'UASTC with Zstandard');
      const lit = { unlit: false, roughness: 1 };
      const linear = { isSetKTX2SRGBTransferFunc: false, isPerceptual: false };
      return tiles(
        { baseColorTexture: await encode(quartered(32, 32, COLORS), 'ETC1S') },
        {
          baseColorTexture: {
            ...(await encode(quartered(30, 42, COLORS), 'UASTC')),
            transform: [1, 0, 0, 1, 0.5, 0],
          },
        },
        { ...lit, baseColor: [0, 0, 0, 1], emissive: [1, 1, 1], emissiveTexture: uastc },
        {
          ...lit,
          baseColorTexture: uastc,
          normalTexture: await encode(quartered(32, 32, NORMALS), 'UASTC', linear),
        },
      );
    };
    await expectSameAsPng(make, { sun: true });
  });

  test('KTX2 masks and variants look as PNG does, also among other sizes and formats', async () => {
    const make = async (encode) => {
      const turned = COLORS.toReversed();
      const first = await encode(quartered(32, 32, COLORS), 'UASTC');
      const textures = [
        { first, worn: await encode(quartered(32, 32, turned), 'UASTC') },
        { first, worn: await encode(quartered(16, 16, turned), 'ETC1S') },
        {
          first: await toPng(quartered(32, 32, COLORS)),
          worn: await encode(quartered(32, 32, turned), 'UASTC'),
        },
      ];
      return createWardrobe(tiles({}, {}, {}, {}), {
        variants: Object.fromEntries(
          textures.map((set, at) => [`set ${at}`, { parts: [`tile ${at}`], textures: set }]),
        ),
        colors: { cloth: { parts: ['tile 3'], mask: await encode(quartered(32, 32, MASK), 'ETC1S') } },
      });
    };
    await expectSameAsPng(make, {}, (crowd, id) => {
      for (const at of [0, 1, 2]) crowd.outfit().setVariant(id, `set ${at}`, 'worn');
      crowd.outfit().setColor(id, 'cloth', [0.5, 0.1, 0]);
    });
  });

  test("a KTX2 file's own mipmaps are drawn, and a damaged file is one warning", async () => {
    const warn = vi.spyOn(console, 'warn').mockImplementation(() => {});
    onTestFinished(() => warn.mockRestore());
    const texture = await twoToneKtx2(16, [255, 0, 0, 255], [0, 0, 255, 255]);
    const damaged = { ...texture, bytes: texture.bytes.slice(0, 300) };
    const { crowd, shoot } = await open(
      tiles(
        { baseColorTexture: texture },
        { baseColorTexture: { ...texture, transform: [16, 0, 0, 16, 0, 0] } },
        { baseColorTexture: damaged, baseColor: [...RED, 1] },
        { baseColorTexture: damaged },
      ),
    );
    spawnPair(crowd);
    const at = await shoot();
    [RED, BLUE, RED].forEach((color, index) => expectColor(at(LEFT, index - 1.5), color));
    expect(warn.mock.calls).toEqual([[expect.stringMatching(/image\/ktx2.*damaged: it is cut short/)]]);
  });
}
