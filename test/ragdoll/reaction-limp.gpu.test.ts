import { Vector3 } from 'three';
import { describe, expect, test } from 'vitest';
import { useEngine } from '../support/engine.js';
import { farthestApart, run, runUntilAsleep, STEP } from './falling.js';
import { DEGREE } from './fit-measures.js';
import { FLESH } from './fixtures.js';
import { bone, film, look, peakOf, stepsOf, twins } from './reaction-twins.js';

const gpu = useEngine();
const [LEFT_ARM, RIGHT_ARM] = ['LeftUpperArm', 'RightUpperArm'].map(bone);
const DOWN = new Vector3(0, -1, 0);
const armOf = (pose) => pose.at('LeftHand').sub(pose.at('LeftUpperArm'));
const moved = (frame, name) => frame.offsetOf(name).length();

/** Twins that stand still, the first with a left arm that has come to hang. */
async function hanging(options) {
  const pair = await twins(gpu, { clip: 'idle', ...options });
  pair.crowd.play(pair.ids, 'idle', { speed: 0, fade: 0 });
  pair.ragdolls.goLimp(pair.id, LEFT_ARM);
  run(gpu.engine, 2);
  return pair;
}

describe('a limp arm', () => {
  test('begins where it is, and leaves the rest to walk', async () => {
    const pair = await twins(gpu);
    pair.ragdolls.goLimp(pair.id, LEFT_ARM);
    const frames = await film(pair, 1.5);
    expect(frames[0].apart).toBeLessThan(0.01);
    expect(peakOf(frames, (frame) => moved(frame, 'LeftHand'))).toBeGreaterThan(0.15);
    for (const name of ['Head', 'RightHand', 'LeftUpperArm', 'LeftFoot'])
      expect(peakOf(frames, (frame) => moved(frame, name))).toBeLessThan(1e-5);
    expect(peakOf(frames, ({ hit }) => hit.excess) / DEGREE).toBeLessThan(5);
  });

  test('hangs along gravity, and swings as a pendulum of its capsules would', async () => {
    const gravity = new Vector3(4, -9, 0);
    const pair = await hanging({ options: { gravity } });
    const { hit } = await look(pair);
    expect(armOf(hit).angleTo(gravity) / DEGREE).toBeLessThan(10);

    // Each capsule as a rod along the straight arm.
    const [first, ...rest] = pair.ragdolls.bodies.filter(({ name }) => /Left(.*Arm|Hand)/.test(name));
    let [inertia, moment] = [0, 0];
    for (const { start, end, mass, radius } of [first, ...rest]) {
      const lever = (start[0] + end[0]) / 2 - first.pivot[0];
      inertia += mass * (lever ** 2 + (Math.abs(end[0] - start[0]) + 2 * radius) ** 2 / 12);
      moment += mass * lever;
    }
    const period = 2 * Math.PI * Math.sqrt(inertia / (moment * gravity.length()));
    pair.ragdolls.flinch(pair.id, { impulse: [0, 0, -6], joint: bone('LeftLowerArm') });
    const swings = (await film(pair, 1.2)).map((frame) => armOf(frame.hit).z);
    const halfPeriod = (swings.indexOf(Math.max(...swings)) - swings.indexOf(Math.min(...swings))) * STEP;
    expect(halfPeriod / (period / 2)).toBeGreaterThan(0.85);
    expect(halfPeriod / (period / 2)).toBeLessThan(1.15);
  });

  test('rests on the torso and on the ground', async () => {
    const leaning = await hanging({ options: { gravity: [-6, -8, 0] } });
    const { hit } = await look(leaning);
    expect(hit.at('LeftLowerArm').setY(0).length()).toBeGreaterThan(FLESH.torso);
    expect(hit.at('LeftLowerArm').x).toBeGreaterThan(0.05);

    const sunk = await hanging({ spawn: { position: [0, -0.95, 0] } });
    const { hit: low, twin } = await look(sunk);
    expect(twin.at('LeftHand').y).toBeLessThan(0);
    expect(low.at('LeftHand').y).toBeGreaterThan(0.01);
  });

  test('trails when the character speeds up, and is swung by a flinch', async () => {
    const pair = await hanging();
    const before = (frame) =>
      pair.crowd.setTransform(pair.ids, { position: [0, 0, 3 * (frame * STEP) ** 2] });
    expect(armOf((await film(pair, 0.5, { before })).at(-1).hit).z).toBeLessThan(-0.2);

    const still = await hanging();
    const first = await look(still);
    still.ragdolls.flinch(still.id, { impulse: [0, 0, -60] });
    const frames = await film(still, 1.2);
    const shoulder = ({ hit }) => hit.rotation('Chest').invert().multiply(hit.rotation('LeftUpperArm'));
    expect(peakOf(frames, (frame) => shoulder(frame).angleTo(shoulder(first))) / DEGREE).toBeGreaterThan(5);
    expect(moved(frames.at(-1), 'Head')).toBeLessThan(1e-5);
    expect(moved(frames.at(-1), 'LeftHand')).toBeGreaterThan(0.03);
  });

  test('is not flung by a steady run, a teleport, a turn on the spot or a stall', async () => {
    const pair = await twins(gpu, { clip: 'idle' });
    const { crowd, ragdolls, ids, id } = pair;
    const lean = ({ hit }) => armOf(hit).angleTo(DOWN) / DEGREE;
    const before = (frame) => {
      crowd.setTransform(ids, { position: [0, 0, frame / 18] });
      if (frame === 3) ragdolls.goLimp(id, LEFT_ARM);
    };
    const running = await film(pair, 0.5, { dt: 1 / 144, before, space: 'model' });
    expect(peakOf(running, lean)).toBeLessThan(lean(running[0]) + 5);

    const still = await hanging();
    const first = (await look(still, 'model')).hit;
    const jumps = [
      { position: [1e5, 0, 0] },
      { yaw: 3 },
      { position: [1e5 + 1, 0, 0] },
      { scale: 2 },
      { yaw: 1 },
    ];
    for (const [i, jump] of jumps.entries()) {
      still.crowd.setTransform(still.ids, jump);
      if (i === 0 || i === 4) gpu.engine.update(3);
      const frames = await film(still, 0.2, { space: 'model' });
      expect(
        peakOf(frames, ({ hit }) => farthestApart(hit.points, first.points)),
        `${i}`,
      ).toBeLessThan(0.08);
    }
  });
});

describe('recovering', () => {
  test('fades one limb back in its time, while another stays limp', async () => {
    const pair = await hanging({ options: { gravity: [0, -7, 7] } });
    const { ragdolls, id } = pair;
    ragdolls.goLimp(id, RIGHT_ARM);
    run(gpu.engine, 1);
    const start = moved(await look(pair), 'LeftHand');
    const before = () => ragdolls.recover(id, bone('LeftHand'), { fade: 0.5 });
    const frames = await film(pair, 0.55, { before });
    expect(start).toBeGreaterThan(0.2);
    expect(moved(frames[14], 'LeftHand') / start).toBeCloseTo(0.5, 1);
    expect(moved(frames.at(-1), 'LeftHand')).toBeLessThan(1e-5);
    expect(moved(frames.at(-1), 'RightHand')).toBeGreaterThan(0.2);
    ragdolls.recover(id, undefined, { fade: 0 });
    gpu.engine.update(0);
    expect((await look(pair)).apart).toBe(0);
    expect(ragdolls.counts.awake).toBe(0);
  });

  test('has no jump when commands interrupt one another', async () => {
    const pair = await hanging({ options: { gravity: [0, -7, 7] } });
    const { ragdolls, id } = pair;
    const commands = [
      () => ragdolls.goLimp(id, RIGHT_ARM),
      () => ragdolls.recover(id, LEFT_ARM),
      () => ragdolls.flinch(id, { impulse: [20, 0, -20] }),
      () => ragdolls.goLimp(id, LEFT_ARM),
      () => ragdolls.recover(id, RIGHT_ARM),
      () => ragdolls.recover(id, LEFT_ARM),
    ];
    for (const command of commands) {
      const last = (await film(pair, 0.1)).at(-1);
      command();
      gpu.engine.update(0);
      expect(farthestApart(last.offsets, (await look(pair)).offsets), `${command}`).toBeLessThan(1e-3);
    }
    const frames = await film(pair, 0.8);
    expect(Math.max(...stepsOf(frames))).toBeLessThan(0.04);
    expect(frames.at(-1).apart).toBe(0);
  });
});

describe('a limp limb', () => {
  const SIDEWAYS = { options: { gravity: [0, -7, 7] } };
  const handApart = async (pair) => moved(await look(pair, 'model'), 'LeftHand');

  test('is saved, and a restore ends one that is not in the snapshot', async () => {
    const pair = await hanging(SIDEWAYS);
    const saved = pair.crowd.snapshot();
    pair.ragdolls.recover(pair.id, undefined, { fade: 0 });
    pair.ragdolls.goLimp(pair.id, RIGHT_ARM);
    run(gpu.engine, 0.3);
    pair.crowd.restore(saved);
    expect(pair.crowd.snapshot()).toEqual(saved);
    run(gpu.engine, 1);
    expect(await handApart(pair)).toBeGreaterThan(0.2);
    expect(moved(await look(pair), 'RightHand')).toBeLessThan(1e-5);
  });

  test('keeps its pose when the pool needs its row, and can still recover', async () => {
    const pair = await hanging({ options: { ...SIDEWAYS.options, maxAwake: 1 } });
    const last = await look(pair);
    pair.ragdolls.goLimp(pair.crowd.spawn(), LEFT_ARM);
    run(gpu.engine, 0.2);
    await gpu.engine.sync();
    expect(farthestApart(last.offsets, (await look(pair)).offsets)).toBeLessThan(1e-4);
    expect(pair.ragdolls.counts).toEqual({ awake: 1, asleep: 1, evicted: 1 });
    pair.ragdolls.recover(pair.id);
    run(gpu.engine, 0.35);
    expect(await handApart(pair)).toBe(0);
    expect(pair.ragdolls.counts).toEqual({ awake: 1, asleep: 0, evicted: 1 });
  });

  test('falls with the rest, and ends with stop or a despawn', async () => {
    const pair = await hanging();
    const { crowd, ragdolls, id, ids } = pair;
    const last = await look(pair);
    ragdolls.start(id, { velocity: [0, 0, 2] });
    gpu.engine.update(0);
    expect(farthestApart(last.offsets, (await look(pair)).offsets)).toBeLessThan(1e-4);
    await runUntilAsleep(crowd, id);
    ragdolls.stop(id);
    ragdolls.goLimp(ids[1], LEFT_ARM);
    crowd.despawn(ids[1]);
    crowd.spawn();
    run(gpu.engine, 0.1);
    expect(ragdolls.counts).toEqual({ awake: 0, asleep: 0, evicted: 0 });
  });
});
