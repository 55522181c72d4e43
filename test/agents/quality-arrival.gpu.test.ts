// Many who have one goal or one target.
import { expect, test } from 'vitest';
import { useDevice } from '../support/device.js';
import { door } from './levels.js';
import { block, deepestOverlap, distance, mean, qualityScene, report } from './quality-scene.js';

const gpu = useDevice();

test('a crowd whose goal is just past a door makes room, so that all get through', async () => {
  const goal = [2.5, 0, 0];
  const level = door({ width: 1.2, size: 19 });
  const scene = await qualityScene(gpu, block(6, 8, 0.7, -2.6), { level });
  const { walkers, ids, watch, count, draw, positions } = scene;
  walkers.moveTo(ids, goal);
  const passTimes = [];
  let overlap = 0;
  const measure = (points, now) => {
    overlap = Math.max(overlap, deepestOverlap(points));
    while (passTimes.length < points.filter(([x]) => x > 0).length) passTimes.push(now);
    return count('arrived') === ids.length;
  };
  const time = await watch(60, measure, 12);
  await draw('goal-past-door');
  const flow = (passTimes.length - 9) / (passTimes.at(-5) - passTimes[4]) / 1.2;
  report('goal past a door', { time, flow, overlap });
  expect([count('arrived'), count('blocked')]).toEqual([48, 0]);
  expect(Math.min(...positions().map(([x]) => x))).toBeGreaterThan(0);
  expect(flow).toBeGreaterThan(1);
  expect(flow).toBeLessThan(2);
  expect(overlap).toBeLessThan(0.1);
});

test('a column gathers round its goal, and chasers in file go round their target', async () => {
  const column = block(12, 3, 1, -9);
  const file = block(4, 1, 1, -6, 10);
  const scene = await qualityScene(gpu, [...column, ...file, [0, 0, 10]]);
  const { crowd, walkers, ids, watch, count, draw, positions } = scene;
  walkers.moveTo(ids.slice(0, 36), [0, 0, 0]);
  walkers.chase(ids.slice(36, 40), crowd, ids[40]);
  await watch(30, () => count('arrived') === 40, 12);
  await watch(1, undefined, 12);
  await draw('gather');
  const points = positions();
  const gathered = points.slice(0, 36);
  expect([count('arrived'), count('blocked')]).toEqual([40, 0]);
  // Packed as tightly as discs can be, they would reach 1.6 m.
  expect(Math.max(...gathered.map((point) => distance(point, [0, 0, 0])))).toBeLessThan(3.2);
  expect(Math.abs(mean(gathered.map(([x]) => x)))).toBeLessThan(0.8);
  await watch(1, undefined, 12);
  expect(positions()).toEqual(points);
});
