// Crowds between walls, against measurements of real people.
import { expect, test } from 'vitest';
import { useDevice } from '../support/device.js';
import { seededRandom } from '../support/random.js';
import { corridor, door, levelOf, moved } from './levels.js';
import { block, deepestOverlap, mean, qualityScene, report, times } from './quality-scene.js';

const gpu = useDevice();

/** Metres per second at a density per square metre (Weidmann 1993). */
const weidmann = (density) => 1.34 * (1 - Math.exp(-1.913 * (1 / density - 1 / 5.4)));

/** Metres along z between the levels of one scene. Running them side by side saves steps. */
const PITCH = 20;
const sideBySide = (levels) => levelOf(levels.flatMap((level, i) => moved(level, [0, 0, i * PITCH]).boxes));
const partOf = (point) => Math.round(point[2] / PITCH);

/** Fills the corridor of a part from `from` to `to` along x: in rows and columns, or anywhere with `random`. */
function fill({ part, density, width, from, to, random }) {
  const rows = Math.round(width * Math.sqrt(density));
  const spacing = rows / width / density;
  return times(rows * Math.round((to - from) / spacing), (i) => {
    const x = random ? (to - from) * random() : (Math.floor(i / rows) + 0.5) * spacing;
    const z = random ? (width - 0.5) * (random() - 0.5) : width * (((i % rows) + 0.5) / rows - 0.5);
    return [from + x, 0, part * PITCH + z];
  });
}

test.each([
  ['in rows', 'rows', undefined],
  ['at random', 'random', seededRandom(2)],
])("in a corridor, a crowd that starts %s keeps to Weidmann's curve", async (_, name, random) => {
  const densities = [0.5, 1, 2, 3];
  const width = 4;
  const level = sideBySide(densities.map(() => corridor({ length: 60, width, yard: 0 })));
  const starts = densities.flatMap((density, part) =>
    fill({ part, density, width, from: -29, to: 3, random }),
  );
  const { walkers, ids, watch, draw } = await qualityScene(gpu, starts, { level });
  walkers.moveTo(
    ids,
    starts.flatMap(([, , z]) => [29, 0, z]),
  );
  await watch(3);
  // Of those in a stretch of 12 m, which neither end of the crowd reaches.
  const speeds = densities.map(() => []);
  let last;
  let samples = -1;
  await watch(4, (points) => {
    points.forEach((point, i) => {
      if (last && Math.abs(point[0] + 13) < 6) speeds[partOf(point)].push(10 * (point[0] - last[i][0]));
    });
    last = points;
    samples++;
  });
  await draw(`corridor-${name}`);
  densities.forEach((wanted, part) => {
    const density = speeds[part].length / samples / (12 * width);
    const speed = mean(speeds[part]);
    report(`corridor, ${name}`, { density, speed, weidmann: weidmann(density) });
    expect(Math.abs(density / wanted - 1)).toBeLessThan(0.25);
    expect(Math.abs(speed / weidmann(density) - 1)).toBeLessThan(0.25);
  });
});

/** From 0 for streams that are fully mixed to 1 for pure lanes: how far those in line with each agent go its way. */
function laneOrder(people) {
  return mean(
    people.map(({ x, z }) => {
      const inLine = people.filter((other) => Math.abs(other.z - z) < 0.25 && Math.abs(other.x - x) < 3);
      return mean(inLine.map(({ way }) => way)) ** 2;
    }),
  );
}

test('opposed streams form lanes and do not lock', async () => {
  const random = seededRandom(3);
  const parts = [
    { density: 0.5, width: 4 },
    { density: 1, width: 4 },
    { density: 1, width: 2 },
    { density: 2, width: 3 },
  ];
  const level = sideBySide(parts.map(({ width }) => corridor({ length: 80, width, yard: 0 })));
  const starts = parts.flatMap((settings, part) =>
    [-13, 1].flatMap((from) => fill({ ...settings, part, from, to: from + 12, random })),
  );
  const ways = starts.map(([x]) => -Math.sign(x));
  const { walkers, ids, watch, draw, count, positions } = await qualityScene(gpu, starts, { level });
  walkers.moveTo(
    ids,
    starts.flatMap(([, , z], i) => [39 * ways[i], 0, z]),
  );
  await watch(9);
  await draw('opposed', { color: (i) => (ways[i] > 0 ? 'crimson' : 'teal'), bounds: [-25, -3, 25, 63] });
  const people = positions().map(([x, , z], i) => ({ x, z, way: ways[i] }));
  const order = laneOrder(people.filter(({ x }) => Math.abs(x) < 4));
  const time = 9 + (await watch(50, (points) => points.every(([x], i) => x * ways[i] > 2), 30));
  report('opposed', { order, time });
  expect(order).toBeGreaterThan(0.6);
  expect([time < Infinity, count('blocked')]).toEqual([true, 0]);
});

test('a door passes 1 to 2 per metre and second, and its queue is calm and patient', async () => {
  const widths = [0.8, 1.2, 2.5];
  const level = sideBySide(widths.map((width) => door({ width, size: 19 })));
  const crowds = widths.map((width, part) => block(6, Math.round(3.5 * width + 2), 0.7, -2.6, part * PITCH));
  const starts = crowds.flat();
  const { crowd, walkers, ids, watch, draw, count } = await qualityScene(gpu, starts, { level });
  walkers.moveTo(
    ids,
    starts.flatMap((start) => [9, 0, partOf(start) * PITCH]),
  );
  const passTimes = starts.map(() => undefined);
  // Those who are well through leave, so that they do not fill the room.
  const hasLeft = [];
  const leave = (i) => {
    hasLeft[i] = true;
    walkers.set(ids[i], { radius: 0 });
  };
  const yaws = [];
  const turns = [];
  let overlap = 0;
  await watch(45, (points, time) => {
    overlap = Math.max(overlap, deepestOverlap(points.filter(([x]) => x < 1)));
    points.forEach(([x], i) => {
      const turn = crowd.yaw(ids[i]) - yaws[i];
      if (x < 0 && time > 2) turns.push(10 * Math.abs(Math.atan2(Math.sin(turn), Math.cos(turn))));
      yaws[i] = crowd.yaw(ids[i]);
      if (x > 0) passTimes[i] ??= time;
      if (x > 3 && !hasLeft[i]) leave(i);
    });
    return passTimes.every(Boolean);
  });
  await draw('door');
  // From the fifth to the fifth last.
  const flows = widths.map((width, part) => {
    const passes = passTimes.filter((_, i) => partOf(starts[i]) === part).sort((a, b) => a - b);
    return (passes.length - 9) / (passes.at(-5) - passes[4]) / width;
  });
  const degreesPerSecond = (mean(turns) * 180) / Math.PI;
  report('door', { flows, degreesPerSecond, overlap });
  expect([passTimes.every(Boolean), count('blocked')]).toEqual([true, 0]);
  expect(Math.min(...flows)).toBeGreaterThan(1);
  expect(Math.max(...flows)).toBeLessThan(2);
  expect(degreesPerSecond).toBeLessThan(20);
});
