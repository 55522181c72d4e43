import type { Navigation } from 'phalanx-gpu/agents';
import { nextTask } from '../../src/common/time-slicer.js';
import { Simulation } from '../../src/simulation/simulation.js';
import { PACKED_STREET, spreadJourneys, townFor, type Journeys } from '../agents/journeys.js';
import { bake, FEW_GOALS, Walkers } from '../agents/walkers.js';
import type { Scenario } from '../scenario.js';
import { median, percentile } from '../timing.js';

/** Enough to see that the paths lead somewhere. */
const CHECKED_STEPS = 20;

/** Milliseconds for which the main thread was held at a time, until some work was done. */
async function timeSlices(work: () => Promise<unknown>): Promise<number[]> {
  const slices = [];
  let start = performance.now();
  let isDone = false;
  const done = work().finally(() => (isDone = true));
  while (!isDone) {
    await nextTask();
    slices.push(performance.now() - start);
    start = performance.now();
  }
  await done;
  return slices;
}

async function timePaths(
  device: GPUDevice,
  navigation: Navigation | undefined,
  journeys: Journeys,
): Promise<Record<string, number>> {
  const walkers = await Walkers.spawn(device, journeys);
  const { engine } = walkers;
  await walkers.join(navigation);
  await walkers.walk(1);
  const start = performance.now();
  walkers.send();
  const moveToMs = performance.now() - start;
  // `engine.sync` would also fetch every agent's transform, which no frame does.
  const [space] = Simulation.of(engine).sharedSystems;
  const slices = await timeSlices(() => space.sync());
  const end = performance.now();
  engine.advance(0);
  const uploadMs = performance.now() - end;
  await walkers.walk(CHECKED_STEPS);
  await walkers.checkProgress();
  engine.destroy();
  return {
    totalMs: end - start - moveToMs,
    moveToMs,
    medianSliceMs: median(slices),
    p99SliceMs: percentile(slices, 0.99),
    longestSliceMs: Math.max(...slices),
    uploadMs,
  };
}

const prefixed = (prefix: string, figures: Record<string, number>): Record<string, number> =>
  Object.fromEntries(Object.entries(figures).map(([name, value]) => [`${prefix}: ${name}`, value]));

export default {
  measures: `main thread: after moveTo, until all have their paths, to ${FEW_GOALS} goals in a town`,
  counts: [100_000],
  async run({ device, count }) {
    const ground = townFor(count, PACKED_STREET);
    const bakeStart = performance.now();
    const navigation = await bake(ground);
    const bakeMs = performance.now() - bakeStart;
    const ownCount = Math.ceil(count / 10);
    const few = await timePaths(device, navigation, spreadJourneys(ground, count, FEW_GOALS));
    const own = await timePaths(device, navigation, spreadJourneys(ground, ownCount, ownCount));
    return {
      ms: few.totalMs,
      variants: { 'a tenth as many, each with a goal of its own': { ms: own.totalMs } },
      figures: {
        ...prefixed('few goals', few),
        ...prefixed('own goals', own),
        bakeMs,
        townMetres: ground.size,
      },
      notes: [
        'The target for a slice is at most 4 ms. uploadMs is the next update, which sends the routes to the GPU.',
      ],
    };
  },
} satisfies Scenario;
