// Walls and heights through the public API, against the boxes that the levels are made of.
import { expect, test } from 'vitest';
import { useDevice } from '../support/device.js';
import { seededRandom } from '../support/random.js';
import {
  bridge,
  clearance,
  door,
  floorAt,
  islands,
  levelOf,
  moved,
  ramp,
  slab,
  stairs,
  town,
} from './levels.js';
import { STEP } from './scene.js';
import { sceneOn } from './surface-scene.js';
import { Trails } from './trails.js';

const gpu = useDevice();

/** Metres from a wall. The mesh keeps the radius of 0.25, less what simplifying its outline cuts from a corner. */
const MIN_CLEARANCE = 0.2;

const times = (count, make) => Array.from({ length: count }, (_, index) => make(index));
const least = (values) => Math.min(...values);
const heightError = (level, [x, y, z]) => Math.abs(y - floorAt(level, x, y, z));

test.each([
  ['near the origin', [0, 0, 0]],
  ['200 km from it', [200_000, 3000, -150_000]],
])(
  'nobody is inside a wall or off the ground, whatever the pushes and the frame times, %s',
  async (name, at) => {
    const level = moved(town({ blocks: 2, block: 6, street: 3 }), at);
    const random = seededRandom(1);
    // Some start inside the buildings.
    const starts = times(200, () => [at[0] + random() * 20 - 10, at[1], at[2] + random() * 20 - 10]);
    const { engine, walkers, ids, positions } = await sceneOn(gpu, level, starts);
    const trails = new Trails();
    engine.advance(STEP);
    for (let frame = 0; frame < 80; frame++) {
      const speeds = times(200, () => (random() < 0.1 ? 45 * random() : 0));
      walkers.push(
        ids,
        speeds.flatMap((speed) => [speed * (random() * 2 - 1), 0, speed * (random() * 2 - 1)]),
      );
      engine.advance(frame % 20 === 19 ? 3600 : random() * 0.04);
      await engine.sync();
      const now = positions();
      trails.record(now.flat());
      expect(least(now.map((position) => clearance(level, ...position)))).toBeGreaterThan(0);
      expect(Math.max(...now.map((position) => heightError(level, position)))).toBeLessThan(0.03);
    }
    if (name === 'near the origin') await trails.save('pushed', { level });
  },
);

test('a crowd that presses on a wall 2 cm thick stays on its side', async () => {
  const level = door({ width: 0, size: 10, thickness: 0.02 });
  const starts = times(400, (i) => [-0.5 - Math.floor(i / 20) * 0.2, 0, (i % 20) * 0.2 - 2]);
  const { walkers, ids, positions, run } = await sceneOn(gpu, level, starts, {
    speed: 30,
    acceleration: 500,
  });
  walkers.setVelocity(ids, [30, 0, 1]);
  await run(2, () => expect(least(positions().map(([x]) => -x))).toBeGreaterThan(MIN_CLEARANCE), 5);
});

test('an agent slides along a wall, across tile borders, and rests in the corner', async () => {
  const { crowd, walkers, ids, run } = await sceneOn(gpu, door({ width: 0, size: 40 }), [[-1, 0, -18]]);
  walkers.set(ids, { speed: 10 });
  walkers.setVelocity(ids, [3, 0, 4]);
  await run(2);
  await run(6, () => expect(crowd.velocity(ids[0])[2]).toBeCloseTo(4, 0), 10);
  await run(3);
  const corner = crowd.position(ids[0]);
  expect(corner).toEqual([expect.closeTo(-0.4, 0), expect.closeTo(0, 1), expect.closeTo(19.7, 0)]);
  await run(0.5, () => {
    expect(Math.hypot(...crowd.position(ids[0]).map((value, axis) => value - corner[axis]))).toBeLessThan(
      1e-4,
    );
    expect(Math.hypot(...crowd.velocity(ids[0]))).toBeLessThan(1e-3);
  });
});

test.each([
  ['a ramp', ramp(), 2, 0.05],
  ['stairs', stairs(), 12 * 0.17, 0.2],
])(
  'agents climb %s at its height, and their velocity follows the slope',
  async (_, level, top, tolerance) => {
    const { crowd, walkers, ids, positions, run } = await sceneOn(
      gpu,
      level,
      times(4, (i) => [-2, 0, i * 0.8 - 1.2]),
    );
    walkers.setVelocity(ids, [1.2, 0, 0]);
    let [worst, climbed] = [0, 0];
    await run(
      11,
      () => {
        worst = Math.max(worst, ...positions().map((position) => heightError(level, position)));
        climbed += crowd.velocity(ids[0])[1] * STEP * 2;
      },
      2,
    );
    expect(worst).toBeLessThan(tolerance);
    expect(positions().map(([, y]) => y)).toEqual(times(4, () => expect.closeTo(top, 1)));
    expect(Math.abs(climbed - top)).toBeLessThan(0.15);
  },
);

test('one agent crosses a bridge while another passes under it', async () => {
  const level = bridge();
  const { walkers, ids, positions, run } = await sceneOn(
    gpu,
    level,
    [
      [-15, 0, 0],
      [0, 0, -7.5],
    ],
    { speed: 3 },
  );
  walkers.setVelocity(ids, [3, 0, 0, 0, 0, 1.5]);
  await run(5.2);
  const [over, under] = positions();
  expect(Math.hypot(over[0] - under[0], over[2] - under[2])).toBeLessThan(0.5);
  expect([over[1], under[1]]).toEqual([expect.closeTo(3, 1), expect.closeTo(0, 1)]);
  await run(5);
  expect(positions().map(([, y]) => y)).toEqual([expect.closeTo(0, 1), expect.closeTo(0, 1)]);
  expect([positions()[0][0] > 14, positions()[1][2] > 7]).toEqual([true, true]);
});

test('an agent that starts off the mesh goes to the nearest point of it', async () => {
  const cases = [
    [
      [0, 2.6, 1],
      [0, 3, 1],
    ],
    [
      [0, 0.9, -1],
      [0, 0, -1],
    ],
    [
      [2, 500, 0],
      [2, 3, 0],
    ],
    [
      [-2, -500, 0],
      [-2, 0, 0],
    ],
    [
      [0, 50, 6],
      [0, 0, 6],
    ],
    [
      [3, 0, 1e5],
      [3, 0, 9.7],
    ],
    [
      [-1e5, 0, -1e5],
      [-17.7, 0, -9.7],
    ],
  ];
  const { positions, run } = await sceneOn(
    gpu,
    bridge(),
    cases.map(([start]) => start),
  );
  await run(STEP);
  positions().forEach((position, i) => {
    expect(
      Math.hypot(...position.map((value, axis) => value - cases[i][1][axis])),
      `${cases[i][0]}`,
    ).toBeLessThan(0.2);
  });
});

test('a teleported agent goes on from its new place, and a reused slot starts afresh', async () => {
  const { crowd, walkers, ids, run } = await sceneOn(gpu, islands(), [[-7, 0, 0]]);
  walkers.setVelocity(ids, [1, 0, 0]);
  await run(0.5);
  crowd.setTransform(ids[0], { position: [5, 1, 2] });
  await run(1);
  expect(crowd.position(ids[0])).toEqual([
    expect.closeTo(5.9, 0),
    expect.closeTo(0, 1),
    expect.closeTo(2, 3),
  ]);
  crowd.despawn(ids);
  const id = crowd.spawn({ position: [-1, 0, 3] });
  await run(STEP);
  expect(crowd.position(id)).toEqual([expect.closeTo(-2.3, 0), expect.closeTo(0, 1), expect.closeTo(3, 1)]);
});

test('after a lost device, agents keep to their floors and their walls', async () => {
  const { engine, walkers, ids, positions, run } = await sceneOn(gpu, bridge(), [
    [0, 3, 0],
    [0, 0, 0],
  ]);
  walkers.setVelocity(ids, [0, 0, 1]);
  await run(0.5);
  await engine.recover(engine.device);
  await run(3);
  const [over, under] = positions();
  expect(over).toEqual([expect.closeTo(0, 1), expect.closeTo(3, 1), expect.closeTo(1.7, 0)]);
  expect(under).toEqual([expect.closeTo(0, 1), expect.closeTo(0, 1), expect.closeTo(3.3, 0)]);
});

test('a restore puts an agent back on its own floor, and a new agent is placed on any page of a crowd', async () => {
  const starts = times(6000, (i) => [(i % 80) * 0.6 - 24, 1, Math.floor(i / 80) * 0.6 + 4]);
  const level = levelOf([...bridge().boxes, slab(60, 50, 0, 30)]);
  const { engine, crowd, walkers, run } = await sceneOn(
    gpu,
    level,
    starts,
    {},
    { engine: { pageBytes: 2 ** 19 } },
  );
  await run(STEP);
  const id = crowd.spawn({ position: [0, 3.4, 0] });
  await run(STEP);
  const snapshot = engine.snapshot();
  crowd.teleport(id, { position: [0, 0.4, 0] });
  await run(3 * STEP);
  expect(crowd.position(id)[1]).toBeCloseTo(0, 1);
  engine.restore(snapshot);
  walkers.setVelocity(id, [1, 0, 0]);
  await run(3 * STEP);
  expect(crowd.position(id)).toEqual([expect.closeTo(0.01, 1), expect.closeTo(3, 1), 0]);
  expect(crowd.position(id)[0]).toBeGreaterThan(0);
});
