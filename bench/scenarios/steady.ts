import { populate } from '../controlled-crowd.js';
import { walkingHumanoid } from '../humanoid.js';
import { timeMainThread } from '../main-thread.js';
import type { Scenario } from '../scenario.js';

export default {
  measures: "three.js's main-thread time per character over ours: looping in place with no input",
  target: { atLeast: 20_000 },
  run: ({ device }) =>
    timeMainThread(device, { character: walkingHumanoid() }, (crowd) => {
      const ids = populate(crowd);
      crowd.play(ids, 'walk');
      crowd.seek(
        ids,
        Array.from(ids, () => Math.random() * crowd.clips.get('walk').duration),
      );
      return () => undefined;
    }),
} satisfies Scenario;
