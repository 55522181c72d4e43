// moveAsGroup, through the public API.
import { expect, test } from 'vitest';
import { useDevice } from '../support/device.js';
import { clearance, door, ground, islands, wall } from './levels.js';
import { apart, block, mean, routeScene, times } from './route-scene.js';

const gpu = useDevice();

const FAST = { speed: 4, acceleration: 20 };
const leastGap = (points) =>
  Math.min(...points.flatMap((a, i) => points.slice(0, i).map((b) => apart(a, b))));
/** One who has been held up may find the way to its spot taken, and stop short, close to another. */
const crowdedShare = (points) =>
  mean(points.map((a) => Number(points.some((b) => b !== a && apart(a, b) < 0.7))));

test('on open ground, a group spreads round its goal, and keeps its arrangement', async () => {
  const starts = block(100, 10, -20, 0);
  const { crowd, walkers, ids, walk, walked, positions, events, draw } = await routeScene(
    gpu,
    undefined,
    starts,
    FAST,
  );
  walkers.moveAsGroup(ids, [5, 0, 10], { yaw: 1 });
  await walk(20);
  await draw('group-open');
  await walk(1, () => {});
  expect(events.map(([type]) => type)).toEqual(times(100, () => 'arrived'));
  expect(leastGap(positions())).toBeGreaterThan(0.8);
  // A hexagonal lattice has 100 points within 5.3 spacings.
  expect(Math.max(...positions().map((position) => apart(position, [5, 0, 10])))).toBeLessThan(5.6);
  // No way of giving out the spots does better than moving the centre.
  expect(mean(walked) / apart([-20, 0, 0], [5, 0, 10])).toBeLessThan(1.02);
  expect(crowd.yaw(ids[0])).toBeCloseTo(1, 1);
});

test('agents without bodies get spots too', async () => {
  const { walkers, ids, walk, positions } = await routeScene(gpu, undefined, block(4, 2, 10, 10), {
    ...FAST,
    radius: 0,
  });
  walkers.moveAsGroup(ids, [14, 0, 10]);
  await walk(3);
  expect(Math.max(...positions().map((position) => apart(position, [14, 0, 10])))).toBeLessThan(1.1);
  expect(leastGap(positions())).toBeGreaterThan(0.9);
});

test('the order may be repeated in every frame, and one agent may be sent elsewhere', async () => {
  const { walkers, ids, walk, run, positions, statuses } = await routeScene(
    gpu,
    undefined,
    block(20, 5, 0, 0),
    FAST,
  );
  await run(1, () => walkers.moveAsGroup(ids, [10, 0, 0], { spacing: 2 }));
  expect(mean(positions().map(([x]) => x))).toBeGreaterThan(2.5);
  walkers.moveAsGroup(ids, [10, 0, 1], { spacing: 2 });
  walkers.moveTo(ids[0], [-5, 0, 0]);
  await walk(10);
  expect(new Set(statuses())).toEqual(new Set(['arrived']));
  expect(apart(positions()[0], [-5, 0, 0])).toBeLessThan(0.1);
  expect(leastGap(positions())).toBeGreaterThan(1.8);
});

test("a goal beside a wall has all its spots on the goal's side", async () => {
  const level = door({ width: 3 });
  const { walkers, ids, walk, positions, statuses, draw } = await routeScene(
    gpu,
    level,
    block(40, 5, -7, -6),
    FAST,
  );
  walkers.moveAsGroup(ids, [1, 0, 8]);
  await walk(25);
  await draw('group-wall');
  expect(new Set(statuses())).toEqual(new Set(['arrived']));
  expect(Math.min(...positions().map(([x]) => x))).toBeGreaterThan(0.25);
  expect(Math.max(...positions().map((position) => apart(position, [1, 0, 8])))).toBeLessThan(5.5);
  expect(crowdedShare(positions())).toBeLessThan(0.2);
});

test('a group fills a dead-end street from its far end', async () => {
  const level = ground(30, 30, [wall(-2, -5, 2, 15), wall(6, -5, 15, 15)]);
  const { walkers, ids, walk, positions, statuses, draw } = await routeScene(
    gpu,
    level,
    block(40, 4, -9, -10),
    FAST,
  );
  walkers.moveAsGroup(ids, [4, 0, 14]);
  await walk(25);
  await draw('group-street');
  expect(new Set(statuses())).toEqual(new Set(['arrived']));
  expect(positions().every(([x, y, z]) => x > 2 && x < 6 && clearance(level, x, y, z) > 0.1)).toBe(true);
  expect(crowdedShare(positions())).toBeLessThan(0.2);
});

test("a group that cannot reach its goal spreads round the nearest point, and each fires 'blocked'", async () => {
  const { walkers, ids, walk, positions, events } = await routeScene(
    gpu,
    islands(),
    block(12, 4, -10, 0),
    FAST,
  );
  walkers.moveAsGroup(ids, [8, 0, 0]);
  await walk(10);
  expect(events.map(([type]) => type)).toEqual(times(12, () => 'blocked'));
  expect(Math.max(...positions().map((position) => apart(position, [-2.25, 0, 0])))).toBeLessThan(3.2);
  expect(leastGap(positions())).toBeGreaterThan(0.8);
});

test('on an island with too little room, the spots are closer together', async () => {
  const { walkers, ids, walk, positions, statuses } = await routeScene(
    gpu,
    ground(6),
    block(25, 5, 0, 0),
    FAST,
  );
  walkers.moveAsGroup(ids, [1, 0, 1], { spacing: 3 });
  await walk(10);
  expect(new Set(statuses())).toEqual(new Set(['arrived']));
  expect(leastGap(positions())).toBeGreaterThan(0.7);
});

test('bad arguments are refused, and change nothing', async () => {
  const { walkers, ids, statuses } = await routeScene(gpu, undefined, block(2, 2, 0, 0));
  expect(() => walkers.moveAsGroup(ids, [NaN, 0, 0])).toThrow(/moveAsGroup.*goal/);
  expect(() => walkers.moveAsGroup(ids, [1, 0, 0, 2, 0, 0])).toThrow(/moveAsGroup.*goal/);
  expect(() => walkers.moveAsGroup(ids, [1, 0, 0], { spacing: 0 })).toThrow(/moveAsGroup.*spacing/);
  expect(() => walkers.moveAsGroup(ids, [1, 0, 0], { yaw: NaN })).toThrow(/moveAsGroup.*yaw/);
  expect(statuses()).toEqual(['idle', 'idle']);
});
