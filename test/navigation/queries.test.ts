import { expect, it } from 'vitest';
import { createNavigation } from '../../src/navigation/index.js';
import { ground, islands, levelOf, slab, wall } from '../agents/levels.js';
import { seededRandom } from '../support/random.js';
import { MARGIN, pathLength } from './meshes.js';

const near = (point) => point.map((value) => expect.closeTo(value, 2));
/** Matches a coordinate of the mesh's edge beside a wall or a ledge, on the side that `sign` gives. */
const beside = (wall, sign) =>
  expect.toSatisfy((value) => (value - wall) * sign >= MARGIN.least && (value - wall) * sign <= MARGIN.most);

it('the nearest point is found from inside a building, from above and from far away', async () => {
  const navigation = await createNavigation(ground(30, 30, [wall(-6, -8, 6, 8)]));
  expect(navigation.nearestPoint([10, 0, 1])).toEqual([10, 0, 1]);
  expect(navigation.nearestPoint({ x: 1, y: 0, z: 0 })).toEqual([beside(6, 1), ...near([0, 0])]);
  expect(navigation.nearestPoint([10, 5000, 1])).toEqual(near([10, 0, 1]));
  expect(navigation.nearestPoint([1e20, 0, 3])).toEqual([beside(15, -1), ...near([0, 3])]);
  expect(navigation.nearestPoint([1, 0, 0], 5)).toBeUndefined();
  expect(navigation.nearestPoint([1, 0, 0], 5.5)).toEqual([beside(6, 1), ...near([0, 0])]);
  expect(() => navigation.nearestPoint([NaN, 0, 0])).toThrow('nearestPoint: position[0] must be');
  expect(() => navigation.heightAt(0, NaN)).toThrow('heightAt: z must be');
});

it('a path goes round the corners of a building', async () => {
  const navigation = await createNavigation(ground(16, 16, [wall(-2, -5, 2, 1)]));
  const path = navigation.findPath([-6, 0, 0], [6, 0, 0]);
  expect([path.points[0], path.points.at(-1), path.isComplete]).toEqual([
    near([-6, 0, 0]),
    near([6, 0, 0]),
    true,
  ]);
  expect(path.points.length).toBeGreaterThan(3);
  for (const [x, , z] of path.points.slice(1, -1)) {
    const toCorner = Math.hypot(Math.abs(x) - 2, z - 1);
    expect(toCorner).toBeGreaterThan(0.15);
    expect(toCorner).toBeLessThan(0.5);
  }
  expect(pathLength(navigation.findPath([5, 0, 5], [5, 0, 5]))).toBe(0);
});

it('a path to another island ends at the near shore', async () => {
  const { points, isComplete } = (await createNavigation(islands())).findPath([-8, 0, 1], [8, 0, 1]);
  expect([points.at(-1), isComplete]).toEqual([[beside(-2, -1), ...near([0, 1])], false]);
});

it('random points are even by area, and only where one can walk to', async () => {
  const navigation = await createNavigation(levelOf([slab(24.5, 10.5), slab(10, 10, 0, 20)]));
  const points = navigation.randomPoints([0, 0, 0], 12_000, { random: seededRandom(1) });
  const counts = [0, 0, 0, 0, 0, 0];
  for (let at = 0; at < points.length; at += 3) {
    expect(Math.abs(points[at + 2])).toBeLessThan(5.01);
    counts[Math.floor((points[at] + 12) / 4)]++;
  }
  for (const count of counts) expect(Math.abs(count - 2000)).toBeLessThan(150);
  expect(navigation.randomPoints([0, 0, 20], 1)[2]).toBeGreaterThan(15);
  navigation.addObstacle({ position: [0, 0, 0], size: [1, 1, 11] });
  await navigation.settled();
  expect(Math.max(...navigation.randomPoints([-5, 0, 0], 100).filter((_, at) => at % 3 === 0))).toBeLessThan(
    0,
  );
  expect(() => navigation.randomPoints([0, 0, 0], 1.5)).toThrow('count must be a whole number');
});
