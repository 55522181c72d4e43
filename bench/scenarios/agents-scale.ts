import { openGroundFor, spreadJourneys } from '../agents/journeys.js';
import { FEW_GOALS, Walkers } from '../agents/walkers.js';
import type { Scenario } from '../scenario.js';
import { median, timeInTurns } from '../timing.js';

/** With the timed steps, enough to get up to speed. A step of a million takes a software adapter seconds. */
const WARM_UP_STEPS = 8;

export default {
  measures: 'one step of many agents on open ground; ten steps of a tenth as many',
  target: { atMost: 1.5 },
  counts: [1_000_000],
  async run({ device, count }) {
    const start = (size: number): Promise<Walkers> =>
      Walkers.underWay(
        device,
        undefined,
        spreadJourneys(openGroundFor(size), size, FEW_GOALS),
        WARM_UP_STEPS,
      );
    const smallCount = Math.ceil(count / 10);
    const [small, large] = [await start(smallCount), await start(count)];
    const contenders = { small: await small.stepTimer(), large: await large.stepTimer() };
    const times = await timeInTurns(contenders, { warmUp: 1, frames: 1 });
    for (const walkers of [small, large]) {
      await walkers.checkProgress();
      walkers.engine.destroy();
    }
    const [ms, baselineMs] = [median(times.large), (median(times.small) * count) / smallCount];
    return {
      ms,
      baselineMs,
      ratio: ms / baselineMs,
      figures: {},
      notes: ['Both crowds have the same density, and their slots are in no order of place.'],
    };
  },
} satisfies Scenario;
