import { createMesh } from 'phalanx-gpu';
import { expect, test } from 'vitest';
import { useEngine } from '../support/engine.js';
import { FRONT, puppet, square, useStudio } from './studio.js';

const gpu = useEngine();
const openStudio = useStudio(gpu);

/** A square of diagonal 1, drawn `copies` times over to give it triangles. */
const tile = (baseColor, copies) =>
  square({
    half: Math.SQRT1_2 / 2,
    indices: new Array(copies).fill([0, 1, 2, 0, 2, 3]).flat(),
    material: { baseColor },
  });

/** Red with 200 triangles, green with 20 below half the screen, and blue with 2 below a tenth. */
function threeLevels() {
  const character = puppet(tile([1, 0, 0, 1], 100));
  const level = (mesh, below) => ({ meshes: [createMesh({ skeleton: character.skeleton, ...mesh })], below });
  return { character, lod: [level(tile([0, 1, 0, 1], 10), 0.5), level(tile([0, 0, 1, 1], 1), 0.1)] };
}

const levelAt = (picture, x, y) => picture.at(x, y).indexOf(255);
/** From here a character of size 1 fills that share of the screen's height. */
const cameraFor = (share) => ({ position: [0, 0, 1 / share], target: [0, 0, 0], fov: 2 * Math.atan(0.5) });

test('the level follows the size on screen, and holds near a border', async () => {
  const { character, lod } = threeLevels();
  const { add, shoot } = await openStudio();
  (await add({ character }, lod)).spawn();
  const levels = [];
  for (const share of [0.8, 0.48, 0.43, 0.52, 0.57, 0.05, 0.105, 0.12])
    levels.push(levelAt(await shoot(cameraFor(share)), 0, 0));
  expect(levels).toEqual([0, 0, 1, 1, 0, 2, 2, 1]);
});

test('a triangle budget is kept, and the largest keep their detail longest', async () => {
  const { character, lod } = threeLevels();
  const { add, shoot } = await openStudio();
  const crowd = await add({ character }, lod);
  const places = [-1.5, -0.5, 0.5, 1.5];
  places.forEach((x, at) => crowd.spawn({ position: [x, 0, -at], scale: 2.4 * 1.5 ** at }));
  const drawn = async (triangleBudget) => {
    crowd.setLimits({ triangleBudget });
    await shoot();
    const { triangles, drawnByView } = await crowd.readCounts();
    return [triangles, ...drawnByView[0]];
  };
  expect(await drawn(Infinity)).toEqual([800, 4, 0, 0]);
  expect(await drawn(500)).toEqual([440, 2, 2, 0]);
  const picture = await shoot();
  expect([levelAt(picture, -1.5, 0), levelAt(picture, 1.9, 1.9)]).toEqual([1, 0]);
  expect((await drawn(100))[0]).toBeLessThanOrEqual(100);
  expect(await drawn(1)).toEqual([8, 0, 0, 4]);
});

test('shadows are cast by a coarser level, also with a hidden part, unless that is turned off', async () => {
  const { character, lod } = threeLevels();
  const { add, shoot } = await openStudio({ shadows: { cascades: 1, resolution: 64 } });
  for (const [option, shadowed] of [
    [lod, [0, 1, 0]],
    [{ levels: lod, coarseShadows: false }, [1, 0, 0]],
  ]) {
    const crowd = await add({ character }, option);
    crowd.spawn();
    crowd.setPartVisible(crowd.spawn({ position: [1000, 0, 0] }), crowd.drawing.parts[0], false);
    await shoot(cameraFor(0.8));
    await shoot(cameraFor(0.8));
    expect((await crowd.readCounts()).drawnByView).toEqual([[1, 0, 0], shadowed]);
  }
});

test('two renderers share the levels of a crowd, and others are refused until both let go', async () => {
  const { character, lod } = threeLevels();
  const [first, second] = [await openStudio(), await openStudio()];
  const crowd = await first.add({ character }, lod);
  crowd.spawn();
  await expect(second.renderer.add(crowd, { lod: false })).rejects.toMatchObject({ code: 'invalid-state' });
  await second.renderer.add(crowd);
  expect(levelAt(await first.shoot(cameraFor(0.9)), 0, 0)).toBe(0);
  first.renderer.remove(crowd);
  expect((await first.shoot()).covered).toBe(0);
  expect(levelAt(await second.shoot(FRONT), 0, 0)).toBe(1);
  second.renderer.destroy();
  await first.renderer.add(crowd, { lod: false });
  expect(levelAt(await first.shoot(FRONT), 0, 0)).toBe(0);
});

test.each([
  ['fast', /lod must be true, false/],
  [{ eror: 1 }, /Did you mean "error"/],
  [{ levels: 9 }, /lod.levels/],
  [{ levels: [{ meshes: 1, below: 1 }] }, /lod.levels\[0\].meshes/],
  [{ coarseShadows: 1 }, /lod.coarseShadows must be true or false/],
  [
    [
      { meshes: [], below: 0.1 },
      { meshes: [], below: 0.2 },
    ],
    /lod\[1\].below/,
  ],
  [[{ meshes: puppet(square()).meshes, below: 0.1 }], /the crowd's skeleton/],
])('a bad lod is refused and leaves the crowd free to add: %#', async (lod, message) => {
  const { renderer, shoot } = await openStudio();
  const crowd = await gpu.crowd({ character: puppet(square()) });
  crowd.spawn();
  await expect(renderer.add(crowd, { lod })).rejects.toThrow(message);
  await renderer.add(crowd);
  expect((await shoot()).covered).toBe(1024);
});
