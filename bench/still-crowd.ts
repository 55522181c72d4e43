// Crowds of runners in which some characters are frozen, or asleep as ragdolls.
import { createEngine, type Crowd, type Engine, type Modifier } from 'phalanx-gpu';
import { gpuDone, inBatches } from './gpu-timing.js';
import { walkingHumanoid } from './humanoid.js';
import type { Frame } from './timing.js';

export interface RunningCrowd {
  readonly engine: Engine;
  readonly crowd: Crowd;
  readonly ids: Uint32Array;
  readonly stillCount: number;
  /** Advances and poses everyone, without waiting for the GPU. */
  readonly submitFrame: () => void;
}

const DT = 1 / 60;
const MAX_FALL_SECONDS = 20;

/** Characters on a grid that play one clip each, with no fade: the cheapest that a moving character gets. */
export async function runningCrowd(
  device: GPUDevice,
  count: number,
  modifiers: Modifier[] = [],
): Promise<RunningCrowd> {
  const engine = await createEngine({ device });
  const crowd = await engine.createCrowd({ character: walkingHumanoid(), maxVisible: count, modifiers });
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
  return { engine, crowd, ids, stillCount: 0, submitFrame: () => engine.update(DT) };
}

/** About `share` of the ids, with the others in between. */
function scattered(ids: Uint32Array, share: number): Uint32Array {
  return ids.filter((_, index) => (index * 0.618034) % 1 < share);
}

export async function freeze(running: RunningCrowd, share: number): Promise<RunningCrowd> {
  const ids = scattered(running.ids, share);
  running.crowd.freeze(ids);
  await running.engine.sync();
  return { ...running, stillCount: ids.length };
}

export async function putToSleep(running: RunningCrowd, share: number): Promise<RunningCrowd> {
  const { engine, crowd } = running;
  const ids = scattered(running.ids, share);
  const ragdolls = crowd.ragdoll();
  ragdolls.start(ids);
  while (!ids.every((id) => ragdolls.isAsleep(id))) {
    if (crowd.time > MAX_FALL_SECONDS)
      throw new Error(`${ragdolls.counts.awake} ragdolls did not fall asleep.`);
    for (let frame = 0; frame < 30; frame++) engine.advance(DT);
    await engine.sync();
  }
  await engine.sync();
  return { ...running, stillCount: ids.length };
}

/** Times all the passes of one pose, by timestamps where the adapter has them. */
export async function gpuTimer({ engine, submitFrame }: RunningCrowd): Promise<Frame> {
  if (!engine.device.features.has('timestamp-query'))
    return (await inBatches(submitFrame, () => gpuDone(engine.device))).time;
  engine.timing = true;
  return async () => {
    submitFrame();
    return Object.values((await engine.readStats()).gpuMs).reduce((sum, ms) => sum + ms, 0);
  };
}
