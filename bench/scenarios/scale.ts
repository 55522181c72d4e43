import { blendingCrowd } from '../blending-crowd.js';
import { walkingHumanoid } from '../humanoid.js';
import type { Scenario } from '../scenario.js';
import { median, timeInTurns } from '../timing.js';

export default {
  measures: '`pose` of one large crowd; ten times `pose` of a tenth as many',
  target: { atMost: 1.3 },
  counts: [100_000, 1_000_000],
  async run({ device, count }) {
    const character = walkingHumanoid();
    const smallCount = Math.ceil(count / 10);
    const small = await blendingCrowd(device, character, smallCount);
    const large = await blendingCrowd(device, character, count);
    const times = await timeInTurns(
      { small: small.batches.time, large: large.batches.time },
      { warmUp: 2, frames: 2 },
    );
    for (const { verify, engine } of [small, large]) {
      await verify();
      engine.destroy();
    }
    const [ms, baselineMs] = [median(times.large), (median(times.small) * count) / smallCount];
    return {
      ms,
      baselineMs,
      ratio: ms / baselineMs,
      figures: { framesPerWait: large.batches.framesPerWait },
    };
  },
} satisfies Scenario;
