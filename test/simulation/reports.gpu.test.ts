// The reports that follow each step, without `engine.sync()`. They are judged by twins that `setMotion` moves.
import { clip, stateMachine } from 'phalanx-gpu';
import { findWithin } from 'phalanx-gpu/agents';
import { expect, test } from 'vitest';
import { near } from '../import/support/posed.js';
import { DT, move } from '../locomotion/walking.js';
import { useDevice } from '../support/device.js';
import { maxDifference } from '../support/numbers.js';
import { seededRandom } from '../support/random.js';
import { sourceScene, twins } from './sources.js';

/** A report rounds velocities to 11 bits. */
const ROUNDING = 4e-3;

const gpu = useDevice();
/** Waits for the reports that are on their way, and asks for no other. */
const arrived = (crowd) => crowd.poser.simulated.fetch([]);

const READS = {
  position: (crowd, id) => crowd.position(id),
  yaw: (crowd, id) => [Math.sin(crowd.yaw(id)), Math.cos(crowd.yaw(id))],
  velocity: (crowd, id) => crowd.velocity(id),
  jointMatrix: (crowd, id) => crowd.jointMatrix(id, crowd.character.skeleton.names.at(-1)),
  activeClips: (crowd, id) => crowd.activeClips(id).flatMap(({ weight, time }) => [weight, time]),
  findWithin: (crowd, id, center) => [Number(findWithin(crowd, { center, radius: ROUNDING }).includes(id))],
  snapshot(crowd, id) {
    const copy = crowd.spawn();
    crowd.restore(crowd.snapshot(id), copy);
    return [...crowd.velocity(copy), ...READS.jointMatrix(crowd, copy)];
  },
};

test('each kind of read shows the latest report, on every page', async () => {
  const random = seededRandom(3);
  const scene = await sourceScene(gpu.device, { engineOptions: { pageBytes: 8192 } });
  const { crowd, source } = scene;
  const { pairs, ids, twinIds, step } = twins(scene, 10, { yaw: 1 });
  source.add(ids);
  for (const [name, read] of Object.entries(READS)) {
    const motions = ids.map((_, index) => ({
      velocity: [random() * 4 - 2, random() - 0.5, random() * 4 - 2],
      yaw: index % 2 ? random() * 6 - 3 : undefined,
    }));
    for (let frame = 0; frame < 3; frame++) step((index) => motions[index], DT * 8);
    await arrived(crowd);
    const [actual, expected] = [ids, twinIds].map((list) =>
      list.flatMap((id, index) => read(crowd, id, pairs[index].position)),
    );
    expect(maxDifference(actual, expected), name).toBeLessThan(ROUNDING);
  }
});

test('footsteps come once each through a stop, and none from before the game listened', async () => {
  const scene = await sourceScene(gpu.device);
  const { crowd, source } = scene;
  const { ids, twinIds, step } = twins(scene, 1);
  source.add(ids);
  const go = async (speed, frames) => {
    for (let frame = 1; frame <= frames; frame++) {
      step(() => ({ velocity: [0, 0, speed] }), DT * 3);
      if (frame % 3 === 0) await arrived(crowd);
    }
  };
  await go(1, 36);
  const start = crowd.time;
  const heard = { [ids[0]]: [], [twinIds[0]]: [] };
  crowd.on('event', 'footstep', ({ id, time }) => heard[id].push(time));
  for (const speed of [3, 0, 2, 0]) await go(speed, 30);
  const expected = heard[twinIds[0]].filter((time) => time > start);
  expect(expected.length).toBeGreaterThan(5);
  expect(heard[ids[0]]).toEqual(expected.map((time) => expect.closeTo(time, 1)));
});

test('groundSpeed() follows the reports, though nothing reads the character', async () => {
  const graph = stateMachine({
    states: { stand: clip('idle'), go: move() },
    transitions: [{ from: 'stand', to: 'go', when: 'groundSpeed() > 0.5' }],
  });
  const { crowd, source, write, run } = await sourceScene(gpu.device, { graph });
  const id = crowd.spawn();
  source.add(id);
  write(id, { velocity: [1, 0, 0] });
  run(1);
  await arrived(crowd);
  expect(crowd.state(id)).toBe('go');
});

test('a report from before a handover does not reach the next character in the slot', async () => {
  const { crowd, source, write, run } = await sourceScene(gpu.device);
  const [first, other] = crowd.spawnMany(2);
  source.add([first, other]);
  write(first, { position: [9, 0, 9] });
  run(1);
  await arrived(crowd);
  run(1);
  crowd.despawn(first);
  const heir = crowd.spawn({ position: [1, 2, 3] });
  source.add(heir);
  await arrived(crowd);
  expect(crowd.position(heir)).toEqual(near([1, 2, 3]));
});

test('a simulated character keeps its stride among many that the CPU moves', async () => {
  const scene = await sourceScene(gpu.device);
  const { crowd, source } = scene;
  const { ids, twinIds, step } = twins(scene, 1);
  const others = crowd.spawnMany(30);
  source.add(ids);
  for (let frame = 0; frame < 20; frame++) {
    const motion = { velocity: [0, 0, 1 + frame / 10] };
    crowd.setMotion(others, motion);
    step(() => motion);
  }
  const expected = await crowd.readJoints(twinIds);
  expect(maxDifference(await crowd.readJoints(ids), expected)).toBeLessThan(1e-3);
  expect(maxDifference(await crowd.readJoints(others[29]), expected)).toBeLessThan(1e-3);
});

test('the buffers of a large handover and of the reports are freed when they are no longer needed', async () => {
  const count = 4000;
  const { engine, crowd, source, run } = await sourceScene(gpu.device, { rows: count, maxVisible: 1 });
  const ids = crowd.spawnMany(count);
  const bytes = async () => {
    for (let frame = 0; frame < 3; frame++) await Promise.all([run(1), arrived(crowd)]);
    return (await engine.readStats()).memory.total;
  };
  const before = await bytes();
  source.add(ids);
  const simulating = await bytes();
  // A report's row is held twice: where it is packed, and where it is read.
  const reportBytes = 2 * 48 * count;
  expect(simulating - before).toBeLessThan(reportBytes + 10 * count);
  await source.remove(ids);
  expect(simulating - (await bytes())).toBeGreaterThan(reportBytes - 1000);
});
