import { createEngine, explode, ragdoll } from 'phalanx-gpu';
import { describe, expect, onTestFinished, test } from 'vitest';
import { jsonOf, pack, unpack } from '../../src/control/snapshot/container.js';
import { useEngine } from '../support/engine.js';
import {
  farthestApart,
  jointPositions,
  ragdollCrowd,
  run,
  runUntilAsleep,
  sharedHumanoid,
  STEP,
} from './falling.js';

const gpu = useEngine();
const near = (numbers, digits) => numbers.map((part) => expect.closeTo(part, digits));

function listen(crowd) {
  const ids = [];
  crowd.ragdoll().on('asleep', ({ id }) => ids.push(id));
  return ids;
}

/** Two corpses and a walker. */
async function battlefield() {
  const crowd = await ragdollCrowd(gpu);
  const ids = crowd.spawnMany(3, { position: [0, 0, 0, 1e4, 0, 0, 5, 0, 5], yaw: [1, 2, 3] });
  crowd.play(ids, 'walk');
  gpu.engine.update(0.3);
  crowd.ragdoll().start(ids.subarray(0, 2), { velocity: [2, 1, 0, 0, 0, -2] });
  await runUntilAsleep(crowd, ids.subarray(0, 2));
  return { crowd, ids, corpses: ids.slice(0, 2) };
}

describe('a sleeping ragdoll', () => {
  test('comes back bit for bit and asleep, with no event, in its own engine and in a new one', async () => {
    const { crowd, ids, corpses } = await battlefield();
    const [lying, saved] = [await crowd.readJoints(corpses), gpu.engine.snapshot()];
    crowd.ragdoll().stop(ids[0]);
    crowd.ragdoll().start(ids.subarray(1), { velocity: [0, 5, 0] });
    run(gpu.engine, 0.2);

    const engine = await createEngine({ device: gpu.device });
    onTestFinished(() => engine.destroy());
    const fresh = await engine.createCrowd({ character: sharedHumanoid(), modifiers: [ragdoll()] });
    for (const each of [crowd, fresh]) {
      const events = listen(each);
      expect(each.engine.restore(saved)).toEqual([]);
      expect(each.engine.snapshot()).toEqual(saved);
      each.engine.pose();
      expect(await each.readJoints(corpses)).toEqual(lying);
      run(each.engine, 0.2);
      await each.engine.sync();
      expect(await each.readJoints(corpses)).toEqual(lying);
      expect(each.ragdoll().counts).toMatchObject({ awake: 0, asleep: 2 });
      expect([each.ragdoll().isDown(ids[2]), events]).toEqual([false, []]);
      expect(each.playing(ids[0]).time).toBeCloseTo(0.3);
    }

    fresh.ragdoll().start(ids[0], { velocity: [0, 4, 0] });
    run(engine, 0.2);
    await engine.sync();
    expect(fresh.position(ids[0])[1]).toBeGreaterThan(0.4);
  });

  test("one character's snapshot lays another down, and stands a corpse up", async () => {
    const { crowd, ids } = await battlefield();
    const [lying, standing] = [await crowd.readJoints(ids[0]), await jointPositions(crowd, ids[2])];
    const [corpse, walker] = [crowd.snapshot(ids[0]), crowd.snapshot(ids[2])];
    crowd.restore(corpse, ids[2]);
    crowd.restore(walker, ids[1]);
    gpu.engine.update(0);
    expect(await crowd.readJoints(ids[2])).toEqual(lying);
    expect(farthestApart(standing, await jointPositions(crowd, ids[1]))).toBeLessThan(1e-5);
    expect(Array.from(ids, (id) => crowd.ragdoll().isAsleep(id))).toEqual([true, false, true]);
    const { time } = crowd.playing(ids[1]);
    gpu.engine.update(0.01);
    expect(crowd.playing(ids[1]).time - time).toBeCloseTo(0.01, 4);
  });

  test('is refused by a crowd with other bodies or no ragdoll, unless it adapts', async () => {
    const { crowd, ids, corpses } = await battlefield();
    const saved = crowd.snapshot();
    const bodies = crowd.ragdoll().bodies.map(({ name }) => name);
    const other = await ragdollCrowd(gpu, { bodies: bodies.slice(0, -1) });
    const plain = await ragdollCrowd(gpu, {}, { modifiers: [] });
    const reset = (name) => ({ kind: 'modifier', name, ids: [...corpses] });
    for (const each of [other, plain]) expect(() => each.restore(saved)).toThrow(/"ragdoll pose".*adapt/);

    expect(plain.restore(saved, { adapt: true })).toEqual([reset('ragdoll pose'), reset('ragdoll')]);
    expect(other.restore(saved, { adapt: true })).toEqual([reset('ragdoll pose')]);
    gpu.engine.update(0.1);
    expect(plain.playing(ids[0]).time).toBeCloseTo(0.4);
    expect(other.ragdoll().counts).toMatchObject({ awake: 2, asleep: 0 });
  });

  test("fires 'asleep' after a restore only if the listeners had yet to hear of it when it was saved", async () => {
    const crowd = await ragdollCrowd(gpu);
    const ids = crowd.spawnMany(2);
    const standing = crowd.snapshot();
    const events = listen(crowd);
    let between;
    const stopListening = crowd.ragdoll().on('asleep', () => {
      between = crowd.snapshot();
      crowd.restore(standing);
    });
    crowd.ragdoll().start(ids, { velocity: [2, 0, 0] });
    for (let turn = 0; !between && turn < 20; turn++) {
      run(gpu.engine, 0.5);
      await gpu.engine.sync();
    }
    stopListening();
    gpu.engine.update(STEP);
    expect(events).toEqual([ids[0]]);
    crowd.restore(between);
    gpu.engine.update(STEP);
    expect(events).toEqual([...ids]);
  });
});

describe('an awake ragdoll', () => {
  test('comes back in its pose, and flies on as it would have', async () => {
    const crowd = await ragdollCrowd(gpu);
    const id = crowd.spawn({ position: [0, 9, 0], yaw: 1 });
    crowd.play(id, 'exercise');
    crowd.ragdoll().start(id, { velocity: [4, 3, 0], impulse: [0, 0, 20], joint: 'humanoid:Head' });
    run(gpu.engine, 0.4);
    await gpu.engine.sync();
    const [flying, velocity, saved] = [await jointPositions(crowd, id), crowd.velocity(id), crowd.snapshot()];
    const flyOn = async () => {
      run(gpu.engine, 0.5);
      await gpu.engine.sync();
      const [x, , z] = crowd.position(id);
      return [x, z, ...crowd.velocity(id)];
    };
    const expected = await flyOn();

    // The reports of these updates arrive after the restore.
    run(gpu.engine, 3 * STEP);
    crowd.restore(saved);
    expect(crowd.snapshot()).toEqual(saved);
    expect(crowd.velocity(id)).toEqual(velocity);
    await gpu.engine.sync();
    gpu.engine.pose();
    expect(farthestApart(flying, await jointPositions(crowd, id))).toBeLessThan(1e-5);
    gpu.engine.update(0);
    expect(farthestApart(flying, await jointPositions(crowd, id))).toBeLessThan(1e-4);
    expect(await flyOn()).toEqual(near(expected, 1));
  });

  test.each([0, 1])(
    'keeps its hits when it is saved %i updates after them, with no report',
    async (updates) => {
      const crowd = await ragdollCrowd(gpu, { gravity: 0 });
      const id = crowd.spawn({ position: [0, 5, 0] });
      crowd.setMotion(id, { velocity: [0, 0, 3] });
      crowd.ragdoll().start(id, { velocity: [1, 0, 0], impulse: [70, 0, 0], point: [0, 6, 0] });
      crowd.ragdoll().start(id, { velocity: [1, 0, 0], impulse: [0, 0, 70], joint: 'humanoid:Chest' });
      explode(gpu.engine, { position: [0, 0, 0], radius: 12 });
      run(gpu.engine, updates * STEP);
      const saved = crowd.snapshot();
      const velocityLater = async () => {
        run(gpu.engine, 0.1);
        await gpu.engine.sync();
        return crowd.velocity(id);
      };
      const expected = await velocityLater();
      expect(Math.min(...expected)).toBeGreaterThan(2.5);
      crowd.restore(saved);
      expect(await velocityLater()).toEqual(near(expected, 1));
    },
  );

  test('falls the same whether or not it is saved', async () => {
    const crowds = [await ragdollCrowd(gpu), await ragdollCrowd(gpu)];
    const ids = crowds.map((crowd) => crowd.spawn());
    crowds.forEach((crowd, i) => crowd.ragdoll().start(ids[i], { velocity: [3, 2, 0] }));
    for (let frame = 0; frame < 30; frame++) {
      crowds[0].snapshot();
      gpu.engine.update(STEP);
    }
    expect(await crowds[0].readJoints(ids[0])).toEqual(await crowds[1].readJoints(ids[1]));
  });
});

test('a corpse lies as it did after the crowd is rebuilt on its own device, with updates meanwhile', async () => {
  const { crowd, corpses } = await battlefield();
  const lying = await crowd.readJoints(corpses);
  let isDone = false;
  const recovering = gpu.engine.recover(gpu.device).finally(() => (isDone = true));
  for (let turn = 0; !isDone; turn++) {
    gpu.engine.update(0);
    await (turn % 20 ? null : new Promise((resolve) => setTimeout(resolve)));
  }
  await recovering;
  gpu.engine.pose();
  expect(await crowd.readJoints(corpses)).toEqual(lying);
});

test('damaged numbers give a finite pose', async () => {
  const { crowd, ids } = await battlefield();
  crowd.ragdoll().start(ids[1], { velocity: [1, 1, 1], impulse: [1, 1, 1], point: [0, 0, 0] });
  explode(gpu.engine, { position: [1e4, 0, 0], radius: 20 });
  const saved = crowd.snapshot();
  for (const value of [0, 1e-200, -7, 1e38]) {
    const { sections } = unpack(saved.slice());
    const { numbers } = sections[1];
    let at = 0;
    for (const { name, fields, choices, rows } of jsonOf(sections[1]).tables)
      for (let row = 0; row < rows; row++, at += fields.length)
        if (name.startsWith('ragdoll')) numbers.fill(value, at + (choices ? 2 : 1), at + fields.length);
    crowd.restore(pack(sections));
    run(gpu.engine, 0.1);
    await gpu.engine.sync();
    const read = [...(await crowd.readJoints(ids)), ...crowd.position(ids), ...crowd.velocity(ids)];
    expect([value, read.every(Number.isFinite)]).toEqual([value, true]);
  }
});
