// Routes while doors and obstacles change, and the memory that they take, through the public API.
import { expect, test } from 'vitest';
import { useDevice } from '../support/device.js';
import { seededRandom } from '../support/random.js';
import { door, ground, town, wall } from './levels.js';
import { apart, block, freePoint, routeScene, times } from './route-scene.js';
import { STEP } from './scene.js';

const gpu = useDevice();

const FAST = { speed: 5, acceleration: 20 };
const DOOR = { position: [0, 0, 0], size: [0.2, 2, 2] };
/** A wall at x = 0, with a door at z = 0 and another at z = 15. */
const twoDoors = () =>
  ground(40, 40, [wall(-0.1, -20, 0.1, -1), wall(-0.1, 1, 0.1, 14), wall(-0.1, 16, 0.1, 20)]);

test('when a door closes, agents turn to another, and when it opens they turn back', async () => {
  const { navigation, walkers, ids, walk, positions, statuses, trails, draw } = await routeScene(
    gpu,
    twoDoors(),
    block(4, 2, -18, -12),
    FAST,
  );
  const gate = navigation.addDoor({ ...DOOR, open: true });
  walkers.moveTo(ids, times(4, (i) => [6 + i, 0, -12]).flat());
  await walk(1);
  gate.close();
  await walk(3.5);
  expect(Math.min(...positions().map(([, , z]) => z))).toBeGreaterThan(1);
  expect(Math.max(...positions().map(([x]) => x))).toBeLessThan(-2);
  gate.open();
  await walk(12);
  await draw('doors');
  expect(statuses()).toEqual(times(4, () => 'arrived'));
  expect(Math.max(...trails.frames.map((frame) => frame[2]))).toBeLessThan(12);
});

test("a door that opens in time lets an agent through, but 'blocked' is final", async () => {
  const starts = [
    [-2, 0, 5],
    [-11, 0, -11],
  ];
  const { navigation, walkers, ids, walk, run, positions, events } = await routeScene(gpu, door(), starts, {
    speed: 3,
  });
  const gate = navigation.addDoor(DOOR);
  walkers.moveTo(ids, [5, 0, 5]);
  await walk(2.5);
  expect(events).toEqual([['blocked', ids[0]]]);
  gate.open();
  await walk(10);
  await run(1);
  expect(events.slice(1)).toEqual([['arrived', ids[1]]]);
  expect(positions()[0][0]).toBeLessThan(0);

  walkers.moveTo(ids[0], [5, 0, 5], { within: 1 });
  await walk(10);
  expect(events.slice(2)).toEqual([['arrived', ids[0]]]);
});

test('an agent that a closing door cuts off, or whose goal is built on, is blocked at the nearest point', async () => {
  const { navigation, walkers, ids, walk, positions, statuses } = await routeScene(
    gpu,
    door(),
    block(2, 2, -11, -9),
    FAST,
  );
  walkers.moveTo(ids, [5, 0, 5, -6, 0, 9]);
  await walk(0.5);
  navigation.addDoor(DOOR);
  navigation.addObstacle({ position: [-6, 0, 8.5], size: [6, 2, 3] });
  await walk(10);
  expect(statuses()).toEqual(['blocked', 'blocked']);
  expect(apart(positions()[0], [-0.35, 0, 5])).toBeLessThan(0.3);
  expect(apart(positions()[1], [-6, 0, 10.25])).toBeLessThan(0.3);
});

test('all arrive among obstacles at odd angles, while one of them moves in every frame', async () => {
  const random = seededRandom(5);
  const starts = times(60, (i) => [-28 + (i % 2), 0, i * 0.9 - 27]);
  const { navigation, walkers, ids, walk, statuses, draw } = await routeScene(gpu, ground(60), starts, {
    ...FAST,
    radius: 0.05,
  });
  const position = () => [random() * 40 - 20, 0, random() * 50 - 25];
  const [cart] = times(50, () =>
    navigation.addObstacle({
      position: position(),
      size: [0.3 + random() * 2, 2, 1 + random() * 6],
      yaw: random() * 3,
    }),
  );
  walkers.moveTo(ids, times(60, (i) => [27, 0, ((i * 7) % 60) * 0.9 - 27]).flat());
  await walk(2, (time) => cart.move({ position: [-15, 0, 3 * time] }));
  await walk(25);
  await draw('obstacles');
  expect(new Set(statuses())).toEqual(new Set(['arrived']));
});

test('with a sync after each step, the same orders and changes give the same bits', async () => {
  const play = async (pause) => {
    const level = town({ blocks: 2 });
    const random = seededRandom(6);
    const points = (count) => times(count, () => freePoint(level, 34, random));
    const { engine, crowd, navigation, walkers, ids, positions } = await routeScene(
      gpu,
      level,
      points(120),
      FAST,
    );
    for (let step = 0; step < 90; step++) {
      if (step === 0) walkers.moveTo(ids, points(120).flat());
      if (step === 10) walkers.moveAsGroup(ids.subarray(0, 30), [14, 0, 0]);
      if (step === 20) walkers.follow(ids.subarray(30, 40), crowd, ids[50]);
      if (step === 30) navigation.addObstacle({ position: [0, 0, 7], size: [7, 2, 1] });
      engine.advance(STEP);
      await pause();
      await engine.sync();
    }
    return positions();
  };
  expect(await play(() => new Promise((resolve) => setTimeout(resolve, 3)))).toEqual(await play(() => {}));
});

test('the memory of routes that are no longer used is used again', async () => {
  const level = town({ blocks: 6 });
  const random = seededRandom(7);
  const { engine, walkers, ids } = await routeScene(gpu, level, block(30, 30, 0, 0));
  const bytes = [];
  for (let round = 0; round < 60; round++) {
    walkers.moveTo(ids, times(30, () => freePoint(level, 90, random)).flat());
    // With a pose, which frees the buffers that have been outgrown.
    engine.update(STEP);
    await engine.sync();
    bytes.push(engine.stats.memory.total);
  }
  expect(bytes[10]).toBeGreaterThan(bytes[1]);
  expect(bytes[59]).toBeLessThan(bytes[30] + 500_000);
});

test('agents find their way again after a restore', async () => {
  const { engine, walkers, ids, walk, positions, statuses } = await routeScene(
    gpu,
    door(),
    block(2, 2, -8, 9),
    FAST,
  );
  walkers.moveTo(ids, [5, 0, 9, 50, 0, -5]);
  await walk(1);
  const saved = engine.snapshot();
  walkers.stop(ids);
  await walk(1, () => {});
  engine.restore(saved);
  await walk(10);
  expect(statuses()).toEqual(['arrived', 'blocked']);
  expect(apart(positions()[1], [11.75, 0, -5])).toBeLessThan(0.3);
});
