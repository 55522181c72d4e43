import { describe, expect, it } from 'vitest';
import { createHeightfield } from '../../src/index.js';
import { createNavigation, levelFromHeightfield } from '../../src/navigation/index.js';
import {
  bridge,
  floorAt,
  ground,
  islands,
  levelOf,
  moved,
  ramp,
  slab,
  stairs,
  town,
  wall,
} from '../agents/levels.js';
import { seededRandom } from '../support/random.js';
import { expectArea, greatest, least, meshArea, outlinePoints, pathLength } from './meshes.js';
import { clutter, distanceToBox, groundWith, hills, wallWithDoor } from './scenes.js';

const square = (size, y = 0) => ({
  positions: [0, y, 0, 0, y, size, size, y, size, size, y, 0],
  indices: [0, 1, 2, 0, 2, 3],
});
const reversed = ({ positions, indices }) => ({ positions, indices: [...indices].reverse() });
const triples = (numbers) =>
  Array.from({ length: numbers.length / 3 }, (_, at) => [...numbers.slice(at * 3, at * 3 + 3)]);

describe('walls', () => {
  it.each([
    [1, 0.125],
    [2, 0.125],
    [3, 0.1],
    [4, 0.5],
  ])('keep about one radius from boxes at any angle (seed %i, cells of %f)', async (seed, cellSize) => {
    const boxes = clutter(seed, 22, 25);
    const navigation = await createNavigation(groundWith(22, boxes), { cellSize, keepIslands: true });
    const clearance = (x, z) =>
      least([11 - Math.abs(x), 11 - Math.abs(z), ...boxes.map((box) => distanceToBox(box, x, z))]);
    const outside = outlinePoints(navigation).filter(([x, y, z]) => y < 1 && clearance(x, z) > 0);
    expect(least(outside.map(([x, , z]) => clearance(x, z)))).toBeGreaterThan(0.15);

    const random = seededRandom(seed);
    const points = Array.from({ length: 5000 }, () => [random() * 22 - 11, random() * 22 - 11]);
    const missed = points.filter(([x, z]) => navigation.heightAt(x, z, 0) !== 0);
    expect(greatest(missed.map(([x, z]) => clearance(x, z)))).toBeLessThan(
      Math.max(0.25, 2 * cellSize) + 2.5 * cellSize,
    );
  });

  it('leave a door of 1 m open, at any angle and any place in the grid', async () => {
    const random = seededRandom(1);
    for (let run = 0; run < 24; run++) {
      const [width, yaw, center] = [1, run < 4 ? 0 : random() * 3.2, [random(), random()]];
      const navigation = await createNavigation(groundWith(8, wallWithDoor(width, yaw, center)));
      const at = (along, through) => [
        center[0] + along * Math.cos(yaw) + through * Math.sin(yaw),
        0,
        center[1] - along * Math.sin(yaw) + through * Math.cos(yaw),
      ];
      expect(navigation.findPath(at(1, -1), at(1, 1)).isComplete).toBe(true);
      const across = Array.from({ length: 200 }, (_, step) => at(step / 200 - 0.4975, 0));
      const free = across.filter(([x, , z]) => navigation.heightAt(x, z, 0) === 0).length / 200;
      expect(free).toBeGreaterThan(0.12);
      expect(free).toBeLessThan(0.6);
    }
  });

  it('close a gap that is narrower than an agent', async () => {
    const navigation = await createNavigation(groundWith(8, wallWithDoor(0.48, 0, [0, 0])));
    expect(navigation.findPath([0, 0, -2], [0, 0, 2]).isComplete).toBe(false);
  });

  it('include a low wall and a low beam, but not a kerb or a high beam', async () => {
    const isPassable = async (low, high) => {
      const navigation = await createNavigation(
        ground(8, 8, [{ min: [-0.2, low, -4], max: [0.2, high, 4] }]),
      );
      return navigation.findPath([-2, 0, 0], [2, 0, 0]).isComplete;
    };
    const results = [isPassable(0, 0.4), isPassable(0, 0.47), isPassable(1.7, 2), isPassable(1.8, 2)];
    expect(await Promise.all(results)).toEqual([true, false, false, true]);
  });

  it('do not appear at the seams between floors', async () => {
    const planks = Array.from({ length: 20 }, (_, at) => slab(0.48, 1, at / 2 - 4.75));
    expectArea(
      meshArea(await createNavigation(levelOf(planks))),
      (margin) => (9.98 - 2 * margin) * (1 - 2 * margin),
    );
  });

  it('follow a floor of any size with one polygon to a tile', async () => {
    const navigation = await createNavigation(square(118));
    expectArea(meshArea(navigation), (margin) => (118 - 2 * margin) ** 2);
    expect(navigation.navMesh.nodes).toHaveLength(100);
    expect(navigation.findPath([1, 0, 2], [110, 0, 90]).isComplete).toBe(true);
  });
});

describe('heights', () => {
  const errors = (navigation, level, isCounted) =>
    triples(navigation.randomPoints([-5, 0, 0], 20_000, { random: seededRandom(1) }))
      .filter(isCounted)
      .map(([x, y, z]) => Math.abs(y - floorAt(level, x, y, z, 0.3)));

  it.each(Object.entries({ ramp: ramp(), bridge: bridge() }))(
    'are those of the floor on a %s',
    async (_, level) => {
      const navigation = await createNavigation(level);
      // The low end of a ramp's side is a step, which becomes a slope.
      expect(greatest(errors(navigation, level, ([, , z]) => Math.abs(z) < 1.4))).toBeLessThan(0.08);
      expect(greatest(errors(navigation, level, ([, , z]) => Math.abs(z) > 3))).toBeLessThan(0.04);
      expect(greatest(errors(navigation, level, () => true))).toBeLessThan(0.26);
    },
  );

  it.each([
    [0.17, 0.3],
    [0.2, 0.22],
    [0.3, 0.3],
    [0.38, 0.6],
  ])('are within a step on stairs with risers of %f and treads of %f', async (riser, tread) => {
    const level = stairs({ riser, tread, width: 1.2, steps: 8 });
    const navigation = await createNavigation(level);
    const path = navigation.findPath([-3, 0, 0], [8 * tread + 2, 8 * riser, 0]);
    expect([path.isComplete, path.points.length]).toEqual([true, 2]);
    expect(path.points[1][1]).toBeCloseTo(8 * riser, 1);
    for (let x = -1; x < 8 * tread; x += 0.03)
      expect(Math.abs(navigation.heightAt(x, 0) - floorAt(level, x, 9, 0))).toBeLessThan(riser);
  });

  it('are those of a heightfield, whose tiles are all linked', async () => {
    const field = createHeightfield(hills(80));
    const navigation = await createNavigation(levelFromHeightfield(field));
    const points = triples(navigation.randomPoints([0, 0, 0], 20_000, { random: seededRandom(1) }));
    const differences = points.map(([x, y, z]) => Math.abs(y - field.heightAt(x, z)));
    expect(greatest(differences)).toBeLessThan(0.07);
    expect(differences.reduce((sum, value) => sum + value) / points.length).toBeLessThan(0.015);
    expectArea(meshArea(navigation), (margin) => (80 - 2 * margin) ** 2);
    const { nodes, links, tiles } = navigation.navMesh;
    for (const { tileId, polyIndex, links: own } of nodes) {
      tiles[tileId].polys[polyIndex].neis.forEach((neighbor, edge) => {
        const parts = own.map((index) => links[index]).filter((link) => link.edge === edge);
        if (neighbor & 0x8000)
          expect(parts.reduce((sum, { bmin, bmax }) => sum + bmax - bmin, 0)).toBeCloseTo(255);
      });
    }
  });

  it('are those of rough ground', async () => {
    const [random, { heights, ...grid }] = [seededRandom(1), hills(18)];
    const field = createHeightfield({ ...grid, heights: heights.map((height) => height + 0.25 * random()) });
    const points = triples(
      (await createNavigation(levelFromHeightfield(field))).randomPoints([0, 0, 0], 5000, { random }),
    );
    expect(greatest(points.map(([x, y, z]) => Math.abs(y - field.heightAt(x, z))))).toBeLessThan(0.12);
  });

  it('lead up spiral stairs, which pass over and beside themselves', async () => {
    const random = seededRandom(1);
    for (let run = 0; run < 12; run++) {
      const [radius, width, riser] = [1.5 + 1.5 * random(), 1.2 + 1.2 * random(), 0.15 + 0.08 * random()];
      const [start, turn] = [7 * random(), (run % 2 ? 0.4 : -0.4) / radius];
      const steps = Array.from({ length: 70 }, (_, step) => {
        const yaw = start + step * turn;
        const position = [radius * Math.cos(yaw), step * riser, -radius * Math.sin(yaw)];
        return { position, size: [width, riser, 0.5 + width / 4 / radius], yaw };
      });
      const { points } = (await createNavigation(groundWith(11, steps))).findPath(
        [-5, 0, -5],
        steps[67].position,
      );
      expect(points.at(-1)[1]).toBeGreaterThan(66 * riser);
    }
  });

  it('keep a bridge and the street under it apart', async () => {
    const navigation = await createNavigation(bridge());
    expect([navigation.heightAt(0, 0), navigation.heightAt(0, 0, 1)]).toEqual([expect.closeTo(3, 1), 0]);
    expect(pathLength(navigation.findPath([0, 0, -6], [0, 0, 6]))).toBeLessThan(12.5);
    const up = navigation.findPath([0, 0, 0], [0, 3, 0]);
    expect(up.isComplete).toBe(true);
    expect(pathLength(up)).toBeGreaterThan(22);
  });

  it('follow a slope up to maxSlope', async () => {
    const isClimbed = async (rise, options) =>
      (await createNavigation(ramp({ run: 4, rise }), options))
        .findPath([-3, 0, 0], [3, (3 * rise) / 4, 0])
        .points.at(-1)[1] > 2;
    expect(await isClimbed(4)).toBe(true);
    expect(await isClimbed(4.3)).toBe(false);
    expect(await isClimbed(6, { maxSlope: 1 })).toBe(true);
  });
});

describe('islands', () => {
  const streets = (margin) => (34 - 2 * margin) ** 2 - 4 * (8 + 2 * margin) ** 2;

  it('inside buildings and on roofs are left out, unless they are asked for', async () => {
    expectArea(meshArea(await createNavigation(town({ blocks: 2 }))), streets);
    expectArea(
      meshArea(await createNavigation(town({ blocks: 2 }), { keepIslands: true })),
      (margin) => streets(margin) + 8 * (8 - 2 * margin) ** 2,
    );
  });

  it('stay if they are a yard, a low stage, a deck on its own or other ground', async () => {
    const yard = [
      wall(-9, -9, -3, -8.8),
      wall(-9, -3.2, -3, -3),
      wall(-9, -9, -8.8, -3),
      wall(-3.2, -9, -3, -3),
    ];
    const deck = { min: [3, 2.8, 3], max: [8, 3, 8] };
    const navigation = await createNavigation(ground(19, 19, [...yard, wall(3, -8, 8, -3, 1), deck]));
    expect([navigation.heightAt(-6, -6), navigation.heightAt(5, -5), navigation.heightAt(5, 5)]).toEqual([
      0, 1, 3,
    ]);
    expectArea(meshArea(await createNavigation(islands())), (margin) => 2 * (10 - 2 * margin) ** 2);
  });

  it('stay in a closed room, and go from inside a thick floor', async () => {
    const box = levelOf([wall(0, 0, 10, 10, 4)]);
    expect((await createNavigation(reversed(box))).heightAt(5, 5, 0)).toBe(0);
    expect((await createNavigation(box)).heightAt(5, 5, 0)).toBe(4);
  });

  it('keep a roof that a ramp leads to', async () => {
    const navigation = await createNavigation(ramp({ rise: 3 }));
    expect([navigation.heightAt(11, 0), navigation.heightAt(11, 0, 0)]).toEqual([
      expect.closeTo(3, 1),
      expect.closeTo(3, 1),
    ]);
  });
});

describe('the level', () => {
  it('may be wound either way or both, in parts, and without indices', async () => {
    const [floor, house] = [levelOf([slab(12, 12)]), levelOf([wall(-2, -2, 2, 2)])];
    const loose = ({ positions, indices }) => ({
      positions: Float32Array.from([...indices].flatMap((at) => triples(positions)[at])),
    });
    const levels = [
      [floor, house],
      [reversed(floor), reversed(house)],
      [reversed(floor), house],
      [loose(floor), loose(house)],
    ];
    for (const level of levels)
      expectArea(
        meshArea(await createNavigation(level)),
        (margin) => (12 - 2 * margin) ** 2 - (4 + 2 * margin) ** 2,
      );
    expectArea(meshArea(await createNavigation(reversed(square(10)))), (margin) => (10 - 2 * margin) ** 2);
  });

  it('gives the same mesh 5,000 km from the origin', async () => {
    const [near, far] = await Promise.all(
      [bridge(), moved(bridge(), [5e6, -3e4, -5e6])].map((level) => createNavigation(level)),
    );
    expect(meshArea(far)).toBeCloseTo(meshArea(near), 3);
    expect(far.heightAt(5e6, -5e6)).toBeCloseTo(near.heightAt(0, 0) - 3e4, 4);
  });

  it('may be in centimetres', async () => {
    const { positions, indices } = stairs();
    const navigation = await createNavigation(
      { positions: positions.map((x) => x * 100), indices },
      { agentRadius: 25, agentHeight: 180 },
    );
    expect(navigation.findPath([-300, 0, 0], [600, 204, 0]).points.at(-1)[1]).toBeCloseTo(204, 1);
  });

  it('may have floors 500 m apart', async () => {
    const navigation = await createNavigation([square(10), square(10, -500)]);
    expect([navigation.heightAt(5, 5), navigation.heightAt(5, 5, -400)]).toEqual([0, -500]);
  });

  it.each([
    [undefined, 'level must be { positions, indices }'],
    [{ positions: [] }, 'the level has no triangles'],
    [[], 'the level has no triangles'],
    [{ positions: [0, 0, 0, 1] }, 'level.positions must be three numbers for each vertex'],
    [{ positions: square(5).positions }, 'whole triangles, as there are no indices'],
    [{ ...square(5), indices: [0, 1] }, 'level.indices must be three numbers for each triangle'],
    [
      [square(5), { ...square(5), indices: [0, 1, 4] }],
      'level[1].indices[2] must be one of the 4 vertices, not 4',
    ],
    [{ ...square(5), indices: [0, 1, 0.5] }, 'indices[2]'],
    [square(5, NaN), 'level.positions[1] must be a finite number'],
    [square(0.4), 'nothing in the level is walkable'],
    [{ positions: [0, 0, 0, 9, 0, 0, 0, 9, 0] }, 'Check that y is up'],
    [square(5000), 'may be at most 3072 across'],
    [[square(5), square(5, -3000)], 'floors from y = -3000 to 0'],
  ])('is refused with its fault: %#', async (level, message) => {
    await expect(createNavigation(level)).rejects.toThrow(message);
  });

  it.each([
    [{ agentRadius: 0 }, 'agentRadius must be'],
    [{ agentRadius: NaN }, 'agentRadius must be'],
    [{ maxSlope: 45 }, 'maxSlope must be'],
    [{ cellSize: 1e-4 }, 'cellSize must be'],
    [{ radius: 1 }, 'unknown option "radius"'],
    [{ signal: {} }, 'signal must be an AbortSignal'],
  ])('is not baked with the options %o', async (options, message) => {
    await expect(createNavigation(square(5), options)).rejects.toThrow(message);
  });
});

it('a bake lets other tasks run, reports its progress, and can be aborted', async () => {
  const fractions = [];
  let ticks = 0;
  const timer = setInterval(() => ticks++);
  await createNavigation(town({ blocks: 3 }), { onProgress: ({ fraction }) => fractions.push(fraction) });
  clearInterval(timer);
  expect(ticks).toBeGreaterThan(0);
  expect(fractions.length).toBeGreaterThan(5);
  expect(fractions).toEqual([...new Set(fractions)].sort());
  expect(fractions.at(-1)).toBe(1);

  const abort = new AbortController();
  const onProgress = () => abort.abort(new Error('Left the level'));
  await expect(createNavigation(square(3000), { signal: abort.signal, onProgress })).rejects.toThrow(
    'Left the level',
  );
});
