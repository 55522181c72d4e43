import { createEngine, type Engine } from 'phalanx-gpu';
import { controlledCharacter } from '../controlled-crowd.js';
import { DT, streetView } from '../main-thread.js';
import { timeManyKindsInThree } from '../many-kinds-three.js';
import type { Measurement, Scenario } from '../scenario.js';
import { median, timeInTurns } from '../timing.js';

const CROWD_COUNT = 200;
const CROWD_SIZE = 5;

async function engineWith(device: GPUDevice, crowdCount: number, crowdSize: number): Promise<Engine> {
  const engine = await createEngine({ device });
  const character = controlledCharacter();
  for (let kind = 0; kind < crowdCount; kind++) {
    const crowd = await engine.createCrowd({ character });
    for (let i = 0; i < crowdSize; i++) crowd.play(crowd.spawn({ position: [kind % 20, 0, i] }), 'gait7');
  }
  return engine;
}

const compared = (ms: number, baselineMs: number): Measurement => ({
  ms,
  baselineMs,
  ratio: ms / baselineMs,
});

export default {
  measures: `main thread: ${CROWD_COUNT} crowds of ${CROWD_SIZE} that play a clip; the same characters as one crowd`,
  async run({ device }) {
    const many = await engineWith(device, CROWD_COUNT, CROWD_SIZE);
    const one = await engineWith(device, 1, CROWD_COUNT * CROWD_SIZE);
    const empty = await engineWith(device, CROWD_COUNT, 0);
    const views = [streetView(0)];
    const frameOf = (engine: Engine) => async (): Promise<number> => {
      // A game waits between frames too. A software adapter's threads would otherwise still compete for the cores.
      await device.queue.onSubmittedWorkDone();
      await new Promise((done) => setTimeout(done, 4));
      const start = performance.now();
      engine.update(DT, { views });
      return performance.now() - start;
    };
    const times = await timeInTurns(
      { many: frameOf(many), one: frameOf(one), empty: frameOf(empty) },
      { warmUp: 60, frames: 12 },
    );
    for (const engine of [many, one, empty]) engine.destroy();

    const [ms, oneMs] = [median(times.many), median(times.one)];
    const variants: Record<string, Measurement> = { 'all empty': compared(median(times.empty), oneMs) };
    if (typeof document !== 'undefined') {
      variants['drawn by three.js, with a shadow'] = compared(
        await timeManyKindsInThree(device, CROWD_COUNT, CROWD_SIZE),
        await timeManyKindsInThree(device, 1, CROWD_COUNT * CROWD_SIZE),
      );
    }
    return {
      ...compared(ms, oneMs),
      variants,
      figures: { microsecondsPerCrowd: ((ms - oneMs) * 1000) / (CROWD_COUNT - 1) },
      notes: ["Waits for the GPU are not in a frame's time."],
    };
  },
} satisfies Scenario;
