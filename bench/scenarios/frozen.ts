import { createEngine, type Character, type Crowd, type CrowdOptions, type Engine } from 'phalanx-gpu';
import { gpuDone, inBatches, timePasses } from '../gpu-timing.js';
import { walkingHumanoid } from '../humanoid.js';
import type { Measurement, Scenario } from '../scenario.js';
import { median, timeInTurns } from '../timing.js';

/** The share of a crowd that is still. The rest run, so that the still ones lie scattered among the slots. */
const STILL_SHARE = 0.9;

interface Runners {
  readonly engine: Engine;
  readonly crowd: Crowd;
  readonly ids: Uint32Array;
}

/** Characters that play one clip each, with no fade and no modifier: the cheapest that a moving character gets. */
async function runners(device: GPUDevice, character: Character, count: number): Promise<Runners> {
  const engine = await createEngine({ device });
  const options: CrowdOptions = { character, maxVisible: count };
  const crowd = await engine.createCrowd(options);
  const columns = Math.ceil(Math.sqrt(count));
  const indices = Array.from({ length: count }, (_, index) => index);
  const position = indices.flatMap((index) => [index % columns, 0, Math.floor(index / columns)]);
  const ids = crowd.spawnMany(count, { position });
  crowd.play(ids, 'run');
  crowd.seek(
    ids,
    indices.map((index) => (index * 0.271) % 0.8),
  );
  engine.update(0);
  return { engine, crowd, ids };
}

/** About `share` of the ids, with the others in between. */
function scattered(ids: Uint32Array, share: number): Uint32Array {
  return ids.filter((_, index) => (index * 0.618034) % 1 < share);
}

/** Milliseconds for a frame of all the characters, by timestamps where there are any. */
async function frameTimer({ engine }: Runners): Promise<() => Promise<number>> {
  const submitFrame = (): void => engine.update(1 / 60);
  if (!engine.device.features.has('timestamp-query'))
    return (await inBatches(submitFrame, () => gpuDone(engine.device))).time;
  engine.timing = true;
  return async () => {
    submitFrame();
    return Object.values((await engine.readStats()).gpuMs).reduce((sum, ms) => sum + ms, 0);
  };
}

/** What a crowd would take if all were still, from the time of one in which `share` are. */
function perStill(mixedMs: number, runningMs: number, share: number): Measurement {
  const ms = (mixedMs - (1 - share) * runningMs) / share;
  return { ms, baselineMs: runningMs, ratio: ms / runningMs };
}

export default {
  measures: 'GPU time to cull, place and pose a frozen character among runners; the same for a runner',
  target: { atMost: 0.25 },
  counts: [20_000, 100_000, 500_000],
  async run({ device, count }) {
    const character = walkingHumanoid();
    const running = await runners(device, character, count);
    const mixed = await runners(device, character, count);
    const frozen = await runners(device, character, count);
    const stillIds = scattered(mixed.ids, STILL_SHARE);
    mixed.crowd.freeze(stillIds);
    frozen.crowd.freeze(frozen.ids);
    await Promise.all([mixed.engine.sync(), frozen.engine.sync()]);

    const times = await timeInTurns(
      {
        running: await frameTimer(running),
        mixed: await frameTimer(mixed),
        frozen: await frameTimer(frozen),
      },
      { warmUp: 3, rounds: 10, frames: 2 },
    );
    const gpuMs = await timePasses(frozen.engine, () => frozen.engine.update(1 / 60));
    const bytes = [];
    for (const { engine } of [running, mixed, frozen]) {
      const { posed, memory } = await engine.readStats();
      if (posed !== count) throw new Error(`Only ${posed} of ${count} characters were posed.`);
      bytes.push(memory.total / count);
      engine.destroy();
    }

    const runningMs = median(times.running);
    return {
      ...perStill(median(times.mixed), runningMs, stillIds.length / count),
      variants: { 'all frozen': perStill(median(times.frozen), runningMs, 1) },
      figures: { gpuBytesPerRunner: bytes[0], gpuBytesPerFrozen: bytes[2] },
      gpuMs,
      notes: [
        'A tenth of the crowd runs, and its share of the time of a crowd of runners is taken off.',
        ...(gpuMs ? [] : ['This adapter has no timestamps, so the times include the main thread.']),
      ],
    };
  },
} satisfies Scenario;
