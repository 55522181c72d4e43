// Following, chasing and fleeing among walls, through the public API.
import { expect, test } from 'vitest';
import { useDevice } from '../support/device.js';
import { bridge, door, ground, islands, town, wall } from './levels.js';
import { apart, block, routeScene } from './route-scene.js';

const gpu = useDevice();

const FAST = { speed: 4, acceleration: 20 };

test.each(['follow', 'chase'])('%s leads round buildings to a target that moves', async (order) => {
  const starts = [[-14, 0, -7], ...block(6, 2, 14, -12)];
  const { crowd, walkers, ids, walk, positions, draw } = await routeScene(
    gpu,
    town({ blocks: 2 }),
    starts,
    FAST,
  );
  walkers.set(ids[0], { speed: 3 });
  walkers.moveTo(ids[0], [7, 0, 14]);
  walkers[order](ids.subarray(1), crowd, ids[0]);
  await walk(14, () => {});
  await draw(order);
  expect(Math.max(...positions().map((position) => apart(position, [7, 0, 14])))).toBeLessThan(4);
});

test.each([
  ['behind a wall', door(), [-0.6, 0, 9], [0.6, 0, 9]],
  ['that stands against a wall, off the mesh', door(), [-5, 0, 9], [0.15, 0, 9]],
  ['on a bridge above it', bridge(), [0, 0, 0], [0, 3, 0]],
])('a follower catches up with a target %s only by walking round', async (_, level, start, place) => {
  const { crowd, walkers, ids, walk, walked, positions, events } = await routeScene(
    gpu,
    level,
    [start, place],
    FAST,
  );
  await walkers.release(ids[1]);
  walkers.follow(ids[0], crowd, ids[1]);
  await walk(12);
  await walk(2, () => {});
  expect(events).toEqual([['arrived', ids[0]]]);
  expect(walked[0]).toBeGreaterThan(14);
  expect(Math.hypot(...positions()[0].map((value, axis) => value - place[axis]))).toBeLessThan(1.6);
});

test('a follower comes as near as it can to a target on another island', async () => {
  const level = ground(24, 24, [wall(-0.1, -12, 0.1, 12), wall(-5, -6, -4.8, 6)]);
  const starts = [
    [-8, 0, 0],
    [4, 0, 0],
  ];
  const { crowd, walkers, ids, walk, positions, events } = await routeScene(gpu, level, starts, FAST);
  walkers.follow(ids[0], crowd, ids[1]);
  await walk(9);
  expect(apart(positions()[0], [-0.35, 0, 0])).toBeLessThan(1);
  expect(events.filter(([type]) => type === 'arrived')).toEqual([]);
});

test('an agent flees past a dead end, and straight away where it can', async () => {
  const pocket = [wall(6, -3, 6.2, 3), wall(3, -3.2, 6.2, -3), wall(3, 3, 6.2, 3.2)];
  const starts = [
    [2, 0, 0.2],
    [-1, 0, 1],
  ];
  const { walkers, ids, walk, walked, positions, statuses, draw } = await routeScene(
    gpu,
    ground(40, 40, pocket),
    starts,
    FAST,
  );
  walkers.flee(ids, [0, 0, 0], { distance: 12 });
  await walk(10);
  await draw('flee');
  expect(statuses()).toEqual(['arrived', 'arrived']);
  for (const position of positions()) expect(apart(position, [0, 0, 0])).toBeCloseTo(12, 0);
  expect(walked[0]).toBeLessThan(13.5);
  expect(walked[1]).toBeLessThan(10.8);
});

test("an agent that has nowhere to flee to fires 'blocked'", async () => {
  const { walkers, ids, walk, positions, events } = await routeScene(gpu, islands(), [[-6, 0, 1]], FAST);
  walkers.flee(ids, [-5, 0, 0], { distance: 30 });
  await walk(20);
  expect(events).toEqual([['blocked', ids[0]]]);
  expect(apart(positions()[0], [-5, 0, 0])).toBeGreaterThan(6);
});

test('two teams that chase their nearest enemies meet at the door between them', async () => {
  const starts = [...block(6, 3, -3, 9), ...block(6, 3, 4, 9)];
  const { walkers, ids, walk, positions, draw } = await routeScene(gpu, door(), starts, FAST);
  walkers.chaseNearestEnemy(ids);
  await walk(0.2, () => {});
  walkers.set(ids.subarray(6), { team: 1 });
  await walk(6, () => {});
  await draw('enemies');
  expect(Math.max(...positions().map((position) => apart(position, [0, 0, 0])))).toBeLessThan(4);
});
