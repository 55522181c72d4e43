import { expect, it } from 'vitest';
import { createNavigation } from '../../src/navigation/index.js';
import { bridge, door, ground, moved, town } from '../agents/levels.js';
import { seededRandom } from '../support/random.js';
import { least, meshArea, outlinePoints } from './meshes.js';
import { clutter, distanceToBox } from './scenes.js';

it('boxes are kept about one radius away, wherever they are moved, and leave nothing behind', async () => {
  const navigation = await createNavigation(ground(30));
  const before = meshArea(navigation);
  const obstacles = clutter(1, 30, 25).map((box) => navigation.addObstacle(box));
  const places = clutter(2, 30, 25);
  const boxes = clutter(1, 30, 25).map(({ size }, at) => ({ ...places[at], size }));
  navigation.work(5);
  obstacles.forEach((obstacle, at) => obstacle.move({ position: boxes[at].position, yaw: boxes[at].yaw }));
  expect(navigation.isSettled).toBe(false);
  await navigation.settled();

  const clearance = (x, z) => least(boxes.map((box) => distanceToBox(box, x, z)));
  expect(least(outlinePoints(navigation).map(([x, , z]) => clearance(x, z)))).toBeGreaterThan(0.15);
  const random = seededRandom(1);
  for (let run = 0; run < 3000; run++) {
    const [x, z] = [random() * 28 - 14, random() * 28 - 14];
    if (clearance(x, z) > 0.6) expect(navigation.heightAt(x, z)).toBe(0);
    if (clearance(x, z) < 0.15) expect(navigation.heightAt(x, z)).toBeUndefined();
  }

  for (const obstacle of obstacles) obstacle.remove();
  await navigation.settled();
  expect(meshArea(navigation)).toBeCloseTo(before, 3);
  expect(navigation.findPath([-14, 0, -14], [14, 0, 14]).isComplete).toBe(true);
});

it.each([0, 0.3, 4])('a cylinder of radius %f is round, also far from the origin', async (radius) => {
  const navigation = await createNavigation(moved(ground(30), [1e6, 50, 0]));
  navigation.addObstacle({ position: { x: 1e6 + 4, y: 50, z: 4 }, radius });
  await navigation.settled();
  const distance = least(outlinePoints(navigation).map(([x, , z]) => Math.hypot(x - 1e6 - 4, z - 4)));
  expect(Math.abs(distance - radius - 0.25)).toBeLessThan(0.06);
});

it('an obstacle blocks only the floor that it stands on', async () => {
  const navigation = await createNavigation(bridge());
  navigation.addObstacle({ position: [-2, 0, 0], size: [1, 3, 1] });
  navigation.addObstacle({ position: [2, 3, 0], size: [1, 0.2, 1] });
  await navigation.settled();
  expect([navigation.heightAt(-2, 0, 0), navigation.heightAt(2, 0, 3)]).toEqual([expect.closeTo(3, 1), 0]);
});

it('a rebuilt tile does not bring back roofs and the insides of buildings', async () => {
  const navigation = await createNavigation(town({ blocks: 2 }));
  const before = meshArea(navigation);
  navigation.addObstacle({ position: [0, 0, 0], size: [1, 1, 1] });
  await navigation.settled();
  expect(before - meshArea(navigation)).toBeCloseTo(1.5 ** 2, 1);
});

it('a door of no thickness shuts the way, and reuses its tiles', async () => {
  const navigation = await createNavigation(door());
  const gate = navigation.addDoor({ position: [0, 0, 0], size: [0, 2, 1.6], open: true });
  const tiles = [];
  navigation.watch((changes) => tiles.push(changes.map(({ tile }) => tile)));
  expect(navigation.isSettled).toBe(true);
  for (const isOpen of [false, true, false, true]) {
    gate[isOpen ? 'open' : 'close']();
    await navigation.settled();
    expect([gate.isOpen, navigation.findPath([-5, 0, 3], [5, 0, 3]).isComplete]).toEqual([isOpen, isOpen]);
  }
  expect(navigation.revision).toBe(4);
  expect(tiles[2][0]).toBe(tiles[0][0]);
});

it('a change across tiles is one commit, which names the polygons that went', async () => {
  const navigation = await createNavigation(ground(30));
  const commits = [];
  const stop = navigation.watch((changes) => commits.push(changes));
  const block = navigation.addObstacle({ position: [-3, 0, -3], size: [3, 1, 3] });
  while (!navigation.isSettled) navigation.work(0);
  expect(commits.map((changes) => changes.flatMap((change) => change.removedPolygons).sort())).toEqual([
    [0, 1, 3, 4],
  ]);
  stop();
  block.remove();
  await navigation.settled();
  expect(commits).toHaveLength(1);
});

it('an obstacle that never rests still reaches the mesh, and one that is outside the level costs nothing', async () => {
  const navigation = await createNavigation(ground(15));
  navigation.addObstacle({ position: [1e9, 0, 0], radius: 1 });
  expect(navigation.isSettled).toBe(true);
  const cart = navigation.addObstacle({ position: [0, 0, 0], radius: 1 });
  for (let step = 0; step < 1000 && navigation.revision < 2; step++) {
    cart.move({ position: [step / 200, 0, 0] });
    navigation.work(0);
  }
  expect(navigation.revision).toBe(2);
  await navigation.settled();
});

it('an obstacle may cover the whole level', async () => {
  const navigation = await createNavigation(ground(10));
  const flood = navigation.addObstacle({ position: [0, 0, 0], size: [1e6, 1, 1e6] });
  await navigation.settled();
  expect(navigation.nearestPoint([0, 0, 0])).toBeUndefined();
  expect(() => navigation.findPath([0, 0, 0], [1, 0, 1])).toThrow('obstacles cover the whole level');
  flood.remove();
  await navigation.settled();
  expect(navigation.heightAt(0, 0)).toBe(0);
});

it('a bad obstacle is refused, and changes nothing', async () => {
  const navigation = await createNavigation(ground(10));
  const position = [0, 0, 0];
  expect(() => navigation.addObstacle({ position })).toThrow('give either size');
  expect(() => navigation.addObstacle({ position, size: [1, 1, 1], radius: 1 })).toThrow('give either size');
  expect(() => navigation.addObstacle({ position, size: [1, -1, 1] })).toThrow('size[1] must be');
  expect(() => navigation.addObstacle({ position: [NaN, 0, 0], radius: 1 })).toThrow('position[0] must be');
  expect(() => navigation.addObstacle({ position, radius: 1, open: true })).toThrow('unknown option "open"');
  expect(() => navigation.addDoor({ position, radius: 1, open: 1 })).toThrow('open must be true or false');
  const gate = navigation.addDoor({ position, radius: 1, open: true });
  expect(() => gate.move([1, 0, 1])).toThrow('must be { position, yaw }');
  expect(() => gate.move({ yaw: NaN })).toThrow('yaw must be');
  gate.remove();
  gate.remove();
  expect(() => gate.close()).toThrow('Door.close: it has been removed');
  expect(navigation.isSettled).toBe(true);
});
