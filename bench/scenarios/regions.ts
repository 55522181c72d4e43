import { findWithin } from 'phalanx-gpu/agents';
import { FEW_GOALS, Walkers } from '../agents/walkers.js';
import { openGroundFor, spreadJourneys } from '../agents/journeys.js';
import { DT } from '../main-thread.js';
import type { Scenario } from '../scenario.js';
import { median } from '../timing.js';

const FRAMES = 15;
const MORE_SPHERES = 500;
/** Metres. */
const RADIUS = 5;

function timeOnce(work: () => unknown): number {
  const start = performance.now();
  work();
  return performance.now() - start;
}

export default {
  measures: "a frame's first findWithin, of a 5 m sphere among agents; crowd.position of them all",
  counts: [100_000],
  async run({ device, count }) {
    const journeys = spreadJourneys(openGroundFor(count), count, FEW_GOALS);
    const walkers = await Walkers.underWay(device, undefined, journeys, 1);
    const { engine, crowd, ids } = walkers;
    const positions = new Float64Array(count * 3);
    const around = (index: number): Uint32Array =>
      findWithin(crowd, { center: crowd.position(ids[(index * 7919) % count]), radius: RADIUS });
    // From above, 200 m across.
    const viewProjection = [0.01, 0, 0, 0, 0, 0, -0.01, 0, 0, -0.01, 0, 0, 0, 0, 0.5, 1];
    const screen = { viewProjection, from: [100, 100], to: [900, 900], size: [1000, 1000] };
    const times: Record<string, number[]> = { first: [], more: [], screen: [], all: [] };
    for (let frame = 0; frame < FRAMES; frame++) {
      engine.advance(DT);
      await engine.sync();
      times.first.push(timeOnce(() => around(frame)));
      times.more.push(timeOnce(() => Array.from({ length: MORE_SPHERES }, (_, index) => around(index))));
      times.screen.push(timeOnce(() => findWithin(crowd, screen, { height: 1.8 })));
      times.all.push(timeOnce(() => crowd.position(ids, positions)));
    }
    engine.destroy();
    const [ms, baselineMs] = [median(times.first), median(times.all)];
    const variants = {
      [`${MORE_SPHERES} more spheres`]: { ms: median(times.more) },
      'then a rectangle of the screen': { ms: median(times.screen) },
    };
    return { ms, baselineMs, ratio: ms / baselineMs, variants, figures: {} };
  },
} satisfies Scenario;
