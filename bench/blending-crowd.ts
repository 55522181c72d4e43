import { createEngine, type Character, type Crowd, type CrowdOptions, type Engine } from 'phalanx-gpu';
import { gpuDone, inBatches, type Batches } from './gpu-timing.js';

export interface BlendingCrowd {
  readonly engine: Engine;
  readonly crowd: Crowd;
  readonly ids: Uint32Array;
  /** Advances and poses, without waiting for the GPU. */
  readonly submitFrame: () => void;
  /** Times frames from `update` until the GPU is done. */
  readonly batches: Batches;
  /** Throws unless the last frame did all the work: every character posed, from all its clips. */
  readonly verify: () => Promise<void>;
}

/** Long enough that the fade is still near its middle after the many frames that a fast GPU runs. */
export const FADE_SECONDS = 50_000;

/** xyz for each of `count` characters on a square grid, one metre apart. */
export function gridPositions(count: number): number[] {
  const columns = Math.ceil(Math.sqrt(count));
  return Array.from({ length: count }, (_, index) => [
    index % columns,
    0,
    Math.floor(index / columns),
  ]).flat();
}

/** Characters on a grid, one metre apart, each blending 'walk' and 'run' about equally, at its own time in both. */
export async function blendingCrowd(
  device: GPUDevice,
  character: Character,
  count: number,
  options: Omit<CrowdOptions, 'character'> = {},
): Promise<BlendingCrowd> {
  const engine = await createEngine({ device });
  const crowd = await engine.createCrowd({ character, maxVisible: count, ...options });
  const indices = Array.from({ length: count }, (_, index) => index);
  const ids = crowd.spawnMany(count, { position: gridPositions(count) });
  crowd.play(ids, 'walk');
  crowd.seek(
    ids,
    indices.map((index) => (index * 0.618) % 1.2),
  );
  engine.update(0);
  crowd.play(ids, 'run', { fade: FADE_SECONDS });
  crowd.seek(
    ids,
    indices.map((index) => (index * 0.271) % 0.8),
  );
  engine.update(FADE_SECONDS / 2);

  const submitFrame = (): void => engine.update(1 / 60);
  const verify = async (): Promise<void> => {
    const { posed } = await engine.readStats();
    if (posed !== count) throw new Error(`Only ${posed} of ${count} characters were posed.`);
    if (crowd.activeClips(ids[0]).length < 2) throw new Error('The blend ended before the timing did.');
  };
  const batches = await inBatches(submitFrame, () => gpuDone(device));
  return { engine, crowd, ids, submitFrame, batches, verify };
}
