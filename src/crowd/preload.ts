// Prepares clips ahead of their first play, in slices. It only fills caches that outlive a device, so it needs
// none, and it changes nothing that the crowd can observe.
import type { Clip } from '../assets/clip.js';
import type { Sliced } from '../common/sliced.js';
import { createTimeSlicer } from '../common/time-slicer.js';
import {
  listPreloads,
  preparePreload,
  type PreloadItem,
  type PreloadOptions,
} from '../control/clips/preload.js';
import type { Controller } from '../control/controller.js';
import { ClipTables } from '../bake/clips/clip-tables.js';
import { packInSlices } from '../bake/clips/pack-in-slices.js';
import type { CharacterShape } from '../bake/rig/character-shape.js';
import { findSegmentsInSlices } from '../bake/clips/clip-segments.js';

const OPERATION = 'preload';

export async function preloadClips(
  controller: Controller,
  shape: CharacterShape,
  names: string | readonly string[],
  options: PreloadOptions,
): Promise<void> {
  const yieldToPage = createTimeSlicer();
  const pause = async (): Promise<void> => {
    await yieldToPage();
    controller.checkLive(OPERATION);
  };
  const runInSlices = async <Result>(work: Sliced<Result>): Promise<Result> => {
    for (let step = work.next(); ; step = work.next()) {
      if (step.done) return step.value;
      await pause();
    }
  };
  const derive = async (item: PreloadItem): Promise<Clip> => {
    const posed = await runInSlices(preparePreload(item, controller.bank));
    await runInSlices(findSegmentsInSlices(OPERATION, posed));
    return posed;
  };

  controller.checkLive(OPERATION);
  let items = listPreloads(controller.bank, names, options);
  // A clip may be replaced during a pause. Its replacement is then prepared too.
  const seen = new Set<Clip>();
  while (items.length > 0) {
    const posed = new Set<Clip>();
    // All are checked against the limits before any is packed.
    for (const item of items) posed.add(ClipTables.of(OPERATION, shape, await derive(item)).clip);
    await pause();
    for (const clip of posed) await packInSlices(OPERATION, shape, clip, pause);
    for (const { sources } of items) seen.add(sources.clip);
    items = listPreloads(controller.bank, names, options).filter(({ sources }) => !seen.has(sources.clip));
  }
}
