// Obstacles and doors that come and go among agents.
import { clip, stateMachine } from 'phalanx-gpu';
import { createAgents, createNavigation } from 'phalanx-gpu/agents';
import { expect, test } from 'vitest';
import { move, walker } from '../locomotion/walking.js';
import { useDevice } from '../support/device.js';
import { seededRandom } from '../support/random.js';
import { bridge, clearance, door, ground, moved, town, wall } from './levels.js';
import { agentScene, STEP } from './scene.js';
import { sceneOn } from './surface-scene.js';
import { Trails } from './trails.js';

const gpu = useDevice();

const times = (count, make) => Array.from({ length: count }, (_, index) => make(index));
const least = (values) => Math.min(...values);

/** Adds a box of levels.ts as an obstacle. */
function addBox(navigation, { min, max }) {
  const position = [(min[0] + max[0]) / 2, min[1], (min[2] + max[2]) / 2];
  return navigation.addObstacle({ position, size: max.map((value, axis) => value - min[axis]) });
}

test('agents step out of an obstacle on their own side of a wall, though the other side is nearer', async () => {
  const starts = times(5, (i) => [-0.5, 0, i * 0.7 - 1.4]);
  const { navigation, positions, run } = await sceneOn(gpu, door({ width: 0 }), starts);
  await run(STEP);
  const box = wall(-6, -5, -0.1, 5);
  addBox(navigation, box);
  await run(2 * STEP, () => {});
  for (const position of positions()) {
    expect(position[0]).toBeLessThan(-0.2);
    expect(clearance({ boxes: [box] }, ...position)).toBeGreaterThan(0.1);
    expect(clearance({ boxes: [box] }, ...position)).toBeLessThan(1);
  }
});

test('an obstacle on a bridge does not drop anyone to the street, nor move those under it', async () => {
  const { navigation, positions, run } = await sceneOn(gpu, bridge({ span: 20, height: 2.3 }), [
    [1, 2.3, 0],
    [0, 0, 1],
  ]);
  await run(STEP);
  const [, under] = positions();
  navigation.addObstacle({ position: [0, 2.3, 0], size: [16, 2, 5] });
  await run(2 * STEP, () => {});
  expect(positions()).toEqual([
    [expect.closeTo(8.3, 0), expect.closeTo(2.3, 1), expect.closeTo(0, 1)],
    under,
  ]);
});

test('a door that closes on a stream parts it, holds it, and lets it go on when it opens', async () => {
  const starts = times(30, (i) => [1 - Math.floor(i / 2) * 0.6, 0, (i % 2) * 0.6 - 0.3]);
  const { navigation, walkers, ids, positions, run } = await sceneOn(gpu, door(), starts);
  const gate = navigation.addDoor({ position: [0, 0, 0], size: [0.2, 2.5, 2], open: true });
  walkers.setVelocity(ids, [1.3, 0, 0]);
  await run(0.5);
  gate.close();
  await run(2 * STEP, () => {});
  const passed = () => positions().filter(([x]) => x > 0).length;
  const before = passed();
  await run(2, () => expect(least(positions().map(([x]) => Math.abs(x)))).toBeGreaterThan(0.2), 5);
  expect(passed()).toBe(before);
  gate.open();
  await run(3);
  expect(passed()).toBeGreaterThan(before + 2);
});

test('nobody is inside an obstacle while many come and go, and the same run gives the same result', async () => {
  const level = moved(town({ blocks: 2, block: 7, street: 9 }), [5000, 10, -7000]);
  const trails = new Trails();
  const play = async () => {
    const random = seededRandom(3);
    const anywhere = () => [5000 + random() * 40 - 20, 10, -7000 + random() * 40 - 20];
    const { engine, navigation, walkers, ids, positions, run } = await sceneOn(
      gpu,
      level,
      times(150, anywhere),
    );
    const obstacles = [];
    for (let round = 0; round < 12; round++) {
      walkers.setVelocity(ids, times(150, () => [random() * 8 - 4, 0, random() * 8 - 4]).flat());
      const [x, y, z] = anywhere();
      const box = { min: [x, y, z], max: [x + 0.1 + random() * 8, y + 2, z + 0.1 + random() * 8] };
      obstacles.push({ box, handle: addBox(navigation, box) });
      if (round % 3 === 2) obstacles.shift().handle.remove();
      await engine.sync();
      const boxes = [...level.boxes, ...obstacles.map((each) => each.box)];
      await run(
        0.25,
        () => {
          expect(least(positions().map((position) => clearance({ boxes }, ...position)))).toBeGreaterThan(
            0.1,
          );
          if (trails.frames.length < 60) trails.record(positions().flat());
        },
        3,
      );
    }
    const walls = obstacles.flatMap(({ box: { min, max } }) => [
      [min[0], min[2], max[0], max[2]],
      [min[0], max[2], max[0], min[2]],
    ]);
    await trails.save('obstacles', { level, walls });
    return positions();
  };
  expect(await play()).toEqual(await play());
});

test('agents wait where an obstacle has covered the whole level', async () => {
  const { navigation, walkers, ids, positions, run } = await sceneOn(gpu, ground(10), [[1, 0, 2]]);
  const cover = navigation.addObstacle({ position: [0, 0, 0], size: [20, 2, 20] });
  await navigation.settled();
  walkers.setVelocity(ids, [1, 0, 0]);
  await run(0.5);
  expect(positions()).toEqual([[1, 0, 2]]);
  cover.remove();
  await run(1, () => {}, 2);
  expect(positions()[0][0]).toBeGreaterThan(1.5);
});

test('a sitting agent stays off the mesh where the game has put it, but gives way to a new obstacle', async () => {
  const graph = stateMachine({ states: { sit: clip('idle'), move: move() } });
  const level = ground(20, 20, [wall(-1, -1, 1, 1, 0.9)]);
  const starts = [
    [0.9, 0.2, 0],
    [5.5, 0, 5],
  ];
  const { navigation, crowd, ids, positions, run } = await sceneOn(
    gpu,
    level,
    starts,
    {},
    { crowd: { character: walker(), graph } },
  );
  await run(0.1);
  navigation.addObstacle({ position: [5, 0, 5], size: [2, 2, 2] });
  await run(0.1, () => {});
  expect(positions()[0]).toEqual([0.9, 0.2, 0].map((value) => expect.closeTo(value, 5)));
  expect(positions()[1][0]).toBeGreaterThan(6.1);
  crowd.travel(ids[0], 'move');
  await run(0.5);
  expect(positions()[0]).toEqual([expect.closeTo(1.3, 0), expect.closeTo(0, 1), expect.closeTo(0, 1)]);
});

test('updates that never yield still bring an obstacle to the agents', async () => {
  const { engine, navigation, positions, run } = await sceneOn(gpu, ground(10), [[0.5, 0, 0]]);
  await run(STEP);
  navigation.addObstacle({ position: [0, 0, 0], radius: 2 });
  while (!navigation.isSettled) engine.advance(STEP);
  await run(STEP);
  expect(Math.hypot(...positions()[0])).toBeGreaterThan(2.1);
});

test('a change uploads its own tiles, and not the level', async () => {
  const navigation = await createNavigation(town({ blocks: 8, block: 16 }));
  const { engine, crowd, run } = await agentScene(gpu, { navigation });
  const { memory } = engine.frameLoop.context;
  crowd.spawn();
  await run(STEP);
  const whole = memory.bytesUploaded;
  navigation.addObstacle({ position: [22, 0, 22], radius: 1 });
  await run(2 * STEP, () => {});
  expect(memory.bytesUploaded - whole).toBeLessThan(whole / 4);
});

test('a level beyond the reach of agents is refused', async () => {
  const { engine } = await agentScene(gpu);
  const navigation = await createNavigation(moved(ground(10), [0, 0, -3e5]));
  await expect(createAgents(engine, { navigation })).rejects.toMatchObject({
    code: 'limit-exceeded',
    message: expect.stringContaining('Move the level nearer'),
  });
});
