import { describe, expect, test } from 'vitest';
import { useEngine } from '../support/engine.js';
import {
  ABOVE,
  differingPixels,
  FRONT,
  image,
  pixelAt,
  puppet,
  readTexture,
  square,
  srgbByte,
  useStudio,
} from './studio.js';

const gpu = useEngine();
const openStudio = useStudio(gpu);

/** A black shadow on a grey ground, as long as its caster is tall, falling towards -Z. */
const SUNNY = {
  shadows: { resolution: 256 },
  ground: { color: [0.5, 0.5, 0.5], tileSize: 0 },
  sun: { direction: [0, 1, 1], color: [1, 1, 1], intensity: Math.SQRT2 },
  sky: { ambient: 0 },
};
const LIT = Math.round(srgbByte(0.5));

/** The area, and the middle as x and -z, of the dark pixels in a picture from `ABOVE`. */
function shadowIn({ data }) {
  const dark = [...new Array(data.length / 4).keys()].filter((pixel) => data[pixel * 4] < srgbByte(0.25));
  const mean = (read) => dark.reduce((sum, pixel) => sum + read(pixel) + 0.5, 0) / dark.length / 16;
  return { area: dark.length / 256, x: mean((pixel) => pixel % 64) - 2, y: 2 - mean((pixel) => pixel >> 6) };
}

describe('shadows', () => {
  test('a square casts the shadow that geometry gives, and a mask its cut-out', async () => {
    const { add, shoot } = await openStudio(SUNNY);
    const baseColorTexture = await image([
      [
        [0, 0, 0, 0],
        [0, 0, 0, 255],
      ],
    ]);
    for (const [material, area, x] of [
      [{}, 1, 0],
      [{ alphaMode: 'mask', baseColorTexture }, 0.5, 0.25],
    ]) {
      const crowd = await add({ character: puppet(square({ half: 0.5, centre: [0, 1, 0], material })) });
      crowd.spawn();
      const picture = await shoot(ABOVE);
      expect(shadowIn(picture)).toEqual({
        area: expect.closeTo(area, 0.9),
        x: expect.closeTo(x, 1),
        y: expect.closeTo(1, 1),
      });
      expect(picture.at(0, -1)[0]).toBe(LIT);
      crowd.destroy();
    }
  });

  test('every cascade has its shadows, and lit ground is free of specks', async () => {
    const { add, shoot, renderer } = await openStudio({
      ...SUNNY,
      shadows: { resolution: 512, distance: 90 },
    });
    const crowd = await add({
      character: puppet(square({ centre: [0, 3, 3], material: { baseColor: [1, 0, 0, 1] } })),
    });
    const camera = { position: [0, 6, 0], target: [0, 0, -10], fov: 1.2 };
    const matrix = renderer.viewProjection(camera);
    const greenAt = ({ data }, z) => {
      const y = (matrix[9] * z + matrix[13]) / (matrix[11] * z + matrix[15]);
      return data[(Math.floor((1 - y) * 32) * 64 + 32) * 4 + 1];
    };
    const empty = await shoot(camera);
    expect(new Set(empty.data.subarray(12 * 64 * 4))).toEqual(new Set([LIT, 255]));
    const id = crowd.spawn();
    for (const [z, scale] of [
      [-5, 1],
      [-20, 3],
      [-60, 12],
    ]) {
      crowd.setTransform(id, { position: [0, 0, z], scale });
      expect(greenAt(await shoot(camera), z), `at ${z}`).toBe(0);
    }
  });

  test('hazard: the caster is out of view and its shadow in view', async () => {
    const { add, shoot } = await openStudio(SUNNY);
    const crowd = await add({ character: puppet(square({ half: 0.5 })) });
    crowd.play(crowd.spawn({ position: [-1, 60, 60] }), 'slide');
    const camera = { ...ABOVE, position: [0, 20, 0], far: 25 };
    expect(shadowIn(await shoot(camera)).x).toBeCloseTo(-1, 1);
    expect(shadowIn(await shoot(camera, 1.5)).x).toBeCloseTo(0.5, 1);
    expect((await crowd.readCounts()).drawnByView[0]).toEqual([0]);
  });

  test('a heightfield hides what is under it, and shades the ground behind it', async () => {
    const heightfield = { heights: [0, 0, 1.5, 1.5, 0, 0], columns: 2, cellSize: 0.5, origin: [-0.25, -0.5] };
    const { add, shoot } = await openStudio({ ...SUNNY, ground: { ...SUNNY.ground, heightfield } });
    const above = await shoot(ABOVE);
    expect([above.at(0, 1)[0], above.at(1, 1)[0], above.at(0, -1)[0]]).toEqual([0, LIT, LIT]);
    (
      await add({
        character: puppet(square({ half: 2, centre: [0, 0, -1], material: { baseColor: [1, 0, 0, 1] } })),
      })
    ).spawn();
    const front = await shoot();
    expect([front.at(0, 1.4)[1] > 0, front.at(0, 1.6)[1] > 0, front.at(0.4, 1)[1] > 0]).toEqual([
      true,
      false,
      false,
    ]);
  });
});

test('fog hides two thirds of a thing at its distance', async () => {
  const sky = { zenith: [1, 1, 1], horizon: [1, 1, 1] };
  const { add, shoot } = await openStudio({ fog: 10, sky, sun: { intensity: 0 } });
  (await add({ character: puppet(square({ material: { baseColor: [0, 0, 0, 1] } })) })).spawn();
  expect((await shoot()).at(0, 0)[0]).toBeCloseTo(srgbByte(1 - 1 / Math.E), -0.3);
});

test('hazard: a character 100,000 m from the origin has the same shape and shadow', async () => {
  const { add, shoot } = await openStudio({
    ...SUNNY,
    shadows: { resolution: 1024, cascades: 1, distance: 0.3 },
  });
  const crowd = await add({ character: puppet(square({ half: 0.013, centre: [0, 0.02, 0] })) });
  const id = crowd.spawn({ rotation: [0.1, 0.2, 0.3, 1] });
  const shootAt = (x, z) => {
    crowd.teleport(id, { position: [x, 0, z] });
    return shoot({ position: [x + 0.03, 0.06, z + 0.05], target: [x, 0.01, z], near: 0.01 });
  };
  const near = await shootAt(0, 0);
  expect(near.data.filter((value, at) => at % 4 === 0 && value === 255).length).toBeGreaterThan(300);
  expect(near.data.filter((value) => value === 0).length).toBeGreaterThan(100);
  expect(differingPixels(near, await shootAt(100_000.003, -70_000.001), 128)).toBeLessThan(8);
});

test('antialiasing covers half of a pixel that an edge halves', async () => {
  const { add, shoot } = await openStudio({ antialias: true });
  (await add({ character: puppet(square()) })).spawn({ position: [1 / 32, 0, 0] });
  expect((await shoot()).at(1.01, 0)[3]).toBeCloseTo(127.5, -0.3);
});

test('debug lines are drawn over everything, once', async () => {
  const { add, shoot, renderer } = await openStudio();
  const crowd = await add({ character: puppet(square()) });
  crowd.spawn();
  renderer.debug.line([-2, 0.03, -3], [2, 0.03, -3], [1, 0, 0]);
  renderer.debug.sphere([0.03, 0.03, 0], 1.5, [0, 0, 1]);
  const joints = [-1, 1].flatMap((x) => [1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, x, -1.78, 0, 1]);
  renderer.debug.skeleton({ jointCount: 2, parents: [-1, 0] }, joints, [0, 1, 0]);
  const picture = await shoot();
  expect([picture.at(1.8, 0.03), picture.at(0.03, 0.5), picture.at(0.5, -1.78)]).toEqual([
    [255, 0, 0, 255],
    [0, 0, 255, 255],
    [0, 255, 0, 255],
  ]);
  expect((await shoot()).covered).toBe(32 * 32);
});

test('motion vectors hold the travel of clips, morphs, characters and the camera, and no jitter', async () => {
  const { add, shoot, renderer } = await openStudio({ motionVectors: true });
  const morphTargets = [{ morph: 'bulge', positions: new Array(4).fill([0, 1, 0]).flat() }];
  const crowd = await add({ character: puppet(square({ half: 0.4, morphTargets })) });
  /** In metres, right and up. */
  const motionAt = async (x, y) => {
    const halves = new Float16Array(await readTexture(gpu.device, renderer.motionVectors));
    return [halves[pixelAt(x, y) * 2] * 4, halves[pixelAt(x, y) * 2 + 1] * -4];
  };
  const near = (...values) => values.map((value) => expect.closeTo(value, 2));
  const [first, slider, mover] = [-1, 0, 1].map((y) => crowd.spawn({ position: [-1, y, 0] }));
  crowd.play(slider, 'slide');
  await shoot();
  expect(await motionAt(-1, 0)).toEqual(near(0, 0));

  // The others take new places in the palette, and a newcomer takes the slot.
  crowd.despawn(first);
  crowd.spawn({ position: [1, -1, 0] });
  crowd.setTransform(mover, { position: [1, 1, 0] });
  crowd.setMorph(mover, 'bulge', 0.25);
  await shoot({ ...FRONT, jitter: [0.4, -0.3] }, 0.5);
  expect(await motionAt(-0.5, 0)).toEqual(near(0.5, 0));
  expect(await motionAt(1, 1.25)).toEqual(near(2, 0.25));
  expect(await motionAt(1, -1)).toEqual(near(0, 0));

  crowd.teleport(mover, { position: [0, 1, 0] });
  await shoot({ ...FRONT, position: [0, 0.25, 10], target: [0, 0.25, 0] });
  expect(await motionAt(-0.5, -0.25)).toEqual(near(0, -0.25));
  expect(await motionAt(0, 1)).toEqual(near(0, -0.25));
});

test('jitter moves the picture right and down by whole pixels', async () => {
  const { add, shoot } = await openStudio();
  const crowd = await add({ character: puppet(square()) });
  const id = crowd.spawn();
  const jittered = await shoot({ ...FRONT, jitter: [2, 4] });
  crowd.setTransform(id, { position: [2 / 16, -4 / 16, 0] });
  expect(differingPixels(jittered, await shoot())).toBe(0);
});
