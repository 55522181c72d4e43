import { createEngine } from 'phalanx-gpu';
import * as THREE from 'three';
import { expect, test } from 'vitest';
import { failure, near } from '../import/support/posed.js';
import { useEngine } from '../support/engine.js';
import { jointPosition, maxDifference } from '../support/numbers.js';
import { randomRig, threeJoints } from '../support/random-rig.js';
import { drawnRecords, drawnSlots, recordPosition, signpost } from './fixtures.js';

const gpu = useEngine();
const HAND = 2;
const handAt = (degrees) => [Math.cos((degrees * Math.PI) / 180), 2 + Math.sin((degrees * Math.PI) / 180), 0];

test('a character is placed by its position, rotation and scale, except in model space', async () => {
  const { character, joints } = randomRig();
  const crowd = await gpu.crowd({ character });
  const rotation = new THREE.Quaternion().setFromEuler(new THREE.Euler(0.3, 1, -0.5));
  const id = crowd.spawn({ position: [3, 4, 5], rotation: rotation.toArray(), scale: 2 });
  gpu.engine.update(0);
  const placed = threeJoints(joints, [], (root) =>
    root.applyMatrix4(
      new THREE.Matrix4().compose(new THREE.Vector3(3, 4, 5), rotation, new THREE.Vector3(2, 2, 2)),
    ),
  );
  expect(maxDifference(await crowd.readJoints(id), placed)).toBeLessThan(1e-4);
  expect(maxDifference(await crowd.readJoints(id, { space: 'model' }), threeJoints(joints, []))).toBeLessThan(
    1e-5,
  );
});

test('readJoints takes several ids and chosen joints, and works before the first update', async () => {
  const crowd = await gpu.crowd({ character: signpost() });
  const ids = [5, 7].map((x) => crowd.spawn({ position: [x, 0, 0] }));
  const matrices = await crowd.readJoints(ids.toReversed(), { joints: ['hand', 'post'] });
  expect([0, 1, 2, 3].map((index) => jointPosition(matrices, index))).toEqual(
    [
      [8, 2, 0],
      [7, 0, 0],
      [6, 2, 0],
      [5, 0, 0],
    ].map((point) => near(point)),
  );
});

test('a cross-fade on the GPU matches three.js', async () => {
  const { character, joints, clips } = randomRig();
  const crowd = await gpu.crowd({ character });
  const id = crowd.spawn();
  crowd.play(id, 'clip0');
  gpu.engine.update(0.3);
  crowd.play(id, 'clip1', { fade: 0.4 });
  gpu.engine.update(0.1);
  const layers = [
    { clip: clips[0], time: 0.4, weight: 0.75 },
    { clip: clips[1], time: 0.1, weight: 0.25 },
  ];
  expect(maxDifference(await crowd.readJoints(id), threeJoints(joints, layers))).toBeLessThan(3e-3);
});

test("advance leaves the pose alone, and pose records into the caller's encoder", async () => {
  const { engine, device } = gpu;
  const crowd = await gpu.crowd({ character: signpost() });
  const id = crowd.spawn();
  crowd.play(id, 'raise');
  engine.update(0);
  engine.advance(0.25);
  engine.advance(0.25);
  expect(jointPosition(await crowd.readJoints(id), HAND)).toEqual(near(handAt(0), 3));

  // The first element of the arm's skinning matrix: the cosine of its angle.
  const drawnCosine = async () => (await drawnRecords(crowd)).get(0)[(8 + 3) * 4];
  const encoder = device.createCommandEncoder();
  engine.pose({ encoder });
  expect(await drawnCosine()).toBeCloseTo(1, 3);
  device.queue.submit([encoder.finish()]);
  expect(await drawnCosine()).toBeCloseTo(Math.SQRT1_2, 3);
  expect(jointPosition(await crowd.readJoints(id), HAND)).toEqual(near(handAt(45), 3));
});

test('changes reach the GPU even if the encoder of their pose is thrown away', async () => {
  const crowd = await gpu.crowd({ character: signpost() });
  const ids = crowd.spawnMany(200);
  gpu.engine.update(0);
  crowd.setTransform(ids.subarray(10, 30), { position: [4, 0, 0] });
  gpu.engine.pose({ encoder: gpu.device.createCommandEncoder() });
  gpu.engine.update(0);
  const records = await drawnRecords(crowd);
  expect([9, 10, 29, 30].map((index) => recordPosition(records.get(crowd.slot(ids[index])))[0])).toEqual([
    0, 4, 4, 0,
  ]);
});

test('despawned characters are not drawn, their ids go stale, and their slots start clean', async () => {
  const crowd = await gpu.crowd({ character: signpost() });
  const [first, second] = crowd.spawnMany(2);
  crowd.play(first, 'raise');
  crowd.setTint(first, [1, 0, 0]);
  crowd.setMorph(first, 'tall', 1);
  crowd.setVisible(first, false);
  gpu.engine.update(0.5);
  const slot = crowd.slot(first);
  crowd.despawn(first);
  gpu.engine.update(0);
  expect(await drawnSlots(crowd)).toEqual([crowd.slot(second)]);
  await expect(crowd.readJoints(first)).rejects.toMatchObject(failure('stale-id', /readJoints/));

  const heir = crowd.spawn();
  gpu.engine.update(0);
  expect(crowd.slot(heir)).toBe(slot);
  expect(await crowd.readVertices(heir)).toEqual(await crowd.readVertices(second));
  expect([...(await drawnRecords(crowd)).get(slot).subarray(16, 20)]).toEqual([1, 1, 1, 1]);
});

test('crowds of different skeletons share an engine, and crowds of one character share its clip tables', async () => {
  const { engine } = gpu;
  const character = signpost();
  const rig = randomRig();
  const posts = await gpu.crowd({ character });
  const post = posts.spawn();
  posts.play(post, 'raise');
  engine.update(0);
  const bytesForOne = engine.stats.memory.clips;
  const twins = await gpu.crowd({ character });
  twins.play(twins.spawn(), 'raise');
  engine.update(0);
  expect(engine.stats.memory.clips).toBe(bytesForOne);

  const others = await gpu.crowd({ character: rig.character });
  const other = others.spawn();
  others.play(other, 'clip1');
  twins.destroy();
  engine.update(0.5);
  expect(jointPosition(await posts.readJoints(post), HAND)).toEqual(near(handAt(45), 3));
  expect(
    maxDifference(
      await others.readJoints(other),
      threeJoints(rig.joints, [{ clip: rig.clips[1], time: 0.5 }]),
    ),
  ).toBeLessThan(2e-3);
});

test('morphs follow their clip, yield to setMorph by its amount, and return with clearMorph', async () => {
  const crowd = await gpu.crowd({ character: signpost() });
  const ids = crowd.spawnMany(3);
  const lifts = async () => Promise.all([...ids].map(async (id) => (await crowd.readVertices(id))[1] - 2));
  crowd.play(ids, 'grow');
  crowd.setMorph(ids.subarray(0, 2), 'tall', [1, -1]);
  crowd.setMorph(ids[1], 'tall', 0.8, 0.5);
  gpu.engine.update(0.4);
  expect(await lifts()).toEqual(near([1, 0.6, 0.4]));
  crowd.clearMorph(ids, 'tall');
  gpu.engine.update(0.1);
  expect(await lifts()).toEqual(near([0.5, 0.5, 0.5]));
});

test('tint, user data and hidden parts reach the record', async () => {
  const crowd = await gpu.crowd({ character: signpost() });
  const ids = crowd.spawnMany(2);
  crowd.setTint(ids, [0.5, 0.25, 2, 0, 1, 0]);
  crowd.setUserData(ids[1], [1, 2, 3, 4]);
  crowd.setPartVisible(ids[1], 'arm', false);
  gpu.engine.update(0);
  const records = await drawnRecords(crowd);
  expect([...records.get(0).subarray(16, 25)]).toEqual([0.5, 0.25, 2, 1, 0, 0, 0, 0, 0]);
  expect([...records.get(1).subarray(16, 25)]).toEqual([0, 1, 0, 1, 1, 2, 3, 4, 2]);
});

test('hazard: 100,000 m from the origin, a position keeps its millimetres', async () => {
  const crowd = await gpu.crowd({ character: signpost() });
  crowd.spawn({ position: [100_000.0012, 0, -100_000.0031] });
  gpu.engine.update(0);
  expect(recordPosition((await drawnRecords(crowd)).get(0))).toEqual(
    near([100_000.0012, 0, -100_000.0031], 6),
  );
});

test('a crowd that only loops uploads under 1 KiB a frame', async () => {
  const crowd = await gpu.crowd({ character: signpost() });
  crowd.play(crowd.spawnMany(2000), 'raise');
  gpu.engine.update(0);
  gpu.engine.update(1 / 60);
  const { bytesUploaded, characters, posed } = await gpu.engine.readStats();
  expect({ characters, posed }).toEqual({ characters: 2000, posed: 2000 });
  expect(bytesUploaded).toBeLessThan(1024);
});

test('stats time each pass where the device has timestamps', async () => {
  const engine = await createEngine({ timing: true });
  (await engine.createCrowd({ character: signpost() })).spawnMany(100);
  engine.update(0);
  const { gpuMs } = await engine.readStats();
  expect(Object.keys(gpuMs)).toEqual(
    engine.device.features.has('timestamp-query') ? ['cull', 'place', 'pose'] : [],
  );
  engine.destroy();
});

test('bad input is refused by name, and changes nothing', async () => {
  const { engine } = gpu;
  const crowd = await gpu.crowd({ character: signpost() });
  const id = crowd.spawn();
  crowd.play(id, 'raise');
  const refusals = [
    [() => engine.update(-1), 'invalid-argument', /update: dt .* not -1/],
    [() => engine.update(NaN), 'invalid-argument', /not NaN/],
    [() => engine.update(1, { view: [] }), 'invalid-argument', /Did you mean "views"/],
    [
      () => engine.update(1, { views: [{ viewProjection: new Float32Array(16) }] }),
      'invalid-argument',
      /inverse/,
    ],
    [
      () => engine.createCrowd({ character: Promise.resolve() }),
      'invalid-argument',
      /awaited result of loadCharacter/,
    ],
    [() => engine.createCrowd({ character: signpost(), maxVisibel: 1 }), 'invalid-argument', /"maxVisible"/],
    [() => createEngine({ device: {} }), 'invalid-argument', /a GPUDevice/],
    [() => crowd.setTint(id, [1, NaN, 0]), 'invalid-argument', /NaN/],
    [() => crowd.setMorph(id, 'tal', 1), 'unknown-name', /Did you mean "tall"/],
    [() => crowd.setPartVisible(id, 'hat', false), 'unknown-name', /no part "hat"/],
    [() => crowd.readJoints(id, { joints: ['had'] }), 'unknown-name', /"hand"/],
    [() => crowd.setLimits({ maxVisible: 0, boundsMargin: -1 }), 'invalid-argument', /boundsMargin/],
  ];
  for (const [call, code, message] of refusals)
    await expect((async () => call())()).rejects.toMatchObject(failure(code, message));
  engine.update(0.5);
  expect(jointPosition(await crowd.readJoints(id), HAND)).toEqual(near(handAt(45), 3));
  expect(await drawnSlots(crowd)).toEqual([0]);
});

test('after destroy every call is refused, and a given device still works', async () => {
  const engine = await createEngine({ device: gpu.device });
  const crowd = await engine.createCrowd({ character: signpost() });
  const id = crowd.spawn();
  const late = engine.createCrowd({ character: signpost() });
  engine.destroy();
  engine.destroy();
  crowd.destroy();
  await expect(late).rejects.toMatchObject(failure('invalid-state', /destroyed/));
  for (const call of [
    () => engine.update(0),
    () => crowd.spawn(),
    () => crowd.readJoints(id),
    () => crowd.readCounts(),
  ]) {
    await expect((async () => call())()).rejects.toMatchObject(failure('invalid-state', /destroyed/));
  }
  const other = await gpu.crowd({ character: signpost() });
  expect(jointPosition(await other.readJoints(other.spawn()), HAND)).toEqual(near(handAt(0)));
});
