import { Walkers } from '../agents/walkers.js';
import { createRandom } from '../controlled-crowd.js';
import { gpuDone, inBatches } from '../gpu-timing.js';
import { DT } from '../main-thread.js';
import type { Measurement, Scenario } from '../scenario.js';
import { median, timeInTurns } from '../timing.js';

/** One whole search takes this many steps. */
const STEPS = 8;
/** Metres. */
const GAP = 300;

/** xyz of two armies at one to the square metre, whose members alternate. Their fronts run along no axis. */
function armies(count: number, areApart: boolean): Float64Array {
  const random = createRandom();
  const side = Math.sqrt(areApart ? count / 2 : count);
  const positions = new Float64Array(count * 3);
  for (let i = 0; i < count; i++) {
    const depth = random() * side + (areApart ? (i % 2) * (side + GAP) : 0);
    const width = random() * side;
    positions.set([depth * 0.8 - width * 0.6, 0, depth * 0.6 + width * 0.8], i * 3);
  }
  return positions;
}

async function measure(device: GPUDevice, starts: Float64Array): Promise<Measurement> {
  const create = async (chases: boolean): Promise<Walkers> => {
    const walkers = await Walkers.spawn(device, { starts, goals: starts });
    const group = await walkers.join(undefined);
    group.set(walkers.ids, { team: walkers.ids.map((_, i) => i % 2), reach: 0.5 });
    if (chases) {
      group.chaseNearestEnemy(walkers.ids);
      group.on('enemy', () => undefined);
    } else group.setVelocity(walkers.ids, [1, 0, 0]);
    await walkers.walk(1);
    return walkers;
  };
  const timeOf = async ({ engine }: Walkers): Promise<() => Promise<number>> => {
    const batches = await inBatches(
      () => engine.advance(STEPS * DT),
      () => gpuDone(device),
    );
    return batches.time;
  };
  const [chasing, marching] = [await create(true), await create(false)];
  const contenders = { chasing: await timeOf(chasing), marching: await timeOf(marching) };
  const times = await timeInTurns(contenders, { warmUp: 1, frames: 2 });
  for (const { engine } of [chasing, marching]) engine.destroy();
  const [ms, baselineMs] = [median(times.chasing) / STEPS, median(times.marching) / STEPS];
  return { ms, baselineMs, ratio: ms / baselineMs };
}

export default {
  measures: 'one step of two mixed armies that chase their nearest enemies; of the same holding a velocity',
  counts: [10_000, 100_000],
  async run({ device, count }) {
    const mixed = await measure(device, armies(count, false));
    const variants = { [`${GAP} m apart`]: await measure(device, armies(count, true)) };
    return { ...mixed, variants, figures: {} };
  },
} satisfies Scenario;
