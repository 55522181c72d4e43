// Whatever moves a character leaves it alone while it is down.
import { createMotionSource } from 'phalanx-gpu';
import { createAgents } from 'phalanx-gpu/agents';
import { Vector3 } from 'three';
import { describe, expect, onTestFinished, test } from 'vitest';
import { move, walker, withEvents } from '../locomotion/walking.js';
import { fieldsOf, storage, STRIDE, writeRow } from '../simulation/sources.js';
import { useEngine } from '../support/engine.js';
import { farthestApart, jointPositions, ragdollCrowd, run, runUntilAsleep, STEP } from './falling.js';

const gpu = useEngine();
const near = (numbers, digits) => numbers.map((part) => expect.closeTo(part, digits));
const character = walker((clip) => (clip.name === 'walk' ? withEvents(clip, { step: 0.2 }) : clip));
const walkerCrowd = (options = {}, more = { graph: move() }) =>
  ragdollCrowd(gpu, options, { character, ...more });

async function steered(crowd, settings) {
  const agents = await createAgents(gpu.engine);
  onTestFinished(() => agents.destroy());
  const walkers = agents.add(crowd, settings);
  const events = [];
  for (const type of ['arrived', 'blocked', 'enemy']) walkers.on(type, ({ id }) => events.push([type, id]));
  return { walkers, events };
}

async function runAndSync(seconds, each = () => {}) {
  for (let frame = 0; frame < Math.round(seconds / STEP); frame++) {
    each();
    gpu.engine.advance(STEP);
  }
  await gpu.engine.sync();
  gpu.engine.update(0);
}

/** Lets the first of two like characters fall, and asks that its next frame is the other's. */
async function expectNoPop(crowd, [first, second], offset, dt = STEP) {
  gpu.engine.pose();
  const before = await jointPositions(crowd, first, ['Hips', 'Head']);
  crowd.ragdoll().start(first);
  gpu.engine.update(dt);
  const [fallen, twin] = await Promise.all(
    [first, second].map((id) => jointPositions(crowd, id, ['Hips', 'Head'])),
  );
  for (const joint of twin) joint.sub(new Vector3(...offset));
  const travel = farthestApart(before, twin);
  expect(travel).toBeGreaterThan(0.5 * dt);
  const dropByGravity = 9.81 * dt * dt;
  expect(farthestApart(fallen, twin)).toBeLessThan(0.15 * travel + dropByGravity);
}

describe('an agent', () => {
  test('falls from where the GPU has it, at its velocity', async () => {
    const crowd = await walkerCrowd({ gravity: 0 });
    const { walkers } = await steered(crowd);
    const ids = crowd.spawnMany(2, { position: [0, 1, 0, 0, 1, 20] });
    walkers.setVelocity(ids, [3, 0, 0]);
    // No report comes back meanwhile, so the CPU's position is a metre or two behind.
    run(gpu.engine, 1);
    await expectNoPop(crowd, ids, [0, 0, 20]);
    await gpu.engine.sync();
    expect(crowd.velocity(ids[0])[0]).toBeCloseTo(3, 0);
  });

  test('takes no order while it is down, and goes on with the latest when it is up', async () => {
    const crowd = await walkerCrowd();
    const { walkers, events } = await steered(crowd, { speed: 3 });
    const id = crowd.spawn();
    walkers.moveTo(id, [0, 0, 50]);
    await runAndSync(0.5);
    crowd.ragdoll().start(id);
    await runAndSync(0.25, () => walkers.moveTo(id, [50, 0, 0]));
    await runUntilAsleep(crowd, id);
    const [lying, [x, y, z]] = [await crowd.readJoints(id), crowd.position(id)];
    await runAndSync(0.25, () => {
      walkers.moveTo(id, [x, y, z]);
      walkers.push(id, [9, 0, 0]);
    });
    walkers.moveAsGroup([id], [x + 2, y, z]);
    const saved = gpu.engine.snapshot();
    for (const restores of [false, true]) {
      if (restores) gpu.engine.restore(saved);
      await runAndSync(0.25);
      expect(await crowd.readJoints(id)).toEqual(lying);
      expect([walkers.status(id), events]).toEqual(['moving', []]);
      crowd.ragdoll().stop(id);
      await runAndSync(2);
      expect(crowd.position(id)).toEqual(near([x + 2, y, z], 0));
      expect(events.splice(0)).toEqual([['arrived', id]]);
    }
  });

  test('that is down is no obstacle, no enemy and no quarry, until it is up', async () => {
    const crowd = await walkerCrowd();
    const { walkers, events } = await steered(crowd, { speed: 3 });
    const [fallen, chaser, passer] = crowd.spawnMany(3, { position: [0, 0, 0, 0, 0, 30, -30, 0, 0] });
    walkers.set(fallen, { team: 1, radius: 1, priority: 15, reach: 1 });
    walkers.chase(chaser, crowd, fallen);
    await runAndSync(0.1);
    crowd.ragdoll().start(fallen);
    await runUntilAsleep(crowd, fallen);
    expect(events.splice(0)).toEqual([['blocked', chaser]]);

    const [x, y, z] = crowd.position(fallen);
    const sphere = { center: [x, y, z], radius: 1 };
    expect([...walkers.findWithin(sphere, { team: 1 })]).toEqual([fallen]);
    expect([...walkers.findWithin(sphere, { enemyOf: 0 })]).toEqual([]);
    expect(await walkers.readNearestEnemy(passer)).toBeUndefined();
    crowd.teleport(passer, { position: [x - 2, y, z] });
    walkers.moveTo(passer, [x, y, z]);
    await runAndSync(2);
    expect(crowd.position(passer)).toEqual(near([x, y, z], 0));
    expect(events.splice(0)).toEqual([['arrived', passer]]);

    crowd.ragdoll().stop(fallen);
    await runAndSync(0.25);
    expect(await walkers.readNearestEnemy(passer)).toMatchObject({ id: fallen });
    expect(events).toContainEqual(['enemy', fallen]);
  });

  test('that is released or despawned while it is down is not taken back', async () => {
    const crowd = await walkerCrowd();
    const { walkers } = await steered(crowd);
    const [released, despawned] = crowd.spawnMany(2, { position: [0, 0, 0, 9, 0, 0] });
    walkers.setVelocity([released, despawned], [0, 0, 2]);
    crowd.ragdoll().start([released, despawned], { velocity: [0, 3, 0] });
    await runAndSync(0.25);
    expect([...walkers.findWithin({ center: crowd.position(released), radius: 0.01 })]).toEqual([released]);
    await walkers.release([released]);
    crowd.ragdoll().stop(released);
    crowd.despawn(despawned);
    const [next, position] = [crowd.spawn({ position: [9, 0, 9] }), crowd.position(released)];
    await runAndSync(0.25);
    expect([walkers.status(released), crowd.position(released)]).toEqual(['released', position]);
    expect([walkers.status(next), crowd.position(next)]).toEqual(['idle', [9, 0, 9]]);
  });
});

test('a motion source leaves a fallen character alone, and moves it again when it is up', async () => {
  const crowd = await walkerCrowd();
  const buffer = storage(gpu.device, 4 * STRIDE);
  const source = await createMotionSource(crowd, fieldsOf(buffer));
  const ids = crowd.spawnMany(3);
  source.add(ids[0], { row: 3 });
  await runAndSync(0.1);
  crowd.ragdoll().start(ids);
  await runAndSync(0.1);
  source.add(ids.subarray(1), { row: 3 });
  await source.remove(ids[2]);
  writeRow(gpu.device, buffer, 3, { position: [50, 0, 0] });
  const isAway = () => Array.from(ids, (id) => crowd.position(id)[0] > 5);
  await runAndSync(0.1);
  expect([isAway(), source.count, source.has(ids[0])]).toEqual([[false, false, false], 2, true]);
  crowd.ragdoll().stop(ids);
  await runAndSync(0.1);
  expect(isAway()).toEqual([true, true, false]);
});

test.each([
  ['', {}],
  [' with a fixed step', { fixedStep: 1 / 60 }],
])('setMotion and alignTo%s move no corpse, and its gait rests until it is up', async (_, options) => {
  const crowd = await walkerCrowd({}, { graph: move(), ...options });
  const ids = crowd.spawnMany(2, { position: [0, 0, 0, 20, 0, 0] });
  const steps = [];
  crowd.on('event', ({ id }) => steps.push(id));
  let angle = 0;
  const circle = () => crowd.setMotion(ids, { velocity: [Math.sin((angle += 0.03)), 0, Math.cos(angle)] });
  await runAndSync(1.5, circle);
  circle();
  await expectNoPop(crowd, ids, [20, 0, 0]);
  expect(new Set(steps.splice(0))).toEqual(new Set(ids));
  await runAndSync(1, circle);
  await runUntilAsleep(crowd, ids[0]);
  const lying = await crowd.readJoints(ids[0]);
  crowd.alignTo(ids, { position: [7, 0, 7], yaw: 2, duration: 0 });
  crowd.setMotion(ids, { position: [7, 0, 7] });
  await runAndSync(1.5, circle);
  expect([await crowd.readJoints(ids[0]), crowd.velocity(ids[0])]).toEqual([lying, [0, 0, 0]]);
  expect(new Set(steps.splice(0))).toEqual(new Set([ids[1]]));

  crowd.ragdoll().stop(ids[0]);
  await runAndSync(1.5);
  expect(crowd.activeClips(ids[0])[0]).toMatchObject({ clip: 'idle', weight: expect.closeTo(1, 2) });
  await runAndSync(1.5, circle);
  expect(steps).toContain(ids[0]);
});

test.each([
  ['in every update', false],
  ['seldom', undefined],
])(
  'a character whose root motion is applied %s falls at its speed, and then lies still',
  async (_, tickRate) => {
    const crowd = await walkerCrowd({}, { rootMotion: true, tickRate });
    const ids = crowd.spawnMany(2, { position: [0, 0, 0, 20, 0, 0], yaw: 1 });
    crowd.play(ids, 'run');
    run(gpu.engine, 0.5);
    await expectNoPop(crowd, ids, [20, 0, 0]);
    await runUntilAsleep(crowd, ids[0]);
    const [lying, position] = [await crowd.readJoints(ids[0]), crowd.position(ids[0])];
    gpu.engine.update(5);
    expect([await crowd.readJoints(ids[0]), crowd.position(ids[0])]).toEqual([lying, position]);
    crowd.ragdoll().stop(ids[0]);
    gpu.engine.update(0.1);
    expect(new Vector3(...crowd.position(ids[0])).distanceTo(new Vector3(...position))).toBeCloseTo(0.3, 1);
  },
);

test('a rider falls off its mount at their speed, and stays behind', async () => {
  const [riders, mounts] = [await walkerCrowd({}, {}), await gpu.crowd({ character })];
  const mountIds = mounts.spawnMany(2, { position: [5, 0, 0, 25, 0, 0], yaw: 1, scale: 1.5 });
  const ids = riders.spawnMany(2, { position: [0, 0.2, 0], yaw: 0.5 });
  riders.attach(ids, mounts, mountIds, 'Head');
  mounts.setMotion(mountIds, { velocity: [5, 0, 0], yaw: 1 });
  run(gpu.engine, 0.5);
  await expectNoPop(riders, ids, [20, 0, 0]);
  expect([mounts.attached(mountIds[0]), riders.scale(ids[0])]).toEqual([[], expect.closeTo(1.5)]);
  await runUntilAsleep(riders, ids[0]);
  const [head] = await jointPositions(riders, ids[0], ['Head']);
  expect(head.y).toBeLessThan(0.7);
  expect(head.distanceTo(new Vector3(...riders.position(ids[0])))).toBeLessThan(1.5);
});
