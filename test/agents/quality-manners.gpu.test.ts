// Who gives way to whom, and when an agent stops trying.
import { expect, test } from 'vitest';
import { move, walker } from '../locomotion/walking.js';
import { useDevice } from '../support/device.js';
import { seededRandom } from '../support/random.js';
import { corridor, door } from './levels.js';
import { block, deepestOverlap, distance, qualityScene, report, times } from './quality-scene.js';

const gpu = useDevice();

/** Metres: half a radius. */
const BACK_IN_PLACE = 0.125;

const ring = (count, size, x = 0, z = 0) =>
  times(count, (i) => {
    const angle = (2 * Math.PI * i) / count;
    return [x + size * Math.cos(angle), 0, z + size * Math.sin(angle)];
  });
const farthest = (points, others) => Math.max(...others.map((other, i) => distance(points[i], other)));

test('those who have arrived make way for one who must pass, and return to their places', async () => {
  const places = block(6, 15, 0.65);
  const { walkers, ids, watch, draw, count, positions } = await qualityScene(gpu, [...places, [-4, 0, 0.05]]);
  walkers.moveTo(ids, [...places.flat(), 4, 0, 0]);
  let [overlap, displacement] = [0, 0];
  const time = await watch(20, (points) => {
    overlap = Math.max(overlap, deepestOverlap(points));
    displacement = Math.max(displacement, farthest(points, places));
    return count('arrived') === ids.length;
  });
  await watch(3);
  await draw('make-way');
  const settled = positions();
  report('make way', { time, overlap, displacement, left: farthest(settled, places) });
  expect(distance(settled.at(-1), [4, 0, 0])).toBeLessThan(0.05);
  expect(overlap).toBeLessThan(0.1);
  expect(displacement).toBeGreaterThan(0.15);
  expect(farthest(settled, places)).toBeLessThan(BACK_IN_PLACE);
  await watch(1);
  expect([positions(), count('arrived')]).toEqual([settled, ids.length]);
});

test.each([1.5, 6])('a hero at %f m/s parts a crowd, and nothing pushes it', async (speed) => {
  const places = block(10, 11, 0.8);
  const { crowd, walkers, ids, watch, draw, positions } = await qualityScene(gpu, [...places, [-6, 0, 0.1]]);
  const hero = ids.at(-1);
  walkers.moveTo(ids.slice(0, -1), places.flat());
  crowd.setMotion(hero, { velocity: [speed, 0, 0] });
  let [heroOverlap, overlap, displacement] = [0, 0, 0];
  const measure = (points) => {
    const nearest = Math.min(...places.map((_, i) => distance(points[i], points.at(-1))));
    heroOverlap = Math.max(heroOverlap, 1 - nearest / 0.5);
    overlap = Math.max(overlap, deepestOverlap(points.slice(0, -1)));
    displacement = Math.max(displacement, farthest(points, places));
  };
  await watch(12 / speed, measure, 1);
  await draw(`hero-${speed}`);
  expect(crowd.position(hero)).toEqual([expect.closeTo(6, 3), 0, expect.closeTo(0.1, 6)]);
  await watch(3);
  report(`hero at ${speed}`, { heroOverlap, overlap, displacement, left: farthest(positions(), places) });
  expect(heroOverlap).toBeLessThan(0.1);
  expect(overlap).toBeLessThan(0.25);
  // Nobody is swept along.
  expect(displacement).toBeLessThan(1);
  expect(farthest(positions(), places)).toBeLessThan(BACK_IN_PLACE);
});

test('of two who meet, the one with the higher priority gives way less', async () => {
  const { walkers, ids, watch } = await qualityScene(gpu, [
    [-3, 0, 0],
    [3, 0, 0],
  ]);
  walkers.set(ids, { priority: [5, 0] });
  walkers.moveTo(ids, [3, 0, 0, -3, 0, 0]);
  const swerves = [0, 0];
  await watch(4, (points) =>
    points.forEach(([, , z], i) => (swerves[i] = Math.max(swerves[i], Math.abs(z)))),
  );
  expect(swerves[0]).toBeLessThan(swerves[1] / 2);
  expect(swerves[0] + swerves[1]).toBeGreaterThan(0.45);
});

test('a ring opens for a teammate or a higher priority, and blocks anybody else', async () => {
  const cases = [
    { visitor: {}, guards: {}, status: 'arrived' },
    { visitor: { team: 1, priority: 1 }, guards: {}, status: 'arrived' },
    { visitor: { team: 1 }, guards: {}, status: 'blocked' },
    { visitor: {}, guards: { priority: 1 }, status: 'blocked' },
    { visitor: { priority: 9 }, status: 'blocked' },
  ];
  const rings = cases.map((_, i) => ring(14, 1.2, 6 * i));
  const starts = rings.flatMap((guards, i) => [[6 * i, 0, -3], ...guards]);
  const { walkers, ids, watch, draw, events, positions } = await qualityScene(gpu, starts);
  cases.forEach(({ visitor, guards }, i) => {
    const guardIds = ids.slice(15 * i + 1, 15 * i + 15);
    if (guards) walkers.set(guardIds, guards);
    else walkers.release(guardIds);
    walkers.set(ids[15 * i], visitor);
    walkers.moveTo(ids[15 * i], [6 * i, 0, 0]);
  });
  await watch(20, () => events.length === cases.length, 12);
  await draw('rings');
  expect(cases.map((_, i) => walkers.status(ids[15 * i]))).toEqual(cases.map(({ status }) => status));
  const points = positions();
  cases.forEach(({ status }, i) => {
    if (status === 'arrived') expect(distance(points[15 * i], [6 * i, 0, 0])).toBeLessThan(0.05);
    else expect(farthest(points.slice(15 * i + 1), rings[i])).toBeLessThan(1e-6);
  });
});

test('an agent stops beside one who has its goal, but passes a crowd at another goal, and a row that will not move', async () => {
  const crowded = block(6, 6, 0.7, 0, 10);
  const row = block(1, 9, 0.5, 0, 20);
  const walking = times(3, (i) => [-7, 0, 10 * i]);
  const scene = await qualityScene(gpu, [...walking, [0, 0, 0], ...crowded, ...row]);
  const { walkers, ids, watch, draw, count, positions } = scene;
  walkers.moveTo(ids[3], [0, 0, 0]);
  walkers.moveTo(ids.slice(4, 40), [0, 0, 10]);
  walkers.release(ids.slice(40));
  walkers.moveTo(ids.slice(0, 3), [0, 0, 0, 4, 0, 10, 4, 0, 20]);
  await watch(25, () => count('arrived') === 40, 12);
  await draw('taken');
  const [beside, passer, rounder, first] = positions();
  expect([count('arrived'), count('blocked'), first]).toEqual([40, 0, [0, 0, 0]]);
  expect(distance(beside, first)).toBeGreaterThan(0.47);
  expect(distance(beside, first)).toBeLessThan(0.75);
  expect(distance(passer, [4, 0, 10])).toBeLessThan(0.05);
  expect(distance(rounder, [4, 0, 20])).toBeLessThan(0.05);
});

test('followers who cannot all get close rest where they are, and set off again with their leader', async () => {
  const { crowd, walkers, ids, watch, draw, positions } = await qualityScene(gpu, [
    [4, 0, 0],
    ...block(7, 7, 0.8),
  ]);
  walkers.follow(ids.slice(1), crowd, ids[0], { distance: 0.5 });
  await watch(12);
  const resting = positions();
  await watch(1);
  await draw('followers');
  expect(positions()).toEqual(resting);
  walkers.moveTo(ids[0], [30, 0, 0]);
  walkers.set(ids[0], { priority: 1 });
  await watch(10);
  await draw('followers-leave');
  expect(Math.min(...positions().map(([x], i) => x - resting[i][0]))).toBeGreaterThan(1);
});

test('teammates squeeze past each other in a passage that is too narrow for two', async () => {
  const level = corridor({ length: 16, width: 1, yard: 0 });
  const starts = [-2.4, -1.7, -1, 1, 1.7, 2.4].map((x) => [x, 0, 0]);
  const { walkers, ids, watch, draw, count } = await qualityScene(gpu, starts, { level });
  walkers.moveTo(
    ids,
    starts.flatMap(([x]) => [-5 * Math.sign(x), 0, 0]),
  );
  const time = await watch(40, () => count('arrived') + count('blocked') === 6, 12);
  await draw('squeeze');
  report('squeeze', { time });
  expect([count('arrived'), count('blocked')]).toEqual([6, 0]);
});

test('two crowds get through one door in opposite directions', async () => {
  const starts = [-3, 3].flatMap((x) => block(3, 4, 0.7, x));
  const { walkers, ids, watch, draw, count } = await qualityScene(gpu, starts, {
    level: door({ width: 1.2 }),
  });
  walkers.moveTo(
    ids,
    starts.flatMap(([x]) => [-9 * Math.sign(x), 0, 0]),
  );
  const time = await watch(40, (points) => points.every(([x], i) => x * starts[i][0] < 0), 12);
  await draw('two-way-door', { bounds: [-10, -5, 10, 5] });
  report('two-way door', { time });
  expect([time < Infinity, count('blocked')]).toEqual([true, 0]);
});

test('those with a radius of 0 are walked over, and walk through others', async () => {
  const { walkers, ids, watch, positions } = await qualityScene(gpu, [
    [-2, 0, 0],
    [0, 0, 0],
    [2, 0, 0],
  ]);
  walkers.set(ids.slice(1), { radius: 0 });
  walkers.moveTo([ids[0], ids[2]], [2, 0, 0, -2, 0, 0]);
  await watch(4, (points) => expect(points.map(([, , z]) => Math.abs(z))).toEqual([0, 0, 0]));
  expect(positions().map(([x]) => x)).toEqual([expect.closeTo(2, 1), 0, expect.closeTo(-2, 1)]);
});

test.each([
  ['+Z', 'walk', Math.PI / 2],
  ['-Z', 'back', -Math.PI / 2],
])(
  'a model that walks along %s faces its way in a queue, and plays only its idle once there',
  async (_, gait, yaw) => {
    const options = { crowd: { character: walker(), graph: move({ gaits: [gait] }) } };
    const { crowd, walkers, ids, watch, count } = await qualityScene(gpu, block(4, 1, 0.6), options);
    walkers.moveTo(ids, [3, 0, 0]);
    await watch(1);
    expect(Math.hypot(...crowd.velocity(ids[0]))).toBeLessThan(1);
    for (const id of ids) expect(crowd.yaw(id)).toBeCloseTo(yaw, 1);
    await watch(8, () => count('arrived') === 4);
    await watch(1.5);
    const playing = Array.from(ids, (id) => crowd.activeClips(id).filter(({ weight }) => weight > 1e-3));
    expect(playing.map((clips) => clips.map(({ clip }) => clip.name ?? clip))).toEqual(
      times(4, () => ['idle']),
    );
  },
);

test('a formation whose ranks must cross each other forms, and comes to rest', async () => {
  const random = seededRandom(4);
  const places = block(7, 7, 0.7);
  const starts = block(7, 7, 1, -6)
    .map((start) => ({ start, key: random() }))
    .sort((a, b) => a.key - b.key)
    .map(({ start }) => start);
  const { walkers, ids, watch, draw, count, positions } = await qualityScene(gpu, starts);
  walkers.moveTo(ids, places.flat());
  const time = await watch(60, () => count('arrived') + count('blocked') === 49, 12);
  await watch(5);
  await draw('formation');
  const settled = positions();
  report('formation', { time, left: farthest(settled, places) });
  expect([count('arrived'), count('blocked')]).toEqual([49, 0]);
  expect(farthest(settled, places)).toBeLessThan(0.25);
  await watch(1);
  expect(positions()).toEqual(settled);
});
