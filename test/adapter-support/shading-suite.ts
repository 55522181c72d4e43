// What every renderer must draw for a material's curves, colours and variants. The expected values are closed forms.
import { addMaterialCurves, createClip, createWardrobe } from 'phalanx-gpu';
import { expect, test, vi } from 'vitest';
import { image, puppet, square } from '../render/studio.js';
import { SIZE } from '../three/pixels.js';

export const [RED, GREEN, BLUE, WHITE, BLACK] = [
  [1, 0, 0],
  [0, 1, 0],
  [0, 0, 1],
  [1, 1, 1],
  [0, 0, 0],
];
/** Where the tests put two characters. The view sees x and y from -2 to 2. */
export const [LEFT, RIGHT] = [-1, 1];

const texel = ([r, g, b, a = 1]) => [r, g, b, a].map((value) => value * 255);
/** A texture from rows of colours whose channels are 0 or 1. */
export const picture = (rows, sampling) =>
  image(
    rows.map((row) => row.map(texel)),
    sampling,
  );
export const tile = (material = {}, rest = {}) => square({ half: 0.5, name: 'tile', material, ...rest });

export const fromSrgb = (value) => (value < 0.04045 ? value / 12.92 : ((value + 0.055) / 1.055) ** 2.4);

/** Returns a function that gives the mean linear rgb of the 8 x 8 pixels at a point of the view. */
export function reader({ data }, toLinear = fromSrgb) {
  return (x, y = 0, side = 8) => {
    const [left, top] = [x + 2, 2 - y].map((metres) => Math.round((metres * SIZE) / 4 - side / 2));
    const sum = [0, 0, 0];
    for (let at = 0; at < side * side; at++) {
      const pixel = (top + Math.floor(at / side)) * SIZE + left + (at % side);
      for (let i = 0; i < 3; i++) sum[i] += toLinear(data[pixel * 4 + i] / 255) / side ** 2;
    }
    return sum;
  };
}

export function expectColor(actual, expected, tolerance = 0.015) {
  const error = Math.max(...expected.map((value, at) => Math.abs(actual[at] - value)));
  expect(error, `${actual} for ${expected}`).toBeLessThan(tolerance);
}

export const spawnPair = (crowd) => [LEFT, RIGHT].map((x) => crowd.spawn({ position: [x, 0, 0] }));
export const quarters = (at, x) => [0.25, -0.25].flatMap((y) => [-0.25, 0.25].map((dx) => at(x + dx, y)));
export function expectQuarters(at, x, expected) {
  quarters(at, x).forEach((color, index) => expectColor(color, expected[index]));
}

/** A PNG with exactly these bytes. A canvas would lose the colour of a texel whose alpha is 0. */
async function exactPng(row) {
  const crc = (bytes) => {
    let sum = ~0;
    for (const byte of bytes) {
      sum ^= byte;
      for (let bit = 0; bit < 8; bit++) sum = (sum >>> 1) ^ (sum & 1 ? 0xedb88320 : 0);
    }
    return ~sum;
  };
  const word = (value) => [24, 16, 8, 0].map((shift) => (value >>> shift) & 255);
  const chunk = (type, bytes) => {
    const body = [...new TextEncoder().encode(type), ...bytes];
    return [...word(bytes.length), ...body, ...word(crc(body))];
  };
  const deflated = new Blob([Uint8Array.of(0, ...row.flatMap(texel))])
    .stream()
    .pipeThrough(new CompressionStream('deflate'));
  const bytes = Uint8Array.from([
    ...[137, 80, 78, 71, 13, 10, 26, 10],
    ...chunk('IHDR', [...word(row.length), ...word(1), 8, 6, 0, 0, 0]),
    ...chunk('IDAT', new Uint8Array(await new Response(deflated).arrayBuffer())),
    ...chunk('IEND', []),
  ]);
  return { bytes, mimeType: 'image/png', filter: 'nearest' };
}

/**
 * A strip of cloth between two ends of skin. The cloth has most of the area, in small triangles, and the skin the
 * largest triangles. The strip is folded, so that its proxy mesh has a volume.
 */
function sleeve() {
  const columns = [0, ...Array.from({ length: 61 }, (_, at) => 0.125 + (0.75 * at) / 60), 1];
  const corners = columns.flatMap((u) => [0, 1].map((v) => [u, v]));
  return {
    joint: 0,
    name: 'tile',
    positions: corners.flatMap(([u, v]) => [u - 0.5, 0.5 - v, 0.3 * Math.sin(u * 40)]),
    uvs: corners.flat(),
    indices: columns.slice(1).flatMap((_, at) => [0, 1, 2, 2, 1, 3].map((corner) => at * 2 + corner)),
    material: { unlit: true },
  };
}

/**
 * @param open Given a character and `{ lod, sun }`, gives its crowd and `shoot`, which resolves to a `reader`. The view
 *   looks along -Z at a black background. With `sun`, a light from (1, 0, 1) casts shadows, and there is no other.
 */
export function testShading(open) {
  test('colours apply to a whole part or through the channels of masks, and leave the rest alone', async () => {
    const mask = await exactPng([
      [1, 0, 0, 0],
      [0, 1, 0, 0],
      [0, 0, 0, 1],
      [0, 0, 0, 0],
    ]);
    const lower = await picture([[BLACK], [BLUE]]);
    const body = puppet(
      tile({ baseColor: [0.8, 0.8, 0.8, 1] }),
      tile({}, { name: 'hat', centre: [0, 1.2, 0] }),
    );
    const masked = (channel, image = mask) => ({ parts: ['tile'], mask: image, channel });
    const awkward = 'a"; } fn $0 #define';
    const colors = {
      shirt: masked('r'),
      [awkward]: masked('g'),
      belt: masked('a'),
      mud: masked('b', lower),
      felt: { parts: ['hat'] },
    };
    const { crowd, shoot } = await open(createWardrobe(body, { colors }));
    const [, id] = spawnPair(crowd);
    const chosen = { shirt: RED, [awkward]: GREEN, belt: BLUE, mud: [0.5, 0.5, 0.5], felt: [0.25, 0.5, 1] };
    for (const [name, color] of Object.entries(chosen)) crowd.outfit().setColor(id, name, color);
    crowd.setTint(id, [1, 1, 0.5]);
    const at = await shoot();
    [
      [0.8, 0, 0],
      [0, 0.8, 0],
      [0, 0, 0.4],
      [0.8, 0.8, 0.4],
    ].forEach((color, column) => {
      const x = (column - 1.5) / 4;
      expectColor(at(RIGHT + x, 0.25), color);
      expectColor(
        at(RIGHT + x, -0.25),
        color.map((value) => value / 2),
      );
      expectColor(at(LEFT + x, -0.25), [0.8, 0.8, 0.8]);
    });
    expectColor(at(RIGHT, 1.2), [0.25, 0.5, 0.5]);
    expectColor(at(LEFT, 1.2), WHITE);
  });

  test('variants of unequal sizes replace the texture, with mipmaps in linear light and their own alpha', async () => {
    const chequer = Array.from({ length: 192 }, (_, y) =>
      Array.from({ length: 384 }, (_, x) => ((x + y) % 2 ? WHITE : RED)),
    );
    const textures = {
      small: await picture([
        [RED, GREEN],
        [BLUE, [1, 1, 1, 0]],
      ]),
      fine: await picture(chequer),
      broken: { bytes: Uint8Array.of(1, 2, 3), mimeType: 'image/png' },
    };
    const body = puppet(
      tile({ baseColor: [1, 1, 0.5, 1], alphaMode: 'mask', baseColorTexture: await picture([[BLACK]]) }),
    );
    const warn = vi.spyOn(console, 'warn').mockImplementation(() => undefined);
    const { crowd, shoot } = await open(
      createWardrobe(body, { variants: { face: { parts: ['tile'], textures } } }),
    );
    expect(warn.mock.calls.join()).toMatch(/a variant of material .* cannot be decoded/);
    warn.mockRestore();
    const [, id] = spawnPair(crowd);
    crowd.outfit().setVariant(id, 'face', 'fine');
    crowd.outfit().setVariant(crowd.spawn({ position: [0, 1.2, 0] }), 'face', 'broken');
    const at = await shoot();
    expectQuarters(at, LEFT, [RED, GREEN, [0, 0, 0.5], BLACK]);
    for (const x of [0, 0.02, 0.13]) expectColor(at(RIGHT + x, 0, 1), [1, 0.5, 0.25]);
    expectColor(at(0, 1.2), [1, 1, 0.5]);
  });

  test("a clip's curves add to the base colour and the emission, before their textures", async () => {
    const material = {
      baseColor: [0, 0.5, 0, 1],
      baseColorTexture: await picture([[WHITE, BLACK]]),
      curves: [
        { curve: 'heat', property: 'baseColor', amount: [0.5, 0, 0], from: 1 },
        { curve: 'heat', property: 'baseColor', amount: [0, -0.25, 0], from: 1 },
        { curve: 'flash', property: 'emissive', amount: [0, 0, 0.8] },
      ],
    };
    const character = puppet(tile(material));
    const curves = [
      { name: 'heat', rest: 1, times: [0, 1], values: [1, 3] },
      { name: 'flash', times: [0, 1], values: [0, 1] },
    ];
    character.clips.set('hit', createClip({ name: 'hit', skeleton: character.skeleton, tracks: [], curves }));
    const { crowd, shoot } = await open(character);
    crowd.play(spawnPair(crowd)[1], 'hit', { time: 0.5 });
    const at = await shoot();
    expectColor(at(LEFT - 0.25), [0, 0.5, 0]);
    expectColor(at(RIGHT - 0.25), [0.5, 0.25, 0.4]);
    expectColor(at(RIGHT + 0.25), [0, 0, 0.4]);
  });

  test("uv curves move every texture, after the texture's own transform", async () => {
    // A quarter turn: u becomes 1 - v, and v becomes u.
    const turned = { transform: [0, 1, -1, 0, 1, 0] };
    const curves = [
      { curve: 'scroll', property: 'uvOffset', amount: [0.5, 0] },
      { curve: 'zoom', property: 'uvScale', amount: [0, -0.5] },
      { curve: 'flash', property: 'emissive', amount: [0, 0, 1] },
    ];
    const material = {
      baseColorTexture: await picture(
        [
          [RED, GREEN],
          [BLACK, [1, 1, 0]],
        ],
        turned,
      ),
      emissiveTexture: await picture([[WHITE, BLACK]]),
      curves,
    };
    const { crowd, shoot } = await open(puppet(tile(material)));
    const ids = spawnPair(crowd);
    crowd.setCurve(ids, 'flash', 1);
    for (const name of ['scroll', 'zoom']) crowd.setCurve(ids[1], name, 1);
    const at = await shoot();
    expectQuarters(at, LEFT, [[0, 1, 1], [1, 1, 0], [1, 0, 1], BLACK]);
    expectQuarters(at, RIGHT, [RED, [1, 0, 1], GREEN, [0, 1, 1]]);
  });

  test('uv curves move a normal map, masks and variants', async () => {
    const tilted = (red) => [red, 128, 218, 255];
    const material = {
      unlit: false,
      roughness: 1,
      normalTexture: await image([[tilted(218), tilted(37)]]),
      curves: [{ curve: 'scroll', property: 'uvOffset', amount: [0.5, 0] }],
    };
    const character = createWardrobe(puppet(tile(material)), {
      colors: { cloth: { parts: ['tile'], mask: await picture([[WHITE, BLACK]]) } },
      variants: { face: { parts: ['tile'], textures: { only: await picture([[[1, 1, 0], WHITE]]) } } },
    });
    const { crowd, shoot } = await open(character, { sun: true });
    const ids = [0.6, -0.6].map((y) => crowd.spawn({ position: [0, y, 0] }));
    crowd.outfit().setColor(ids, 'cloth', [1, 0, 1]);
    crowd.setCurve(ids[1], 'scroll', 1);
    const at = await shoot();
    const [lit, dark] = [at(-0.25, 0.6), at(0.25, 0.6)];
    expect(lit[0]).toBeGreaterThan(4 * Math.max(lit[1], lit[2], dark[0]));
    expectColor(at(0.25, -0.6), lit, 0.03);
    expectColor(at(-0.25, -0.6), dark, 0.03);
  });

  test.each(['opaque', 'mask', 'blend'])(
    'opacity fades a surface that is %s, and its shadow',
    async (alphaMode) => {
      const curves = [{ curve: 'gone', property: 'opacity', amount: [-1] }];
      // Each tile's shadow falls on the wall, 2 m to its left.
      const caster = tile({ alphaMode, doubleSided: true, curves }, { centre: [1, 0, 2], half: 0.4 });
      const wall = tile({ unlit: false, roughness: 1 }, { name: 'wall', centre: [-1, 0, 0], half: 0.48 });
      const { crowd, shoot } = await open(puppet(caster, wall), { sun: true });
      const heights = [1.5, 0.5, -0.5, -1.5];
      const ids = heights.map((y) => crowd.spawn({ position: [0, y, 0] }));
      crowd.setCurve(ids, 'gone', [0, 0.25, 0.75, 1]);
      const at = await shoot();
      const [dark, light] = [0, 3].map((index) => at(LEFT, heights[index], 16)[0]);
      expect(light).toBeGreaterThan(dark + 0.1);
      [1, 0.75, 0.25, 0].forEach((opacity, index) => {
        const seen = at(RIGHT, heights[index])[0];
        // Some renderers blend after they have encoded the colour.
        const options = alphaMode === 'blend' ? [opacity, fromSrgb(opacity)] : [opacity];
        expect(Math.min(...options.map((option) => Math.abs(seen - option))), `${seen}`).toBeLessThan(0.02);
        const shadow = (light - at(LEFT, heights[index], 16)[0]) / (light - dark);
        expect(Math.abs(shadow - opacity), `a shadow of ${shadow} for ${opacity}`).toBeLessThan(0.08);
      });
    },
  );

  test("a variant's alpha cuts out the shadow, and that of the texture it replaces does not", async () => {
    const [solid, clear] = [await picture([[WHITE]]), await picture([[[1, 1, 1, 0]]])];
    const caster = tile(
      { alphaMode: 'mask', doubleSided: true, baseColorTexture: clear },
      { centre: [1, 0, 2] },
    );
    const wall = tile({ unlit: false, roughness: 1 }, { name: 'wall', centre: [-1, 0, 0] });
    const variants = { cape: { parts: ['tile'], textures: { solid, clear } } };
    const { crowd, shoot } = await open(createWardrobe(puppet(caster, wall), { variants }), { sun: true });
    const ids = [1, -1].map((y) => crowd.spawn({ position: [0, y, 0] }));
    crowd.outfit().setVariant(ids[1], 'cape', 'clear');
    const at = await shoot();
    expectColor(at(LEFT, 1), BLACK);
    expect(at(LEFT, -1)[0]).toBeGreaterThan(0.1);
  });

  test('opacity reveals a cut-out surface that starts clear', async () => {
    const curves = [{ curve: 'blush', property: 'opacity', amount: [1] }];
    const { crowd, shoot } = await open(puppet(tile({ alphaMode: 'mask', baseColor: [1, 0, 0, 0], curves })));
    crowd.setCurve(spawnPair(crowd)[1], 'blush', 1);
    const at = await shoot();
    expectColor(at(LEFT), BLACK);
    expectColor(at(RIGHT), RED);
  });

  test.each(['a proxy mesh', 'a level of your own'])(
    '%s keeps the colours, the variant and the flash',
    async (kind) => {
      const [skin, cloth] = [[BLACK], new Array(6).fill(WHITE)];
      const body = puppet(sleeve());
      const dressed = createWardrobe(body, {
        colors: { cloth: { parts: ['tile'], mask: await picture([[...skin, ...cloth, ...skin]]) } },
        variants: {
          weave: {
            parts: ['tile'],
            textures: { plain: await picture([[WHITE]]), dyed: await picture([[[1, 1, 0]]]) },
          },
        },
      });
      const character = addMaterialCurves(dressed, [
        { curve: 'flash', property: 'emissive', amount: [0, 0, 0.25] },
      ]);
      const lod =
        kind === 'a proxy mesh'
          ? { error: 1, minTriangles: 4, levels: 2 }
          : [{ meshes: body.meshes, below: 1 }];
      const { crowd, shoot } = await open(character, { lod });
      const ids = spawnPair(crowd);
      crowd.outfit().setColor(ids, 'cloth', [0.5, 0.25, 0.5]);
      crowd.outfit().setVariant(ids[1], 'weave', 'dyed');
      crowd.setCurve(ids[1], 'flash', 1);
      const at = await shoot();
      expect(crowd.drawing.levelCount).toBe(2);
      // Only the full sleeve reaches this far.
      if (kind === 'a proxy mesh')
        expect(quarters((x, y) => at(LEFT + (x - LEFT) * 1.8, y * 1.8, 2), LEFT)).toContainEqual(BLACK);
      expectColor(at(LEFT), [0.5, 0.25, 0.5]);
      expectColor(at(RIGHT), [0.5, 0.25, 0.25]);
    },
  );
}
