import { createCharacter, createEngine, createSkeleton, type CrowdLimits, type Engine } from 'phalanx-gpu';
import { populate } from '../controlled-crowd.js';
import { DT, streetView } from '../main-thread.js';
import type { Scenario } from '../scenario.js';
import { median, timeInTurns, type Frame } from '../timing.js';

const LEVELS = [0.3, 0.15, 0.08, 0.04, 0.02, 0].map((minScreenSize, level) => ({
  minScreenSize,
  triangles: Math.round(8000 / 3 ** level),
}));

/** Characters as tall as a human, with two joints: culling does not read the skeleton, and posing it only takes time. */
async function cityOfPosts(device: GPUDevice, count: number, limits: CrowdLimits): Promise<Engine> {
  const engine = await createEngine({ device, timing: true });
  const joints = [{ name: 'Foot' }, { name: 'Head', parent: 'Foot', translation: [0, 1.8, 0] }];
  const character = createCharacter({ skeleton: createSkeleton({ joints }) });
  const crowd = await engine.createCrowd({ character, ...limits });
  crowd.drawing.setLevels(LEVELS);
  populate(crowd, count);
  return engine;
}

/** A frame's time is that of its cull pass. Without timestamps it is the whole frame's. */
function cullFrame(engine: Engine): Frame {
  let frame = 0;
  return async () => {
    engine.update(DT, { views: [streetView(frame++)] });
    return (await engine.readStats()).gpuMs.cull;
  };
}

export default {
  measures: 'GPU time to cull a city to a tenth and to a triangle budget; culling with no budget',
  counts: [100_000, 1_000_000],
  async run({ device, count }) {
    const limits = { maxVisible: Math.ceil(count / 10), triangleBudget: count * 6 };
    const limited = await cityOfPosts(device, count, limits);
    const unlimited = await cityOfPosts(device, count, { maxVisible: count });
    const times = await timeInTurns({ limited: cullFrame(limited), unlimited: cullFrame(unlimited) });
    const { posed, dropped } = await limited.readStats();
    for (const engine of [limited, unlimited]) engine.destroy();

    const [ms, baselineMs] = [median(times.limited), median(times.unlimited)];
    return {
      ms,
      baselineMs,
      ratio: ms / baselineMs,
      figures: { posedCharacters: posed, droppedCharacters: dropped },
      notes: device.features.has('timestamp-query')
        ? []
        : ['This adapter has no timestamps, so the times are of whole frames, with a wait for the GPU.'],
    };
  },
} satisfies Scenario;
