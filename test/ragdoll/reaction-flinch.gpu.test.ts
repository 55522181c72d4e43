import { describe, expect, test } from 'vitest';
import { useEngine } from '../support/engine.js';
import { seededRandom } from '../support/random.js';
import { farthestApart, run, runUntilAsleep } from './falling.js';
import { DEGREE } from './fit-measures.js';
import { fleshedHumanoid } from './fixtures.js';
import { bone, film, look, peakOf, stepsOf, twins } from './reaction-twins.js';

const gpu = useEngine();
const PUNCH = { impulse: [0, 0, -30], joint: bone('Head') };
const LEGS = ['Hips', 'LeftLowerLeg', 'LeftFoot', 'RightLowerLeg', 'RightFoot'];
const peakAt = (frames, names) =>
  peakOf(frames, ({ offsetOf }) => Math.max(...names.map((name) => offsetOf(name).length())));

describe('a flinch', () => {
  test.each([
    [0, 1.5, 60],
    [0.5, 1, 144],
    [1, 0.5, 30],
  ])('of strength %f moves the upper body and is over in %f s, at %i Hz', async (strength, seconds, rate) => {
    const pair = await twins(gpu);
    pair.ragdolls.flinch(pair.id, { ...PUNCH, strength });
    gpu.engine.update(0);
    expect((await look(pair)).apart).toBeLessThan(1e-5);
    const frames = await film(pair, seconds - 1 / rate, { dt: 1 / rate });
    expect(pair.ragdolls.counts.awake).toBe(1);
    expect(pair.ragdolls.isDown(pair.id)).toBe(false);
    expect(frames[rate / 6].offsetOf('Head').z).toBeLessThan(-0.02);
    expect(peakAt(frames, LEGS)).toBeLessThan(1e-5);

    const after = await film(pair, 2 / rate, { dt: 1 / rate });
    expect(after[1].apart).toBe(0);
    expect(pair.ragdolls.counts).toEqual({ awake: 0, asleep: 0, evicted: 0 });
    expect(Math.max(...stepsOf([frames.at(-1), ...after])) / peakOf(frames)).toBeLessThan(0.02);
  });

  test('without a push is the animation, however fast that moves and turns', async () => {
    const pair = await twins(gpu, { clip: 'exercise' });
    pair.ragdolls.flinch(pair.id, { impulse: [0, 0, 0], point: [0, 1, 0], strength: 0 });
    const before = (frame) =>
      pair.crowd.setTransform(pair.ids, { position: [frame / 9, 0, 0], yaw: frame / 5 });
    expect(peakOf(await film(pair, 0.8, { dt: 1 / 45, before }))).toBeLessThan(2e-3);
  });

  test('is wider for a lower strength, with one for each character', async () => {
    const { crowd, ragdolls } = await twins(gpu);
    const ids = crowd.spawnMany(4);
    crowd.play(ids, 'idle');
    ragdolls.flinch(ids.subarray(0, 3), { impulse: [0, 0, -40], strength: [0, 0.5, 1] });
    const frames = await film({ crowd, ids }, 0.5);
    const peaks = [0, 1, 2].map((i) =>
      peakOf(frames, ({ poses, twin }) => twin.at('Head').z - poses[i].at('Head').z),
    );
    expect(peaks[0]).toBeGreaterThan(1.3 * peaks[1]);
    expect(peaks[1]).toBeGreaterThan(1.3 * peaks[2]);
    expect(peaks[2]).toBeGreaterThan(0.01);
  });

  test('at a leg moves only that leg, by joint or by point', async () => {
    const pair = await twins(gpu, { clip: 'idle', spawn: { position: [40, 0, 7] } });
    pair.crowd.setMotion(pair.ids, { velocity: [12, 0, 0] });
    for (const isByPoint of [false, true]) {
      const { hit } = await look(pair);
      const point = hit.at('LeftLowerLeg').lerp(hit.at('LeftFoot'), 0.5);
      const where = isByPoint ? { point } : { joint: bone('LeftLowerLeg') };
      pair.ragdolls.flinch(pair.id, { impulse: [0, 0, -15], strength: 1, ...where });
      const frames = await film(pair, 0.55);
      expect(frames[4].offsetOf('LeftFoot').z).toBeLessThan(-0.04);
      expect(peakAt(frames, ['Hips', 'Head', 'RightFoot', 'RightHand'])).toBeLessThan(1e-3);
    }
  });

  test('does not push a foot into the ground', async () => {
    const pair = await twins(gpu, { clip: 'idle' });
    pair.ragdolls.flinch(pair.id, { impulse: [0, 0, -30], joint: bone('LeftLowerLeg') });
    const frames = await film(pair, 1);
    expect(peakAt(frames, ['LeftFoot'])).toBeGreaterThan(0.2);
    const depth = (pose) => Math.max(-pose.at('LeftToes').y, -pose.at('LeftFoot').y);
    expect(peakOf(frames, ({ hit }) => depth(hit))).toBeLessThan(0.02);
  });

  test('keeps limb lengths and joint limits under hard hits', async () => {
    const pair = await twins(gpu);
    const impulses = [[0, 0, -60], [0, 200, 0], [-1e30, 0, 1e30], [40, -40, 40]]; // prettier-ignore
    const joints = ['LeftLowerArm', 'RightHand', 'Head', 'LeftFoot'].map(bone);
    const before = (frame) =>
      frame % 10 === 0 &&
      pair.ragdolls.flinch(pair.id, {
        impulse: impulses[(frame / 10) % 4],
        joint: joints[Math.floor(frame / 20) % 4],
        strength: 0,
      });
    const frames = await film(pair, 1.5, { before, space: 'model' });
    expect(peakOf(frames)).toBeGreaterThan(0.4);
    expect(peakOf(frames, ({ hit, twin }) => hit.excess - twin.excess) / DEGREE).toBeLessThan(5);
    const reach = (pose) => pose.at('LeftHand').distanceTo(pose.at('LeftLowerArm'));
    expect(peakOf(frames, ({ hit, twin }) => Math.abs(reach(hit) / reach(twin) - 1))).toBeLessThan(1e-3);
  });

  test('keeps joint limits between two steps too', async () => {
    const pair = await twins(gpu);
    const random = seededRandom(3);
    const vector = (size) => [0, 0, 0].map(() => size * (random() - 0.5));
    const before = (frame) =>
      frame % 5 === 0 && pair.ragdolls.flinch(pair.id, { impulse: vector(300), joint: bone('LeftHand') });
    const frames = await film(pair, 0.3, { dt: 1 / 144, before, space: 'model' });
    expect(peakOf(frames, ({ hit, twin }) => hit.excess - twin.excess) / DEGREE).toBeLessThan(5);
  });

  test.each([0.1, 0.9])('takes a second hit after %f s from where it is', async (seconds) => {
    const pair = await twins(gpu);
    pair.ragdolls.flinch(pair.id, PUNCH);
    const last = (await film(pair, seconds)).at(-1);
    pair.ragdolls.flinch(pair.id, PUNCH);
    gpu.engine.update(0);
    expect(farthestApart(last.offsets, (await look(pair)).offsets)).toBeLessThan(1e-5);
    const frames = await film(pair, 1.05);
    expect(frames[4].offsetOf('Head').z).toBeLessThan(last.offsetOf('Head').z - 0.02);
    expect(frames.at(-1).apart).toBe(0);
  });

  test('is the same for a character that is hidden, teleported, frozen or attached', async () => {
    const [{ crowd, ragdolls }, carrier] = [await twins(gpu), await twins(gpu)];
    const ids = crowd.spawnMany(5);
    crowd.play(ids, 'idle', { speed: 0 });
    crowd.setVisible(ids[0], false);
    crowd.freeze(ids[1]);
    crowd.attach(ids[2], carrier.crowd, carrier.id, bone('Hips'));
    run(gpu.engine, 0.1);
    await gpu.engine.sync();
    run(gpu.engine, 0.1);
    ragdolls.flinch(ids, PUNCH);
    const before = (frame) => frame === 3 && crowd.teleport(ids[3], { position: [900, 5, 0], yaw: 2 });
    const frames = await film({ crowd, ids }, 0.25, { before, space: 'model' });
    expect(farthestApart(frames[0].twin.points, frames[6].twin.points)).toBeGreaterThan(0.03);
    for (const { poses, twin } of frames)
      for (const { points } of poses) expect(farthestApart(points, twin.points)).toBeLessThan(2e-3);
  });

  test('carries the feet of a mirrored rig in centimetres whose feet are not children of its legs', async () => {
    const character = fleshedHumanoid({ scheme: 'looseFeet', unit: 100, mirror: true });
    const pair = await twins(gpu, { spawn: { scale: 0.02 }, more: { character } });
    pair.ragdolls.flinch(pair.id, { impulse: [0, 0, -30], joint: bone('LeftLowerLeg') });
    const frames = await film(pair, 1.05);
    const shin = (pose) => pose.at('LeftFoot').applyMatrix4(pose.matrix('LeftLowerLeg').clone().invert());
    expect(peakAt(frames, ['LeftFoot'])).toBeGreaterThan(0.05);
    expect(
      peakOf(frames, ({ hit, twin }) => shin(hit).distanceTo(shin(twin)) / shin(twin).length()),
    ).toBeLessThan(0.005);
    expect(peakOf(frames.slice(-5))).toBeLessThan(2e-3);
  });

  test('ends within a long update, at a restore, and when the pool needs its row', async () => {
    const pair = await twins(gpu, { options: { maxAwake: 1 } });
    const { crowd, ragdolls, id } = pair;
    const other = crowd.spawn();
    const endings = [
      () => gpu.engine.update(1e4),
      () => crowd.restore(crowd.snapshot()),
      () => ragdolls.flinch(other, PUNCH),
    ];
    for (const end of endings) {
      ragdolls.flinch(id, PUNCH);
      expect((await film(pair, 0.1)).at(-1).apart).toBeGreaterThan(0.03);
      end();
      expect(peakOf(await film(pair, 0.05))).toBe(0);
    }
    expect(ragdolls.counts).toEqual({ awake: 1, asleep: 0, evicted: 1 });
  });

  test('turns into a fall from where it is, and wakes a character that is down', async () => {
    const pair = await twins(gpu);
    const { crowd, ragdolls, id } = pair;
    ragdolls.flinch(id, PUNCH);
    const last = (await film(pair, 0.1)).at(-1);
    ragdolls.start(id);
    gpu.engine.update(0);
    expect(farthestApart(last.offsets, (await look(pair)).offsets)).toBeLessThan(1e-4);
    await runUntilAsleep(crowd, id);
    const lying = (await look(pair)).hit;
    ragdolls.flinch(id, { impulse: [0, 300, 0], joint: bone('Chest') });
    expect([ragdolls.isDown(id), ragdolls.isAsleep(id)]).toEqual([true, false]);
    expect(
      peakOf(await film(pair, 0.2), ({ hit }) => farthestApart(hit.points, lying.points)),
    ).toBeGreaterThan(0.05);
  });
});

describe('a powered fall', () => {
  const kneeOf = (pose) => pose.rotation('LeftUpperLeg').angleTo(pose.rotation('LeftLowerLeg'));

  test('keeps to the animation by its strength, and an update of no time moves nothing', async () => {
    const { crowd, ragdolls } = await twins(gpu);
    const ids = crowd.spawnMany(3, { position: [0, 50, 0] });
    crowd.play(ids, 'walk');
    gpu.engine.update(0.1);
    ragdolls.start(ids.subarray(0, 2), { velocity: [9, 0, 0], strength: [1, 0] });
    const frames = await film({ crowd, ids }, 1);
    const errors = [0, 1].map((i) =>
      peakOf(frames, ({ poses, twin }) => Math.abs(kneeOf(poses[i]) - kneeOf(twin))),
    );
    expect(errors[0] / DEGREE).toBeLessThan(12);
    expect(errors[1] / DEGREE).toBeGreaterThan(25);
    const { poses } = frames.at(-1);
    expect(poses[0].at('Hips').distanceTo(poses[1].at('Hips'))).toBeLessThan(0.2);
    gpu.engine.update(0);
    expect(farthestApart(poses[0].points, (await look({ crowd, ids })).hit.points)).toBeLessThan(1e-4);
  });

  test('sleeps once setStrength lets it go limp, and wakes gently when it gets strength again', async () => {
    const pair = await twins(gpu);
    const { crowd, ragdolls, id, ids } = pair;
    ragdolls.start(id, { velocity: [0, 0, -3], strength: 0.5 });
    run(gpu.engine, 2);
    ragdolls.setStrength(ids, 0);
    const { time } = crowd.playing(id);
    await runUntilAsleep(crowd, id);
    expect(crowd.playing(id).time).toBe(time);
    expect(ragdolls.isDown(ids[1])).toBe(false);

    const lying = await look(pair);
    ragdolls.setStrength(id, 0.3);
    const frames = await film(pair, 0.5);
    expect(farthestApart(lying.hit.points, frames[0].hit.points)).toBeLessThan(0.03);
    expect(farthestApart(lying.hit.points, frames.at(-1).hit.points)).toBeGreaterThan(0.1);
  });
});

test('bad input is refused by name, and changes nobody', async () => {
  const { ragdolls, ids } = await twins(gpu);
  expect(() => ragdolls.flinch(ids, { joint: bone('Head') })).toThrow(/flinch: impulse/);
  expect(() => ragdolls.flinch(ids)).toThrow(/flinch/);
  expect(() => ragdolls.flinch(ids, { impulse: [0, 0, 1, 0, NaN, 0] })).toThrow(/impulse\[4\].*NaN/);
  expect(() => ragdolls.flinch(ids, { ...PUNCH, strength: [1, 2] })).toThrow(/strength\[1\].*0 to 1/);
  expect(() => ragdolls.flinch(ids, { ...PUNCH, velocity: [1, 0, 0] })).toThrow(/velocity/);
  expect(() => ragdolls.flinch([ids[0], 12345], PUNCH)).toThrow(/12345/);
  expect(() => ragdolls.start(ids, { strength: [1, 1, 1] })).toThrow(/strength.*list of 2/);
  expect(() => ragdolls.setStrength(ids, NaN)).toThrow(/setStrength: strength/);
  expect(() => ragdolls.goLimp(ids, 'Elbo')).toThrow(/goLimp.*"Elbo"/);
  expect(() => ragdolls.goLimp(ids, bone('Hips'))).toThrow(/whole character.*start/);
  expect(() => ragdolls.recover(ids, undefined, { fade: -1 })).toThrow(/recover: fade/);
  expect(ragdolls.counts.awake).toBe(0);
});
