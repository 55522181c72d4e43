// Each order on open ground, against closed forms.
import { clip, oneShot, stateMachine } from 'phalanx-gpu';
import { expect, test } from 'vitest';
import { stick } from '../crowd/fixtures.js';
import { move, walker } from '../locomotion/walking.js';
import { useDevice } from '../support/device.js';
import { agentScene } from './scene.js';

const gpu = useDevice();

const distance = (a, b) => Math.hypot(a[0] - b[0], a[2] - b[2]);

test('an agent walks to its goal at its speed, arrives once, and turns to its final yaw', async () => {
  const { crowd, walkers, events, run } = await agentScene(gpu, { settings: { speed: 2 } });
  const id = crowd.spawn({ position: [0, 3, 0] });
  walkers.moveTo(id, [6, 0, 8], { yaw: -2 });
  await run(2);
  expect(Math.hypot(...crowd.velocity(id))).toBeCloseTo(2, 2);
  expect([walkers.status(id), crowd.yaw(id)]).toEqual(['moving', expect.closeTo(Math.atan2(6, 8), 2)]);
  await run(6);
  expect(distance(crowd.position(id), [6, 0, 8])).toBeLessThan(0.05);
  expect([crowd.position(id)[1], crowd.velocity(id), crowd.yaw(id)]).toEqual([
    3,
    [0, 0, 0],
    expect.closeTo(-2, 2),
  ]);
  expect([walkers.status(id), events]).toEqual(['arrived', [['arrived', id]]]);
});

test('an agent keeps to its acceleration, and stops short by `within`', async () => {
  const { crowd, walkers, run } = await agentScene(gpu, { settings: { speed: 3, acceleration: 2 } });
  const id = crowd.spawn();
  walkers.moveTo(id, { x: 12, y: 0, z: 0 }, { within: 2 });
  await run(1);
  expect(crowd.velocity(id)[0]).toBeCloseTo(2, 1);
  await run(7);
  expect(crowd.position(id)[0]).toBeCloseTo(10, 1);
});

test('an order that is repeated in every frame ends once, with no sync', async () => {
  const { engine, crowd, walkers, events } = await agentScene(gpu);
  const id = crowd.spawn();
  for (let frame = 0; frame < 200; frame++) {
    walkers.moveTo(id, [2, 0, 0]);
    engine.advance(1 / 60);
  }
  await engine.sync();
  expect(events).toEqual([['arrived', id]]);
});

test('agents flee, hold a velocity, stop, and recover from a push', async () => {
  const { crowd, walkers, events, run } = await agentScene(gpu, { settings: { speed: 3, acceleration: 8 } });
  const [fleeing, onTheSpot, holding, pushed] = crowd.spawnMany(4, {
    position: [1, 0, 0, 0, 0, -50, 0, 0, 50, 50, 0, 0],
  });
  walkers.flee([fleeing, onTheSpot], [0, 0, 0, 0, 0, -50], { distance: 5 });
  walkers.setVelocity(holding, [0, 9, 4]);
  walkers.push([pushed, pushed], [2, 0, 0]);
  await run(3);
  expect(distance(crowd.position(fleeing), [5, 0, 0])).toBeLessThan(0.1);
  expect(distance(crowd.position(onTheSpot), [0, 0, -50])).toBeCloseTo(5, 0);
  expect(crowd.velocity(holding)).toEqual([0, 0, expect.closeTo(4, 2)]);
  // v² / 2a
  expect(crowd.position(pushed)[0]).toBeCloseTo(51, 0);
  walkers.stop(holding);
  await run(1);
  expect([crowd.velocity(holding), walkers.status(holding)]).toEqual([[0, 0, 0], 'idle']);
  expect(events.map(([, id]) => id).sort()).toEqual([fleeing, onTheSpot].sort());
});

test('a follower keeps its distance from a hero of another crowd, and is blocked when the hero is gone', async () => {
  const { engine, crowd, agents, walkers, events, run } = await agentScene(gpu, { settings: { speed: 3 } });
  const heroes = await engine.createCrowd({ character: stick() });
  agents.add(heroes, { steer: false, radius: 0.5 });
  const hero = heroes.spawn({ position: [5, 0, 0] });
  const id = crowd.spawn();
  heroes.setMotion(hero, { velocity: [1, 0, 0] });
  walkers.follow(id, heroes, hero, { distance: 2 });
  await run(5);
  expect(heroes.position(hero)).toEqual([expect.closeTo(10, 3), 0, 0]);
  expect(distance(crowd.position(id), heroes.position(hero))).toBeCloseTo(2.75, 0);
  expect(crowd.velocity(id)[0]).toBeCloseTo(1, 1);
  heroes.despawn(hero);
  heroes.spawn({ position: [-50, 0, 0] });
  await run(1);
  expect(crowd.velocity(id)).toEqual([0, 0, 0]);
  expect(events.map(([type]) => type)).toEqual(['arrived', 'blocked']);
});

test('a chaser cuts off a target that crosses its way, and catches it sooner than a follower', async () => {
  const { crowd, walkers, run } = await agentScene(gpu, { settings: { speed: 2 } });
  const [chaser, follower, ...targets] = crowd.spawnMany(4, {
    position: [0, 0, 0, 50, 0, 0, 0, 0, 5, 50, 0, 5],
  });
  crowd.setMotion(targets, { velocity: [1.5, 0, 0] });
  walkers.chase(chaser, crowd, targets[0]);
  walkers.follow(follower, crowd, targets[1], { distance: 0.1 });
  const caught = [];
  walkers.on('arrived', ({ id }) => caught.push(id));
  await run(7, () => {}, 6);
  expect(caught[0]).toBe(chaser);
});

test('an agent that sits, strikes or is paused stays where it is, and walks on afterwards', async () => {
  const graph = oneShot(
    'strike',
    stateMachine({ states: { move: move(), sit: clip('idle') } }),
    clip('idle'),
  );
  const { crowd, walkers, run } = await agentScene(gpu, { crowd: { character: walker(), graph } });
  const ids = crowd.spawnMany(4, { position: [0, 0, 0, 5, 0, 0, 10, 0, 0, 15, 0, 0] });
  const depths = () => Array.from(ids, (id) => crowd.position(id)[2]);
  walkers.setVelocity(ids, [0, 0, 1]);
  await run(0.5);
  crowd.travel(ids[0], 'sit');
  crowd.oneShot('strike').fire(ids[1]);
  crowd.setSpeed(ids[2], 0);
  await run(0.4);
  const before = depths();
  walkers.push(ids.subarray(0, 3), [0, 0, 3]);
  await run(1);
  expect(depths()).toEqual([...before.slice(0, 3), expect.closeTo(before[3] + 1, 2)]);
  crowd.travel(ids[0], 'move');
  crowd.setSpeed(ids[2], 1);
  await run(2);
  for (const id of ids) expect(crowd.velocity(id)[2]).toBeCloseTo(1, 2);
});

test('an agent 200 km from the origin walks as it does there', async () => {
  const { crowd, walkers, run } = await agentScene(gpu);
  const ids = crowd.spawnMany(2, { position: [0, 0, 0, 2e5, 0, -2e5] });
  walkers.moveTo(ids, [1.003, 0, 2, 2e5 + 1.003, 0, -2e5 + 2]);
  await run(4);
  const [x, , z] = crowd.position(ids[1]);
  expect(distance([x - 2e5, 0, z + 2e5], crowd.position(ids[0]))).toBeLessThan(0.002);
});
