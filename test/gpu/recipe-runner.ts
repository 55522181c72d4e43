// Runs hand-written recipes through the real shaders, with no controller in between.
import { RowTable } from '../../src/common/row-table.js';
import { GpuContext } from '../../src/gpu/context.js';
import { CrowdGpu } from '../../src/gpu/crowd-gpu.js';
import { PassRecorder } from '../../src/gpu/pass-recorder.js';
import { PoseReader } from '../../src/gpu/pose-reader.js';
import { characterShape } from '../../src/gpu/rig/character-shape.js';
import { layOutPalette } from '../../src/gpu/rig/palette-layout.js';
import { ClipSlots } from '../../src/recipe/clip-slots.js';
import {
  ALIVE,
  clockStamp,
  gateCode,
  PLACEMENT,
  RECIPE,
  sampleCode,
  STEP,
  STEP_KIND,
} from '../../src/recipe/layout.js';
import { Attachments } from '../../src/crowd/attachments.js';
import { initialSettings } from '../../src/crowd/crowd-options.js';

const contexts = new WeakMap();

/**
 * A step is `{ clip, time, rate, weight, slope, gate, layer }`, or for a gate `{ mask, weight, slope, gate }`.
 * The recipes are stamped at `stampedAt` and posed `elapsed` seconds later. Returns world matrices for each.
 */
export async function runRecipes(
  device,
  character,
  recipes,
  { masks = [], stampedAt = 0, elapsed = 0, velocity = [0, 0, 0], turnRate = 0 } = {},
) {
  const source = {
    time: stampedAt + elapsed,
    slotCount: recipes.length,
    recipes: new RowTable(RECIPE.words + Math.max(...recipes.map((steps) => steps.length)) * STEP.words),
    placements: new RowTable(PLACEMENT.words),
    clips: new ClipSlots(),
    masks: masks.map((mask) => Float32Array.from(mask)),
    hasAdditive: recipes.flat().some(({ layer }) => layer > 0),
    mostSteps: 16,
  };
  source.recipes.reserve(recipes.length);
  source.placements.reserve(recipes.length);
  recipes.forEach((steps, slot) => {
    const { u32, f32, stride } = source.recipes;
    u32.set([steps.length | ALIVE, clockStamp(stampedAt)], slot * stride);
    f32.set([turnRate, ...velocity], slot * stride + RECIPE.turnRate);
    steps.forEach(({ clip, mask, time = 0, rate = 0, weight = 1, slope = 0, gate = 0, layer = 0 }, index) => {
      const at = slot * stride + RECIPE.words + index * STEP.words;
      u32[at] = clip
        ? sampleCode(source.clips.acquire(character.clips.get(clip)), STEP_KIND.repeat, gate, layer)
        : gateCode(mask, gate);
      f32.set([time, rate, weight, slope], at + STEP.time);
    });
    source.placements.f32.set([0, 0, 0, 1, 0, 0, 0, 1], slot * PLACEMENT.words);
    source.placements.u32[slot * PLACEMENT.words + PLACEMENT.stamp] = clockStamp(stampedAt);
  });

  if (!contexts.has(device)) contexts.set(device, await GpuContext.create(device));
  const shape = characterShape(character);
  const looks = { appearances: new RowTable(12), morphOverrides: new RowTable(0) };
  const links = new Attachments({ slotListeners: [] }, () => undefined);
  const gpu = await CrowdGpu.create(contexts.get(device), {
    source,
    shape,
    layout: layOutPalette(shape),
    ...looks,
    links,
    settings: initialSettings({}, 1),
  });
  gpu.rig.holdClips();
  gpu.upload();
  const passes = new PassRecorder(device.createCommandEncoder());
  gpu.encode(passes, recipes.length);
  device.queue.submit([passes.end().finish()]);

  const joints = character.skeleton.names.map((_, joint) => joint);
  const reader = new PoseReader(gpu);
  const poses = await Promise.all(
    recipes.map((_, slot) => reader.joints(Uint32Array.of(slot), joints, 'world')),
  );
  reader.destroy();
  gpu.destroy();
  return poses;
}
