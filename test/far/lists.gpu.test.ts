import { expect, test } from 'vitest';
import { drawnSlots } from '../crowd/fixtures.js';
import { useEngine } from '../support/engine.js';
import { COUNT, runner, viewAtSize } from './fixtures.js';

const gpu = useEngine();

test("a shadow view's far lists have room only for shadow levels, and every list has its own characters", async () => {
  const crowd = await gpu.crowd({ character: runner() });
  await crowd.drawing.prepare();
  crowd.drawing.setLevels([
    { minScreenSize: 0.1, triangles: 3 },
    { minScreenSize: 0.01, triangles: 2, shadowLevel: 2 },
    { minScreenSize: 0, triangles: 1 },
  ]);
  const slots = Array.from({ length: COUNT }, (_, slot) => slot);
  const isSmall = (slot) => slot % 3 === 0;
  for (const slot of slots) crowd.spawn({ scale: isSmall(slot) ? 0.3 : 1 });
  const [camera] = viewAtSize(crowd);
  const sun = { ...camera, shadow: true };
  gpu.engine.update(0, { views: [sun, camera, sun] });

  const lists = [];
  for (let list = 0; list < 9; list++) lists.push(await drawnSlots(crowd, Math.floor(list / 3), list % 3));
  const inShadow = [[], [], slots];
  const inCamera = [[], slots.filter((slot) => !isSmall(slot)), slots.filter(isSmall)];
  expect(lists).toEqual([...inShadow, ...inCamera, ...inShadow]);
  expect(Math.floor(crowd.drawing.pages.at(-1).lists.size / 4 / COUNT)).toBe(4);
});
