import { acquireGeometry, createBatchDraws } from 'phalanx-gpu/geometry';
import { expect, onTestFinished, test } from 'vitest';
import { readWords, wardrobeCharacter } from '../adapter-support/outfits.js';
import { useEngine } from '../support/engine.js';
import { seededRandom } from '../support/random.js';

// Room for about 400 characters in a palette page.
const gpu = useEngine({ pageBytes: 2 ** 16 });

/** Finds each instance's character as a vertex shader would. `wanted` holds recordsAt, the part and the instance. */
const FIND_SLOTS = `
@group(0) @binding(0) var<storage, read> phalanxPalette: array<vec4f>;
@group(0) @binding(1) var<storage, read> phalanxLists: array<u32>;
@group(0) @binding(2) var<storage, read_write> wanted: array<vec4u>;
@group(0) @binding(3) var<storage, read> phalanxMorphs: array<vec4f>;
@compute @workgroup_size(64) fn main(@builtin(global_invocation_id) id: vec3u) {
  if (id.x < arrayLength(&wanted)) {
    let instance = wanted[id.x];
    wanted[id.x] = vec4u(phalanxSlot(phalanxRecord(instance.x, instance.y, instance.z)));
  }
}`;

async function findSlots(code, { palette, lists }, instances) {
  const { device } = gpu;
  const usage = GPUBufferUsage.STORAGE | GPUBufferUsage.COPY_SRC | GPUBufferUsage.COPY_DST;
  const wanted = device.createBuffer({ size: instances.length * 16, usage });
  device.queue.writeBuffer(wanted, 0, Uint32Array.from(instances.flat()));
  const module = device.createShaderModule({ code: FIND_SLOTS + code });
  const pipeline = device.createComputePipeline({ layout: 'auto', compute: { module } });
  const entries = [palette, lists, wanted].map((buffer, binding) => ({ binding, resource: { buffer } }));
  const encoder = device.createCommandEncoder();
  const pass = encoder.beginComputePass();
  pass.setPipeline(pipeline);
  pass.setBindGroup(0, device.createBindGroup({ layout: pipeline.getBindGroupLayout(0), entries }));
  pass.dispatchWorkgroups(Math.ceil(instances.length / 64));
  pass.end();
  device.queue.submit([encoder.finish()]);
  return (await readWords(device, wanted)).filter((_, at) => at % 4 === 0);
}

/** Poses, and lists "view slot part" for each part of each instance of each draw. */
async function drawnParts(crowd, { batches }, draws, views) {
  const encoder = gpu.device.createCommandEncoder();
  gpu.engine.update(0, { views, encoder });
  draws.update(encoder);
  gpu.device.queue.submit([encoder.finish()]);
  const drawn = [];
  for (const page of draws.pages) {
    const words = await readWords(gpu.device, page.indirect);
    const instances = [];
    for (const view of views.keys()) {
      for (const [batch, { level, parts, indices }] of batches.entries()) {
        for (const offset of draws.offsets(view, batch)) {
          const [indexCount, instanceCount, first] = words.subarray(offset / 4);
          for (const part of new Set(
            indices.subarray(first, first + indexCount).map((vertex) => parts[vertex]),
          ))
            for (let i = 0; i < instanceCount; i++)
              instances.push([page.recordsAt(view, level), part, i, view]);
        }
      }
    }
    const slots = await findSlots(crowd.drawing.wgsl + draws.wgsl, page, instances);
    instances.forEach(([, part, , view], at) => drawn.push(`${view} ${slots[at]} ${part}`));
  }
  return drawn.sort();
}

/** Sees x within `halfWidth` of `centre`. */
const viewOf = (centre, halfWidth) => ({
  viewProjection: [1 / halfWidth, 0, 0, 0, 0, 0.1, 0, 0, 0, 0, -0.01, 0, -centre / halfWidth, 0, 0.5, 1],
});

test('each view draws each worn part of each character once, across pages and levels, as outfits change', async () => {
  const random = seededRandom(18);
  // With the head, these are all the parts that can be hidden. The body comes after them.
  const items = Array.from({ length: 95 }, (_, at) => `item${at}`);
  const character = wardrobeCharacter(items);
  const crowd = await gpu.crowd({ character });
  const lease = await acquireGeometry(crowd, { lod: [{ meshes: character.meshes, below: 0.1 }] });
  const draws = createBatchDraws(crowd, lease);
  onTestFinished(draws.destroy);
  const views = [viewOf(0, 200), viewOf(100, 50)];
  const worn = new Map();

  function spawn(count) {
    for (let i = 0; i < count; i++)
      worn.set(crowd.spawn({ position: [i % 3 ? 0 : 100, 0, 0], scale: i % 4 ? 0.2 : 2 }), new Set([0, 96]));
  }
  function change(count) {
    const ids = [...worn.keys()];
    for (let i = 0; i < count; i++) {
      const [id, part] = [ids[Math.floor(random() * ids.length)], Math.floor(random() * 96)];
      if (!worn.get(id).delete(part)) worn.get(id).add(part);
      crowd.setPartVisible(id, crowd.drawing.parts[part], worn.get(id).has(part));
    }
  }
  async function expectDrawn() {
    const expected = [...worn].flatMap(([id, parts]) =>
      (crowd.position(id)[0] ? [0, 1] : [0]).flatMap((view) =>
        [...parts].map((part) => `${view} ${crowd.slot(id)} ${part}`),
      ),
    );
    expect(await drawnParts(crowd, lease.geometry, draws, views)).toEqual(expected.sort());
  }

  spawn(5);
  await expectDrawn();
  change(20);
  await expectDrawn();
  spawn(600);
  change(1500);
  await expectDrawn();
  expect(draws.pages.length).toBeGreaterThan(1);
  expect((await crowd.readCounts()).drawnByView.flat().every((count) => count > 0)).toBe(true);
  for (const id of [...worn.keys()].slice(3)) {
    crowd.despawn(id);
    worn.delete(id);
  }
  await expectDrawn();
});

test('hiddenCounts follows spawns, despawns and restores', async () => {
  const crowd = await gpu.crowd({ character: wardrobeCharacter(['hat', 'belt']) });
  const counts = () => [...crowd.drawing.hiddenCounts];
  expect(counts()).toEqual([0, 0, 0, 0]);
  const [a, b] = [crowd.spawn(), crowd.spawn()];
  crowd.setPartVisible([a, a], 'hat', true);
  crowd.setPartVisible(b, 'head', false);
  expect(counts()).toEqual([1, 1, 2, 0]);
  const snapshot = crowd.snapshot();
  crowd.despawn(b);
  expect(counts()).toEqual([0, 0, 1, 0]);
  for (let i = 0; i < 3; i++) crowd.spawn();
  crowd.restore(snapshot);
  expect(counts()).toEqual([1, 1, 2, 0]);
});

test('createBatchDraws refuses a lease that was not awaited', async () => {
  const crowd = await gpu.crowd({ character: wardrobeCharacter() });
  const pending = acquireGeometry(crowd, { lod: false });
  expect(() => createBatchDraws(crowd, pending)).toThrow(
    'createBatchDraws: lease must be the awaited result',
  );
  await pending;
});
