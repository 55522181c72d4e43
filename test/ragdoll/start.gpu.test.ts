import { boneOverride, explode, lookAt, ragdoll, standOnGround } from 'phalanx-gpu';
import { Vector3 } from 'three';
import { describe, expect, test } from 'vitest';
import { useEngine } from '../support/engine.js';
import { farthestApart, jointPositions, ragdollCrowd, run, runUntilAsleep, STEP } from './falling.js';
import { DISGUISED_RIGS, fleshedHumanoid } from './fixtures.js';

const gpu = useEngine();
const HIPS = ['humanoid:Hips'];

describe('starting a ragdoll', () => {
  test.each(Object.entries(DISGUISED_RIGS))('moves no joint of a rig that is %s', async (_, rig) => {
    const modifiers = [
      lookAt({ joints: ['humanoid:Neck', 'humanoid:Head'], target: { position: [9, 3, 0] } }),
      ragdoll(),
    ];
    const crowd = await gpu.crowd({ character: fleshedHumanoid(rig), modifiers });
    const id = crowd.spawn({ position: [3, 5, -2], yaw: 2, scale: 1.3 / (rig.unit ?? 1) });
    crowd.play(id, 'exercise');
    gpu.engine.update(0.4);
    const [before, position] = [await jointPositions(crowd, id), crowd.position(id)];
    crowd.ragdoll().start(id);
    gpu.engine.update(0);
    await gpu.engine.sync();
    expect(crowd.ragdoll().isDown(id)).toBe(true);
    expect(farthestApart(before, await jointPositions(crowd, id))).toBeLessThan(1e-4);
    expect(crowd.position(id)).toEqual(position.map((part) => expect.closeTo(part, 4)));
  });

  test.each([2, 12])(
    'keeps the velocity of each limb, and of a character moved for %i frames',
    async (frames) => {
      const crowd = await ragdollCrowd(gpu, { gravity: 0 });
      const ids = crowd.spawnMany(2, { position: [0, 3, 0] });
      crowd.play(ids, 'walk');
      crowd.setMotion(ids, { velocity: [0, 0, 4] });
      run(gpu.engine, frames * STEP);
      const joints = crowd.ragdoll().bodies.map(({ name }) => name);
      const before = await jointPositions(crowd, ids[0], joints);
      crowd.ragdoll().start(ids[0]);
      gpu.engine.update(STEP);
      const [fallen, walker] = await Promise.all(Array.from(ids, (id) => jointPositions(crowd, id, joints)));
      expect(farthestApart(before, walker)).toBeGreaterThan(4.5 * STEP);
      expect(farthestApart(fallen, walker)).toBeLessThan(0.5 * STEP);
    },
  );

  test('works for a character that no camera sees, and leaves its neighbours as they were', async () => {
    const [crowd, plain] = [await ragdollCrowd(gpu), await ragdollCrowd(gpu, {}, { modifiers: [] })];
    const [ids, plainIds] = [crowd, plain].map((each) => each.spawnMany(3));
    crowd.play(ids, 'walk');
    plain.play(plainIds, 'walk');
    crowd.setVisible(ids[1], false);
    gpu.engine.update(0.3);
    crowd.ragdoll().start(ids[1], { velocity: [2, 0, 0] });
    await runUntilAsleep(crowd, ids[1]);
    for (const joint of await jointPositions(crowd, ids[1], ['humanoid:Hips', 'humanoid:Head']))
      expect(joint.y).toBeLessThan(0.45);
    for (const i of [0, 2])
      expect(await crowd.readJoints(ids[i])).toEqual(await plain.readJoints(plainIds[i]));
  });

  test('gives the same fall at any frame rate, with even motion between steps', async () => {
    const crowd = await ragdollCrowd(gpu);
    const fall = async (rate) => {
      const id = crowd.spawn({ position: [0, 4, 0] });
      crowd.ragdoll().start(id, { velocity: [6, 0, 0] });
      const xs = [];
      for (let frame = 0; frame < rate / 4; frame++) {
        gpu.engine.update(1 / rate);
        xs.push((await jointPositions(crowd, id, HIPS))[0].x);
      }
      for (let i = 1; i < xs.length; i++) expect((xs[i] - xs[i - 1]) * rate).toBeCloseTo(6, 0);
      return jointPositions(crowd, id);
    };
    expect(farthestApart(await fall(20), await fall(144))).toBeLessThan(1e-3);
  });

  test('from a listener, begins at the end of that update', async () => {
    const crowd = await ragdollCrowd(gpu);
    const ids = crowd.spawnMany(2, { position: [0, 3, 0] });
    crowd.play(ids, 'walk', { loop: 'none' });
    crowd.on('finished', () => crowd.ragdoll().start(ids[0], { velocity: [5, 0, 0] }));
    gpu.engine.update(1.05);
    expect(crowd.ragdoll().isDown(ids[0])).toBe(true);
    expect(
      farthestApart(await jointPositions(crowd, ids[0]), await jointPositions(crowd, ids[1])),
    ).toBeLessThan(1e-4);
  });

  test('a modifier after the ragdoll works on its pose, and is not applied twice', async () => {
    const head = () => boneOverride({ joint: 'humanoid:Head' });
    const crowds = [];
    for (const modifiers of [[ragdoll()], [ragdoll(), head()]])
      crowds.push(await ragdollCrowd(gpu, {}, { modifiers }));
    const ids = crowds.map((crowd) => crowd.spawnMany(2));
    crowds.forEach((crowd, i) => crowd.ragdoll().start(ids[i][0], { velocity: [1, 1, 2] }));
    run(gpu.engine, 0.4);
    const read = (which) => Promise.all(crowds.map((crowd, i) => jointPositions(crowd, ids[i][which])));
    for (const which of [0, 1]) expect(farthestApart(...(await read(which)))).toBeLessThan(1e-3);
    // The walker now gets the scratch memory that the ragdoll had.
    crowds.forEach((crowd, i) => crowd.despawn(ids[i][0]));
    gpu.engine.update(0);
    expect(farthestApart(...(await read(1)))).toBeLessThan(1e-4);
  });
});

describe("a ragdoll's transform", () => {
  test('follows the body, is handed back when it sleeps, and then moves it', async () => {
    const crowd = await ragdollCrowd(gpu);
    const id = crowd.spawn({ position: [1e5, 0, 0] });
    const events = [];
    crowd.ragdoll().on('asleep', (event) => events.push(event));
    crowd.ragdoll().start(id, { velocity: [12, 6, 0] });
    run(gpu.engine, 0.5);
    await gpu.engine.sync();
    expect(crowd.velocity(id)).toEqual([12, 6 - 9.81 / 2, 0].map((part) => expect.closeTo(part, 0)));
    expect(crowd.position(id)[0] - 1e5).toBeCloseTo(6, 0);

    await runUntilAsleep(crowd, id, 10);
    expect(events).toEqual([{ type: 'asleep', crowd, id }]);
    expect(crowd.velocity(id)).toEqual([0, 0, 0]);
    const [hips] = await jointPositions(crowd, id, HIPS);
    expect(hips.distanceTo(new Vector3(...crowd.position(id)))).toBeLessThan(0.5);
    expect(crowd.position(id)[1]).toBeCloseTo(0, 1);

    const lying = await jointPositions(crowd, id, undefined, 'model');
    crowd.setTransform(id, { position: [0, -0.1, 7] });
    gpu.engine.update(1);
    expect(farthestApart(lying, await jointPositions(crowd, id, undefined, 'model'))).toBeLessThan(1e-5);
    expect((await jointPositions(crowd, id, HIPS))[0].z).toBeCloseTo(7, 0);
  });

  test('ignores setMotion in mid-fall, but a teleport takes the fall along', async () => {
    const crowd = await ragdollCrowd(gpu, { gravity: 0 });
    const id = crowd.spawn({ position: [0, 5, 0] });
    crowd.ragdoll().start(id, { velocity: [2, 0, 0] });
    for (let frame = 0; frame < 30; frame++) {
      gpu.engine.update(STEP);
      crowd.setMotion(id, { position: [0, 0, 50], velocity: [0, 0, 9] });
    }
    await gpu.engine.sync();
    expect(crowd.position(id)).toEqual([1, 5, 0].map((part) => expect.closeTo(part, 0)));
    crowd.teleport(id, { position: [20, 5, 20] });
    run(gpu.engine, 0.5);
    const [hips] = await jointPositions(crowd, id, HIPS);
    expect([hips.x, hips.z]).toEqual([expect.closeTo(21, 0), expect.closeTo(20, 0)]);
  });

  test('takes no part in a setMotion for the whole crowd, which gives the others their own values', async () => {
    const crowd = await ragdollCrowd(gpu);
    const ids = crowd.spawnMany(4);
    crowd.ragdoll().start([ids[0], ids[2]], { velocity: [0, 0, 2] });
    await runUntilAsleep(crowd, [ids[0], ids[2]]);
    const lying = crowd.position(ids[0]);
    const position = [1, 0, 0, 2, 0, 0, 3, 0, 0, 4, 0, 0];
    crowd.setMotion(ids, { position, velocity: [0, 0, 1], yaw: [0.1, 0.2, 0.3, 0.4], turnRate: 100 });
    gpu.engine.update(1);
    const near = (numbers) => numbers.map((part) => expect.closeTo(part, 4));
    expect(crowd.position(ids)).toEqual(near([...lying, 2, 0, 1, ...lying, 4, 0, 1]));
    expect(crowd.yaw(ids)).toEqual(near([0, 0.2, 0, 0.4]));
  });

  test('is not put back on the ground by standOnGround', async () => {
    const ground = { heights: [2, 2, 2, 2], columns: 2, cellSize: 10 };
    const crowd = await ragdollCrowd(
      gpu,
      {},
      { modifiers: [standOnGround({ ground }), ragdoll({ ground })] },
    );
    const id = crowd.spawn();
    gpu.engine.update(0);
    const [standing] = await jointPositions(crowd, id, HIPS);
    crowd.ragdoll().start(id, { velocity: [0, 9.81, 0] });
    run(gpu.engine, 1);
    expect((await jointPositions(crowd, id, HIPS))[0].y - standing.y).toBeCloseTo(9.81 / 2, 0);
  });

  test('stop gives the character back to its animation, where it lies', async () => {
    const crowd = await ragdollCrowd(gpu);
    const id = crowd.spawn();
    crowd.play(id, 'walk');
    gpu.engine.update(0.25);
    const standing = await jointPositions(crowd, id, undefined, 'model');
    crowd.ragdoll().start(id, { velocity: [3, 0, 0] });
    await runUntilAsleep(crowd, id);
    expect(crowd.playing(id).time).toBeCloseTo(0.25);
    crowd.ragdoll().stop(id);
    gpu.engine.update(0);
    expect(farthestApart(standing, await jointPositions(crowd, id, undefined, 'model'))).toBeLessThan(1e-5);
    expect(crowd.position(id)[0]).toBeGreaterThan(0.5);
    gpu.engine.update(0.25);
    expect(crowd.playing(id).time).toBeCloseTo(0.5);
  });
});

describe('sleeping and waking', () => {
  test('an impulse wakes a ragdoll from the pose in which it lies', async () => {
    const crowd = await ragdollCrowd(gpu);
    const id = crowd.spawn();
    crowd.ragdoll().start(id, { velocity: [0, 0, 2] });
    await runUntilAsleep(crowd, id);
    const lying = await jointPositions(crowd, id);
    crowd.ragdoll().start(id, { impulse: [0, 300, 0], joint: 'humanoid:Chest' });
    expect(crowd.ragdoll().isAsleep(id)).toBe(false);
    gpu.engine.update(0);
    expect(farthestApart(lying, await jointPositions(crowd, id))).toBeLessThan(1e-4);
    run(gpu.engine, 0.3);
    expect(farthestApart(lying, await jointPositions(crowd, id))).toBeGreaterThan(0.5);
    await runUntilAsleep(crowd, id);
  });

  test('fires no event for one that is stopped or woken before the listeners are called', async () => {
    const crowd = await ragdollCrowd(gpu);
    const ragdolls = crowd.ragdoll();
    const [left, stopped, woken] = crowd.spawnMany(3);
    const events = [];
    ragdolls.on('asleep', ({ id }) => events.push(id));
    ragdolls.start([left, stopped, woken], { velocity: [0, 0, 2] });
    // Unlike `engine.sync`, a readback calls no listeners.
    for (let frame = 0; frame < 60 && ragdolls.counts.awake > 0; frame++) {
      gpu.engine.update(0.1);
      await crowd.readJoints(left);
    }
    await crowd.readJoints(left);
    expect([ragdolls.counts.asleep, events]).toEqual([3, []]);
    ragdolls.stop(stopped);
    ragdolls.start(woken);
    gpu.engine.update(STEP);
    expect(events).toEqual([left]);
  });

  test('past maxAwake, the oldest is put to sleep where it is, and counted', async () => {
    const crowd = await ragdollCrowd(gpu, { maxAwake: 2 });
    const ragdolls = crowd.ragdoll();
    const ids = crowd.spawnMany(6, { position: [0, 20, 0] });
    for (const id of ids.subarray(0, 2)) {
      ragdolls.start(id);
      run(gpu.engine, 0.25);
    }
    const oldest = await jointPositions(crowd, ids[0]);
    ragdolls.start(ids[2]);
    run(gpu.engine, 0.25);
    expect(Array.from(ids.subarray(0, 3), (id) => ragdolls.isAsleep(id))).toEqual([true, false, false]);
    await gpu.engine.sync();
    gpu.engine.update(STEP);
    expect(farthestApart(oldest, await jointPositions(crowd, ids[0]))).toBeLessThan(1e-4);
    expect(ragdolls.counts).toEqual({ awake: 2, asleep: 1, evicted: 1 });

    ragdolls.start(ids.subarray(3));
    run(gpu.engine, 0.25);
    await gpu.engine.sync();
    expect(ragdolls.counts).toEqual({ awake: 2, asleep: 4, evicted: 4 });
    expect(crowd.position(ids[3])).toEqual([0, 20, 0]);
    expect(crowd.position(ids[5])[1]).toBeLessThan(19.8);
  });

  test('a despawned ragdoll leaves nothing to the next character of its slot, and no memory', async () => {
    const crowd = await ragdollCrowd(gpu);
    const ids = crowd.spawnMany(300);
    crowd.ragdoll().start(ids[0]);
    gpu.engine.update(STEP);
    crowd.ragdoll().stop(ids[0]);
    run(gpu.engine, 2 * STEP);
    const standing = await jointPositions(crowd, ids[1]);
    const bytes = async () => {
      for (let frame = 0; frame < 3; frame++) gpu.engine.update(STEP);
      await gpu.engine.sync();
      return (await gpu.engine.readStats()).memory.total;
    };
    const before = await bytes();
    crowd.ragdoll().start(ids, { velocity: [3, 0, 0] });
    run(gpu.engine, 2 * STEP);
    crowd.despawn(ids);
    const next = crowd.spawnMany(300);
    expect(await bytes()).toBeLessThan(before + 300 * 200);
    expect(crowd.ragdoll().counts).toEqual({ awake: 0, asleep: 0, evicted: 0 });
    expect(farthestApart(standing, await jointPositions(crowd, next[7]))).toBe(0);
  });
});

test('an engine that advances without posing does not pile up the buffers of past falls', async () => {
  const crowd = await ragdollCrowd(gpu);
  const ids = crowd.spawnMany(50);
  const bytesAfterFalls = async (count) => {
    for (let fall = 0; fall < count; fall++) {
      crowd.ragdoll().start(ids);
      gpu.engine.advance(STEP);
      crowd.ragdoll().stop(ids);
      gpu.engine.advance(STEP);
      await gpu.engine.sync();
    }
    return (await gpu.engine.readStats()).memory.total;
  };
  const before = await bytesAfterFalls(2);
  expect(await bytesAfterFalls(5)).toBeLessThanOrEqual(before);
});

describe('explode', () => {
  test('throws everyone within its radius away from it, in all crowds that have ragdolls', async () => {
    const crowds = [
      await ragdollCrowd(gpu),
      await ragdollCrowd(gpu),
      await ragdollCrowd(gpu, {}, { modifiers: [] }),
    ];
    const ids = crowds.map((crowd, i) => crowd.spawnMany(3, { position: [1, 0, i, -3, 0, i, 9, 0, i] }));
    const thrown = explode(gpu.engine, { position: [0, 0, 0], radius: 6, speed: 12 });
    expect(thrown.map(({ crowd, ids }) => [crowds.indexOf(crowd), [...ids].sort()])).toEqual(
      [0, 1].map((i) => [i, [ids[i][0], ids[i][1]].sort()]),
    );
    run(gpu.engine, 0.1);
    await gpu.engine.sync();
    const [near, far, outside] = Array.from(ids[0], (id) => new Vector3(...crowds[0].velocity(id)));
    expect(near.x).toBeGreaterThan(3);
    expect(near.y).toBeGreaterThan(3);
    expect(far.x).toBeLessThan(-3);
    expect(far.length()).toBeLessThan(near.length());
    expect(outside.length()).toBe(0);
    run(gpu.engine, 0.3);
    const [hips, head] = await jointPositions(crowds[0], ids[0][1], ['humanoid:Hips', 'humanoid:Head']);
    expect(head.sub(hips).angleTo(new Vector3(0, 1, 0))).toBeGreaterThan(0.7);
  });
});

describe('bad input', () => {
  test('is refused by name, and starts nobody', async () => {
    const crowd = await ragdollCrowd(gpu);
    const ragdolls = crowd.ragdoll();
    const ids = crowd.spawnMany(2);
    expect(() => ragdolls.start(ids, { velocity: [0, 0, 0, 0, NaN, 0] })).toThrow(/velocity\[4\].*NaN/);
    expect(() => ragdolls.start(ids, { impulse: [1, 0, 0], joint: 'Hed' })).toThrow(/start.*"Hed"/);
    expect(() => ragdolls.start(ids, { point: [1, 0, 0] })).toThrow(/impulse.*when point is given/);
    expect(() => ragdolls.start(ids, { velocty: [1, 0, 0] })).toThrow(/velocity/);
    expect(() => ragdolls.start([ids[0], 12345])).toThrow(/12345/);
    expect(() => explode(gpu.engine, { position: [0, 0, 0], radius: NaN })).toThrow(/radius/);
    expect(() => crowd.modifier('ragdoll')).toThrow(/use crowd.ragdoll\(\)/);
    expect(ragdolls.counts.awake).toBe(0);
    const plain = await ragdollCrowd(gpu, {}, { modifiers: [] });
    expect(() => plain.ragdoll()).toThrow(/add ragdoll\(\)/);
    await expect(ragdollCrowd(gpu, {}, { modifiers: [ragdoll(), ragdoll()] })).rejects.toThrow(/only one/);
    await expect(ragdollCrowd(gpu, { maxAwake: 0 })).rejects.toThrow(/maxAwake/);
  });
});
