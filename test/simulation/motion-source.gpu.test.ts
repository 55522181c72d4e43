// A motion source is judged by the feet, and by a twin that `setMotion` moves.
import { clip, createCharacter, createMotionSource, stateMachine } from 'phalanx-gpu';
import { expect, test } from 'vitest';
import { near } from '../import/support/posed.js';
import { DT, FEET, move, slide } from '../locomotion/walking.js';
import { gait } from '../root-motion/walker.js';
import { useDevice } from '../support/device.js';
import { jointPosition, maxDifference } from '../support/numbers.js';
import { seededRandom } from '../support/random.js';
import { character, drawnAt, fieldsOf, sourceScene, twins } from './sources.js';

/** Metres, or about radians. */
const SAME_POSE = 1e-3;
/** The same, between the GPU's pose and the CPU's. It allows for the packing of clips. */
const SAME_AS_CPU_POSE = 3e-3;
/** Metres per second. */
const PLANTED = 0.02;

const gpu = useDevice();
const turns = ['turnLeft', 'turnRight'];
const walking = () => ({ velocity: [0.9, 0, 1.2] });

async function expectLikeTwins(crowd, { ids, twinIds }, message) {
  const [actual, expected] = await Promise.all([crowd.readJoints(ids), crowd.readJoints(twinIds)]);
  expect(maxDifference(actual, expected), message).toBeLessThan(SAME_POSE);
}

/** A user's kernel: row `i` curves onto a heading of `i` radians, at `0.5 + i` m/s. */
const WALKERS = `
  struct Walker { position: vec3f, angle: f32, velocity: vec3f }
  @group(0) @binding(0) var<storage, read_write> walkers: array<Walker>;
  @compute @workgroup_size(1)
  fn main(@builtin(global_invocation_id) id: vec3u) {
    let speed = 0.5 + f32(id.x);
    var walker = walkers[id.x];
    walker.angle = min(walker.angle + 0.1, f32(id.x));
    walker.velocity = speed * vec3f(sin(walker.angle), 0, cos(walker.angle));
    walker.position += walker.velocity * ${DT};
    walkers[id.x] = walker;
  }`;

test("feet stay planted on the paths of a user's kernel, with no upload per character", async () => {
  const { device } = gpu;
  const { engine, crowd, source, buffer } = await sourceScene(device, {
    rows: 500,
  });
  const { position, velocity } = fieldsOf(buffer);
  source.setBuffers({ position, velocity });
  const module = device.createShaderModule({ code: WALKERS });
  const pipeline = device.createComputePipeline({ layout: 'auto', compute: { module } });
  const layout = pipeline.getBindGroupLayout(0);
  const group = device.createBindGroup({ layout, entries: [{ binding: 0, resource: { buffer } }] });
  const ids = crowd.spawnMany(500);
  source.add(ids);
  const frame = (update) => {
    const encoder = device.createCommandEncoder();
    const pass = encoder.beginComputePass();
    pass.setPipeline(pipeline);
    pass.setBindGroup(0, group);
    pass.dispatchWorkgroups(3);
    pass.end();
    device.queue.submit([encoder.finish()]);
    engine[update](DT);
  };
  for (let i = 0; i < 60; i++) frame('advance');
  frame('update');
  await engine.sync();
  const { memory } = engine.frameLoop.context;
  const before = memory.bytesUploaded;
  frame('update');
  // What is left is a few uniforms: less than the smallest row for each character.
  expect(memory.bytesUploaded - before).toBeLessThan(ids.length * 8);
  expect(crowd.controller.counts).toMatchObject({ evaluated: 0, ticked: 0 });

  crowd.despawn(ids.subarray(3));
  const reads = Array.from({ length: 100 }, () => {
    frame('update');
    return crowd.readJoints(ids.subarray(0, 3), { joints: FEET });
  });
  const frames = await Promise.all(reads);
  for (const index of [0, 1, 2]) {
    const feet = frames.map((joints) => [0, 1].map((foot) => jointPosition(joints, index * 2 + foot)));
    expect(slide(feet), `row ${index}`).toBeLessThan(PLANTED);
  }
});

const GRAPHS = {
  'no graph': undefined,
  'strafes, turns and a random start': move({ turns, randomStart: true }),
  'a slow turn and a long half-life': move({ gaits: ['left'], turnRate: 2, halfLife: 0.2, lean: 2 }),
  'two nodes that fade': stateMachine({
    states: { free: move({ turns }), sneak: move({ gaits: ['walk', 'back'] }), stand: clip('idle') },
    transitions: ['free', 'sneak', 'stand'].map((to) => ({ from: '*', to, fade: 0.4 })),
  }),
};

test.each(Object.keys(GRAPHS))('with %s, the pose is the one that setMotion gives', async (name) => {
  const random = seededRandom(name.length);
  const scene = await sourceScene(gpu.device, { graph: GRAPHS[name], engineOptions: { pageBytes: 8192 } });
  const { engine, crowd, source } = scene;
  const pairs = twins(scene, 8, { scale: 0.8, yaw: 1 });
  const { ids, twinIds, step } = pairs;
  crowd.setMotion([ids[0], twinIds[0]], { turnRate: Infinity });
  source.add(ids);
  for (let round = 0; round < 8; round++) {
    const motions = ids.map(() => {
      const [speed, heading] = [Math.max(random() * 4 - 1, 0), random() * 7];
      const velocity = [speed * Math.sin(heading), speed / 9, speed * Math.cos(heading)];
      return { velocity, yaw: random() < 0.4 ? random() * 20 - 10 : undefined };
    });
    if (name === 'two nodes that fade')
      crowd.travel(crowd.ids(), ['sneak', 'free', 'stand', 'free'][round % 4]);
    crowd.setSpeed([ids[1], twinIds[1]], round === 4 ? 0 : 1);
    const dt = [1 / 144, DT, 1 / 15][round % 3];
    for (let frame = 0; frame < (round % 3 === 2 ? 25 : 9); frame++) step((index) => motions[index], dt);
    await expectLikeTwins(crowd, pairs, `round ${round}`);

    await engine.sync();
    for (const read of ['position', 'rotation', 'velocity'])
      expect(
        maxDifference(crowd[read](ids).map(Math.abs), crowd[read](twinIds).map(Math.abs)),
        read,
      ).toBeLessThan(SAME_POSE);
    const computed = ids.flatMap((id) =>
      character.skeleton.names.flatMap((joint) => crowd.jointMatrix(id, joint)),
    );
    expect(maxDifference(await crowd.readJoints(ids), computed)).toBeLessThan(SAME_AS_CPU_POSE);
  }
});

test('a character is drawn where its row says in every frame at 144 Hz, and in an update of no time', async () => {
  const { engine, crowd, source, write } = await sourceScene(gpu.device);
  const id = crowd.spawn();
  source.add(id);
  const expected = Array.from({ length: 12 }, (_, frame) => [frame ** 2 / 100, 1, -frame / 50]);
  const drawn = expected.map((position, frame) => {
    write(id, { position, velocity: [1, 0, 0] });
    engine.update(frame % 6 === 0 ? 0 : 1 / 144);
    return drawnAt(crowd, id);
  });
  expect((await Promise.all(drawn)).flat()).toEqual(near(expected.flat()));
});

test('neither handover breaks the stride, of a sleeper or with a mirror that is out of date', async () => {
  const scene = await sourceScene(gpu.device);
  const { engine, crowd, source, run } = scene;
  const pairs = twins(scene, 2);
  const { ids, step } = pairs;
  const motionOf = (index) => ({ velocity: [1.5, 0, 1], yaw: index === 0 ? undefined : 2 });
  for (const [index, { id, twin }] of pairs.pairs.entries()) crowd.setMotion([id, twin], motionOf(index));
  run(50, DT * 4);
  for (const pair of pairs.pairs) pair.position = crowd.position(pair.id);
  source.add(ids);
  step(motionOf);
  await expectLikeTwins(crowd, pairs, 'taken over');

  // No report arrives within one task, so the mirror knows nothing of the new speed.
  const faster = (index) => ({ ...motionOf(index), velocity: [-1, 0, 2.5] });
  for (let frame = 0; frame < 30; frame++) step(faster, DT * 4);
  const removed = source.remove(ids);
  expect([source.count, source.has(ids[0])]).toEqual([0, false]);
  run(3);
  const meanwhile = expectLikeTwins(crowd, pairs, 'on the way back');
  await Promise.all([removed, meanwhile]);
  engine.update(0);
  await expectLikeTwins(crowd, pairs, 'handed back');
  run(20);
  await expectLikeTwins(crowd, pairs, 'on the CPU');
});

test('footsteps come late, but each once and with its own time, through stops and handovers', async () => {
  const scene = await sourceScene(gpu.device);
  const { engine, crowd, source } = scene;
  const { pairs, step } = twins(scene, 1);
  const [pair] = pairs;
  const heard = { [pair.id]: [], [pair.twin]: [] };
  crowd.on('event', 'footstep', ({ id, payload, time }) => heard[id].push({ foot: payload.foot, time }));
  const go = async (speed, frames) => {
    for (let frame = 0; frame < frames; frame++) {
      step(() => ({ velocity: [0, 0, speed] }), DT * 2);
      if (frame % 3 === 2) await engine.sync();
    }
  };
  pair.isOnCpu = true;
  await go(1, 30);
  source.add(pair.id);
  for (const speed of [1, 3, 0, 2]) await go(speed, 45);
  await source.remove(pair.id);
  await go(2, 30);
  expect(heard[pair.twin].length).toBeGreaterThan(12);
  expect(heard[pair.id]).toEqual(
    heard[pair.twin].map(({ foot, time }) => ({ foot, time: expect.closeTo(time, 1) })),
  );
});

test('a game that starts to listen late hears no old footsteps', async () => {
  const { engine, crowd, source, write, run } = await sourceScene(gpu.device);
  const id = crowd.spawn();
  write(id, { velocity: [0, 0, 1] });
  source.add(id);
  run(50, 0.1);
  await engine.sync();
  const times = [];
  crowd.on('event', 'footstep', ({ time }) => times.push(time));
  run(22, 0.1);
  await engine.sync();
  run(1);
  // Two strides of 1.1 s have four steps, and the one that is nearest to the start may come as well.
  expect([4, 5]).toContain(times.length);
  expect(Math.min(...times)).toBeGreaterThan(4.99);
});

test('groundSpeed() follows the buffer', async () => {
  const graph = stateMachine({
    states: { stand: clip('idle'), go: move() },
    transitions: [
      { from: 'stand', to: 'go', when: 'groundSpeed() > 0.5' },
      { from: 'go', to: 'stand', when: 'groundSpeed() < 0.2' },
    ],
  });
  const { engine, crowd, source, write, run } = await sourceScene(gpu.device, { graph });
  const id = crowd.spawn();
  source.add(id);
  const states = [];
  for (const speed of [0.4, 1, 0.3, 0]) {
    write(id, { velocity: [speed, 0, 0] });
    run(2);
    await engine.sync();
    states.push([crowd.state(id), source.has(id)]);
  }
  expect(states).toEqual(['stand', 'go', 'go', 'stand'].map((state) => [state, true]));
});

test.each([0, 30])('own clips set the walk from frame 20 for one, and from %d for another', async (start) => {
  const scene = await sourceScene(gpu.device);
  const { crowd, source } = scene;
  const pairs = twins(scene, 2);
  const shortSteps = createCharacter({
    skeleton: character.skeleton,
    clips: [gait({ name: 'walk', velocity: [0, 0.6], stride: 0.8 })],
  }).clips;
  for (let frame = 0; frame < 40; frame++) {
    if (frame === start) crowd.setClips([pairs.ids[0], pairs.twinIds[0]], shortSteps, { fade: 0 });
    if (frame === 0) source.add(pairs.ids);
    if (frame === 20) crowd.setClips([pairs.ids[1], pairs.twinIds[1]], shortSteps, { fade: 0 });
    pairs.step(walking);
  }
  await expectLikeTwins(crowd, pairs);
});

test('a snapshot after sync holds the place, the velocity and the stride, and the CPU goes on from it', async () => {
  const scene = await sourceScene(gpu.device);
  const { engine, crowd, source, run } = scene;
  const pairs = twins(scene, 2);
  source.add(pairs.ids);
  for (let frame = 0; frame < 25; frame++)
    pairs.step((index) => ({ ...walking(), yaw: index ? 2 : undefined }));
  await engine.sync();
  const saved = engine.snapshot();
  run(10);
  engine.restore(saved);
  expect(source.count).toBe(0);
  run(15);
  await engine.sync();
  await expectLikeTwins(crowd, pairs);
});

test('a character that is saved or handed back as it stops still comes to rest', async () => {
  const { crowd, source, write, run } = await sourceScene(gpu.device);
  const ids = [...crowd.spawnMany(2)];
  source.add(ids);
  for (const speed of [2, 0]) {
    for (const id of ids) write(id, { velocity: [0, 0, speed] });
    run(3);
  }
  await source.remove(ids[0]);
  expect(crowd.activeClips(ids[1]).length).toBeGreaterThan(1);
  crowd.restore(crowd.snapshot(ids[1]), ids[1]);
  run(30, 0.1);
  expect(ids.flatMap((id) => crowd.activeClips(id))).toMatchObject([{ clip: 'idle' }, { clip: 'idle' }]);
});

test('root motion does not move a character while its source does, and goes on from there afterwards', async () => {
  const { engine, crowd, source, write, run } = await sourceScene(gpu.device, {
    graph: undefined,
    rootMotion: true,
  });
  const id = crowd.spawn();
  crowd.play(id, 'run');
  write(id, { position: [5, 0, 0] });
  source.add(id);
  run(30);
  await engine.sync();
  expect([crowd.position(id), await drawnAt(crowd, id)].flat()).toEqual(near([5, 0, 0, 5, 0, 0]));
  await source.remove(id);
  run(30);
  expect([crowd.position(id), await drawnAt(crowd, id)].flat()).toEqual(near([5, 0, 1.5, 5, 0, 1.5]));
});

test('after a lost device characters stand until there are new buffers, and then walk on', async () => {
  const device = await (await navigator.gpu.requestAdapter()).requestDevice();
  const lost = Promise.withResolvers();
  const scene = await sourceScene(device, { engineOptions: { onDeviceLost: lost.resolve } });
  const { engine, crowd, source, write, run } = scene;
  const [id, leaver] = crowd.spawnMany(2);
  source.add([id, leaver]);
  for (const each of [id, leaver]) write(each, { position: [1, 0, 2], velocity: [0, 0, 1] });
  run(5);
  await engine.sync();
  device.destroy();
  await lost.promise;
  run(30);
  await source.remove(leaver);
  expect(crowd.position([id, leaver])).toEqual(near([1, 0, 2.5, 1, 0, 2.5]));

  await engine.recover(gpu.device);
  run(30);
  expect([await drawnAt(crowd, id), await drawnAt(crowd, leaver)].flat()).toEqual(near([1, 0, 2.5, 1, 0, 3]));
  const other = await sourceScene(gpu.device);
  other.write(other.crowd.spawn(), { velocity: [0, 0, 1] });
  source.setBuffers({ velocity: fieldsOf(other.buffer).velocity });
  run(60);
  await engine.sync();
  expect(crowd.position(id)).toEqual(near([1, 0, 3.5]));
  expect(crowd.activeClips(id)[0]).toMatchObject({ clip: 'walk', weight: expect.closeTo(1, 2) });
  await expect(createMotionSource(crowd, null)).resolves.toMatchObject({ count: 0 });
});
