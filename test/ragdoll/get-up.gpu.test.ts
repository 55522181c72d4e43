import { clip, stateMachine } from 'phalanx-gpu';
import { Vector3 } from 'three';
import { describe, expect, test } from 'vitest';
import { useEngine } from '../support/engine.js';
import { farthestApart, jointPositions, run, runUntilAsleep, STEP } from './falling.js';
import {
  BACK,
  bodyPositions,
  DEGREE,
  ENDS,
  expectSmoothStart,
  expectToRiseInPlace,
  flat,
  FRONT,
  headingOf,
  largestStep,
  layDown,
  LEG,
  playing,
  risingCrowd,
  track,
  TRUNK,
} from './get-up-fixtures.js';

const gpu = useEngine();

describe('getting up', () => {
  test('takes the clip that suits how each lies, with no slide or spin', () =>
    expectToRiseInPlace(gpu, {}, {}));

  test('rolls over for its only clip, with knees that bend one way and nothing under the ground', async () => {
    const { crowd } = await risingCrowd(gpu, {}, { getUp: { faceUp: 'fromBack' } });
    const id = crowd.spawn();
    crowd.play(id, 'walk');
    gpu.engine.update(0.3);
    crowd.ragdoll().start(id, { impulse: [0, 0, 120], joint: 'humanoid:Chest' });
    await runUntilAsleep(crowd, id);
    crowd.ragdoll().getUp(id);
    const frames = await track(crowd, id, [...LEG, ...ENDS], 1, STEP);
    expect(largestStep(frames)).toBeLessThan(0.06);
    for (const [hip, knee, foot, otherHip, ...ends] of frames) {
      const bend = knee.clone().sub(hip).normalize().cross(foot.clone().sub(knee).normalize());
      expect(bend.dot(hip.clone().sub(otherHip).normalize())).toBeGreaterThan(-Math.sin(5 * DEGREE));
      expect(Math.min(...ends.map(({ y }) => y))).toBeGreaterThan(-0.05);
    }
  });

  test('without a clip, fades to the animation where its hips lie', async () => {
    const { crowd, ups } = await risingCrowd(gpu, {}, { getUp: undefined });
    const [id] = await layDown(crowd, [FRONT]);
    const lying = await jointPositions(crowd, id, TRUNK);
    crowd.ragdoll().getUp(id);
    const frames = await track(crowd, id, TRUNK, 1);
    expect(farthestApart(lying, frames[0])).toBeLessThan(1e-3);
    for (const [hips] of frames) expect(flat(hips).distanceTo(flat(lying[0]))).toBeLessThan(0.01);
    const facing = new Vector3(Math.sin(crowd.yaw(id)), 0, Math.cos(crowd.yaw(id)));
    expect(facing.angleTo(headingOf(lying))).toBeLessThan(15 * DEGREE);
    expect(frames.at(-1)[1].y).toBeGreaterThan(1.5);
    expect(ups).toEqual([id]);
  });
});

describe('the graph', () => {
  test('goes on beneath the clip, takes commands, and cannot slide the character', async () => {
    const graph = stateMachine({ states: { charge: clip('exercise'), rest: clip('idle') }, fade: 0.2 });
    const { crowd, ragdolls, ups } = await risingCrowd(gpu, { graph, rootMotion: true });
    const [id] = await layDown(crowd, [BACK]);
    ragdolls.getUp(id);
    const position = crowd.position(id);
    for (let frame = 0; frame < 60; frame++) {
      crowd.setMotion(id, { position: [9, 0, 9], velocity: [3, 0, 0], yaw: 2 });
      gpu.engine.update(STEP);
    }
    expect(crowd.position(id)).toEqual(position);
    expect([crowd.state(id), playing(crowd, id)]).toEqual(['charge', ['fromBack']]);

    crowd.travel(id, 'rest');
    crowd.teleport(id, { position: [5, 0, 5] });
    gpu.engine.update(1e4);
    expect([crowd.position(id), playing(crowd, id), ups]).toEqual([[5, 0, 5], ['idle'], [id]]);
  });

  test('plays a name that is one of its states as that state', async () => {
    const graph = stateMachine({
      states: { walk: clip('walk'), rise: clip('fromBack', { loop: 'none' }), dazed: clip('idle') },
      transitions: [{ from: 'rise', to: 'dazed', switch: 'atEnd', auto: true, fade: 0.1 }],
    });
    const { crowd, ragdolls, ups } = await risingCrowd(
      gpu,
      { graph, rootMotion: { joint: 'humanoid:Hips' } },
      { getUp: { faceUp: 'rise' } },
    );
    const [id] = await layDown(crowd, [BACK]);
    const lying = await jointPositions(crowd, id, TRUNK);
    ragdolls.getUp(id);
    const frames = await track(crowd, id, TRUNK, 0.5);
    for (const [hips] of frames) expect(flat(hips).distanceTo(flat(lying[0]))).toBeLessThan(0.02);
    expect([crowd.state(id), ups]).toEqual(['rise', []]);
    run(gpu.engine, 1.5);
    expect([crowd.state(id), ups]).toEqual(['dazed', [id]]);
    const [hips] = await jointPositions(crowd, id, TRUNK);
    expect(flat(hips).distanceTo(flat(lying[0]))).toBeCloseTo(0.6, 1);
  });

  test('is up when a state that has no way out ends', async () => {
    const graph = stateMachine({ states: { walk: clip('walk'), rise: clip('fromBack', { loop: 'none' }) } });
    const { crowd, ragdolls, ups } = await risingCrowd(gpu, { graph }, { getUp: { faceUp: 'rise' } });
    const [id] = await layDown(crowd, [BACK]);
    ragdolls.getUp(id);
    run(gpu.engine, 1.95);
    expect(ups).toEqual([]);
    run(gpu.engine, 0.1);
    expect(ups).toEqual([id]);
  });
});

describe('commands and get-ups', () => {
  test('one that still falls gets up once it sleeps, unless it is hit again; one that stands does nothing', async () => {
    const { crowd, ragdolls, ups } = await risingCrowd(gpu);
    const [powered, hitAgain, standing] = crowd.spawnMany(3);
    const asleep = [];
    ragdolls.on('asleep', ({ id }) => asleep.push(id));
    ragdolls.start([powered, hitAgain], { velocity: [0, 0, 2], strength: 0.5 });
    ragdolls.getUp([powered, hitAgain, standing, powered]);
    ragdolls.start(hitAgain);
    for (let second = 0; second < 9; second++) {
      run(gpu.engine, 1);
      await gpu.engine.sync();
    }
    expect([asleep.sort(), ups]).toEqual([[powered, hitAgain].sort(), [powered]]);
    expect(ragdolls.isAsleep(hitAgain)).toBe(true);
  });

  test.each([0.05, 0.3, 1.2])(
    'a hit after %f s makes it fall from where it is, and it gets up again',
    async (seconds) => {
      const { crowd, ragdolls, ups } = await risingCrowd(gpu);
      const [id] = await layDown(crowd, [FRONT]);
      ragdolls.getUp(id);
      gpu.engine.update(seconds);
      const before = await bodyPositions(crowd, id);
      ragdolls.start(id, { velocity: [1, 0, 0] });
      gpu.engine.update(0);
      expect(farthestApart(before, await bodyPositions(crowd, id))).toBeLessThan(1e-3);
      await runUntilAsleep(crowd, id);
      expect(ups).toEqual([]);
      const lying = await bodyPositions(crowd, id);
      crowd.restore(crowd.snapshot());
      ragdolls.getUp(id);
      gpu.engine.update(0);
      expect(farthestApart(lying, await bodyPositions(crowd, id))).toBeLessThan(1e-3);
      gpu.engine.update(3);
      expect([ups, playing(crowd, id)]).toEqual([[id], []]);
    },
  );

  test('a flinch leaves one that is getting up alone', async () => {
    const { crowd, ragdolls, ups } = await risingCrowd(gpu);
    const [id] = await layDown(crowd, [BACK]);
    ragdolls.getUp(id);
    for (const seconds of [0.2, 1, 1.5]) {
      ragdolls.flinch(id, { impulse: [0, 0, -30] });
      expect([ragdolls.isGettingUp(id), ragdolls.counts.awake]).toEqual([true, 0]);
      gpu.engine.update(seconds);
    }
    expect(ups).toEqual([id]);
  });

  test("one whose bodies the game's own physics has written gets up from there", async () => {
    const { crowd, ragdolls, ups } = await risingCrowd(gpu);
    const [model] = await layDown(crowd, [FRONT]);
    const id = crowd.spawn();
    const joints = ragdolls.bodies.map(({ name }) => name);
    ragdolls.setJoints(id, joints, { matrices: await crowd.readJoints(model, { joints }) });
    gpu.engine.update(0);
    await expectSmoothStart(crowd, id);
    expect(playing(crowd, id)).toEqual(['fromFront']);
    gpu.engine.update(3);
    expect(ups).toEqual([id]);
  });

  test('stop and despawn end it, with no event', async () => {
    const { crowd, ragdolls, ups } = await risingCrowd(gpu);
    const ids = await layDown(crowd, [BACK, BACK], { before: (ids) => crowd.play(ids, 'walk') });
    ragdolls.getUp(ids);
    gpu.engine.update(1);
    ragdolls.stop(ids[0]);
    crowd.despawn(ids[1]);
    const next = crowd.spawn();
    expect([playing(crowd, ids[0]), playing(crowd, next)]).toEqual([['walk'], []]);
    gpu.engine.update(5);
    expect([ups, crowd.position(next)]).toEqual([[], [0, 0, 0]]);
  });

  test.each([0, 0.25, 1.2, 2.3])(
    'a snapshot after %f s brings it back at that moment, in another crowd too',
    async (seconds) => {
      const [first, second] = [await risingCrowd(gpu), await risingCrowd(gpu, {}, { getUp: undefined })];
      const [id] = await layDown(first.crowd, [FRONT], { before: (ids) => first.crowd.play(ids, 'walk') });
      first.ragdolls.getUp(id, { fade: 0.3 });
      gpu.engine.update(seconds);
      second.crowd.restore(first.crowd.snapshot());
      expect(second.ragdolls.isGettingUp(id)).toBe(true);
      for (const dt of [0, 0.06, 0.5, 3]) {
        gpu.engine.update(dt);
        expect(
          farthestApart(await jointPositions(first.crowd, id), await jointPositions(second.crowd, id)),
        ).toBeLessThan(1e-4);
      }
      expect([first.ups, second.ups]).toEqual([[id], [id]]);
    },
  );

  test('a snapshot keeps a get-up that waits, and an earlier one undoes a get-up', async () => {
    const { crowd, ragdolls, ups } = await risingCrowd(gpu);
    const [id] = await layDown(crowd, [BACK]);
    const [lying, asleep] = [await jointPositions(crowd, id), crowd.snapshot()];
    ragdolls.getUp(id);
    gpu.engine.update(1);
    crowd.restore(asleep);
    gpu.engine.update(5);
    expect([ragdolls.isAsleep(id), ups]).toEqual([true, []]);
    expect(farthestApart(lying, await jointPositions(crowd, id))).toBeLessThan(1e-5);

    ragdolls.start(id);
    gpu.engine.update(STEP);
    ragdolls.getUp(id, { faceUp: 'fromFront' });
    crowd.restore(crowd.snapshot());
    for (let step = 0; step < 20 && !ragdolls.isGettingUp(id); step++) {
      run(gpu.engine, 0.25);
      await gpu.engine.sync();
    }
    gpu.engine.update(0.2);
    expect(playing(crowd, id)).toEqual(['fromFront']);
  });

  test('bad options are refused by name, and get nobody up', async () => {
    await expect(risingCrowd(gpu, {}, { getUp: { faceUp: 'fromBak' } })).rejects.toThrow(
      /createCrowd.*getUp.*"fromBak".*"fromBack"/,
    );
    const { crowd, ragdolls } = await risingCrowd(gpu);
    const [id] = await layDown(crowd, [BACK]);
    expect(() => ragdolls.getUp(id, { faceDown: 'fromfront' })).toThrow(/getUp.*"fromFront"/);
    expect(() => ragdolls.getUp(id, { fade: NaN })).toThrow(/fade/);
    expect(() => ragdolls.getUp(id, { faceup: 'fromBack' })).toThrow(/faceUp/);
    expect(() => ragdolls.getUp([id, 12345])).toThrow(/12345/);
    expect(ragdolls.isAsleep(id)).toBe(true);
  });
});
