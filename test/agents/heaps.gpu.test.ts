// Agents that are spawned on one point, where walls keep them from parting freely.
import { expect, test } from 'vitest';
import { useDevice } from '../support/device.js';
import { ground } from './levels.js';
import { apart, routeScene, times } from './route-scene.js';

const gpu = useDevice();

test.each([
  ['at the edge of the level', [-9.9, 0, 0]],
  ['in a corner', [-9.9, 0, 9.9]],
])('a heap %s parts', async (_, point) => {
  const starts = times(150, () => point);
  const { run, positions } = await routeScene(gpu, ground(20), starts);
  await run(10);
  const points = positions();
  const gaps = points.flatMap((a, i) => points.slice(0, i).map((b) => apart(a, b)));
  expect(Math.min(...gaps)).toBeGreaterThan(0.4);
});
