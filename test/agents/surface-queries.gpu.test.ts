import { DEFAULT_QUERY_FILTER, raycast } from 'navcat';
import { describe, expect, it } from 'vitest';
import { NO_POLYGON } from '../../src/agents/surface/layout.js';
import { createNavigation } from '../../src/navigation/index.js';
import { useDevice } from '../support/device.js';
import { seededRandom } from '../support/random.js';
import { bridge, ground, levelOf, slab, stairs, wall } from './levels.js';
import { SurfaceQueries } from './surface-queries.js';

const gpu = useDevice();

/** Boxes of all sizes, turned off the axes, which gives slivers, fans and cut border edges. */
function clutter() {
  const random = seededRandom(5);
  const boxes = Array.from({ length: 40 }, () => {
    const [x, z] = [random() * 32 - 18, random() * 32 - 18];
    return wall(x, z, x + 0.1 + random() ** 2 * 5, z + 0.1 + random() ** 2 * 5);
  });
  const { positions, indices } = ground(36, 36, boxes);
  for (let at = 0; at < positions.length; at += 3) {
    const [x, z] = [positions[at], positions[at + 2]];
    [positions[at], positions[at + 2]] = [0.96 * x - 0.28 * z, 0.28 * x + 0.96 * z];
  }
  return { positions, indices };
}

function hills() {
  const [positions, indices, side] = [[], [], 25];
  for (let z = 0; z < side; z++) {
    for (let x = 0; x < side; x++) {
      positions.push(x, Math.sin(x * 0.4) + Math.cos(z * 0.3 + x * 0.1), z);
      const at = z * side + x;
      if (x > 0 && z > 0) indices.push(at, at - side, at - 1, at - 1, at - side, at - side - 1);
    }
  }
  return { positions, indices };
}

const LEVELS = { clutter, hills, bridge, stairs };
const navigations = {};

async function queriesOn(name) {
  return new SurfaceQueries(gpu.device, await (navigations[name] ??= createNavigation(LEVELS[name]())));
}

const levelDistance = (a, b) => Math.hypot(a[0] - b[0], a[2] - b[2]);
const polar = (length, angle) => [length * Math.cos(angle), length * Math.sin(angle)];
const times = (count, make) => Array.from({ length: count }, (_, index) => make(index));

function expectOnMesh(queries, points) {
  for (const { position, polygon } of points) {
    const nearest = queries.onPolygon(polygon, position);
    expect(levelDistance(nearest, position)).toBeLessThan(1e-3);
    expect(Math.abs(nearest[1] - position[1])).toBeLessThan(0.01);
  }
}

/** Each vertex of each polygon, as a point of that polygon. */
function vertices({ table }) {
  return times(table.polygonLimit, (polygon) => {
    const record = table.record(polygon);
    return times(record && table.edgeCount(record), (edge) => ({
      position: [0, 1, 2].map((axis) => table.vertex(record, edge, axis)),
      polygon,
    }));
  }).flat();
}

function isClear({ navMesh }, { position, polygon }, end) {
  return raycast(navMesh, navMesh.nodes[polygon].ref, position, end, DEFAULT_QUERY_FILTER).t > 1;
}

describe.each(Object.keys(LEVELS))('on %s', (name) => {
  it("moves stay on the mesh at navcat's height, however long they are", async () => {
    const [queries, random] = [await queriesOn(name), seededRandom(1)];
    let points = times(500, () => queries.randomPoint(random));
    for (const length of [0.02, 0.3, 3, 1000]) {
      points = await queries.move(
        points,
        times(500, () => polar(length, random() * 7)),
        20,
      );
      expectOnMesh(queries, points);
    }
  });

  it('a move that navcat finds clear arrives exactly', async () => {
    const [queries, random] = [await queriesOn(name), seededRandom(2)];
    const starts = times(2000, () => queries.randomPoint(random));
    const offsets = starts.map(() => polar(random() * 0.4, random() * 7));
    const ends = await queries.move(starts, offsets);
    starts.forEach((start, i) => {
      const target = [start.position[0] + offsets[i][0], 0, start.position[2] + offsets[i][1]];
      if (isClear(queries, start, target)) expect(levelDistance(ends[i].position, target)).toBeLessThan(1e-4);
    });
  });

  it('a move from a vertex gets as near to its target as any polygon at that vertex allows', async () => {
    const queries = await queriesOn(name);
    const all = vertices(queries);
    const starts = all.flatMap((vertex) => times(16, () => vertex));
    // Off the grid's directions, so that no target is exactly on a wall.
    const offsets = starts.map((_, i) => polar(0.02, (i * Math.PI) / 8 + 0.03));
    const ends = await queries.move(starts, offsets);
    starts.forEach(({ position, polygon }, i) => {
      const target = [position[0] + offsets[i][0], position[1], position[2] + offsets[i][1]];
      // Sliding past the tip of a wall may end on either side of it, so only free targets and standstills are judged.
      const around = all.filter(
        (other) =>
          levelDistance(other.position, position) < 1e-4 && Math.abs(other.position[1] - position[1]) < 0.3,
      );
      // Two polygons that touch only at the vertex have no way between them.
      const { nodes, links } = queries.navMesh;
      const joined = new Set([polygon]);
      for (const from of joined)
        for (const { toNodeIndex } of nodes[from].links.map((link) => links[link]))
          if (around.some((other) => other.polygon === toNodeIndex)) joined.add(toNodeIndex);
      const least = Math.min(
        ...[...joined].map((each) => levelDistance(queries.onPolygon(each, target), target)),
      );
      const left = levelDistance(ends[i].position, target);
      if (least < 1e-5 || left > 0.0199)
        expect(left, `${position} by ${offsets[i]}`).toBeLessThan(least + 2e-4);
    });
  });

  it('a point that is pressed into a corner comes to rest', async () => {
    const [queries, random] = [await queriesOn(name), seededRandom(3)];
    const offsets = times(200, () =>
      polar(0.2, Math.floor(random() * 4) * (Math.PI / 2) + 0.5 + random() * 0.5),
    );
    const resting = await queries.move(
      times(200, () => queries.randomPoint(random)),
      offsets,
      1500,
    );
    const later = await queries.move(resting, offsets);
    const last = await queries.move(later, offsets);
    const step = (from, to, i) => to[i].position.map((value, axis) => value - from[i].position[axis]);
    const moving = [...offsets.keys()].filter((i) => Math.hypot(...step(resting, later, i)) >= 1e-4);
    // On a wall that is almost square to its push, a point is still on its way. It must slide evenly, and not to and fro.
    expect(moving.length).toBeLessThan(3);
    for (const i of moving)
      expect(levelDistance(step(resting, later, i), step(later, last, i))).toBeLessThan(1e-4);
  });

  it("sight agrees with navcat's raycast", async () => {
    const [queries, random] = [await queriesOn(name), seededRandom(4)];
    // Not on an edge, where navcat's ray and ours may each end in another polygon.
    const starts = times(2000, () => queries.randomPoint(random, 0.1));
    const ends = starts.map(() => queries.randomPoint(random, 0.1));
    const seen = await queries.isInSight(
      starts,
      ends.map(({ position }) => position),
    );
    const differences = starts.filter(({ position, polygon }, i) => {
      const { nodes } = queries.navMesh;
      const { t, path } = raycast(
        queries.navMesh,
        nodes[polygon].ref,
        position,
        ends[i].position,
        DEFAULT_QUERY_FILTER,
      );
      return seen[i] !== (t > 1 && path.at(-1) === nodes[ends[i].polygon].ref);
    });
    // We let a line graze a corner, and navcat does not.
    expect(differences.length).toBeLessThan(10);
  });

  it('a corner is in sight if a point just short of it is', async () => {
    const [queries, random] = [await queriesOn(name), seededRandom(5)];
    const corners = vertices(queries);
    const pairs = times(4000, () => [
      queries.randomPoint(random),
      corners[Math.floor(random() * corners.length)],
    ]);
    const starts = pairs.map(([start]) => start);
    const short = pairs.map(([start, { position }]) =>
      position.map(
        (value, axis) =>
          value + ((start.position[axis] - value) * 0.01) / levelDistance(start.position, position),
      ),
    );
    const seesShort = await queries.isInSight(starts, short);
    const seesCorner = await queries.isInSight(
      starts,
      pairs.map(([, corner]) => corner.position),
    );
    expect(seesShort.filter(Boolean).length).toBeGreaterThan(100);
    expect(pairs.filter((_, i) => seesShort[i] && !seesCorner[i])).toEqual([]);
  });

  it('locates a point on the mesh where it is, and any other somewhere on the mesh', async () => {
    const [queries, random] = [await queriesOn(name), seededRandom(6)];
    const points = times(500, () => queries.randomPoint(random));
    const found = await queries.locate(points.map(({ position }) => position));
    found.forEach(({ position }, i) =>
      expect(levelDistance(position, points[i].position)).toBeLessThan(1e-3),
    );
    expectOnMesh(queries, found);

    const anywhere = times(500, () => times(3, () => (random() - 0.3) * 10 ** (1 + random() ** 3 * 8)));
    const placed = await queries.locate(anywhere);
    expect(placed.filter(({ polygon }) => polygon === NO_POLYGON)).toEqual([]);
    expectOnMesh(queries, placed);
  });
});

it("locates a point within a wall as near as navcat's findNearestPoly does", async () => {
  const [queries, random] = [await queriesOn('clutter'), seededRandom(7)];
  const floor = queries.table.center(queries.table.record(0), 1);
  const positions = times(1000, () => [8 + random() * 28, floor, 8 + random() * 28]);
  (await queries.locate(positions)).forEach(({ position }, i) => {
    const nearest = queries.nearest(positions[i], [8, 1, 8]);
    expect(levelDistance(position, positions[i])).toBeCloseTo(levelDistance(nearest, positions[i]), 3);
  });
});

it('makes no jump and misses no sight 4 km from the corner of a level, where rounding bends short edges', async () => {
  const navigation = await createNavigation(levelOf([slab(4, 4), slab(30, 30, 4300, 4300)]), {
    cellSize: 0.2,
  });
  const random = seededRandom(8);
  for (let i = 0; i < 25; i++) {
    const position = [4285 + random() * 30, 0, 4285 + random() * 30];
    navigation.addObstacle({ position, size: [random() * 6, 2, random() * 2], yaw: random() * 7 });
  }
  await navigation.settled();
  const queries = new SurfaceQueries(gpu.device, navigation);
  const starts = times(4000, () => queries.randomPoint(random));
  const ends = await queries.move(
    starts,
    starts.map(() => polar(0.002, random() * 7)),
  );
  expect(starts.filter(({ position }, i) => levelDistance(position, ends[i].position) > 0.005)).toEqual([]);

  const { table } = queries;
  const centers = starts.map(({ polygon }) => ({
    position: [0, 1, 2].map((axis) => table.center(table.record(polygon), axis)),
    polygon,
  }));
  const seen = await queries.isInSight(
    centers,
    starts.map(({ position }) => position),
  );
  expect(seen.filter((isSeen) => !isSeen).length).toBe(0);
});
