import { expect, test } from 'vitest';
import {
  SKINNINGS,
  turningSquares,
  watchVertexBytes,
  weightedSquares,
} from '../adapter-support/influences.js';
import { useEngine } from '../support/engine.js';
import { differingPixels, FRONT, image, puppet, square, useStudio } from './studio.js';

const gpu = useEngine();
const openStudio = useStudio(gpu);

test('meshes of one, two and four influences go where their weights say, and their shadows read no normal or uv', async () => {
  const { add, shoot, renderer } = await openStudio({ shadows: { cascades: 1, resolution: 64 } });
  const vertexBytes = watchVertexBytes(gpu.device, 'createRenderPipelineAsync');
  const pictures = [];
  for (const isBaked of [false, true]) {
    const crowd = await add({ character: weightedSquares(isBaked) });
    crowd.play(crowd.spawn(), 'move');
    pictures.push(await shoot());
    renderer.remove(crowd);
  }
  expect(pictures[0].covered).toBeGreaterThan(240);
  expect(differingPixels(...pictures)).toBe(0);
  expect(vertexBytes(/shadows of/)).toEqual([20, 24, 28]);
});

test.each(SKINNINGS)('with skinning %o, vertices go where the closed form says', async (skinning) => {
  const { shoot, renderer } = await openStudio({ motionVectors: true });
  const pictures = [];
  for (const [baked, options] of [
    [undefined, { skinning }],
    [skinning, {}],
    [undefined, {}],
  ]) {
    const crowd = await gpu.crowd({ character: turningSquares(baked) });
    await renderer.add(crowd, options);
    crowd.play(crowd.spawn(), 'move');
    pictures.push(await shoot());
    renderer.remove(crowd);
  }
  const [fine, baked, plain] = pictures;
  // The squares are lit, and packed weights can round their shade the other way.
  expect(differingPixels(fine, baked, 1)).toBeLessThan(3);
  expect(differingPixels(plain, baked, 1)).toBeGreaterThan(50);
});

test('uvs far outside 0 to 1 show the same texels as those inside', async () => {
  const { add, shoot, renderer } = await openStudio();
  const baseColorTexture = await image([
    [
      [255, 0, 0, 255],
      [0, 255, 0, 255],
    ],
  ]);
  const pictures = [];
  for (const offset of [0, -3000]) {
    const uvs = square().uvs.map((value) => value + offset);
    const crowd = await add({ character: puppet(square({ uvs, material: { baseColorTexture } })) });
    crowd.spawn();
    pictures.push(await shoot());
    renderer.remove(crowd);
  }
  expect([pictures[0].at(-0.5, 0)[0], pictures[0].at(0.5, 0)[0]]).toEqual([255, 0]);
  expect(differingPixels(...pictures)).toBe(0);
});

test('the flat ground hides what is under it and nothing else, with any camera above it', async () => {
  const { add, shoot, renderer } = await openStudio({ ground: { color: [0, 1, 0] } });
  const material = { baseColor: [1, 0, 0, 1] };
  const [whole, upperHalf] = [
    await add({ character: puppet(square({ material })) }),
    await add({ character: puppet(square({ material, positions: [-1, 0, 0, 1, 0, 0, 1, 1, 0, -1, 1, 0] })) }),
  ];
  const countRed = async (crowd, camera, hasGround) => {
    renderer.setScenery({ ground: hasGround && { color: [0, 1, 0] } });
    const id = crowd.spawn();
    const { data } = await shoot(camera);
    crowd.despawn(id);
    return data.filter((red, at) => at % 4 === 0 && red === 255 && data[at + 1] === 0).length;
  };
  const position = [1, 2, 4];
  for (const camera of [
    { position },
    { position, far: 6 },
    { position, height: 4 },
    { position, up: [1, 1, 0] },
  ]) {
    const expected = await countRed(upperHalf, { ...camera, target: FRONT.target }, false);
    expect(expected).toBeGreaterThan(300);
    expect(
      Math.abs((await countRed(whole, { ...camera, target: FRONT.target }, true)) - expected),
    ).toBeLessThan(4);
  }
  const below = { position: [1, -2, 4], target: FRONT.target };
  expect(await countRed(whole, below, true)).toBe(await countRed(whole, below, false));
});
