import { createEngine } from 'phalanx-gpu';
import { controlGraph, controlledCharacter } from '../controlled-crowd.js';
import { walkingHumanoid } from '../humanoid.js';
import { streetView } from '../main-thread.js';
import type { Scenario } from '../scenario.js';
import { threeCrowdFrame } from '../three-peer.js';
import { median, timeInTurns } from '../timing.js';

const COUNT = 10;

export default {
  measures: "three.js's main-thread time over ours: 10 characters, each steered in every frame",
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
      { phalanx: paced(phalanx), three: paced(threeCrowdFrame(walkingHumanoid(), COUNT)) },
      { warmUp: 300, frames: 40 },
    );
    engine.destroy();
    const [phalanxMs, threeMs] = [median(times.phalanx), median(times.three)];
    return { ratio: threeMs / phalanxMs, figures: { phalanxMs, threeMs } };
  },
} satisfies Scenario;
