// Bad input, despawns, long steps and lost devices.
import { createAgents } from 'phalanx-gpu/agents';
import { expect, test } from 'vitest';
import { stick } from '../crowd/fixtures.js';
import { useDevice } from '../support/device.js';
import { agentScene, STEP } from './scene.js';

const gpu = useDevice();

const inRows = (count, z = 0) =>
  Array.from({ length: count }, (_, i) => [(i % 100) * 2, 0, Math.floor(i / 100) * 2 + z]).flat();

test('bad input names its cause and changes nothing', async () => {
  const { engine, crowd, agents, walkers } = await agentScene(gpu);
  const stranger = await engine.createCrowd({ character: stick() });
  const ids = crowd.spawnMany(2);
  const before = engine.snapshot();
  for (const [call, message] of [
    [() => walkers.moveTo(ids, [1, 0, 1, 2, NaN, 2]), 'moveTo: goals[4] must be a finite number, not NaN.'],
    [() => walkers.moveTo(ids, [1, 2]), 'moveTo: goals must be 3 numbers, or 6, not [1, 2].'],
    [() => walkers.moveTo(ids), 'moveTo: goals must be 3 numbers, or 6, not undefined.'],
    [() => walkers.moveTo(ids, [1e6, 0, 0]), 'from -250000 to 250000, not 1000000'],
    [() => walkers.moveTo(ids, [0, 0, 0], { yaw: [0, NaN] }), 'moveTo: yaw must be a finite number'],
    [() => walkers.moveTo(ids, [0, 0, 0], { heading: 1 }), 'unknown option "heading"'],
    [() => walkers.moveTo([ids[0], 12345], [0, 0, 0]), '12345'],
    [() => walkers.flee(ids, [0, 0, 0], { distance: -1 }), 'flee: distance must be'],
    [() => walkers.setVelocity(ids, [Infinity, 0, 0]), 'setVelocity: velocities[0] must be'],
    [() => walkers.push(ids, [0, 0, 1000]), 'from -65 to 65'],
    [
      () => walkers.follow(ids, stranger, 1),
      'follow: the crowd must be one that has been given to agents.add',
    ],
    [() => walkers.chase(ids[0], crowd, ids), 'chase: the targets must be one id'],
    [
      () => walkers.set(ids, { speed: 2, radius: [0.3, -1] }),
      'set: radius must be a finite number from 0 to 10',
    ],
    [() => walkers.set(ids, { team: 1.5 }), 'set: team must be a whole number'],
    [() => walkers.on('arived', () => {}), "on: the type must be one of 'arrived', 'blocked'"],
    [() => agents.add(stranger, { raduis: 1 }), 'Did you mean "radius"?'],
    [() => agents.add(stranger, { speed: '2' }), 'add: speed must be a finite number'],
    [() => agents.add({}), "add: the crowd must be one from this engine's createCrowd"],
  ])
    expect(call).toThrow(message);
  expect(engine.snapshot()).toEqual(before);
  await expect(createAgents(crowd)).rejects.toThrow('the engine must be one from createEngine');
  await expect(createAgents(engine, { navigation: Promise.resolve() })).rejects.toThrow('the awaited result');
});

test('more events than fit one report all come, once each and in order, on every page', async () => {
  const { engine, crowd, walkers, events } = await agentScene(gpu, { engine: { pageBytes: 2 ** 19 } });
  const ids = crowd.spawnMany(9000, { position: inRows(9000) });
  walkers.moveTo(ids, inRows(9000));
  engine.advance(STEP);
  await engine.sync();
  expect(events.map(([, id]) => id)).toEqual([...ids]);
  engine.advance(STEP);
  await engine.sync();
  expect(events.length).toBe(9000);
});

test('no late event reaches a reused slot, or a newer order', async () => {
  const { engine, crowd, walkers, events, run } = await agentScene(gpu);
  const [despawned, redirected, kept] = crowd.spawnMany(3, { position: inRows(3) });
  walkers.moveTo([despawned, redirected, kept], inRows(3));
  engine.advance(STEP);
  crowd.despawn(despawned);
  const heir = crowd.spawn({ position: [0, 0, 30] });
  walkers.moveTo([heir, redirected], [0, 0, 90]);
  await run(0.5);
  expect([crowd.slot(heir), events]).toEqual([0, [['arrived', kept]]]);
});

test('a listener may despawn, give orders, throw or destroy everything', async () => {
  const { engine, crowd, agents, walkers, events, run } = await agentScene(gpu);
  const ids = crowd.spawnMany(5, { position: inRows(5) });
  walkers.on('arrived', ({ id }) => {
    if (id === ids[0]) crowd.despawn([ids[0], ids[1]]);
    if (id === ids[2]) throw new Error('from the game');
    if (id === ids[3]) for (const part of [agents, crowd]) part.destroy();
  });
  walkers.moveTo(ids, inRows(5));
  engine.advance(STEP);
  await expect(engine.sync()).rejects.toThrow('from the game');
  await run(0.1);
  expect(events.map(([, id]) => id)).toEqual([ids[0], ids[2], ids[3]]);
});

test('events reach listeners in a later update, with no sync', async () => {
  const { engine, crowd, walkers, events } = await agentScene(gpu);
  const id = crowd.spawn();
  walkers.moveTo(id, [0, 0, 0]);
  for (let frame = 0; frame < 100 && events.length === 0; frame++) {
    engine.update(STEP);
    await gpu.device.queue.onSubmittedWorkDone();
  }
  expect(events).toEqual([['arrived', id]]);
});

test('a crowd can be emptied, refilled and destroyed while others walk', async () => {
  const { engine, crowd, agents, walkers, events, run } = await agentScene(gpu);
  const others = await engine.createCrowd({ character: stick() });
  const group = agents.add(others);
  const id = crowd.spawn();
  for (let round = 0; round < 2; round++) {
    others.despawn(others.ids());
    engine.update(STEP);
    const ids = others.spawnMany(300, { position: inRows(300, 20) });
    group.setVelocity(ids, [1, 0, 0]);
    walkers.follow(id, others, ids[0]);
    await run(0.5);
    expect(others.velocity(ids[299])[0]).toBeCloseTo(1, 1);
  }
  others.destroy();
  await run(0.5);
  expect([events.at(-1), crowd.velocity(id)]).toEqual([
    ['blocked', id],
    [0, 0, 0],
  ]);
});

test("a hidden tab's long step moves an agent by eight steps, and the mirror stays near", async () => {
  const { engine, crowd, walkers, run } = await agentScene(gpu);
  const id = crowd.spawn();
  walkers.setVelocity(id, [1, 0, 0]);
  await run(1);
  const expected = crowd.position(id)[0] + 8 * STEP;
  engine.update(3000);
  expect(Math.abs(crowd.position(id)[0] - expected)).toBeLessThan(0.15);
  await engine.sync();
  expect(crowd.position(id)[0]).toBeCloseTo(expected, 2);
});

test('after a lost device agents go on from the mirror, and those who have arrived do not arrive again', async () => {
  const { engine, crowd, walkers, events, run } = await agentScene(gpu, {
    engine: { device: undefined, onDeviceLost: () => {} },
  });
  const [near, far] = crowd.spawnMany(2, { position: inRows(2) });
  walkers.moveTo([near, far], [0, 0, 0.5, 2, 0, 4]);
  await run(1.5);
  const before = crowd.position(far);
  engine.device.destroy();
  await engine.device.lost;
  for (let frame = 0; frame < 120; frame++) engine.update(STEP);
  expect(crowd.position(far)[2] - before[2]).toBeLessThan(0.35);
  await expect.poll(() => engine.isDeviceLost, { timeout: 60_000 }).toBe(false);
  await run(0.5);
  expect(crowd.position(far)[2]).toBeCloseTo(before[2] + 0.5 * 1.34, 1);
  await run(2);
  expect(events).toEqual([
    ['arrived', near],
    ['arrived', far],
  ]);
});
