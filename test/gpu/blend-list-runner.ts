// Runs hand-written blend lists through the real shaders, with no controller in between.
import { RowTable } from '../../src/common/row-table.js';
import { GpuContext } from '../../src/gpu/context.js';
import { CrowdGpu } from '../../src/gpu/crowd-gpu.js';
import { encodePose } from '../../src/gpu/frame-passes.js';
import { Commands } from '../../src/gpu/passes/commands.js';
import { PoseReader } from '../../src/gpu/readback/pose-reader.js';
import { readJointMatrices } from '../../src/gpu/readback/read-record.js';
import { characterShape } from '../../src/bake/rig/character-shape.js';
import { layOutPalette } from '../../src/bake/rig/palette-layout.js';
import { ClipSlots } from '../../src/blend-list/clip-slots.js';
import {
  ALIVE,
  clockStamp,
  maskCode,
  TRANSFORM,
  BLEND_LIST,
  sampleCode,
  BLEND_ENTRY,
  ENTRY_KIND,
} from '../../src/blend-list/layout.js';
import { Attachments } from '../../src/crowd/attachments.js';
import { initialSettings } from '../../src/crowd/crowd-options.js';

const contexts = new WeakMap();

/**
 * An entry is `{ clip, time, rate, weight, slope, side, layer }`, or for a mask entry `{ mask, weight, slope, side }`.
 * The blend lists are stamped at `stampedAt` and posed `elapsed` seconds later. Returns world matrices for each.
 */
export async function runBlendLists(
  device,
  character,
  blendLists,
  { masks = [], stampedAt = 0, elapsed = 0, velocity = [0, 0, 0], turnRate = 0 } = {},
) {
  const source = {
    time: stampedAt + elapsed,
    slotCount: blendLists.length,
    blendLists: new RowTable(
      BLEND_LIST.words + Math.max(...blendLists.map((entries) => entries.length)) * BLEND_ENTRY.words,
    ),
    transforms: new RowTable(TRANSFORM.words),
    clips: new ClipSlots(),
    masks: masks.map((mask) => Float32Array.from(mask)),
    hasAdditive: blendLists.flat().some(({ layer }) => layer > 0),
    maxBlendEntries: 16,
  };
  source.blendLists.reserve(blendLists.length);
  source.transforms.reserve(blendLists.length);
  blendLists.forEach((entries, slot) => {
    const { u32, f32, stride } = source.blendLists;
    u32.set([entries.length | ALIVE, clockStamp(stampedAt)], slot * stride);
    f32.set([turnRate, ...velocity], slot * stride + BLEND_LIST.yawRate);
    entries.forEach(
      ({ clip, mask, time = 0, rate = 0, weight = 1, slope = 0, side = 0, layer = 0 }, index) => {
        const at = slot * stride + BLEND_LIST.words + index * BLEND_ENTRY.words;
        u32[at] = clip
          ? sampleCode(source.clips.acquire(character.clips.get(clip)), ENTRY_KIND.repeat, side, layer)
          : maskCode(mask, side);
        f32.set([time, rate, weight, slope], at + BLEND_ENTRY.time);
      },
    );
    source.transforms.f32.set([0, 0, 0, 1, 0, 0, 0, 1], slot * TRANSFORM.words);
    source.transforms.u32[slot * TRANSFORM.words + TRANSFORM.stamp] = clockStamp(stampedAt);
  });

  if (!contexts.has(device)) contexts.set(device, await GpuContext.create(device));
  const shape = characterShape(character);
  const appearance = { appearances: new RowTable(12), morphOverrides: new RowTable(0) };
  const attachments = new Attachments(undefined, { watchSlots() {} });
  const gpu = await CrowdGpu.create(contexts.get(device), {
    source,
    shape,
    layout: layOutPalette(shape),
    ...appearance,
    attachments,
    settings: initialSettings({}, 1),
  });
  gpu.rig.streamer.update();
  gpu.upload();
  gpu.isUploaded = true;
  gpu.preparePose(blendLists.length);
  const commands = new Commands(gpu.context);
  encodePose(commands, [gpu]);
  commands.submit();

  const joints = character.skeleton.names.map((_, joint) => joint);
  const reader = new PoseReader(gpu);
  const poses = await Promise.all(
    blendLists.map(async (_, slot) => {
      const out = new Float32Array(joints.length * 16);
      await reader.forEachPalette(Uint32Array.of(slot), (palette) =>
        readJointMatrices(palette, gpu.data.layout, joints, 'world', out),
      );
      return out;
    }),
  );
  reader.destroy();
  gpu.destroy();
  return poses;
}
