import { gatheredJourneys, spreadJourneys, townFor } from '../agents/journeys.js';
import { bake, FEW_GOALS, Walkers } from '../agents/walkers.js';
import type { Scenario } from '../scenario.js';
import { median, timeInTurns } from '../timing.js';

/** Two seconds, in which the crowd presses in on its goal. */
const WARM_UP_STEPS = 120;

export default {
  measures: 'one step of agents packed around one goal; the same number spread over the town',
  target: { atMost: 2 },
  counts: [10_000],
  async run({ device, count }) {
    const ground = townFor(count);
    const navigation = await bake(ground);
    const packed = await Walkers.underWay(device, navigation, gatheredJourneys(ground, count), WARM_UP_STEPS);
    const spread = await Walkers.underWay(
      device,
      navigation,
      spreadJourneys(ground, count, FEW_GOALS),
      WARM_UP_STEPS,
    );
    const contenders = { packed: await packed.stepTimer(), spread: await spread.stepTimer() };
    const times = await timeInTurns(contenders, { warmUp: 2, frames: 3 });
    await spread.checkProgress();
    for (const { engine } of [packed, spread]) engine.destroy();
    const [ms, baselineMs] = [median(times.packed), median(times.spread)];
    return { ms, baselineMs, ratio: ms / baselineMs, figures: {} };
  },
} satisfies Scenario;
