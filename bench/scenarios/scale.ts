import { blendingCrowd } from '../blending-crowd.js';
import { walkingHumanoid } from '../humanoid.js';
import type { Scenario } from '../scenario.js';
import { median, timeInTurns } from '../timing.js';

const [SMALL, LARGE] = [10_000, 100_000];

export default {
  measures: 'cost per character of `pose` at 100,000 over that at 10,000',
  target: { atMost: 1.3 },
  async run({ device }) {
    const character = walkingHumanoid();
    const small = await blendingCrowd(device, character, SMALL);
    const large = await blendingCrowd(device, character, LARGE);
    const times = await timeInTurns({ small: small.frame, large: large.frame }, { warmUp: 2, frames: 2 });
    small.engine.destroy();
    large.engine.destroy();
    const smallNsPerCharacter = (median(times.small) * 1e6) / SMALL;
    const largeNsPerCharacter = (median(times.large) * 1e6) / LARGE;
    return {
      ratio: largeNsPerCharacter / smallNsPerCharacter,
      figures: { smallNsPerCharacter, largeNsPerCharacter },
    };
  },
} satisfies Scenario;
