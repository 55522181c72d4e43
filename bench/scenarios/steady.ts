import type { Crowd } from 'phalanx-gpu';
import { populate } from '../controlled-crowd.js';
import { walkingHumanoid } from '../humanoid.js';
import { timeMainThread } from '../main-thread.js';
import type { Scenario } from '../scenario.js';

function startLooping(crowd: Crowd): void {
  const ids = populate(crowd);
  const { duration } = crowd.clips.get('walk');
  crowd.play(ids, 'walk');
  crowd.seek(
    ids,
    Array.from(ids, (_, index) => (index * 0.618034) % duration),
  );
}

export default {
  measures: "three.js's main-thread time per character over ours: looping in place with no input",
  target: { atLeast: 20_000 },
  async run({ device }) {
    const [unread, read] = [false, true].map(
      (readsEvents) => () =>
        timeMainThread(device, { character: walkingHumanoid() }, (crowd) => {
          startLooping(crowd);
          return () => readsEvents && crowd.events.count;
        }),
    );
    const { ratio, figures, notes = [] } = await unread();
    return {
      ratio,
      figures: { ...figures, withEventsReadRatio: (await read()).ratio },
      notes: [
        ...notes,
        "A game that reads events has each character woken for its 'looped': see withEventsReadRatio.",
      ],
    };
  },
} satisfies Scenario;
