import {
  clip,
  createHeightfield,
  footPlacement,
  locomotion,
  ragdoll,
  standOnGround,
  stateMachine,
} from 'phalanx-gpu';
import { createAgents } from 'phalanx-gpu/agents';
import { Vector3 } from 'three';
import { describe, expect, onTestFinished, test } from 'vitest';
import { useEngine } from '../support/engine.js';
import { seededRandom } from '../support/random.js';
import { limitExcessOf, readBodies } from './fall-measures.js';
import { farthestApart, jointPositions, run, runUntilAsleep, STEP } from './falling.js';
import { bodyPositions, flat, GET_UP, layDown, risingHumanoid, track } from './get-up-fixtures.js';

const gpu = useEngine();
const [BACK, FRONT] = [-1, 1];
const DEGREE = Math.PI / 180;
const bones = (...names) => names.map((name) => `humanoid:${name}`);
const TRUNK = bones('Hips', 'Head');
const LEG = bones('LeftUpperLeg', 'LeftLowerLeg', 'LeftFoot', 'RightUpperLeg');
const ENDS = bones('Hips', 'Head', 'LeftFoot', 'RightFoot', 'LeftLowerLeg');

const character = risingHumanoid();

async function risingCrowd(more = {}, options = {}) {
  const crowd = await gpu.crowd({ character, modifiers: [ragdoll({ getUp: GET_UP, ...options })], ...more });
  const ups = [];
  crowd.ragdoll().on('up', ({ id }) => ups.push(id));
  return { crowd, ragdolls: crowd.ragdoll(), ups };
}

const playing = (crowd, id) => crowd.activeClips(id).map(({ clip }) => clip);
const headingOf = ([hips, head]) => flat(head.clone().sub(hips));
const largestStep = (frames) =>
  Math.max(...frames.slice(1).map((frame, i) => farthestApart(frame, frames[i])));

/** Calls `getUp`, and checks that nothing moves at the call, and that the fade neither slides nor spins the body. */
async function expectSmoothStart(crowd, id, options = {}) {
  const lying = await bodyPositions(crowd, id);
  crowd.ragdoll().getUp(id, { fade: 0.4, ...options });
  crowd.engine.update(0);
  expect(farthestApart(lying, await bodyPositions(crowd, id))).toBeLessThan(1e-3);
  const frames = await track(crowd, id, TRUNK, 0.5);
  for (const frame of frames) {
    expect(flat(frame[0]).distanceTo(flat(frames[0][0]))).toBeLessThan(0.02);
    expect(headingOf(frame).angleTo(headingOf(frames[0]))).toBeLessThan(10 * DEGREE);
  }
}

describe('getting up', () => {
  test.each([
    ['a plain rig', {}, {}],
    ['a crowd with root motion', {}, { rootMotion: true }],
    ['a mirrored rig in centimetres, with random axes', { mirror: true, unit: 100, randomAxes: true }, {}],
  ])('takes the clip that suits how each lies, with no slide or spin, in %s', async (_, rig, more) => {
    // The labels are swapped: the poses decide.
    const getUp = { faceUp: 'fromFront', faceDown: 'fromBack' };
    const { crowd, ragdolls, ups } = await risingCrowd(
      { character: risingHumanoid(rig), ...more },
      { getUp },
    );
    const scale = 1.2 / (rig.unit ?? 1);
    const ids = await layDown(crowd, [BACK, FRONT], {
      position: [30, 0, -7],
      scale,
      before: (ids) => crowd.play(ids, 'idle'),
    });
    for (const [i, id] of ids.entries()) {
      await expectSmoothStart(crowd, id);
      expect(playing(crowd, id)).toEqual([['fromBack', 'fromFront'][i]]);
      expect([ragdolls.isDown(id), ragdolls.isGettingUp(id), ragdolls.isAsleep(id)]).toEqual([
        true,
        true,
        false,
      ]);
      // The clip stands still from 1.8 s on, so whatever moves then is the fade to the graph.
      gpu.engine.update(1.8);
      const ending = await track(crowd, id, [...TRUNK, ...LEG], 0.3);
      expect(Math.max(...ending.map((frame) => farthestApart(frame, ending[0])))).toBeLessThan(0.04);
      expect(flat(ending[6][0]).distanceTo(new Vector3(...crowd.position(id)))).toBeLessThan(0.01);
      expect(playing(crowd, id)).toEqual(['idle']);
      expect(ragdolls.isDown(id)).toBe(false);
    }
    expect(ups).toEqual(ids);
    expect(ragdolls.counts).toEqual({ awake: 0, asleep: 0, evicted: 0 });
  });

  test('rolls over for its only clip, with knees that bend one way and nothing far under the ground', async () => {
    const { crowd } = await risingCrowd({}, { getUp: { faceUp: 'fromBack' } });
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
      expect(Math.min(...ends.map(({ y }) => y))).toBeGreaterThan(-0.15);
    }
  });

  test('keeps knees and elbows within their limits, and the heading, after any throw', async () => {
    const { crowd, ragdolls, ups } = await risingCrowd();
    const random = seededRandom(3);
    const all = crowd.spawnMany(24);
    crowd.play(all, 'walk', { randomStart: true });
    gpu.engine.update(0);
    ragdolls.start(all, {
      impulse: Array.from({ length: 72 }, () => 300 * (random() - 0.5)),
      joint: 'humanoid:Chest',
    });
    run(gpu.engine, 4);
    await gpu.engine.sync();
    const ids = all.filter((id) => ragdolls.isAsleep(id));
    expect(ids.length).toBeGreaterThan(18);

    const hinges = ragdolls.bodies.map((body) =>
      body.limit?.swing[0] === 0 ? body : { ...body, limit: undefined },
    );
    expect(hinges.filter(({ limit }) => limit).length).toBeGreaterThanOrEqual(4);
    const lying = await jointPositions(crowd, ids, TRUNK);
    ragdolls.getUp(ids, { fade: 0.4 });
    for (let frame = 0; frame < 10; frame++) {
      gpu.engine.update(0.05);
      for (const drawn of await readBodies(crowd, ids)) expect(limitExcessOf(hinges, drawn)).toBeLessThan(5);
    }
    const faded = await jointPositions(crowd, ids, TRUNK);
    for (let at = 0; at < lying.length; at += 2)
      expect(headingOf(faded.slice(at)).angleTo(headingOf(lying.slice(at)))).toBeLessThan(15 * DEGREE);
    gpu.engine.update(3);
    expect(ups.sort()).toEqual([...ids].sort());
  });

  test('stands a model whose up is Z on its feet', async () => {
    const { crowd } = await risingCrowd({ character: risingHumanoid({ orientation: [Math.PI / 2, 0, 0] }) });
    const id = crowd.spawn({ position: [0, 0.2, 0], yaw: 1 });
    crowd.ragdoll().start(id);
    await runUntilAsleep(crowd, id);
    await expectSmoothStart(crowd, id);
    gpu.engine.update(3);
    const [hips, head] = await jointPositions(crowd, id, TRUNK);
    expect([hips.y, headingOf([hips, head]).length()]).toEqual([
      expect.closeTo(0.97, 2),
      expect.closeTo(0, 1),
    ]);
  });

  test('without a clip, fades to the animation where its hips lie', async () => {
    const { crowd, ups } = await risingCrowd({}, { getUp: undefined });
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

  test('stands on the slope or the collider that it lay on', async () => {
    const ground = createHeightfield({
      heights: [0, 14, 0, 14],
      columns: 2,
      cellSize: 40,
      origin: [-20, -20],
    });
    const colliders = [{ center: [0, 9, 10], size: [8, 2, 8] }];
    const modifiers = [
      standOnGround({ ground }),
      footPlacement({ ground }),
      ragdoll({ ground, getUp: GET_UP }),
    ];
    const { crowd } = await risingCrowd({ modifiers });
    for (const id of await layDown(crowd, [BACK, FRONT], { position: [0, 7, 0] })) {
      await expectSmoothStart(crowd, id);
      const frames = await track(crowd, id, ENDS, 2.2);
      expect(largestStep(frames)).toBeLessThan(0.25);
      expect(Math.min(...frames.flat().map(({ x, y, z }) => y - ground.heightAt(x, z)))).toBeGreaterThan(
        -0.15,
      );
      const [[x, y, z], rotation] = [crowd.position(id), crowd.rotation(id)];
      expect([y - ground.heightAt(x, z), rotation[0], rotation[2]]).toEqual(
        Array(3).fill(expect.closeTo(0, 6)),
      );
    }

    const { crowd: onBox } = await risingCrowd({}, { ground, colliders });
    for (const id of await layDown(onBox, [BACK, FRONT], { position: [0, 10, 10] })) {
      await expectSmoothStart(onBox, id);
      expect(onBox.position(id)[1]).toBeCloseTo(10, 1);
    }
  });
});

describe('the graph', () => {
  test('goes on beneath the clip, takes commands, and cannot slide the character', async () => {
    const graph = stateMachine({ states: { charge: clip('exercise'), rest: clip('idle') }, fade: 0.2 });
    const { crowd, ragdolls, ups } = await risingCrowd({ graph, rootMotion: true });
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

  test('with locomotion, walks off once it is up', async () => {
    const graph = locomotion({ idle: 'idle', gaits: [{ clip: 'walk', velocity: [0, 0, 1] }] });
    const { crowd, ragdolls } = await risingCrowd({ graph });
    const [id] = await layDown(crowd, [FRONT], {
      before: (ids) => crowd.setMotion(ids, { velocity: [0, 0, 0.3] }),
    });
    await expectSmoothStart(crowd, id);
    gpu.engine.update(2.1);
    const [x] = crowd.position(id);
    crowd.setMotion(id, { velocity: [1, 0, 0] });
    run(gpu.engine, 1);
    expect([ragdolls.isDown(id), crowd.position(id)[0] - x]).toEqual([false, expect.closeTo(1, 3)]);
    expect((await jointPositions(crowd, id, TRUNK))[1].y).toBeGreaterThan(1.5);
  });

  test('an agent waits until it is up, and then goes on', async () => {
    const { crowd, ups } = await risingCrowd();
    const agents = await createAgents(gpu.engine);
    onTestFinished(() => agents.destroy());
    const walkers = agents.add(crowd);
    const [id] = await layDown(crowd, [BACK], { before: (ids) => walkers.setVelocity(ids, [1, 0, 0]) });
    crowd.ragdoll().getUp(id);
    const [position, yaw] = [crowd.position(id), crowd.yaw(id)];
    run(gpu.engine, 2.3);
    await gpu.engine.sync();
    expect([crowd.position(id), crowd.yaw(id), ups]).toEqual([position, yaw, []]);
    run(gpu.engine, 1.2);
    await gpu.engine.sync();
    expect(ups).toEqual([id]);
    expect(crowd.position(id)[0] - position[0]).toBeGreaterThan(0.3);
  });

  test('plays a name that is one of its states as that state', async () => {
    const graph = stateMachine({
      states: { walk: clip('walk'), rise: clip('fromBack', { loop: 'none' }), dazed: clip('idle') },
      transitions: [{ from: 'rise', to: 'dazed', switch: 'atEnd', auto: true, fade: 0.1 }],
    });
    const { crowd, ragdolls, ups } = await risingCrowd(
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
});

describe('commands and get-ups', () => {
  test('one that still falls gets up once it sleeps, unless it is hit again; one that stands does nothing', async () => {
    const { crowd, ragdolls, ups } = await risingCrowd();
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
      const { crowd, ragdolls, ups } = await risingCrowd();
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

  test("one whose bodies the game's own physics has written gets up from there", async () => {
    const { crowd, ragdolls, ups } = await risingCrowd();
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
    const { crowd, ragdolls, ups } = await risingCrowd();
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
      const [first, second] = [await risingCrowd(), await risingCrowd({}, { getUp: undefined })];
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
    const { crowd, ragdolls, ups } = await risingCrowd();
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
    await expect(risingCrowd({}, { getUp: { faceUp: 'fromBak' } })).rejects.toThrow(
      /createCrowd.*getUp.*"fromBak".*"fromBack"/,
    );
    const { crowd, ragdolls } = await risingCrowd();
    const [id] = await layDown(crowd, [BACK]);
    expect(() => ragdolls.getUp(id, { faceDown: 'fromfront' })).toThrow(/getUp.*"fromFront"/);
    expect(() => ragdolls.getUp(id, { fade: NaN })).toThrow(/fade/);
    expect(() => ragdolls.getUp(id, { faceup: 'fromBack' })).toThrow(/faceUp/);
    expect(() => ragdolls.getUp([id, 12345])).toThrow(/12345/);
    expect(ragdolls.isAsleep(id)).toBe(true);
  });
});
