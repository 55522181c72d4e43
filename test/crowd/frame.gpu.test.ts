// What a frame asks of WebGPU, counted at its API.
import { createEngine, defineModifier } from 'phalanx-gpu';
import { afterEach, describe, expect, test, vi } from 'vitest';
import { near } from '../import/support/posed.js';
import { useEngine } from '../support/engine.js';
import { jointPosition } from '../support/numbers.js';
import { drawnRecords, drawnSlots, lookAt, recordPosition, signpost, stick } from './fixtures.js';

const gpu = useEngine();
const views = [lookAt([0, 1, 40], [0, 1, 0])];
afterEach(() => vi.restoreAllMocks());

const COUNTED = {
  dispatchWorkgroups: () => GPUComputePassEncoder.prototype,
  setPipeline: () => GPUComputePassEncoder.prototype,
  beginComputePass: () => GPUCommandEncoder.prototype,
  clearBuffer: () => GPUCommandEncoder.prototype,
  createBindGroup: () => GPUDevice.prototype,
  createBuffer: () => GPUDevice.prototype,
  writeBuffer: () => GPUQueue.prototype,
  submit: () => GPUQueue.prototype,
};

/** The calls of one frame, after a frame that lets everything settle. */
function countCalls(options = { views }) {
  gpu.engine.update(1 / 60, options);
  const spies = Object.entries(COUNTED).map(([name, owner]) => [name, vi.spyOn(owner(), name)]);
  gpu.engine.update(1 / 60, options);
  const calls = Object.fromEntries(spies.map(([name, spy]) => [name, spy.mock.calls.length]));
  calls.workgroups = spies[0][1].mock.calls.reduce((sum, [count]) => sum + count, 0);
  vi.restoreAllMocks();
  return calls;
}

async function crowdsOf(character, crowdCount, count) {
  const crowds = await Promise.all(Array.from({ length: crowdCount }, () => gpu.crowd({ character })));
  for (const crowd of crowds) crowd.spawnMany(count);
  return crowds;
}

test('crowds share one compute pass, its pipelines and one submission, and a steady frame makes nothing', async () => {
  await crowdsOf(signpost(), 20, 3);
  expect(countCalls()).toMatchObject({
    beginComputePass: 1,
    submit: 1,
    setPipeline: 3,
    writeBuffer: 2,
    clearBuffer: 2,
    dispatchWorkgroups: 60,
    createBindGroup: 0,
    createBuffer: 0,
  });
});

describe('an empty crowd', () => {
  test('asks nothing of the GPU, whether or not it ever had characters', async () => {
    const [, emptied] = await crowdsOf(signpost(), 2, 0);
    emptied.spawnMany(500);
    gpu.engine.update(0);
    emptied.despawn(emptied.ids());
    expect(Object.values(countCalls({})).filter((count) => count > 0)).toEqual([]);
    expect(await emptied.readCounts()).toMatchObject({ posed: 0, drawn: 0, drawnByView: [[0]] });
    expect(await drawnSlots(emptied)).toEqual([]);
  });

  test('frees its GPU memory, and can be filled again', async () => {
    const crowd = await gpu.crowd({ character: signpost() });
    const memory = () => (gpu.engine.update(0), gpu.engine.update(0), gpu.engine.stats.memory.total);
    const before = memory();
    crowd.setTint(crowd.spawnMany(20_000), [1, 0, 0]);
    expect(memory() - before).toBeGreaterThan(5e6);
    crowd.despawn(crowd.ids());
    expect(memory() - before).toBeLessThan(1e4);

    const id = crowd.spawn({ position: [3, 0, 0] });
    crowd.play(id, 'raise', { time: 1, loop: 'none' });
    gpu.engine.update(0);
    const records = await drawnRecords(crowd);
    expect([...records.keys()]).toEqual([crowd.slot(id)]);
    expect([...records.get(crowd.slot(id)).subarray(16, 20)]).toEqual([1, 1, 1, 1]);
    expect(jointPosition(await crowd.readJoints(id), 2)).toEqual(near([3, 3, 0]));
  });
});

test('free slots above the last character are not culled, and stay free when a higher slot is used again', async () => {
  const [crowd] = await crowdsOf(signpost(), 1, 6400);
  gpu.engine.update(0);
  crowd.despawn(crowd.ids().subarray(10));
  expect(countCalls().workgroups).toBe(3);
  const highest = crowd.slot(crowd.spawn());
  gpu.engine.update(0);
  expect(highest).toBeGreaterThan(6000);
  expect(await drawnSlots(crowd)).toEqual([0, 1, 2, 3, 4, 5, 6, 7, 8, 9, highest]);
});

test('attachments cost a fixed number of dispatches per crowd, and each child finds its own parent', async () => {
  const count = 6;
  const [bodies, props] = [await crowdsOf(signpost(), count, count), await crowdsOf(stick(), count, count)];
  const loose = countCalls().dispatchWorkgroups;
  bodies.forEach((body, i) => {
    props.forEach((prop, j) => {
      body.setTransform(body.ids()[j], { position: [i, 0, j] });
      prop.attach(prop.ids()[i], body, body.ids()[j], 'hand');
    });
  });
  expect(countCalls().dispatchWorkgroups).toBe(loose + count + 2 * count);
  for (const [j, prop] of props.entries()) {
    const records = await drawnRecords(prop);
    const read = await prop.readJoints(prop.ids(), { joints: ['grip'] });
    for (let i = 0; i < count; i++) {
      expect(recordPosition(records.get(i))).toEqual(near([i + 1, 2, j]));
      expect(jointPosition(read, i)).toEqual(near([i + 1, 2, j]));
    }
  }
});

test('the sockets of a destroyed crowd are used again', async () => {
  const [body] = await crowdsOf(signpost(), 1, 1);
  const sizes = [];
  for (let round = 0; round < 3; round++) {
    const [prop] = await crowdsOf(stick(), 1, 2000);
    prop.attach(prop.ids(), body, body.ids()[0], 'hand');
    gpu.engine.update(0);
    gpu.engine.update(0);
    sizes.push(gpu.engine.stats.memory.total);
    await gpu.engine.sync();
    prop.destroy();
  }
  expect(sizes[2]).toBe(sizes[1]);
});

describe('a readback that has to upload', () => {
  test("does not change a pose that waits in the user's encoder", async () => {
    const [crowd] = await crowdsOf(signpost(), 1, 6);
    crowd.play(crowd.ids(), 'leave');
    const encoder = gpu.device.createCommandEncoder();
    gpu.engine.update(0.5, { encoder });
    // The fade makes every blend list longer.
    crowd.play(crowd.ids()[0], 'raise', { fade: 1 });
    await crowd.readJoints(crowd.spawn());
    gpu.device.queue.submit([encoder.finish()]);
    expect(await drawnSlots(crowd)).toEqual([0, 1, 2, 3, 4, 5]);
  });

  test('leaves the last pose of an emptied crowd to be drawn', async () => {
    const [emptied, other] = await crowdsOf(signpost(), 2, 2);
    gpu.engine.update(0);
    emptied.despawn(emptied.ids());
    await other.readJoints(other.spawn());
    expect(await drawnSlots(emptied)).toEqual([0, 1]);
  });

  test("does not give a new crowd a destroyed crowd's counts", async () => {
    const old = await gpu.crowd({ character: stick(), maxVisible: 1 });
    old.spawnMany(8);
    gpu.engine.update(0);
    old.destroy();
    gpu.engine.update(0);
    const [crowd] = await crowdsOf(stick(), 1, 1);
    await crowd.readJoints(crowd.ids());
    expect(await crowd.readCounts()).toMatchObject({ posed: 0, dropped: 0 });
  });
});

test('an emptied crowd gets a previous palette when a renderer asks for one', async () => {
  const [crowd] = await crowdsOf(stick(), 1, 2);
  gpu.engine.update(0);
  crowd.despawn(crowd.ids());
  gpu.engine.update(0);
  crowd.drawing.keepPreviousPose();
  gpu.engine.update(0);
  expect(crowd.drawing.pages).toMatchObject([{ maxInstances: 0, previousPalette: expect.any(GPUBuffer) }]);
});

test('a crowd whose modifier throws is posed without it, and its children follow it', async () => {
  const onError = vi.fn();
  const engine = await createEngine({ device: gpu.device, onError });
  const buffers = () => {
    throw new Error('no buffers');
  };
  const broken = defineModifier({
    kind: 'broken',
    options: [],
    setup: () => ({ wgsl: 'fn modify() {}', writes: [1], buffers }),
  });
  const bodies = await engine.createCrowd({ character: signpost(), modifiers: [broken()] });
  const swords = await engine.createCrowd({ character: stick() });
  swords.attach(swords.spawn(), bodies, bodies.spawn({ position: [6, 0, 0] }), 'hand');
  for (let frame = 0; frame < 2; frame++) engine.update(0);
  expect(recordPosition((await drawnRecords(swords)).get(0))).toEqual(near([7, 2, 0]));
  expect(onError).toHaveBeenCalledTimes(1);
  engine.destroy();
});

describe('sync', () => {
  test('resolves after every readback that was started before it', async () => {
    const [crowd] = await crowdsOf(signpost(), 1, 100);
    gpu.engine.update(0);
    expect(gpu.engine.stats.characters).toBe(100);
    let joints;
    void crowd.readJoints(crowd.ids()).then((read) => (joints = read));
    await gpu.engine.sync();
    await new Promise((resolve) => setTimeout(resolve));
    expect(joints).toHaveLength(100 * 5 * 16);
  });

  test('resolves if the engine is destroyed meanwhile, and is refused afterwards', async () => {
    const engine = await createEngine({ device: gpu.device });
    const crowd = await engine.createCrowd({ character: stick() });
    const read = crowd.readJoints(crowd.spawn()).catch(({ code }) => code);
    const synced = engine.sync();
    engine.destroy();
    await expect(synced).resolves.toBeUndefined();
    expect(await read).toBe('gpu-failed');
    await expect(engine.sync()).rejects.toThrow(/sync: the engine was destroyed/);
  });
});
