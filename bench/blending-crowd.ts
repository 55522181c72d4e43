import { createEngine, type Character, type Crowd, type CrowdOptions, type Engine } from 'phalanx-gpu';
import type { Frame } from './timing.js';

export interface BlendingCrowd {
  readonly engine: Engine;
  readonly crowd: Crowd;
  readonly ids: Uint32Array;
  /** From `update` until the GPU is done. */
  readonly frame: Frame;
}

const FADE_SECONDS = 1000;

/** Characters on a grid, one metre apart, each blending 'walk' and 'run' about equally, at its own time in both. */
export async function blendingCrowd(
  device: GPUDevice,
  character: Character,
  count: number,
  options: Omit<CrowdOptions, 'character'> = {},
): Promise<BlendingCrowd> {
  const engine = await createEngine({ device });
  const crowd = await engine.createCrowd({ character, ...options });
  const columns = Math.ceil(Math.sqrt(count));
  const ids = new Uint32Array(count).map((_, index) => {
    const id = crowd.spawn({ position: [index % columns, 0, Math.floor(index / columns)] });
    crowd.play(id, 'walk');
    crowd.seek(id, (index * 0.618) % 1.2);
    return id;
  });
  engine.update(0);
  ids.forEach((id, index) => {
    crowd.play(id, 'run', { fade: FADE_SECONDS });
    crowd.seek(id, (index * 0.271) % 0.8);
  });
  engine.update(FADE_SECONDS / 2);
  const frame = async (): Promise<void> => {
    engine.update(1 / 60);
    await device.queue.onSubmittedWorkDone();
  };
  return { engine, crowd, ids, frame };
}
