import { createEngine } from 'phalanx-gpu';
import { createRenderer } from 'phalanx-gpu/render';
import { gpuDone, inBatches } from '../gpu-timing.js';
import { cameraFor, dressedCrowd, ITEMS_PER_SLOT, SLOT_COUNT } from '../outfits/wardrobe.js';
import type { Measurement, Scenario } from '../scenario.js';
import { median, timeInTurns } from '../timing.js';

/** Small, so that a software adapter's time is not all spent on pixels. */
const SIZE = 128;
const RENDER_ATTACHMENT = 0x10;

interface Stage {
  readonly time: () => Promise<number>;
  readonly destroy: () => void;
}

/** A crowd in the built-in renderer, with one shadow cascade. */
async function stageOf(device: GPUDevice, count: number, itemsPerSlot: number, lod: boolean): Promise<Stage> {
  const engine = await createEngine({ device });
  const target = device.createTexture({ size: [SIZE, SIZE], format: 'rgba8unorm', usage: RENDER_ATTACHMENT });
  const shadows = { cascades: 1, resolution: SIZE };
  const renderer = await createRenderer(engine, target, { antialias: false, ground: false, shadows });
  await renderer.add(await dressedCrowd(engine, count, itemsPerSlot), { lod });
  const camera = cameraFor(count);
  const submitFrame = (): void => {
    engine.update(1 / 60);
    renderer.render(camera);
  };
  const { time } = await inBatches(submitFrame, () => gpuDone(device));
  return { time, destroy: () => [renderer, engine, target].forEach((part) => part.destroy()) };
}

const compared = (ms: number, baselineMs: number): Measurement => ({
  ms,
  baselineMs,
  ratio: ms / baselineMs,
});

async function compareFrames(device: GPUDevice, count: number, lod: boolean): Promise<Measurement> {
  const wardrobe = await stageOf(device, count, ITEMS_PER_SLOT, lod);
  const worn = await stageOf(device, count, 1, lod);
  const times = await timeInTurns({ wardrobe: wardrobe.time, worn: worn.time }, { warmUp: 1, frames: 1 });
  for (const stage of [wardrobe, worn]) stage.destroy();
  return compared(median(times.wardrobe), median(times.worn));
}

export default {
  measures: `whole frames of characters that each wear ${SLOT_COUNT} of ${SLOT_COUNT * ITEMS_PER_SLOT} items; a character of only ${SLOT_COUNT}`,
  counts: [200, 10_000, 100_000],
  async run({ device, count }) {
    const fullMeshes = await compareFrames(device, count, false);
    const variants: Record<string, Measurement> = {
      'with mesh levels': await compareFrames(device, count, true),
    };
    if (typeof document !== 'undefined') {
      // Imported here because the renderers need a page as soon as they load.
      const { timeInBabylon, timeInThree } = await import('../outfits/main-thread.js');
      variants['main thread in three.js'] = compared(
        await timeInThree(device, ITEMS_PER_SLOT),
        await timeInThree(device, 1),
      );
      variants['main thread in Babylon.js'] = compared(
        await timeInBabylon(ITEMS_PER_SLOT),
        await timeInBabylon(1),
      );
    }
    return {
      ...fullMeshes,
      variants,
      figures: {},
      notes: ['The first row has `lod: false`.', "The main thread's times are those of its fastest frame."],
    };
  },
} satisfies Scenario;
