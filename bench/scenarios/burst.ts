import type { CommandDelayOptions } from 'phalanx-gpu';
import { controlGraph, controlledCharacter, countFootsteps, startGame } from '../controlled-crowd.js';
import { cityCrowd, DT, streetView } from '../main-thread.js';
import type { BenchContext, Scenario } from '../scenario.js';

/** Enough for the longest delay, the cheer and the fade back. */
const FRAMES = 130;

/** Milliseconds for each frame from a `travel` for everyone until they all walk again. It is the crowd's first. */
async function timeCheer({ device, count }: BenchContext, delay: CommandDelayOptions): Promise<number[]> {
  const options = { character: controlledCharacter(), graph: controlGraph(), rootMotion: true };
  const { engine, crowd, ids } = await cityCrowd(device, count, options);
  const { steerFew } = startGame(crowd, ids);
  const timeFrame = async (frame: number, input: () => unknown): Promise<number> => {
    const views = [streetView(frame)];
    const start = performance.now();
    input();
    engine.update(DT, { views });
    const ms = performance.now() - start;
    await device.queue.onSubmittedWorkDone();
    return ms;
  };
  // A game has seen a few characters change state by then, so the code for that has been compiled.
  for (let frame = 0; frame < 20; frame++) await timeFrame(frame, steerFew);
  const times = [await timeFrame(0, () => crowd.travel(ids, 'cheer', delay))];
  for (let frame = 1; frame < FRAMES; frame++)
    times.push(await timeFrame(frame, () => countFootsteps(crowd)));
  engine.destroy();
  return times;
}

export default {
  measures: 'main thread: the worst frame when all of the `control` crowd change state at once',
  counts: [100_000],
  async run(context) {
    const atOnce = await timeCheer(context, {});
    const spread = await timeCheer(context, { randomDelay: 0.5 });
    return {
      ms: Math.max(...atOnce),
      variants: { 'with a random delay of up to 0.5 s': { ms: Math.max(...spread) } },
      figures: { travelFrameMs: atOnce[0], worstLaterFrameMs: Math.max(...atOnce.slice(1)) },
    };
  },
} satisfies Scenario;
