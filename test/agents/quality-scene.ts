// A scene for the tests of avoidance, and the measures that they take of it.
import { createNavigation } from 'phalanx-gpu/agents';
import { agentScene } from './scene.js';
import { Trails } from './trails.js';

/** Fewer updates make the tests quicker. */
const STEPS_PER_UPDATE = 6;

export const times = (count, make) => Array.from({ length: count }, (_, index) => make(index));
export const mean = (values) => values.reduce((sum, value) => sum + value, 0) / values.length;
export const distance = (a, b) => Math.hypot(a[0] - b[0], a[2] - b[2]);

/** `columns` along x by `rows` along z, centred on (x, z). */
export function block(columns, rows, spacing, x = 0, z = 0) {
  return times(columns * rows, (i) => [
    x + ((i % columns) - (columns - 1) / 2) * spacing,
    0,
    z + (Math.floor(i / columns) - (rows - 1) / 2) * spacing,
  ]);
}

/** The deepest overlap of any two discs, as a share of the sum of their radii. `radius` is one number, or one each. */
export function deepestOverlap(points, radius = 0.25) {
  const radii = typeof radius === 'number' ? points.map(() => radius) : radius;
  const reach = 2 * Math.max(...radii);
  const byX = times(points.length, (i) => i).sort((a, b) => points[a][0] - points[b][0]);
  let deepest = 0;
  byX.forEach((a, rank) => {
    for (let next = rank + 1; next < byX.length && points[byX[next]][0] - points[a][0] < reach; next++) {
      const b = byX[next];
      deepest = Math.max(deepest, 1 - distance(points[a], points[b]) / (radii[a] + radii[b]));
    }
  });
  return deepest;
}

/** Prints a figure that docs/agents.md quotes. */
export function report(name, figures) {
  const round = (_, value) => (typeof value === 'number' ? Number(value.toPrecision(3)) : value);
  if (import.meta.env.PHALANX_FIGURES) console.log(name, JSON.stringify(figures, round));
}

/**
 * An `agentScene` with an agent at each start, on a level or on open ground. `watch` runs until `each` returns true, and
 * gives the seconds that took, or Infinity. `each` gets all positions and the time, after every `every` steps.
 */
export async function qualityScene(gpu, starts, { level, ...options } = {}) {
  const navigation = level && (await createNavigation(level));
  const scene = await agentScene(gpu, { navigation, ...options });
  const { engine, crowd, events } = scene;
  const ids = crowd.spawnMany(starts.length, { position: starts.flat() });
  const positions = () => {
    const flat = crowd.position(ids);
    return times(ids.length, (i) => [flat[3 * i], flat[3 * i + 1], flat[3 * i + 2]]);
  };
  const trails = new Trails();
  let steps = 0;
  const watch = async (seconds, each = () => false, every = 6) => {
    for (let step = every; step <= Math.round(seconds * 60); step += every) {
      for (let left = every; left > 0; left -= STEPS_PER_UPDATE)
        engine.advance(Math.min(left, STEPS_PER_UPDATE) / 60);
      steps += every;
      await engine.sync();
      const points = positions();
      if (steps % 6 < every) trails.record(points.flat());
      if (each(points, step / 60) === true) return step / 60;
    }
    return Infinity;
  };
  const count = (type) => events.filter((event) => event[0] === type).length;
  const draw = (name, drawing) => trails.save(name, { level, ...drawing });
  return { ...scene, ids, positions, watch, count, draw };
}
