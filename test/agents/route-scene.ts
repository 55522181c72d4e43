// A crowd on a level, for the tests of routes.
import { createNavigation } from 'phalanx-gpu/agents';
import { clearance } from './levels.js';
import { agentScene } from './scene.js';
import { Trails } from './trails.js';

export const times = (count, make) => Array.from({ length: count }, (_, index) => make(index));
export const apart = (a, b) => Math.hypot(a[0] - b[0], a[2] - b[2]);
export const mean = (values) => values.reduce((sum, value) => sum + value) / values.length;

/** `count` points in rows of `columns` along z, a metre apart, with (x, z) in the middle. */
export const block = (count, columns, x, z) =>
  times(count, (i) => [
    x + Math.floor(i / columns) - (Math.ceil(count / columns) - 1) / 2,
    0,
    z + (i % columns) - (columns - 1) / 2,
  ]);

/** A point of a square of ground that is clear of the level's boxes. */
export function freePoint(level, size, random) {
  for (;;) {
    const point = [(random() - 0.5) * (size - 2), 0, (random() - 0.5) * (size - 2)];
    if (clearance(level, ...point) > 0.7) return point;
  }
}

/**
 * `walk` runs until nobody is moving, or for `seconds`, and adds to `trails` and to the metres `walked`. Without a level,
 * the ground is open.
 */
export async function routeScene(gpu, level, starts, settings) {
  const navigation = level && (await createNavigation(level));
  const scene = await agentScene(gpu, { navigation, settings });
  const ids = Uint32Array.from(starts, (position) => scene.crowd.spawn({ position }));
  const positions = () => Array.from(ids, (id) => scene.crowd.position(id));
  const statuses = () => Array.from(ids, (id) => scene.walkers.status(id));
  const trails = new Trails();
  const walked = starts.map(() => 0);
  const walk = async (seconds, each) => {
    for (let time = 0; time < seconds && (each || statuses().includes('moving')); time += 0.1) {
      const before = positions();
      await scene.run(0.1);
      positions().forEach((position, index) => (walked[index] += apart(position, before[index])));
      trails.record(positions().flat());
      each?.(time + 0.1);
    }
  };
  const draw = (name) => trails.save(`route-${name}`, { level, radius: settings?.radius });
  return { ...scene, navigation, ids, positions, statuses, trails, walked, walk, draw };
}
