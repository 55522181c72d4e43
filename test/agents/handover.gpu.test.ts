// Who moves a character: the agents or the game.
import { createMotionSource } from 'phalanx-gpu';
import { expect, test } from 'vitest';
import { drawnRecords, recordPosition, signpost, stick } from '../crowd/fixtures.js';
import { near } from '../import/support/posed.js';
import { useDevice } from '../support/device.js';
import { agentScene, STEP } from './scene.js';

const gpu = useDevice();

test('a group works from the update after `add`, with no await between', async () => {
  const { engine, agents } = await agentScene(gpu);
  const crowd = await engine.createCrowd({ character: stick() });
  const id = crowd.spawn();
  agents.add(crowd, { acceleration: 650 }).setVelocity(id, [1, 0, 0]);
  for (let frame = 0; frame < 60; frame++) engine.update(STEP);
  expect(recordPosition((await drawnRecords(crowd)).get(0))).toEqual(near([1, 0, 0]));
});

test('setMotion takes an agent for the game, and an order takes it back', async () => {
  const { crowd, walkers, events, run } = await agentScene(gpu);
  const id = crowd.spawn();
  walkers.moveTo(id, [2, 0, 0]);
  await run(0.5);
  crowd.setMotion(id, { position: [0, 0, 0], glide: 0 });
  await run(3);
  expect([crowd.position(id), walkers.status(id), events]).toEqual([[0, 0, 0], 'released', []]);
  walkers.moveTo(id, [2, 0, 0]);
  await run(3);
  expect(events).toEqual([['arrived', id]]);
});

test('a teleported agent keeps its order, and one that is placed in every frame stays exactly there', async () => {
  const { crowd, walkers, events, run } = await agentScene(gpu);
  const [traveller, placed] = crowd.spawnMany(2, { position: [0, 0, 0, 0, 0, 20] });
  walkers.moveTo([traveller, placed], [100, 0, 0]);
  await run(0.5);
  crowd.teleport(traveller, { position: [99, 0, 0] });
  crowd.setTransform(placed, { position: [0, 1, 20] });
  await run(2, () => {
    expect(crowd.position(placed)).toEqual([0, 1, 20]);
    crowd.setTransform(placed, { position: [0, 1, 20] });
  });
  expect(events).toEqual([['arrived', traveller]]);
});

test('a new character is an agent, unless the game has given it a velocity or `steer` is false', async () => {
  const { engine, crowd, agents, walkers, run } = await agentScene(gpu);
  const others = await engine.createCrowd({ character: stick() });
  const unsteered = agents.add(others, { steer: false });
  const [idle, moved] = crowd.spawnMany(2, { position: [0, 0, 0, 9, 0, 0] });
  const other = others.spawn({ position: [0.1, 0, 0] });
  crowd.setMotion(moved, { velocity: [1, 0, 0] });
  await run(2);
  expect([walkers.status(idle), walkers.status(moved), unsteered.status(other)]).toEqual([
    'idle',
    'released',
    'released',
  ]);
  expect([crowd.position(moved), others.position(other)]).toEqual([near([11, 0, 0]), [0.1, 0, 0]]);
  expect(Math.hypot(crowd.position(idle)[0] - 0.1, crowd.position(idle)[2])).toBeGreaterThan(0.45);
});

test('an agent that is attached rides on its parent, and takes no orders', async () => {
  const { engine, crowd, agents, walkers, run } = await agentScene(gpu);
  const horses = await engine.createCrowd({ character: signpost() });
  const [rider, horse] = [crowd.spawn({ position: [5, 0, 0] }), horses.spawn()];
  const herd = agents.add(horses, { acceleration: 650 });
  await run(0.1);
  crowd.attach(rider, horses, horse, 'arm');
  expect(walkers.status(rider)).toBe('released');
  crowd.setTransform(rider, { position: [0, 0, 0] });
  expect(() => walkers.moveTo(rider, [1, 0, 0])).toThrow(/is attached to another/);
  herd.setVelocity(horse, [0, 0, 1]);
  await run(1);
  engine.pose();
  expect(recordPosition((await drawnRecords(crowd)).get(0))).toEqual(near([0, 2, 1]));
  expect(walkers.status(rider)).toBe('released');
});

test('a motion source can take an agent, and an order can take it back', async () => {
  const { crowd, walkers, run } = await agentScene(gpu);
  const source = await createMotionSource(crowd, null);
  const id = crowd.spawn();
  walkers.setVelocity(id, [1, 0, 0]);
  await run(0.5);
  source.add(id);
  await run(0.5);
  expect([walkers.status(id), crowd.velocity(id)]).toEqual(['released', [0, 0, 0]]);
  walkers.setVelocity(id, [1, 0, 0]);
  await run(0.5);
  expect([source.count, crowd.velocity(id)]).toEqual([0, near([1, 0, 0])]);
});

test('a crowd can leave and join again, and frees its tables each time', async () => {
  const { engine, crowd, agents, walkers, run } = await agentScene(gpu);
  const ids = crowd.spawnMany(500, { position: Array.from({ length: 1500 }, (_, i) => (i % 3 ? 0 : i)) });
  expect(() => agents.add(crowd)).toThrow('add: the crowd already has agents.');
  const tables = () =>
    [...engine.frameLoop.context.memory.live].filter(({ label }) =>
      /agents$|agent states|pushes/.test(label),
    );
  for (let group = walkers, round = 0; round < 4; round++, group = agents.add(crowd)) {
    group.setVelocity(ids, [0, 0, 1]);
    await run(0.3);
    expect(crowd.velocity(ids[499])).toEqual(near([0, 0, 1]));
    expect(tables().length).toBeGreaterThanOrEqual(3);
    group.destroy();
    engine.pose();
    expect(tables()).toEqual([]);
  }
});

test('a crowd that is added again in the same frame is steered again, from where it stood', async () => {
  const { crowd, agents, walkers, run } = await agentScene(gpu);
  const id = crowd.spawn();
  walkers.setVelocity(id, [1, 0, 0]);
  await run(0.5);
  const position = crowd.position(id);
  walkers.destroy();
  const group = agents.add(crowd);
  await run(0.5);
  expect([group.status(id), crowd.position(id)]).toEqual(['idle', near(position)]);
});

test('release and destroy leave a character standing where it is drawn, for the game to move', async () => {
  const { engine, crowd, agents, walkers, run } = await agentScene(gpu);
  const ids = crowd.spawnMany(2, { position: [0, 0, 0, 0, 0, 9] });
  walkers.setVelocity(ids, [1, 0, 0]);
  for (let frame = 0; frame < 60; frame++) engine.update(STEP);
  const drawn = await drawnRecords(crowd);
  await walkers.release(ids[0]);
  expect(walkers.status(ids[0])).toBe('released');
  agents.destroy();
  await run(1);
  expect(crowd.position(ids)).toEqual(
    near([...recordPosition(drawn.get(0)), ...recordPosition(drawn.get(1))]),
  );
  crowd.setMotion(ids[1], { velocity: [0, 0, 2] });
  await run(1);
  expect(crowd.position(ids[1])[2]).toBeCloseTo(11);
  expect(() => walkers.stop(ids)).toThrow('stop: the agents were destroyed.');
});
