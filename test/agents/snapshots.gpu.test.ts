// Agents and their orders in snapshots.
import { createNavigation } from 'phalanx-gpu/agents';
import { expect, test } from 'vitest';
import { stick } from '../crowd/fixtures.js';
import { useDevice } from '../support/device.js';
import { maxDifference } from '../support/numbers.js';
import { islands } from './levels.js';
import { agentScene } from './scene.js';

const gpu = useDevice();

/** Two crowds. The pursuers' crowd is restored before that of their target. */
async function twoCrowds() {
  const scene = await agentScene(gpu);
  const heroes = await scene.engine.createCrowd({ character: stick() });
  scene.agents.add(heroes, { steer: false });
  return { ...scene, heroes };
}

test('a snapshot brings back every kind of order, in the same engine and in a new one', async () => {
  const first = await twoCrowds();
  const { crowd, walkers, heroes } = first;
  const ids = crowd.spawnMany(8, { position: Array.from({ length: 24 }, (_, i) => (i % 3 ? 0 : i * 5)) });
  const hero = heroes.spawn({ position: [30, 0, 3] });
  heroes.setMotion(hero, { velocity: [0, 0, 0.5] });
  walkers.set(ids[0], { speed: 2, radius: 0.4, team: 7, priority: 3 });
  walkers.moveTo(ids[0], [0, 0, 5], { yaw: 2, within: 0.5 });
  walkers.moveTo(ids[1], [15, 0, 0.2]);
  walkers.follow(ids[2], heroes, hero);
  walkers.flee(ids[3], [45, 0, -1], { distance: 4 });
  walkers.setVelocity(ids[4], [0, 0, -1]);
  crowd.setMotion(ids[5], { velocity: [0, 0, 2] });
  walkers.chase(ids[6], crowd, ids[4]);
  await first.run(1);
  walkers.push(ids[7], [3, 0, 0]);
  const saved = first.engine.snapshot();
  const statuses = Array.from(ids, (id) => walkers.status(id));

  const future = async ({ crowd, walkers, events, run }) => {
    events.length = 0;
    expect(Array.from(ids, (id) => walkers.status(id))).toEqual(statuses);
    await run(4);
    const places = [...crowd.position(ids), ...crowd.yaw(ids)];
    return { places, events: events.toSorted(), settings: walkers.settings(ids[0]) };
  };
  const expected = await future(first);
  expect(expected.events.length).toBe(3);
  crowd.despawn(ids[2]);
  heroes.despawn(hero);
  for (const scene of [first, await twoCrowds()]) {
    scene.engine.restore(saved);
    // Saving again at once must keep the targets, which have not been looked up yet.
    scene.engine.restore(scene.engine.snapshot());
    const { places, ...rest } = await future(scene);
    expect(maxDifference(places, expected.places)).toBeLessThan(0.05);
    expect(rest).toEqual({ events: expected.events, settings: expected.settings });
  }
});

test('a restored pursuer whose target is gone is blocked', async () => {
  const { crowd, walkers, heroes, events, run } = await twoCrowds();
  const [id, hero] = [crowd.spawn(), heroes.spawn({ position: [50, 0, 0] })];
  walkers.chase(id, heroes, hero);
  const saved = crowd.snapshot();
  walkers.stop(id);
  heroes.despawn(hero);
  crowd.restore(saved);
  await run(0.2);
  expect([events, crowd.position(id)]).toEqual([[['blocked', id]], [0, 0, 0]]);
});

test('a save from before the agents opens with them, and one with agents needs them or `adapt`', async () => {
  const { engine, agents, run } = await agentScene(gpu);
  const crowd = await engine.createCrowd({ character: stick() });
  const id = crowd.spawn({ position: [1, 2, 3] });
  const plain = crowd.snapshot();
  const group = agents.add(crowd);
  group.setVelocity(id, [1, 0, 0]);
  await run(0.5);
  const withAgents = crowd.snapshot();
  crowd.restore(plain);
  await run(0.5);
  expect([crowd.position(id), group.status(id)]).toEqual([[1, 2, 3], 'idle']);
  group.destroy();
  expect(() => crowd.restore(withAgents)).toThrow('the agent "settings", which this crowd lacks');
  expect(crowd.restore(withAgents, { adapt: true }).map(({ kind }) => kind)).toContain('agent');
});

test.each([0, 0.2])(
  'a group that is saved after %f s still spreads out, and is blocked short of its goal',
  async (seconds) => {
    const navigation = await createNavigation(islands());
    const { engine, crowd, walkers, events, run } = await agentScene(gpu, {
      navigation,
      settings: { speed: 3 },
    });
    const ids = crowd.spawnMany(4, { position: [-9, 0, -3, -9, 0, -1, -9, 0, 1, -9, 0, 3] });
    walkers.moveAsGroup(ids, [8, 0, 0], { spacing: 2 });
    await run(seconds);
    engine.restore(engine.snapshot());
    await run(5, () => {}, 6);
    expect(events.map(([type]) => type)).toEqual(Array(4).fill('blocked'));
    const places = Array.from(ids, (id) => crowd.position(id));
    for (const [i, a] of places.entries())
      for (const b of places.slice(0, i)) expect(Math.hypot(a[0] - b[0], a[2] - b[2])).toBeGreaterThan(1.5);
  },
);
