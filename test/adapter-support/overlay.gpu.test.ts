import { acquireGeometry, JOINTS_WGSL } from 'phalanx-gpu/geometry';
import { expect, onTestFinished, test } from 'vitest';
import manual from '../../docs/overlays.md?raw';
import { JointTracker } from '../../src/adapter-support/joint-tracker.js';
import { FilteredLists } from '../../src/adapter-support/overlay/filtered-lists.js';
import { FollowedJoints } from '../../src/adapter-support/overlay/followed-joints.js';
import { Selection } from '../../src/adapter-support/overlay/selection.js';
import { useEngine } from '../support/engine.js';
import { humanoidRig } from '../support/humanoid-rig.js';
import { seededRandom } from '../support/random.js';
import { readFloats } from '../support/read-floats.js';
import { readWords, wardrobeCharacter } from './outfits.js';

const gpu = useEngine({ pageBytes: 2 ** 17 });

/** Sees x within `halfWidth` of `centre`, and y from -halfHeight to halfHeight. */
const viewOf = (centre, halfWidth, halfHeight = 10) => ({
  viewProjection: [
    1 / halfWidth,
    0,
    0,
    0,
    0,
    1 / halfHeight,
    0,
    0,
    0,
    0,
    -0.01,
    0,
    -centre / halfWidth,
    0,
    0.5,
    1,
  ],
});

function afterPose(views, update) {
  const encoder = gpu.device.createCommandEncoder();
  gpu.engine.update(0, { views, encoder });
  update(encoder);
  gpu.device.queue.submit([encoder.finish()]);
}

const SLOTS_OF_LISTS = `
@group(0) @binding(0) var<storage, read> phalanxPalette: array<vec4f>;
@group(0) @binding(1) var<storage, read> lists: array<u32>;
@group(0) @binding(2) var<storage, read_write> slots: array<f32>;
@group(1) @binding(0) var<storage, read> phalanxMorphs: array<vec4f>;
@compute @workgroup_size(1) fn main() {
  for (var at = 0u; at < arrayLength(&lists); at++) {
    slots[at] = f32(phalanxSlot(min(lists[at], arrayLength(&phalanxPalette))));
  }
}`;

/** The slots in each list, by page, view and level. */
async function readLists(drawing, pipeline) {
  const found = [];
  for (const [index, { palette, lists, maxInstances }] of drawing.pages.entries()) {
    if (maxInstances === 0) continue;
    const words = await readWords(gpu.device, lists);
    const slots = await readFloats(gpu.device, pipeline, [palette, lists], 1, words.length);
    for (let list = 0; list < drawing.viewCount * drawing.levelCount; list++) {
      const { countAt, recordsAt } = drawing.list(
        index,
        Math.floor(list / drawing.levelCount),
        list % drawing.levelCount,
      );
      found.push(slots.slice(recordsAt, recordsAt + words[countAt]));
    }
  }
  return found;
}

test.each([40, 3000])(
  "of %d, filtered lists are the crowd's lists less the unselected, in the same order",
  async (count) => {
    const random = seededRandom(19);
    const character = wardrobeCharacter([]);
    const crowd = await gpu.crowd({ character });
    const lease = await acquireGeometry(crowd, { lod: [{ meshes: character.meshes, below: 0.03 }] });
    const ids = Array.from({ length: count }, () =>
      crowd.spawn({ position: [random() * 100, 0, 0], scale: 0.1 + random() }),
    );
    const selection = new Selection('test', crowd, []);
    const filtered = new FilteredLists(gpu.device, crowd, selection, []);
    onTestFinished(() => [filtered.destroy(), lease.release()]);
    const module = gpu.device.createShaderModule({ code: SLOTS_OF_LISTS + crowd.drawing.wgsl });
    const pipeline = gpu.device.createComputePipeline({ layout: 'auto', compute: { module } });

    for (const share of [0.4, 0.003, 1]) {
      const chosen = ids.filter((_, at) => at === 0 || random() < share);
      selection.set('test', chosen);
      afterPose([viewOf(45, 50), viewOf(20, 5), viewOf(-500, 1)], (encoder) => filtered.update(encoder));
      const slots = new Set(chosen.map((id) => crowd.slot(id)));
      const all = await readLists(crowd.drawing, pipeline);
      // The large crowd takes several pages, and several workgroups to a list.
      expect(crowd.drawing.pages.length > 1).toBe(count > 40);
      expect(Math.max(...all.map((list) => list.length)) > 128).toBe(count > 40);
      expect(await readLists(filtered, pipeline)).toEqual(
        all.map((list) => list.filter((slot) => slots.has(slot))),
      );
    }
  },
);

test("followed joints are the CPU's, far from the origin and too small to see, and zero out of view", async () => {
  // The rig has no mesh, so no joint has a bind pose of its own.
  const { character } = humanoidRig();
  const crowd = await gpu.crowd({ character, animationLod: { joints: 0.2, blends: 0, modifiers: 0 } });
  const far = 100_000;
  const ids = Array.from({ length: 60 }, (_, at) =>
    crowd.spawn({ position: [far + at * 1.01, 0.3, 0], yaw: at, scale: at === 50 ? 0.01 : 1.5 }),
  );
  const unseen = crowd.spawn();
  crowd.play(ids, 'motion', { time: 0.4 });
  const trackers = [
    [ids[50], 'LeftHand'],
    [unseen, 'Head'],
    [ids[3], 'RightFoot'],
    [ids[3], 'LeftHand'],
  ].map(([id, joint]) => new JointTracker(crowd, id, joint, { gpuJoint: true }));
  const joints = new FollowedJoints(gpu.device, crowd);
  onTestFinished(() => joints.destroy());
  afterPose([viewOf(far, 100), viewOf(far, 10)], (encoder) => joints.update(encoder, trackers));

  for (const tracker of trackers) {
    const { matrices, index, origin } = joints.find(tracker);
    const floats = new Float32Array((await readWords(gpu.device, matrices)).buffer, index * 64, 16);
    if (tracker.id === unseen) {
      expect(floats).toEqual(new Float32Array(16));
      continue;
    }
    crowd.jointMatrix(tracker.id, tracker.joint).forEach((value, at) => {
      const error = floats[at] + (origin[at - 12] ?? 0) - value;
      expect(Math.abs(error) / crowd.scale(tracker.id)).toBeLessThan(2e-3);
    });
  }
});

test("the manual's shader compiles, and needs no buffer of morphs", async () => {
  const { drawing } = await gpu.crowd({ character: wardrobeCharacter([]) });
  const code = manual.match(/```wgsl\n(.*?)```/s)[1] + drawing.wgsl + JOINTS_WGSL;
  const { device } = gpu;
  const types = ['read-only-storage', 'read-only-storage', 'uniform'];
  const entries = types.map((type, binding) => ({
    binding,
    visibility: GPUShaderStage.VERTEX,
    buffer: { type },
  }));
  const position = { arrayStride: 12, attributes: [{ shaderLocation: 0, offset: 0, format: 'float32x3' }] };
  const compiling = device.createRenderPipelineAsync({
    layout: device.createPipelineLayout({ bindGroupLayouts: [device.createBindGroupLayout({ entries })] }),
    vertex: { module: device.createShaderModule({ code }), buffers: [position] },
    depthStencil: { format: 'depth32float', depthWriteEnabled: true, depthCompare: 'less' },
  });
  await expect(compiling).resolves.toBeDefined();
});
