import { expect, test } from 'vitest';
import { countGpuCalls } from '../adapter-support/many-kinds.js';
import * as fixtures from '../adapter-support/outfits.js';
import { useEngine } from '../support/engine.js';
import { differingPixels, useStudio } from './studio.js';

const { countShadedTriangles, ITEMS, onlyWorn, OUTFITS, PLACES, spawnDressed, wornTriangles } = fixtures;
const gpu = useEngine();
const openStudio = useStudio(gpu);
const character = fixtures.wardrobeCharacter();

test('outfits shade only what is worn, and have the pixels of characters made of those meshes', async () => {
  const dressed = await openStudio();
  const crowd = await dressed.add({ character });
  spawnDressed(crowd);
  expect(await countShadedTriangles(gpu.device, dressed.shoot)).toBe(wornTriangles(character));

  const plain = await openStudio();
  for (const [at, outfit] of OUTFITS.entries())
    (await plain.add({ character: onlyWorn(character, outfit) })).spawn({ position: PLACES[at] });
  const expected = await plain.shoot();
  expect(expected.covered).toBeGreaterThan(150);
  expect(differingPixels(await dressed.shoot(), expected)).toBe(0);
});

test('a part has a draw of its own only while some wear it and some do not', async () => {
  const { add, shoot } = await openStudio();
  const crowd = await add({ character });
  const ids = spawnDressed(crowd, [ITEMS, ITEMS]);
  const countDraws = async () => (await countGpuCalls(shoot)).draws;
  // One for each material.
  expect(await countDraws()).toBe(2);
  // The badge lies between parts of its material.
  crowd.setPartVisible(ids[0], 'badge', false);
  expect(await countDraws()).toBe(4);
  crowd.setPartVisible(ids[1], 'badge', false);
  expect(await countDraws()).toBe(3);
  crowd.setPartVisible(ids, 'badge', true);
  expect(await countDraws()).toBe(2);
});

test('the triangle budget and the stats count what is worn', async () => {
  const { add, shoot } = await openStudio();
  const coarse = [{ meshes: character.meshes.slice(0, 1), below: 0.01 }];
  const crowd = await add({ character }, coarse);
  spawnDressed(crowd);
  const worn = wornTriangles(character);
  // The mean outfit is rounded up to a whole triangle.
  crowd.setLimits({ triangleBudget: worn + OUTFITS.length });
  await shoot();
  const { drawnByView, triangles } = await crowd.readCounts();
  expect(drawnByView[0]).toEqual([OUTFITS.length, 0]);
  expect(triangles).toBe(Math.ceil(worn / OUTFITS.length) * OUTFITS.length);

  crowd.setPartVisible(crowd.ids(), 'crown', true);
  await shoot();
  expect((await crowd.readCounts()).drawnByView[0][1]).toBeGreaterThan(0);
});
