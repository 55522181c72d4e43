import { gpuDone, timePasses } from '../gpu-timing.js';
import type { Measurement, Scenario } from '../scenario.js';
import { stadium, type Behavior, type Stadium } from '../stadium.js';
import { median, timeInTurns, type Frame } from '../timing.js';

/** Until the wave has its full width, and the fades are spread out. */
const WARM_UP_FRAMES = 120;

/** All the passes of one pose, by timestamps where the adapter has them. */
function gpuTime({ engine, submitFrame }: Stadium): Frame {
  return async () => {
    submitFrame();
    if (!engine.device.features.has('timestamp-query')) return gpuDone(engine.device);
    return Object.values((await engine.readStats()).gpuMs).reduce((sum, ms) => sum + ms, 0);
  };
}

interface Comparison {
  readonly measurement: Measurement;
  readonly gpuMs: Record<string, number> | undefined;
  /** With shared poses, and without. */
  readonly bytes: number[];
}

async function compare(device: GPUDevice, count: number, behavior: Behavior): Promise<Comparison> {
  const shared = await stadium(device, count, behavior);
  const each = await stadium(device, count, behavior, { poses: 0 });
  for (const { advance } of [shared, each]) for (let frame = 0; frame < WARM_UP_FRAMES; frame++) advance();
  const frames = { shared: gpuTime(shared), each: gpuTime(each) };
  const times = await timeInTurns(frames, { warmUp: 2, rounds: 7, frames: 1 });
  const stats = await Promise.all([shared.engine.readStats(), each.engine.readStats()]);
  for (const { posed } of stats)
    if (posed !== count) throw new Error(`Only ${posed} of ${count} characters were in view.`);
  const gpuMs = await timePasses(shared.engine, shared.submitFrame);
  for (const { engine } of [shared, each]) engine.destroy();

  const [ms, baselineMs] = [median(times.shared), median(times.each)];
  const measurement: Measurement = { ms, baselineMs, ratio: ms / baselineMs };
  return { measurement, gpuMs, bytes: stats.map(({ memory }) => memory.total) };
}

export default {
  measures: 'GPU time to cull, place and pose a stadium in view, with shared poses; posing each',
  target: { atMost: 0.15 },
  counts: [200_000],
  async run({ device, count }) {
    const { measurement, gpuMs, bytes } = await compare(device, count, 'match');
    return {
      ...measurement,
      variants: {
        'no fades and no wave': (await compare(device, count, 'loops')).measurement,
        'all blend two clips that are out of step': (await compare(device, count, 'blends')).measurement,
      },
      figures: { sharedGpuBytes: bytes[0], posingEachGpuBytes: bytes[1] },
      gpuMs,
      notes: gpuMs ? [] : ['This adapter has no timestamps, so the times include the main thread.'],
    };
  },
} satisfies Scenario;
