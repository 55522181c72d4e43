// The get-ups that take long: many throws, or shaders of their own.
import { createHeightfield, footPlacement, locomotion, ragdoll, standOnGround } from 'phalanx-gpu';
import { createAgents } from 'phalanx-gpu/agents';
import { describe, expect, onTestFinished, test } from 'vitest';
import { useEngine } from '../support/engine.js';
import { seededRandom } from '../support/random.js';
import { limitExcessOf, readBodies } from './fall-measures.js';
import { jointPositions, run, runUntilAsleep, STEP } from './falling.js';
import {
  BACK,
  DEGREE,
  ENDS,
  expectSmoothStart,
  expectToRiseInPlace,
  FRONT,
  GET_UP,
  headingOf,
  largestStep,
  layDown,
  risingCrowd,
  risingHumanoid,
  track,
  TRUNK,
} from './get-up-fixtures.js';

const gpu = useEngine();

describe('getting up', () => {
  test.each([
    ['a crowd with root motion', {}, { rootMotion: true }],
    ['a mirrored rig in centimetres, with random axes', { mirror: true, unit: 100, randomAxes: true }, {}],
  ])('takes the clip that suits how each lies, with no slide or spin, in %s', (_, rig, more) =>
    expectToRiseInPlace(gpu, rig, more),
  );

  test.each([
    ['a clip for each side', GET_UP],
    ['one clip', { faceUp: 'fromBack' }],
  ])(
    'after any throw, fades above the ground, with no jump, spin or broken hinge, with %s',
    async (_, getUp) => {
      const { crowd, ragdolls, ups } = await risingCrowd(gpu, {}, { getUp });
      const random = seededRandom(3);
      const all = crowd.spawnMany(120);
      crowd.play(all, 'walk', { randomStart: true });
      gpu.engine.update(0);
      const impulse = Array.from({ length: all.length * 3 }, () => 400 * (random() - 0.5));
      ragdolls.start(all, { impulse, joint: 'humanoid:Chest' });
      run(gpu.engine, 4);
      await gpu.engine.sync();
      const ids = all.filter((id) => ragdolls.isAsleep(id));
      expect(ids.length).toBeGreaterThan(100);

      const hinges = ragdolls.bodies.map((body) =>
        body.limit?.swing[0] === 0 ? body : { ...body, limit: undefined },
      );
      expect(hinges.filter(({ limit }) => limit).length).toBeGreaterThanOrEqual(4);
      const joints = [...ragdolls.bodies.map(({ name }) => name), 'humanoid:LeftToes', 'humanoid:RightToes'];
      const lying = await jointPositions(crowd, ids, TRUNK);
      const frames = [await jointPositions(crowd, ids, joints)];
      ragdolls.getUp(ids, { fade: 0.4 });
      gpu.engine.update(0.1);
      for (let frame = 0; frame < 25; frame++) {
        frames.push(await jointPositions(crowd, ids, joints));
        for (const drawn of await readBodies(crowd, ids))
          expect(limitExcessOf(hinges, drawn)).toBeLessThan(5);
        gpu.engine.update(STEP);
      }
      const sunk = new Set();
      for (const frame of frames)
        frame.forEach(({ y }, at) => y < -0.05 && sunk.add(Math.floor(at / joints.length)));
      expect(sunk.size).toBeLessThanOrEqual(ids.length / 100);
      // A foot that goes half way round its hip in the fade moves 0.18 m in its fastest frame.
      expect(largestStep(frames)).toBeLessThan(0.25);
      const faded = await jointPositions(crowd, ids, TRUNK);
      for (let at = 0; at < lying.length; at += 2)
        expect(headingOf(faded.slice(at)).angleTo(headingOf(lying.slice(at)))).toBeLessThan(15 * DEGREE);
      gpu.engine.update(3);
      expect(ups.sort()).toEqual([...ids].sort());
    },
  );

  test('stands a model whose up is Z on its feet', async () => {
    const { crowd } = await risingCrowd(gpu, {
      character: risingHumanoid({ orientation: [Math.PI / 2, 0, 0] }),
    });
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
    const { crowd } = await risingCrowd(gpu, { modifiers });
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

    const { crowd: onBox } = await risingCrowd(gpu, {}, { ground, colliders });
    for (const id of await layDown(onBox, [BACK, FRONT], { position: [0, 10, 10] })) {
      await expectSmoothStart(onBox, id);
      expect(onBox.position(id)[1]).toBeCloseTo(10, 1);
    }
  });

  test('with locomotion, walks off once it is up', async () => {
    const graph = locomotion({ idle: 'idle', gaits: [{ clip: 'walk', velocity: [0, 0, 1] }] });
    const { crowd, ragdolls } = await risingCrowd(gpu, { graph });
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
    const { crowd, ups } = await risingCrowd(gpu);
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
});
