import { createEngine, twoBoneIk } from 'phalanx-gpu';
import { afterEach, expect, onTestFinished, test, vi } from 'vitest';
import { failure, near } from '../import/support/posed.js';
import { useEngine } from '../support/engine.js';
import { jointPosition, maxDifference } from '../support/numbers.js';
import { randomRig } from '../support/random-rig.js';
import { drawnRecords, signpost, stick } from './fixtures.js';

const gpu = useEngine();
const newDevice = async () => (await navigator.gpu.requestAdapter()).requestDevice();
afterEach(() => vi.restoreAllMocks());

/** A character with a clip, a fade, a target, a morph, a tint and a prop. */
async function busyScene(engine) {
  const posts = await engine.createCrowd({
    character: signpost(),
    modifiers: [twoBoneIk({ name: 'reach', tip: 'hand', influence: 0.5 })],
  });
  const sticks = await engine.createCrowd({ character: stick() });
  const [post, held] = [posts.spawn({ position: [1, 0, 0] }), sticks.spawn()];
  sticks.attach(held, posts, post, 'hand');
  posts.play(post, 'raise');
  posts.modifier('reach').setTarget(post, [2, 1, 1]);
  posts.setMorph(post, 'tall', 0.5);
  posts.setTint(post, [0, 0.5, 1]);
  engine.update(0.2);
  posts.play(post, 'leave', { fade: 2 });
  const read = async () => [
    ...(await posts.readVertices(post)),
    ...(await sticks.readVertices(held)),
    ...(await drawnRecords(posts)).get(0).subarray(16, 20),
  ];
  return { posts, post, read };
}

test('after a device is lost the controller goes on, and a new device poses as if nothing had happened', async () => {
  const onDeviceLost = vi.fn();
  const [lucky, unlucky] = [
    await createEngine({ device: gpu.device }),
    await createEngine({ device: await newDevice(), onDeviceLost }),
  ];
  const [expected, actual] = [await busyScene(lucky), await busyScene(unlucky)];
  unlucky.device.destroy();
  await vi.waitFor(() => expect(onDeviceLost).toHaveBeenCalledOnce());
  expect(unlucky.isDeviceLost).toBe(true);
  await expect(actual.posts.readJoints(actual.post)).rejects.toMatchObject(
    failure('gpu-failed', /engine.recover/),
  );

  for (const engine of [lucky, unlucky]) engine.update(0.3);
  await expect(unlucky.recover({})).rejects.toThrow(/GPUDevice/);
  await unlucky.recover(gpu.device);
  for (const engine of [lucky, unlucky]) engine.update(0.1);
  expect(unlucky.isDeviceLost).toBe(false);
  expect(maxDifference(await actual.read(), await expected.read())).toBeLessThan(1e-6);
  for (const engine of [lucky, unlucky]) engine.destroy();
});

test('an engine with its own device recovers by itself, with a crowd made in the meantime', async () => {
  let lateCrowd;
  const restored = Promise.withResolvers();
  const engine = await createEngine({
    onDeviceLost: () => (lateCrowd = engine.createCrowd({ character: signpost() })),
    onDeviceRestored: restored.resolve,
    onError: restored.reject,
  });
  // A device holds its engine weakly. Without this, a collection during the wait would take the engine and this test with it.
  onTestFinished(() => engine.destroy());
  const lost = engine.device;
  lost.destroy();
  expect(await restored.promise).not.toBe(lost);
  const crowd = await lateCrowd;
  expect(jointPosition(await crowd.readJoints(crowd.spawn()), 2)).toEqual(near([1, 2, 0]));
});

test('without WebGPU, or without an adapter, the error says what to do', async () => {
  vi.spyOn(navigator.gpu, 'requestAdapter').mockResolvedValue(null);
  await expect(createEngine()).rejects.toMatchObject(failure('unsupported', /hardware acceleration/));
  vi.spyOn(navigator, 'gpu', 'get').mockReturnValue(undefined);
  await expect(createEngine()).rejects.toMatchObject(failure('unsupported', /HTTPS/));
});

test('running out of GPU memory is reported as a typed error', async () => {
  const onError = vi.fn();
  const device = await newDevice();
  const engine = await createEngine({ device, onError });
  const crowd = await engine.createCrowd({ character: signpost() });
  const popErrorScope = device.popErrorScope.bind(device);
  vi.spyOn(device, 'popErrorScope').mockImplementation(() =>
    popErrorScope().then(() => new GPUOutOfMemoryError('no room')),
  );
  crowd.spawnMany(1000);
  engine.update(0);
  await vi.waitFor(() => expect(onError).toHaveBeenCalled());
  expect(onError.mock.calls[0][0]).toMatchObject(
    failure('out-of-memory', /maxVisible.*recover\(engine\.device\)/),
  );
  device.destroy();
});

test('a hundred crowds made and destroyed leave GPU memory flat', async () => {
  const { engine } = gpu;
  const totals = [];
  for (let round = 0; round < 100; round++) {
    const crowd = await engine.createCrowd({ character: randomRig({ seed: 1 + (round % 5) }).character });
    const ids = crowd.spawnMany(50);
    crowd.play(ids, 'clip0');
    engine.update(0.1);
    if (round % 10 === 0) await crowd.readJoints(ids);
    crowd.destroy();
    engine.update(0);
    totals.push(engine.stats.memory);
  }
  expect(totals.at(-1)).toEqual({ total: expect.any(Number), clips: 0 });
  expect(totals.at(-1).total).toBeLessThanOrEqual(Math.max(...totals.slice(0, 10).map(({ total }) => total)));
});

test('after a week of clock time, a looping pose is still right to a tenth of a millisecond', async () => {
  const crowd = await gpu.crowd({ character: signpost() });
  const id = crowd.spawn();
  crowd.play(id, 'raise');
  for (let step = 0; step < 1008; step++) gpu.engine.advance(600);
  gpu.engine.update(0.25);
  gpu.engine.update(0.25);
  const [x, y] = jointPosition(await crowd.readJoints(id), 2);
  expect(Math.atan2(y - 2, x) / (Math.PI / 2)).toBeCloseTo(0.5, 4);
});
