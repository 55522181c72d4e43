import { createEngine } from 'phalanx-gpu';
import { controlGraph, controlledCharacter } from '../controlled-crowd.js';
import { streetView } from '../main-thread.js';
import type { Scenario } from '../scenario.js';
import { threePeer } from '../three-peer.js';
import { median, timeInTurns } from '../timing.js';

const COUNT = 10;

export default {
  measures: 'main thread: 10 characters with a full graph, all given input; three.js blending two clips',
  target: { atLeast: 1 },
  async run({ device }) {
    const engine = await createEngine({ device });
    const crowd = await engine.createCrowd({
      character: controlledCharacter(),
      graph: controlGraph(),
      rootMotion: true,
    });
    const ids = crowd.spawnMany(COUNT);
    const [x, z] = [crowd.parameter('x'), crowd.parameter('z')];
    const views = [streetView(0)];
    const phalanx = (): void => {
      ids.forEach((id, index) => {
        x.set(id, Math.sin(crowd.time + index));
        z.set(id, Math.cos(crowd.time + index));
      });
      engine.update(1 / 60, { views });
    };
    // Both wait between frames, as in a game, so that neither finds its code and data still in the cache.
    const paced = (frame: () => unknown) => async (): Promise<number> => {
      await Promise.all([device.queue.onSubmittedWorkDone(), new Promise((done) => setTimeout(done, 4))]);
      const start = performance.now();
      frame();
      return performance.now() - start;
    };
    const times = await timeInTurns(
      { phalanx: paced(phalanx), three: paced(threePeer(COUNT)) },
      { warmUp: 300, frames: 40 },
    );
    engine.destroy();
    const [ms, baselineMs] = [median(times.phalanx), median(times.three)];
    return { ms, baselineMs, ratio: baselineMs / ms, figures: {} };
  },
} satisfies Scenario;
