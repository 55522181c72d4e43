// Crowds that meet on open ground.
import { expect, test } from 'vitest';
import { useDevice } from '../support/device.js';
import { seededRandom } from '../support/random.js';
import { block, deepestOverlap, distance, qualityScene, report, times } from './quality-scene.js';

const gpu = useDevice();

const MAX_OVERLAP = 0.1;

/** Perfectly symmetric, with each goal opposite its start. */
function circle(count, size, x = 0, z = 0, { radius = () => 0.25, speed = 1.34 } = {}) {
  return times(count, (i) => {
    const angle = (2 * Math.PI * i) / count;
    const [dx, dz] = [size * Math.cos(angle), size * Math.sin(angle)];
    return { start: [x + dx, 0, z + dz], goal: [x - dx, 0, z - dz], radius: radius(i), speed };
  });
}

test.each([
  ['250 on a circle', 'circle', circle(250, 21), 80],
  ['100 runners on a circle', 'runners', circle(100, 12, 0, 0, { speed: 4 }), 25],
  [
    'two head on, four that cross, and small circles of other sizes',
    'small-circles',
    [
      ...circle(2, 4),
      ...circle(4, 4, 12),
      ...circle(2, 5, 24, 0, { speed: 4 }),
      ...circle(30, 5, 0, 12, { radius: () => 0.2 }),
      ...circle(30, 5, 12, 12, { radius: () => 0.3 }),
      ...circle(24, 5, 24, 12, { radius: (i) => [0.15, 0.25, 0.5][i % 3] }),
    ],
    30,
  ],
])('%s swap sides and all arrive, with little overlap at any step', async (_, name, people, seconds) => {
  const [starts, goals, radius, speed] = ['start', 'goal', 'radius', 'speed'].map((key) =>
    people.map((person) => person[key]),
  );
  const { walkers, ids, watch, count, draw, positions } = await qualityScene(gpu, starts);
  walkers.set(ids, { radius, speed });
  walkers.moveTo(ids, goals.flat());
  let overlap = 0;
  const measure = (points) => {
    overlap = Math.max(overlap, deepestOverlap(points, radius));
    return count('arrived') === ids.length;
  };
  const time = await watch(seconds, measure, 1);
  await draw(name, { radius });
  const miss = Math.max(...positions().map((point, i) => distance(point, goals[i])));
  report(name, { time, overlap, miss });
  expect([count('arrived'), count('blocked')]).toEqual([ids.length, 0]);
  expect(miss).toBeLessThan(0.25);
  expect(overlap).toBeLessThan(MAX_OVERLAP);
});

test('a thousand on one point part without flying off, and then stand still', async () => {
  const starts = times(1000, () => [3, 0, -2]);
  const { watch, draw, positions } = await qualityScene(gpu, starts);
  let last = starts;
  let topSpeed = 0;
  let partTime = 0;
  const time = await watch(25, (points, now) => {
    const speed = Math.max(...points.map((point, i) => 10 * distance(point, last[i])));
    topSpeed = Math.max(topSpeed, speed);
    last = points;
    if (deepestOverlap(points) >= MAX_OVERLAP) partTime = now;
    return speed === 0;
  });
  await draw('one-point');
  const spread = Math.max(...last.map((point) => distance(point, starts[0])));
  report('one point', { partTime, time, topSpeed, spread, overlap: deepestOverlap(last) });
  expect(deepestOverlap(last)).toBeLessThan(0.03);
  // Packed as tightly as discs can be, they would reach 8.3 m.
  expect(spread).toBeLessThan(12);
  expect(topSpeed).toBeLessThan(6);
  await watch(1);
  expect(positions()).toEqual(last);
});

test('a heap too large to compare in pairs starts to part', async () => {
  const { watch, positions } = await qualityScene(
    gpu,
    times(30_000, () => [0, 0, 0]),
  );
  await watch(0.2, undefined, 12);
  const spread = positions().map((point) => distance(point, [0, 0, 0]));
  // At their acceleration of 6 m/s².
  expect(spread.filter((metres) => metres > 0.1 && metres < 0.15).length).toBeGreaterThan(25_000);
  expect(new Set(positions().map(String)).size).toBeGreaterThan(29_000);
});

test('all who share a goal arrive round it, and then stand exactly still', async () => {
  const { crowd, walkers, ids, watch, count, draw, positions } = await qualityScene(
    gpu,
    block(20, 20, 1, -4),
  );
  walkers.moveTo(ids, [0, 0, 0]);
  let overlap = 0;
  const time = await watch(30, (points) => {
    overlap = Math.max(overlap, deepestOverlap(points));
    return count('arrived') === ids.length;
  });
  await watch(1);
  await draw('one-goal');
  const pose = () => [positions(), Array.from(ids, (id) => crowd.yaw(id))];
  const before = pose();
  const spread = Math.max(...before[0].map((point) => distance(point, [0, 0, 0])));
  report('one goal', { time, overlap, spread });
  expect([count('arrived'), count('blocked')]).toEqual([400, 0]);
  expect(overlap).toBeLessThan(MAX_OVERLAP);
  // Packed as tightly as discs can be, they would reach 5.3 m.
  expect(spread).toBeLessThan(9);
  await watch(2);
  expect(pose()).toEqual(before);
  expect(Array.from(ids).flatMap((id) => crowd.velocity(id).map(Math.abs))).toEqual(times(1200, () => 0));
});

test('the result has the same bits whatever the order of the bodies in a cell', async () => {
  const random = seededRandom(5);
  const point = () => [8 * random(), 0, 8 * random()];
  const [starts, goals] = [times(200, point), times(200, point)];
  // Bystanders far away change the size of the grid and so its order, and share cells with the crowd.
  const outcome = async (bystanders) => {
    const { walkers, ids, watch, positions, events } = await qualityScene(gpu, [...starts, ...bystanders]);
    walkers.moveTo(ids.slice(0, 200), goals.flat());
    await watch(3, undefined, 1);
    return [positions().slice(0, 200), events.map(([type, id]) => [type, ids.indexOf(id)])];
  };
  const first = await outcome([]);
  expect(await outcome([])).toEqual(first);
  expect(await outcome(block(30, 30, 1.1, 500))).toEqual(first);
});
