// standOnGround as a root modifier: what follows the ground, and what does not.
import { createEngine, standOnGround } from 'phalanx-gpu';
import { expect, test, vi } from 'vitest';
import { drawnRecords, drawnSlots, lookAt, recordPosition, signpost, stick } from '../crowd/fixtures.js';
import { near } from '../import/support/posed.js';
import { useEngine } from '../support/engine.js';
import { jointPosition } from '../support/numbers.js';

const gpu = useEngine();
/** 200 m high, and rising by a tenth along x. */
const plateau = { wgsl: 'fn groundHeight(xz: vec2f) -> f32 { return 200 + 0.1 * xz.x; }' };
const onPlateau = (options) => standOnGround({ ground: plateau, range: 1000, ...options });

test('the bounds follow the ground, and are no wider for it', async () => {
  const crowd = await gpu.crowd({ character: signpost(), modifiers: [onPlateau()] });
  for (const x of [0, 30, 60]) crowd.spawn({ position: [x, 0, 0] });
  gpu.engine.update(0, { views: [lookAt([30, 204, 10], [30, 204, 0]), lookAt([30, 1, 10], [30, 1, 0])] });
  expect([await drawnSlots(crowd, 0), await drawnSlots(crowd, 1)]).toEqual([[1], []]);
});

test('the mesh LOD follows the ground', async () => {
  const crowd = await gpu.crowd({ character: signpost(), modifiers: [onPlateau()] });
  crowd.drawing.setLevels([
    { minScreenSize: 0.1, triangles: 2 },
    { minScreenSize: 0, triangles: 1 },
  ]);
  crowd.spawn();
  gpu.engine.update(0, { views: [lookAt([0, 201, 5], [0, 201, 0])] });
  expect((await crowd.readCounts()).drawnByView).toEqual([[1, 0]]);
});

test('the height is in the drawn matrix and in readbacks, but not in position or jointMatrix', async () => {
  const crowd = await gpu.crowd({ character: signpost(), modifiers: [onPlateau()] });
  const id = crowd.spawn({ position: [10, 0, 0] });
  expect(jointPosition(await crowd.readJoints(id), 0)).toEqual(near([10, 201, 0]));
  gpu.engine.update(0);
  const record = (await drawnRecords(crowd)).get(0);
  expect(record[7]).toBeCloseTo(201, 3);
  expect(Math.abs(record[13])).toBeLessThan(1e-4);
  expect(crowd.position(id)).toEqual([10, 0, 0]);
  expect(crowd.jointMatrix(id, 'post').slice(12, 15)).toEqual([10, 0, 0]);
});

test("a culled character is read back on the ground, even while its pose waits in the user's encoder", async () => {
  const crowd = await gpu.crowd({ character: signpost(), modifiers: [onPlateau()] });
  const id = crowd.spawn();
  gpu.engine.update(0);
  crowd.setTransform(id, { position: [50, 0, 0] });
  gpu.engine.update(0, {
    views: [lookAt([0, 0, 900], [0, 0, 901])],
    encoder: gpu.device.createCommandEncoder(),
  });
  expect(jointPosition(await crowd.readJoints(id), 0)).toEqual(near([50, 205, 0]));
});

test('influence and range scale and limit the move, and repeated poses do not add to it', async () => {
  const crowd = await gpu.crowd({ character: signpost(), modifiers: [onPlateau({ range: 120 })] });
  const ids = crowd.spawnMany(3);
  crowd.modifier('standOnGround').setInfluence(ids[1], 0.5);
  crowd.modifier('standOnGround').setActive(ids[2], false);
  for (let pose = 0; pose < 3; pose++) gpu.engine.pose();
  const joints = await crowd.readJoints(ids, { joints: ['post'] });
  expect([0, 1, 2].map((at) => Math.round(jointPosition(joints, at)[1]))).toEqual([120, 60, 0]);
});

test('with lod, it fades out for a character that is small on screen', async () => {
  const ground = { wgsl: 'fn groundHeight(xz: vec2f) -> f32 { return 1; }' };
  const crowd = await gpu.crowd({
    character: signpost(),
    modifiers: [standOnGround({ ground, range: 5, lod: true })],
  });
  for (const z of [-10, -1000]) crowd.spawn({ position: [0, 0, z] });
  gpu.engine.update(0, { views: [lookAt([0, 1, 0], [0, 1, -1])] });
  const records = await drawnRecords(crowd);
  expect([0, 1].map((slot) => recordPosition(records.get(slot))[1])).toEqual([1, 0]);
  expect(jointPosition(await crowd.readJoints(crowd.ids()[1]), 0)[1]).toBe(1);
});

test('a readback fails while the ground throws, and is right once it no longer does', async () => {
  const buffers = vi.fn(() => ({}));
  const crowd = await gpu.crowd({
    character: signpost(),
    modifiers: [onPlateau({ ground: { ...plateau, buffers } })],
  });
  const id = crowd.spawn();
  buffers.mockImplementationOnce(() => {
    throw new Error('no ground yet');
  });
  await expect(crowd.readJoints(id)).rejects.toThrow('no ground yet');
  expect(jointPosition(await crowd.readJoints(id), 0)).toEqual(near([0, 200, 0]));
});

test('a child goes up with its parent, and a child with its own ground is put on that', async () => {
  const bodies = await gpu.crowd({ character: signpost(), modifiers: [onPlateau()] });
  const swords = await gpu.crowd({ character: stick() });
  const markers = await gpu.crowd({ character: stick(), modifiers: [onPlateau()] });
  const body = bodies.spawn();
  const [sword, marker, loose] = [swords.spawn(), markers.spawn(), markers.spawn({ position: [-1, 0, 0] })];
  swords.attach(sword, bodies, body, 'hand');
  markers.attach(marker, bodies, body, 'hand');
  gpu.engine.update(0, { views: [lookAt([0, 201, 10], [0, 201, 0])] });
  for (const [crowd, id, expected] of [
    [swords, sword, [1, 202, 0]],
    [markers, marker, [1, 200.1, 0]],
    [markers, loose, [-1, 199.9, 0]],
  ]) {
    expect(recordPosition((await drawnRecords(crowd)).get(crowd.slot(id)))).toEqual(near(expected));
    expect(jointPosition(await crowd.readJoints(id), 0)).toEqual(near(expected));
  }
});

test('picking finds a character and its child on the ground, across pages', async () => {
  const engine = await createEngine({ device: gpu.device, pageBytes: 4096 });
  const bodies = await engine.createCrowd({ character: signpost(), modifiers: [onPlateau()] });
  const swords = await engine.createCrowd({ character: stick() });
  const ids = Array.from({ length: 40 }, (_, i) => bodies.spawn({ position: [i * 10, 0, 0] }));
  const sword = swords.spawn();
  swords.attach(sword, bodies, ids[37], 'hand');
  engine.update(0);
  const direction = [0, 0, -1];
  expect(await bodies.pick({ origin: [370, 238, 5], direction })).toMatchObject({
    id: ids[37],
    part: 'post',
  });
  expect(await bodies.pick({ origin: [370, 1, 5], direction })).toBeUndefined();
  expect(await swords.pick({ origin: [371, 239.3, 5], direction })).toMatchObject({ id: sword });
  engine.destroy();
});

test("ground in a buffer that the user's encoder fills is read in the same frame", async () => {
  const usage = GPUBufferUsage.STORAGE | GPUBufferUsage.COPY_DST | GPUBufferUsage.COPY_SRC;
  const [level, next] = [0, 1].map(() => gpu.device.createBuffer({ size: 16, usage }));
  gpu.device.queue.writeBuffer(next, 0, Float32Array.of(7));
  const wgsl = `@group(0) @binding(0) var<storage, read> level: array<f32>;
    fn groundHeight(xz: vec2f) -> f32 { return level[0]; }`;
  const modifiers = [standOnGround({ ground: { wgsl, buffers: () => ({ level }) }, range: 10 })];
  const crowd = await gpu.crowd({ character: signpost(), modifiers });
  crowd.spawn();
  const encoder = gpu.device.createCommandEncoder();
  encoder.copyBufferToBuffer(next, 0, level, 0, 16);
  gpu.engine.update(0, { encoder });
  gpu.device.queue.submit([encoder.finish()]);
  expect(recordPosition((await drawnRecords(crowd)).get(0))).toEqual([0, 7, 0]);
});
