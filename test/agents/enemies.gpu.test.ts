// The 'enemy' event, chasing the nearest enemy, and looking at it.
import { clip, lookAt, stateMachine } from 'phalanx-gpu';
import { NEUTRAL_TEAM } from 'phalanx-gpu/agents';
import { expect, test, vi } from 'vitest';
import { stick } from '../crowd/fixtures.js';
import { move, walker } from '../locomotion/walking.js';
import { useDevice } from '../support/device.js';
import { seededRandom } from '../support/random.js';
import { agentScene, STEP } from './scene.js';
import { Trails } from './trails.js';

const gpu = useDevice();

/** The longest that a member's enemy can be out of date. */
const STALE = 16 * STEP;

/** Two crowds of different teams. The game moves the foes. `met` collects the events of the first as `[id, enemy]`. */
async function battleScene(options = {}) {
  const scene = await agentScene(gpu, { ...options, settings: { reach: 1, ...options.settings } });
  const foes = await scene.engine.createCrowd({ character: stick() });
  const foeGroup = scene.agents.add(foes, { team: 1, steer: false });
  const met = [];
  const stopListening = scene.walkers.on('enemy', ({ crowd, id, enemy }) => {
    expect(crowd === scene.crowd && enemy.crowd === foes).toBe(true);
    met.push([id, enemy.id]);
  });
  return { ...scene, foes, foeGroup, met, stopListening };
}

const distanceBetween = (a, b) => Math.hypot(a[0] - b[0], a[2] - b[2]);

test.each([true, false])("'enemy' fires once for each approach, with steer: %s", async (steer) => {
  const { crowd, walkers, foes, met, run } = await battleScene({ settings: { steer } });
  const [id, unarmed] = crowd.spawnMany(2, { position: [0, 0, 0, 2, 0, 1] });
  walkers.set(unarmed, { reach: 0 });
  const foe = foes.spawn();
  // The bodies touch at 0.5 m, so the reach ends at 1.5 m.
  const eventsAt = async (x, y = 0) => {
    foes.setTransform(foe, { position: [x, y, 0] });
    await run(STEP);
    return met.splice(0);
  };
  expect(await eventsAt(1.55)).toEqual([]);
  expect(await eventsAt(1.45)).toEqual([[id, foe]]);
  for (const x of [1.6, 1.45, 1.7, 1]) expect(await eventsAt(x)).toEqual([]);
  expect(await eventsAt(1.8)).toEqual([]);
  expect(await eventsAt(1, 3)).toEqual([]);
  expect(await eventsAt(1.45, 0.5)).toEqual([[id, foe]]);
  await run(1);
  expect(met).toEqual([]);
});

test('a member keeps its enemy until that is despawned, replaced or neutral, and then has the next', async () => {
  const { engine, crowd, agents, foes, foeGroup, met, run } = await battleScene();
  const id = crowd.spawn();
  const first = foes.spawn({ position: [1.4, 0, 0] });
  const next = async () => (await run(STALE), met.splice(0));
  expect(await next()).toEqual([[id, first]]);
  const [second, third] = foes.spawnMany(2, { position: [0, 0, 1, 0, 0, -1.2] });
  expect(await next()).toEqual([]);
  foeGroup.set(first, { team: NEUTRAL_TEAM });
  expect(await next()).toEqual([[id, second]]);
  foes.despawn(second);
  const inSameSlot = foes.spawn({ position: [0, 0, 1] });
  expect(await next()).toEqual([[id, inSameSlot]]);
  crowd.despawn(id);
  const successor = crowd.spawn();
  expect(await next()).toEqual([[successor, inSameSlot]]);
  foes.despawn(inSameSlot);
  expect(await next()).toEqual([[successor, third]]);

  // Another crowd takes the places of one that has gone.
  foes.destroy();
  const friends = await engine.createCrowd({ character: stick() });
  friends.spawnMany(5, { position: [1, 0, 0] });
  agents.add(friends, { steer: false });
  expect(await next()).toEqual([]);
});

test.each(['enemy', 'subject'])('an event on its way does not reach a new %s in the slot', async (who) => {
  const { engine, crowd, foes, met, run } = await battleScene();
  const ids = { subject: crowd.spawn(), enemy: foes.spawn({ position: [1, 0, 0] }) };
  engine.advance(STEP);
  const changed = who === 'enemy' ? foes : crowd;
  changed.despawn(ids[who]);
  changed.spawn({ position: [50, 0, 0] });
  await run(STALE);
  expect(met).toEqual([]);
});

test('ten thousand events in one step all arrive, once', async () => {
  const { crowd, foes, met, run } = await battleScene({ settings: { steer: false } });
  const rows = (x) =>
    Array.from({ length: 10_000 }, (_, i) => [(i % 100) * 5 + x, 0, Math.floor(i / 100) * 5]);
  const ids = crowd.spawnMany(10_000, { position: rows(0).flat() });
  const enemies = foes.spawnMany(10_000, { position: rows(1).flat() });
  await run(STEP);
  expect(met).toEqual(Array.from(ids, (id, i) => [id, enemies[i]]));
  await run(2 * STEP);
  expect(met).toHaveLength(10_000);
});

test('a chaser stops within its reach, faces its enemy, and goes on to the next', async () => {
  const { crowd, walkers, foes, foeGroup, met, run } = await battleScene({ settings: { speed: 3 } });
  const [id, waiting] = crowd.spawnMany(2, { position: [0, 0, 0, 0, 0, 40] });
  const [far, near] = foes.spawnMany(2, { position: [-6, 0, -3, 4, 0, 2] });
  walkers.chaseNearestEnemy(id);
  walkers.chaseNearestEnemy(waiting, { within: 10 });
  for (const foe of [near, far]) {
    await run(6);
    const [own, other] = [crowd.position(id), foes.position(foe)];
    expect(distanceBetween(own, other)).toBeGreaterThan(1.3);
    expect(distanceBetween(own, other)).toBeLessThanOrEqual(1.5);
    expect(crowd.yaw(id)).toBeCloseTo(Math.atan2(other[0] - own[0], other[2] - own[2]), 1);
    expect(Math.hypot(...crowd.velocity(id))).toBeLessThan(0.01);
    expect([walkers.status(id), met.splice(0)]).toEqual(['arrived', [[id, foe]]]);
    foeGroup.set(foe, { team: NEUTRAL_TEAM });
  }
  await run(1);
  expect([id, waiting].map((each) => walkers.status(each))).toEqual(['idle', 'idle']);
  expect(crowd.position(waiting)).toEqual([0, 0, 40]);
  const intruder = foes.spawn({ position: [8, 0, 40] });
  await run(4);
  expect(met).toEqual([[waiting, intruder]]);
  expect(() => walkers.chaseNearestEnemy(id, { within: 0 })).toThrow(/within must be/);
});

test('a chaser that stands to strike still turns to the enemy in its reach', async () => {
  const graph = stateMachine({ states: { move: move(), strike: clip('idle') } });
  const { crowd, walkers, foes, run } = await battleScene({ crowd: { character: walker(), graph } });
  const id = crowd.spawn();
  const foe = foes.spawn({ position: [-5, 0, 0] });
  crowd.travel(id, 'strike');
  walkers.chaseNearestEnemy(id);
  await run(0.5);
  expect(crowd.yaw(id)).toBe(0);
  foes.setTransform(foe, { position: [-1, 0, 0] });
  await run(1.5);
  expect(crowd.yaw(id)).toBeCloseTo(-Math.PI / 2, 2);
  expect(crowd.position(id)).toEqual([0, 0, 0]);
});

test('after a restore or a recovery, chasers go on, and an enemy in reach is told again', async () => {
  const { engine, crowd, walkers, foes, met, run } = await battleScene({ settings: { speed: 3 } });
  const [engaged, chaser] = crowd.spawnMany(2, { position: [0, 0, 0, 0, 0, 20] });
  const [near, far] = foes.spawnMany(2, { position: [1, 0, 0, 4, 0, 20] });
  walkers.chaseNearestEnemy([engaged, chaser]);
  await run(0.2);
  expect(met.splice(0)).toEqual([[engaged, near]]);
  const saved = engine.snapshot();
  const finish = async () => {
    await run(2);
    expect(met.splice(0)).toEqual([
      [engaged, near],
      [chaser, far],
    ]);
    return crowd.position(chaser);
  };
  engine.restore(saved);
  const end = await finish();
  // The search is at another of its steps now.
  await run(3 * STEP);
  engine.restore(saved);
  expect(await finish()).toEqual(end);

  engine.restore(saved);
  await engine.recover(engine.device);
  await finish();
});

/** Two armies that close and strike. One that is struck falls. Returns who struck whom, and where all ended. */
async function fight(stepsPerSync, trails) {
  const random = seededRandom(3);
  const { crowd, walkers, run } = await agentScene(gpu, { settings: { reach: 0.6, speed: 3 } });
  const armyAt = (x, z) => Array.from({ length: 60 }, () => [x + random() * 5, 0, z + random() * 14]);
  const ids = crowd.spawnMany(120, { position: [...armyAt(-10, -9), ...armyAt(5, -5)].flat() });
  walkers.set(ids.subarray(60), { team: 1 });
  walkers.chaseNearestEnemy(ids);
  const blows = [];
  walkers.on('enemy', ({ id, enemy }) => {
    blows.push([crowd.slot(id), crowd.slot(enemy.id)]);
    walkers.set(enemy.id, { team: NEUTRAL_TEAM, radius: 0 });
    walkers.stop(enemy.id);
  });
  await run(10, () => trails?.record(crowd.position(ids)), stepsPerSync);
  const teams = Array.from(ids, (id) => walkers.settings(id).team);
  return { blows, teams, positions: crowd.position(ids) };
}

test('a battle is fought to the end, and the same way each time', async () => {
  const trails = new Trails();
  const result = await fight(6, trails);
  const color = (i) =>
    (result.teams[i] === NEUTRAL_TEAM ? ['pink', 'lightblue'] : ['red', 'blue'])[+(i >= 60)];
  await trails.save('battle', { color });
  expect(new Set(result.teams).size).toBe(2);
  // Nobody strikes after it has fallen, or strikes the fallen.
  const fallen = new Set();
  for (const [striker, victim] of result.blows) {
    expect(fallen.has(striker) || fallen.has(victim)).toBe(false);
    fallen.add(victim);
  }
  expect(await fight(6)).toEqual(result);
});

test.each([0, 100_000])('heads look at the nearest enemy, %d m from the origin', async (x) => {
  const modifiers = [lookAt({ joints: { Head: 1 } })];
  const scene = await battleScene({ crowd: { character: walker(), modifiers }, engine: { pageBytes: 4096 } });
  const { engine, crowd, walkers, foes, run } = scene;
  const gazeOf = async (id) => {
    engine.pose();
    const forward = (await crowd.readJoints(id, { joints: ['Head'] })).subarray(8, 11);
    return Array.from(forward, (value) => value / Math.hypot(...forward));
  };
  const toward = (...offset) => offset.map((value) => expect.closeTo(value / Math.hypot(...offset), 2));
  const AHEAD = toward(0, 0, 1);
  const distant = crowd.spawn({ position: [x, 0, -30] });
  const [first] = foes.spawnMany(2, { position: [x + 3, 0, 4, x - 4, 2, 4] });
  const stop = walkers.lookAtNearestEnemy({ within: 20 });
  await run(STEP);

  crowd.spawnMany(100, { position: Array.from({ length: 100 }, (_, i) => [x + i, 0, -99]).flat() });
  const id = crowd.spawn({ position: [x, 0, 0], scale: 1.5 });
  expect(await gazeOf(id)).toEqual(AHEAD);
  await run(STALE);
  expect(await gazeOf(id)).toEqual(toward(3, 0, 4));
  expect(await gazeOf(distant)).toEqual(AHEAD);
  foes.setTransform(first, { position: [x + 1, 0, 4] });
  await run(STEP);
  expect(await gazeOf(id)).toEqual(toward(1, 0, 4));
  foes.despawn(first);
  await run(STALE);
  expect(await gazeOf(id)).toEqual(toward(-4, 2, 4));

  crowd.modifier('lookAt').setTarget(id, [x + 2, 2.4, 2]);
  expect(await gazeOf(id)).toEqual(toward(1, 0, 1));
  crowd.modifier('lookAt').clearTarget(id);
  stop();
  await run(STEP);
  expect(await gazeOf(id)).toEqual(AHEAD);
  walkers.lookAtNearestEnemy({ height: 0.4 });
  await run(STEP);
  expect(await gazeOf(id)).toEqual(toward(-4, 0, 4));
  scene.agents.destroy();
  expect(await gazeOf(id)).toEqual(AHEAD);
});

test('a head follows an enemy that walks past', async () => {
  const modifiers = [lookAt({ joints: { Head: 1 } })];
  const { engine, crowd, walkers, foes, run } = await battleScene({
    crowd: { character: walker(), modifiers },
  });
  const id = crowd.spawn();
  foes.setMotion(foes.spawn({ position: [-3, 0, 4] }), { velocity: [4, 0, 0] });
  walkers.lookAtNearestEnemy();
  await run(1.5);
  engine.pose();
  const [x, , z] = (await crowd.readJoints(id, { joints: ['Head'] })).subarray(8, 11);
  expect(x / z).toBeCloseTo(3 / 4, 1);
});

test('looking needs a modifier with a target', async () => {
  const { walkers } = await agentScene(gpu);
  expect(() => walkers.lookAtNearestEnemy()).toThrow(/no modifier "lookAt"/);
});

test('a space has the memory and the dispatches only while it uses enemies', async () => {
  const { engine, crowd, walkers, run } = await agentScene(gpu);
  const ids = crowd.spawnMany(2000, { position: Array.from({ length: 2000 }, (_, i) => [i, 0, 0]).flat() });
  walkers.set(ids, { team: Array.from(ids, (_, i) => i % 2) });
  const cost = async () => {
    await run(STEP);
    const dispatch = vi.spyOn(GPUComputePassEncoder.prototype, 'dispatchWorkgroups');
    await run(8 * STEP, () => {});
    const dispatches = dispatch.mock.calls.length;
    dispatch.mockRestore();
    engine.pose();
    return { dispatches, bytes: engine.stats.memory.total };
  };
  await cost();
  const before = await cost();
  walkers.chaseNearestEnemy(ids[0]);
  const during = await cost();
  expect(during.dispatches).toBeGreaterThan(before.dispatches);
  expect((during.bytes - before.bytes) / ids.length).toBeGreaterThan(40);
  walkers.stop(ids[0]);
  await walkers.readNearestEnemy(ids);
  await run(2.1, () => {});
  const after = await cost();
  expect(after.dispatches).toBe(before.dispatches);
  // The pool of uniforms does not shrink.
  expect(after.bytes - before.bytes).toBeLessThanOrEqual(16_384);
});
