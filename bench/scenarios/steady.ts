import { walkingHumanoid } from '../humanoid.js';
import { cityCrowd, settle, timeMainThread } from '../main-thread.js';
import type { BenchResult, Scenario } from '../scenario.js';

async function timeLooping(
  device: GPUDevice,
  count: number,
  readsEvents: boolean,
): Promise<BenchResult & { ms: number }> {
  const { engine, crowd, ids } = await cityCrowd(device, count, { character: walkingHumanoid() });
  const { duration } = crowd.clips.get('walk');
  crowd.play(ids, 'walk');
  crowd.seek(
    ids,
    Array.from(ids, (_, index) => (index * 0.618034) % duration),
  );
  const game = (): unknown => readsEvents && crowd.events.count;
  settle(engine, game);
  const result = await timeMainThread(engine, game);
  engine.destroy();
  return result;
}

// No character is touched, so the time is a fixed cost of the crowd, and a time per character would mean nothing.
export default {
  measures: 'main thread: the fixed cost of a crowd that loops in place; a hundredth as many',
  counts: [100_000, 1_000_000],
  async run({ device, count }) {
    const large = await timeLooping(device, count, false);
    const small = await timeLooping(device, Math.ceil(count / 100), false);
    const withEvents = await timeLooping(device, count, true);
    return {
      ...large,
      baselineMs: small.ms,
      ratio: large.ms / small.ms,
      variants: { 'events are read, so each loop wakes its character': { ms: withEvents.ms } },
    };
  },
} satisfies Scenario;
