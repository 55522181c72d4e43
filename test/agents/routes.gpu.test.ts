// moveTo on a navigation mesh, through the public API.
import { expect, test } from 'vitest';
import { useDevice } from '../support/device.js';
import { seededRandom } from '../support/random.js';
import { bridge, door, ground, islands, moved, ramp, town, wall } from './levels.js';
import { shortestPaths, unevenTown } from './route-oracle.js';
import { apart, block, freePoint, mean, routeScene, times } from './route-scene.js';
import { STEP } from './scene.js';

const gpu = useDevice();

/** So thin that they hardly meet, and so fast that a test is short. */
const RUNNERS = { radius: 0.02, speed: 10, acceleration: 300 };
const flat = ([x, , z]) => [x, z];

test('they cross open tiles in straight lines, at any angle', async () => {
  const starts = times(40, (i) => [-45, 0, 2.3 * i - 45]);
  const goals = times(40, (i) => [45 - i, 0, 45 - 1.1 * i]);
  const { walkers, ids, walk, walked, statuses, draw } = await routeScene(gpu, ground(100), starts, RUNNERS);
  walkers.moveTo(ids, goals.flat());
  await walk(30);
  await draw('open');
  expect(new Set(statuses())).toEqual(new Set(['arrived']));
  expect(Math.max(...walked.map((metres, i) => metres / apart(starts[i], goals[i])))).toBeLessThan(1.005);
});

test.each([
  ['a few goals', 8, 1.015, 1.05],
  ['a goal each', 300, 1.03, 1.1],
])(
  'among buildings, with %s, they walk little farther than the shortest path',
  async (_, goalCount, maxMean, maxHigh) => {
    const level = unevenTown(7);
    const random = seededRandom(2);
    const places = times(goalCount, () => freePoint(level, 112, random));
    const goals = times(300, (i) => places[i % goalCount]);
    const starts = times(300, () => freePoint(level, 112, random));
    const { walkers, ids, walk, walked, positions, events, draw } = await routeScene(
      gpu,
      level,
      starts,
      RUNNERS,
    );
    walkers.moveTo(ids, goals.flat());
    await walk(45);
    await draw(`town-${goalCount}`);
    expect(events.map(([type]) => type)).toEqual(times(300, () => 'arrived'));
    expect(Math.max(...positions().map((position, i) => apart(position, goals[i])))).toBeLessThan(0.5);
    const shortest = shortestPaths(level, 0.25);
    const lengths = starts.map((start, i) => shortest(flat(start), flat(goals[i])));
    const ratios = walked.map((metres, i) => metres / lengths[i]);
    expect(mean(ratios)).toBeLessThan(maxMean);
    expect(ratios.sort((a, b) => a - b)[285]).toBeLessThan(maxHigh);
    // From afar, an agent aims at the middle of its goal's 16 m cell. At worst it walks half a diagonal there, and back.
    const extras = walked.map((metres, i) => metres - lengths[i]);
    expect(Math.max(...extras)).toBeLessThan(16 * Math.SQRT2);
  },
);

test('they find the way through a maze of thin walls, 200 km from the origin', async () => {
  const at = [200_000, 3000, -150_000];
  const walls = times(5, (i) => wall(4 * i - 8, i % 2 ? -9 : -12, 4 * i - 7.9, i % 2 ? 12 : 9));
  const level = moved(ground(24, 24, walls), at);
  const { walkers, ids, walk, walked, events, draw } = await routeScene(
    gpu,
    level,
    [[at[0] - 10, at[1], at[2] - 10]],
    { speed: 5 },
  );
  walkers.moveTo(ids, [at[0] + 10, at[1], at[2] - 10]);
  await walk(40);
  await draw('maze');
  expect(events).toEqual([['arrived', ids[0]]]);
  expect(walked[0]).toBeLessThan(140);
});

test('a goal on a bridge is not reached from the street under it, nor the other way round', async () => {
  const ends = [
    [0, 0, 0],
    [1, 3, 0],
  ];
  const { walkers, ids, walk, walked, positions, statuses, draw } = await routeScene(gpu, bridge(), ends, {
    speed: 4,
  });
  walkers.moveTo(ids, [0, 3, 0, 1, 0, 0], { within: 0.5 });
  await walk(20);
  await draw('bridge');
  expect(statuses()).toEqual(['arrived', 'arrived']);
  expect(positions().map(([, y]) => Math.round(y))).toEqual([3, 0]);
  expect(Math.min(...walked)).toBeGreaterThan(15);
});

test('a goal that is close to a wall, or has a rough height, is reached', async () => {
  const goals = [
    [-0.12, 0, 6],
    [0.12, 0, -6],
    [5, 40, 5],
    [5, -3, -5],
  ];
  const { walkers, ids, walk, positions, statuses } = await routeScene(gpu, door(), block(4, 4, -6, 0), {
    speed: 4,
  });
  walkers.moveTo(ids, goals.flat());
  await walk(10);
  expect(statuses()).toEqual(times(4, () => 'arrived'));
  expect(Math.max(...positions().map((position, i) => apart(position, goals[i])))).toBeLessThan(0.6);
  expect(positions().map(([x]) => Math.sign(x))).toEqual([-1, 1, 1, 1]);
});

test('a goal at height 0 on a slope is on the slope', async () => {
  const { walkers, ids, walk, positions, statuses } = await routeScene(gpu, ramp(), [[10, 0, 6]], {
    speed: 4,
  });
  walkers.moveTo(ids, [7, 0, 0]);
  await walk(10);
  expect(statuses()).toEqual(['arrived']);
  expect(apart(positions()[0], [7, 0, 0])).toBeLessThan(0.1);
});

test.each([
  ['inside a building', () => town({ blocks: 2 }), [-14, 0, -14], [7, 0, 9], [7, 0, 11.25]],
  ['far off the level', () => town({ blocks: 2 }), [-14, 0, -14], [5000, 0, 7], [16.75, 0, 7]],
  ['on another island', islands, [-10, 0, -3], [8, 0, 2], [-2.25, 0, 2]],
  ['behind a wall with no door', () => door({ width: 0 }), [-8, 0, -3], [0.6, 0, 8], [-0.35, 0, 8]],
])("a goal %s leads to the nearest point, and to one 'blocked'", async (_, level, start, goal, nearest) => {
  const { walkers, ids, walk, run, positions, events } = await routeScene(gpu, level(), [start], {
    speed: 5,
  });
  walkers.moveTo(ids, goal);
  await walk(15);
  await run(1);
  expect(events).toEqual([['blocked', ids[0]]]);
  expect(apart(positions()[0], nearest)).toBeLessThan(0.4);
});

test('a goal inside a building is reached if `within` allows', async () => {
  const { walkers, ids, walk, events } = await routeScene(gpu, town({ blocks: 2 }), [[-14, 0, -14]], {
    speed: 5,
  });
  walkers.moveTo(ids, [7, 0, 9], { within: 3 });
  await walk(15);
  expect(events).toEqual([['arrived', ids[0]]]);
});

test('one goal is reached from its own island, and not from the other', async () => {
  const starts = [
    [-10, 0, 0],
    [4, 0, -3],
  ];
  const { walkers, ids, walk, statuses } = await routeScene(gpu, islands(), starts, { speed: 5 });
  walkers.moveTo(ids, [8, 0, 2]);
  await walk(10);
  expect(statuses()).toEqual(['blocked', 'arrived']);
});

test('an agent that is pushed or teleported finds its way from there', async () => {
  const { crowd, walkers, ids, walk, statuses, draw } = await routeScene(gpu, town(), block(2, 2, -28, -28), {
    speed: 5,
  });
  walkers.moveTo(ids, [28, 0, 21]);
  await walk(3);
  walkers.push(ids[0], [-15, 0, 15]);
  crowd.teleport(ids[1], { position: [21, 0, -28] });
  await walk(25);
  await draw('displaced');
  expect(statuses()).toEqual(['arrived', 'arrived']);
});

test('a new goal in every frame does not keep an agent from going round a wall', async () => {
  const { engine, walkers, ids, positions } = await routeScene(gpu, door(), [[-3, 0, 9]], { speed: 5 });
  for (let frame = 0; frame < 360; frame++) {
    walkers.moveTo(ids, [3 + frame / 100, 0, 9]);
    engine.advance(STEP);
    if (frame % 30 === 0) await engine.sync();
  }
  await engine.sync();
  expect(apart(positions()[0], [6.6, 0, 9])).toBeLessThan(0.5);
});

test('routes are found in a loop of updates that never yields', async () => {
  const { engine, walkers, ids, statuses } = await routeScene(gpu, door(), [[-3, 0, 9]], { speed: 5 });
  walkers.moveTo(ids, [3, 0, 9]);
  for (let frame = 0; frame < 420; frame++) engine.advance(STEP);
  await engine.sync();
  expect(statuses()).toEqual(['arrived']);
});

test('an order that is replaced or despawned while it is planned leaves no trace', async () => {
  const level = town();
  const random = seededRandom(3);
  const starts = times(300, () => freePoint(level, 62, random));
  const { engine, crowd, walkers, ids, run, events } = await routeScene(gpu, level, starts, RUNNERS);
  walkers.moveTo(ids, times(300, () => freePoint(level, 62, random)).flat());
  engine.advance(STEP);
  crowd.despawn(ids.subarray(0, 299));
  const newcomer = crowd.spawn({ position: [0, 0, 0] });
  walkers.moveTo(ids[299], [14, 0, 14]);
  await run(8);
  expect(events).toEqual([['arrived', ids[299]]]);
  expect(apart(crowd.position(ids[299]), [14, 0, 14])).toBeLessThan(0.1);
  expect(apart(crowd.position(newcomer), [0, 0, 0])).toBeLessThan(0.3);
});

test('a crowd rounds a corner as a band', async () => {
  const level = ground(60, 60, [wall(-30, -22, 10, 30), wall(-30, -30, 30, -29.9), wall(18, -30, 30, 30)]);
  const { walkers, ids, walk, trails, draw } = await routeScene(gpu, level, block(150, 6, -12, -26), {
    speed: 2,
  });
  walkers.moveTo(ids, [14, 0, 25]);
  await walk(32);
  await draw('band');
  const gaps = times(150, (i) =>
    Math.min(...trails.frames.map((frame) => apart(frame.subarray(3 * i), [10, 0, -22]))),
  );
  gaps.sort((a, b) => a - b);
  expect(gaps[75]).toBeGreaterThan(1.5);
  expect(gaps[135]).toBeGreaterThan(3);
  expect(gaps[15]).toBeLessThan(1.5);
});
