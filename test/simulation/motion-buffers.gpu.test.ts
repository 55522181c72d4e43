// Which characters a motion source moves and by which rows, and what it makes of bad buffers.
import { createMotionSource } from 'phalanx-gpu';
import { expect, test, vi } from 'vitest';
import { rawErrors, whole } from '../errors/wrong-values.js';
import { near } from '../import/support/posed.js';
import { DT } from '../locomotion/walking.js';
import { useDevice } from '../support/device.js';
import { character, drawnAt, fieldsOf, sourceScene, storage, STRIDE, writeRow } from './sources.js';

const gpu = useDevice();

function filled(...floats) {
  const buffer = storage(gpu.device, floats.length * 4);
  gpu.device.queue.writeBuffer(buffer, 0, Float32Array.from(floats));
  return buffer;
}

const allDrawnAt = async (crowd, ids) =>
  (await Promise.all(Array.from(ids, (id) => drawnAt(crowd, id)))).flat();

test('values can lie in buffers of their own, packed, or on the ground plane', async () => {
  const { engine, crowd, source, run } = await sourceScene(gpu.device);
  const ids = crowd.spawnMany(2, { position: [0, 7, 0] });
  crowd.setMotion(ids, { turnRate: Infinity });
  source.add(ids);
  const read = async (buffers) => {
    source.setBuffers(buffers);
    run(1);
    await engine.sync();
    return [...crowd.position(ids), ...crowd.velocity(ids), ...crowd.yaw(ids)];
  };
  const flat = { buffer: filled(1, 2, 1, 0, 3, 4, 0, -1), stride: 16, axes: 'xz' };
  expect(await read({ position: flat, velocity: { ...flat, offset: 8 }, yaw: filled(0.5, NaN) })).toEqual(
    near([1, 7, 2, 3, 7, 4, 1, 0, 0, 0, 0, -1, 0.5, Math.PI]),
  );
  const velocity = { buffer: filled(9, 1, 0, 1, -1, 2, 0), stride: 12, offset: 4 };
  expect(await read({ position: filled(1, 2, 3, 9, 4, 5, 6), velocity })).toEqual(
    near([1, 2, 3, 4, 5, 6, 1, 0, 1, -1, 2, 0, Math.PI / 4, -Math.PI / 2]),
  );
});

test('velocities alone move characters exactly, 1,000 km from the origin', async () => {
  const { engine, crowd, source, run } = await sourceScene(gpu.device);
  const id = crowd.spawn({ position: [1e6 + 0.013, 0, 0] });
  source.setBuffers({ velocity: filled(0.5, 0, 1) });
  source.add(id);
  run(72, 1 / 144);
  await engine.sync();
  expect(crowd.position(id)).toEqual(near([1e6 + 0.263, 0, 0.5]));
});

test('crowds can share a buffer by their rows, and a crowd can have two sources, on every page', async () => {
  const { engine, crowd, source, buffer, run } = await sourceScene(gpu.device, {
    engineOptions: { pageBytes: 4096 },
  });
  for (let row = 0; row < 64; row++) writeRow(gpu.device, buffer, row, { position: [row, 0, 0] });
  const ids = crowd.spawnMany(30, { position: [-1, 0, 0] });
  const others = await engine.createCrowd({ character });
  const other = others.spawn();
  const second = await createMotionSource(crowd, { position: filled(0, 0, 5), velocity: filled(0, 0, 0) });
  (await createMotionSource(others, fieldsOf(buffer))).add(other, { row: 63 });
  source.add([ids[1], ids[2], ids[29]]);
  source.add([ids[3], ids[28]], { row: [50, 40] });
  run(1);
  second.add(ids[2], { row: 0 });
  source.add(ids[3], { row: 51 });
  run(1);
  const some = [0, 1, 2, 3, 28, 29].map((index) => ids[index]);
  const expected = near([-1, 0, 0, 1, 0, 0, 0, 0, 5, 51, 0, 0, 40, 0, 0, 29, 0, 0]);
  expect(crowd.poser.gpu.store.pages.length).toBeGreaterThan(2);
  expect(await allDrawnAt(crowd, some)).toEqual(expected);
  expect(await drawnAt(others, other)).toEqual(near([63, 0, 0]));
  await engine.sync();
  expect(crowd.position(some)).toEqual(expected);
  expect([source.count, second.count]).toEqual([4, 1]);
});

test('a command that moves a character takes it out, a new scale does not, and an heir to a slot is not in', async () => {
  const { engine, crowd, source, write, run } = await sourceScene(gpu.device);
  const ids = crowd.spawnMany(5);
  for (const id of ids) write(id, { position: [3, 0, 0] });
  source.add(ids);
  run(2);
  await engine.sync();
  run(2);
  crowd.setMotion(ids[0], { velocity: [0, 0, 1] });
  crowd.teleport(ids[1], { position: [8, 0, 0] });
  crowd.alignTo(ids[2], { position: [4, 0, 0], duration: 0.1 });
  crowd.setTransform(ids[3], { scale: 2 });
  crowd.despawn(ids[4]);
  expect(Array.from(ids, (id) => source.has(id))).toEqual([false, false, false, true, false]);
  ids[4] = crowd.spawn({ position: [0, 0, 9] });
  write(ids[3], { position: [6, 0, 0] });
  run(30);
  await engine.sync();
  const expected = near([3, 0, 0.5, 8, 0, 0, 4, 0, 0, 6, 0, 0, 0, 0, 9]);
  expect([crowd.position(ids), await allDrawnAt(crowd, ids)]).toEqual([expected, expected]);

  // An empty crowd frees its tables.
  crowd.despawn(ids);
  run(1);
  const last = crowd.spawn();
  source.add(last, { row: 3 });
  run(1);
  expect(await drawnAt(crowd, last)).toEqual(near([6, 0, 0]));
});

test('a character that is added again on its way back stays with the source, and destroy hands all back', async () => {
  const { engine, crowd, source, write, run } = await sourceScene(gpu.device);
  const id = crowd.spawn();
  write(id, { position: [1, 0, 0] });
  source.add(id);
  run(1);
  const removed = source.remove(id);
  run(1);
  source.add(id);
  write(id, { position: [2, 0, 0], velocity: [1, 0, 0] });
  await removed;
  run(1);
  expect(source.has(id)).toBe(true);
  source.destroy();
  await engine.sync();
  run(60);
  expect([crowd.position(id), await drawnAt(crowd, id)].flat()).toEqual(near([3, 0, 0, 3, 0, 0]));
  expect(() => source.add(id)).toThrow('add: the motion source was destroyed.');
  expect(crowd.controller.transformCommands.otherOwner.count).toBe(0);
});

test('the blocks of a large crowd take turns in the mirror, and sync brings them all', async () => {
  const { engine, crowd, source } = await sourceScene(gpu.device, { graph: undefined });
  const ids = crowd.spawnMany(20_000);
  const position = filled(1, 0, 0);
  source.setBuffers({ position, velocity: filled(0, 0, 0) });
  source.add(ids, { row: 0 });
  const countAt = (x) => crowd.position(ids).filter((value) => value === x).length;
  engine.advance(DT);
  await vi.waitFor(() => expect(countAt(1)).toBe(16_384), 60_000);
  engine.advance(DT);
  await vi.waitFor(() => expect(countAt(1)).toBe(20_000), 60_000);
  gpu.device.queue.writeBuffer(position, 0, Float32Array.of(2));
  engine.advance(0);
  await engine.sync();
  expect(countAt(2)).toBe(20_000);
});

test('a character whose row is not a number stands where it is, until the row is good again', async () => {
  const { engine, crowd, source, write, run } = await sourceScene(gpu.device);
  const good = { position: [1, 0, 2], velocity: [0, 0, 1] };
  const bad = [NaN, -Infinity, 3e38].flatMap((value) => [
    { position: [0, value, 0] },
    { velocity: [value, 0, 0] },
  ]);
  const ids = crowd.spawnMany(bad.length);
  source.add(ids);
  const runWith = async (changes) => {
    ids.forEach((id, index) => write(id, { ...good, ...changes[index] }));
    run(20, 0.1);
    await engine.sync();
    expect((await crowd.readJoints(ids)).every(Number.isFinite)).toBe(true);
    return Array.from(ids, (id) => [crowd.activeClips(id)[0].clip, ...crowd.position(id)]);
  };
  const all = (clip) => bad.map(() => [clip, 1, 0, 2]);
  expect(await runWith([])).toEqual(all('walk'));
  expect(await runWith(bad)).toEqual(all('idle'));
  await runWith(bad.map(() => ({ velocity: [1e9, 0, -1e9], yaw: 1e9 })));
  expect(await runWith(bad.map(() => ({ yaw: 0 }))).then(() => runWith([]))).toEqual(all('walk'));
});

test('a destroyed buffer stops its own characters alone', async () => {
  const { engine, crowd, source, buffer, write, run } = await sourceScene(gpu.device);
  const [id, bystander] = crowd.spawnMany(2);
  const second = await createMotionSource(crowd, { velocity: filled(1, 0, 0) });
  write(id, { position: [5, 0, 0], velocity: [0, 0, 1] });
  source.add(id);
  second.add(bystander, { row: 0 });
  run(30);
  buffer.destroy();
  gpu.device.pushErrorScope('validation');
  run(15);
  expect(await gpu.device.popErrorScope()).not.toBeNull();
  source.setBuffers(null);
  run(15);
  await engine.sync();
  expect(await allDrawnAt(crowd, [id, bystander])).toEqual(near([5, 0, 0, 1, 0, 0]));
  expect(crowd.velocity(id)).toEqual([0, 0, 0]);
});

test('bad buffers and rows are refused by name, and change nothing', async () => {
  const { crowd, source, buffer, write, run } = await sourceScene(gpu.device, { rows: 4 });
  const ids = crowd.spawnMany(5);
  const uniform = gpu.device.createBuffer({ size: 64, usage: GPUBufferUsage.UNIFORM });
  const small = fieldsOf(storage(gpu.device, 3 * STRIDE));
  expect(() => source.add(ids)).toThrow(
    /add: a character reads row 4, .* 128 bytes .* only 4 rows at a stride of 32/,
  );
  expect(() => source.add(ids, { row: [0, 1] })).toThrow('add: row must be one number, or 5');
  expect(() => source.add(ids, { row: [0, 1, 2, 3, -1] })).toThrow(/row must be a whole number .* not -1/);
  expect(source.count).toBe(0);
  source.add(ids[3]);
  for (const [buffers, message] of [
    [buffer, 'the buffers must be an object such as { position, velocity }'],
    [undefined, 'the buffers must be an object such as { position, velocity }'],
    [{ position: buffer }, 'velocity must be a GPUBuffer with STORAGE usage, not undefined'],
    [{ velocity: new Float32Array(3) }, 'velocity must be a GPUBuffer with STORAGE usage'],
    [{ velocity: { buffer: uniform } }, 'velocity.buffer must be a GPUBuffer with STORAGE usage'],
    [{ velocity: { buffer, stride: 8 } }, 'velocity.stride must be a whole number from 12'],
    [{ velocity: { buffer, offset: 2 } }, 'velocity.offset must be a multiple of 4'],
    [{ velocity: { buffer, offset: 120 } }, 'the size of the velocity buffer must be at least 132, not 128'],
    [{ velocity: buffer, yaw: { buffer, axes: 'xz' } }, 'unknown option "axes"'],
    [{ velocity: buffer, positions: buffer }, 'Did you mean "position"?'],
    [small, 'setBuffers: a character reads row 3'],
  ])
    expect(() => source.setBuffers(buffers)).toThrow(message);
  write(ids[3], { position: [1, 2, 3] });
  run(1);
  expect(await drawnAt(crowd, ids[3])).toEqual(near([1, 2, 3]));
  crowd.despawn(ids[3]);
  source.setBuffers(small);
  await expect(createMotionSource(buffer, small)).rejects.toThrow('the crowd must be one from createCrowd');
});

test('arguments of the wrong type throw only PhalanxErrors', async () => {
  const { crowd, source, buffer } = await sourceScene(gpu.device);
  const ids = [crowd.spawn()];
  const field = { buffer, stride: 32, offset: 0 };
  const buffers = { position: { ...field, axes: 'xz' }, velocity: buffer, yaw: field };
  const create = async (...given) => (await createMotionSource(...given)).destroy();
  const found = await rawErrors(create, [whole(crowd), { velocity: buffer }]);
  const calls = { setBuffers: [buffers], add: [ids, { row: [0] }], has: ids, remove: [ids] };
  for (const [method, args] of Object.entries(calls))
    found.push(...(await rawErrors((...given) => source[method](...given), args)));
  expect(found).toEqual([]);
});
