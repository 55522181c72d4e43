import { controlGraph, controlledCharacter, startGame } from '../controlled-crowd.js';
import { gpuDone } from '../gpu-timing.js';
import { cityCrowd, DT, settle, streetView } from '../main-thread.js';
import type { Scenario } from '../scenario.js';
import { median } from '../timing.js';

const FRAMES_ROLLED_BACK = 3;
const ROLLBACKS_PER_ROUND = 10;

interface Costs {
  snapshotMs: number;
  restoreMs: number;
  /** The update after a restore, which pays for whatever the restore put off. */
  nextUpdateMs: number;
  snapshotBytes: number;
}

function timed<T>(work: () => T): [ms: number, result: T] {
  const start = performance.now();
  const result = work();
  return [performance.now() - start, result];
}

/** Saves a running game, plays on, and goes back. Returns medians, of which the first third of the rounds is left out. */
async function timeRollback(device: GPUDevice, count: number, rounds: number): Promise<Costs> {
  const { engine, crowd, ids } = await cityCrowd(device, count, {
    character: controlledCharacter(),
    graph: controlGraph(),
    rootMotion: true,
    tickRate: false,
  });
  const game = startGame(crowd, ids).steerFew;
  const views = [streetView(0)];
  settle(engine, game);
  const samples: Costs[] = [];
  for (let round = 0; round < rounds; round++) {
    for (let i = 0; i < ROLLBACKS_PER_ROUND; i++) {
      const [snapshotMs, bytes] = timed(() => crowd.snapshot());
      for (let frame = 0; frame < FRAMES_ROLLED_BACK; frame++) {
        game();
        engine.advance(DT);
      }
      const [restoreMs] = timed(() => crowd.restore(bytes));
      game();
      const [nextUpdateMs] = timed(() => engine.update(DT, { views }));
      if (round >= rounds / 3)
        samples.push({ snapshotMs, restoreMs, nextUpdateMs, snapshotBytes: bytes.length });
    }
    await gpuDone(device);
  }
  engine.destroy();
  const typical = (key: keyof Costs): number => median(samples.map((sample) => sample[key]));
  return {
    snapshotMs: typical('snapshotMs'),
    restoreMs: typical('restoreMs'),
    nextUpdateMs: typical('nextUpdateMs'),
    snapshotBytes: typical('snapshotBytes'),
  };
}

export default {
  measures: 'main thread: a snapshot and a restore of a crowd with a full graph',
  counts: [10_000],
  async run({ device, count }) {
    const costs = {
      one: await timeRollback(device, 1, 30),
      hundred: await timeRollback(device, 100, 15),
      all: await timeRollback(device, count, 3),
    };
    const row = ({ snapshotMs, restoreMs }: Costs): { ms: number } => ({ ms: snapshotMs + restoreMs });
    const figures = Object.entries(costs).flatMap(([size, each]) =>
      Object.entries(each).map(([name, value]) => [`${size}.${name}`, value]),
    );
    return {
      ...row(costs.all),
      variants: { '100 characters': row(costs.hundred), '1 character': row(costs.one) },
      figures: Object.fromEntries(figures),
    };
  },
} satisfies Scenario;
