import { explode, ragdoll, springBones, standOnGround } from 'phalanx-gpu';
import { createAgents } from 'phalanx-gpu/agents';
import { Matrix4, Quaternion, Vector3 } from 'three';
import { describe, expect, onTestFinished, test } from 'vitest';
import { drawnRecords, lookAt } from '../crowd/fixtures.js';
import { move, walker } from '../locomotion/walking.js';
import { useEngine } from '../support/engine.js';
import { maxDifference } from '../support/numbers.js';
import { seededRandom } from '../support/random.js';
import { farthestApart, jointPositions, ragdollCrowd, run, runUntilAsleep, STEP } from './falling.js';
import { DISGUISED_RIGS, fleshedHumanoid } from './fixtures.js';
import { GET_UP, risingHumanoid } from './get-up-fixtures.js';

const gpu = useEngine();
const ARM = ['humanoid:LeftUpperArm', 'humanoid:LeftLowerArm', 'humanoid:LeftHand'];
const LEG = ['humanoid:LeftUpperLeg', 'humanoid:LeftLowerLeg', 'humanoid:LeftFoot'];
const TENTH_OF_A_MILLIMETRE = 1e-4;

const bodyNames = (crowd) => crowd.ragdoll().bodies.map(({ name }) => name);
const vector = ({ x, y, z }) => new Vector3(x, y, z);
const transformsOf = (bodies) => ({
  positions: bodies.map(({ position }) => position),
  rotations: bodies.map(({ rotation }) => rotation),
});

async function readMatrices(crowd, ids, joints, space = 'world') {
  const numbers = await crowd.readJoints(ids, { joints, space });
  return Array.from({ length: numbers.length / 16 }, (_, i) => new Matrix4().fromArray(numbers, i * 16));
}

function decompose(matrices) {
  const [positions, rotations] = [matrices.map(() => new Vector3()), matrices.map(() => new Quaternion())];
  matrices.forEach((matrix, i) => matrix.decompose(positions[i], rotations[i], new Vector3()));
  return { positions, rotations };
}

/** Each joint somewhere within half a metre of a point, with any rotation. */
function scattered(count, center, seed = 1) {
  const random = seededRandom(seed);
  const numbers = (length) => Array.from({ length }, () => random() - 0.5);
  return {
    positions: Array.from({ length: count }, () => new Vector3(...numbers(3)).add(new Vector3(...center))),
    rotations: Array.from({ length: count }, () => new Quaternion(...numbers(4)).normalize()),
  };
}

function expectSame(actual, wanted) {
  expect(farthestApart(actual.positions, wanted.positions)).toBeLessThan(TENTH_OF_A_MILLIMETRE);
  actual.rotations.forEach((rotation, i) =>
    expect(rotation.normalize().angleTo(wanted.rotations[i].normalize())).toBeLessThan(2e-4),
  );
}

const expectJoints = async (crowd, ids, joints, wanted) =>
  expectSame(decompose(await readMatrices(crowd, ids, joints)), wanted);

/** Throws a character's bodies along X for some frames, spinning about Z, as a physics engine would. */
function tumble(crowd, id, frames, speed, spin) {
  const { positions, rotations } = transformsOf(crowd.ragdoll().rigidBodies(id));
  const middle = vector(positions[0]);
  const at = (seconds) => {
    const turn = new Quaternion().setFromAxisAngle(new Vector3(0, 0, 1), spin * seconds);
    const travel = new Vector3(speed * seconds, 0, 0).add(middle);
    return {
      positions: positions.map((each) => vector(each).sub(middle).applyQuaternion(turn).add(travel)),
      rotations: rotations.map(({ x, y, z, w }) => new Quaternion(x, y, z, w).premultiply(turn)),
    };
  };
  for (let frame = 1; frame <= frames; frame++) {
    crowd.ragdoll().setBodies(id, at(frame * STEP));
    gpu.engine.update(STEP);
  }
  return at;
}

describe('written joints', () => {
  test.each(Object.entries(DISGUISED_RIGS))(
    'come back as they were written, on a rig that is %s',
    async (_, rig) => {
      const crowd = await ragdollCrowd(gpu, {}, { character: fleshedHumanoid(rig) });
      const [ragdolls, all] = [crowd.ragdoll(), bodyNames(crowd)];
      const ids = crowd.spawnMany(4, { position: [3, 0, -2], yaw: 2, scale: 1.3 / (rig.unit ?? 1) });
      const [pair, model, copy] = [ids.subarray(0, 2), ids[2], ids[3]];
      crowd.play(pair, 'walk');
      crowd.play(model, 'exercise');
      gpu.engine.update(0.4);
      for (const joints of [ARM, all]) {
        const written = scattered(2 * joints.length, [3, 1, -2]);
        ragdolls.setJoints(pair, joints, written);
        gpu.engine.update(0.1);
        await expectJoints(crowd, pair, joints, written);
      }

      const wanted = await readMatrices(crowd, model, all);
      for (const write of [
        async () =>
          ragdolls.setJoints(copy, all, { matrices: await crowd.readJoints(model, { joints: all }) }),
        async () =>
          ragdolls.setBodies(copy, transformsOf(ragdolls.rigidBodies(model, await crowd.readJoints(model)))),
      ]) {
        ragdolls.stop(copy);
        await write();
        gpu.engine.pose();
        await expectJoints(crowd, copy, all, decompose(wanted));
      }
    },
  );

  test.each(['mixamo', 'looseFeet'])('without positions keep the lengths of a %s leg', async (scheme) => {
    const crowd = await ragdollCrowd(gpu, {}, { character: fleshedHumanoid({ scheme }) });
    const id = crowd.spawn({ yaw: 1 });
    crowd.play(id, 'walk');
    gpu.engine.update(0.3);
    const lengths = async () => {
      const [hip, knee, ankle] = await jointPositions(crowd, id, LEG);
      return [hip.distanceTo(knee), knee.distanceTo(ankle)];
    };
    const before = await lengths();
    for (const joints of [LEG.slice(0, 2), bodyNames(crowd)]) {
      const { rotations } = scattered(joints.length, [0, 0, 0]);
      crowd.ragdoll().setJoints(id, joints, { rotations });
      gpu.engine.pose();
      const actual = decompose(await readMatrices(crowd, id, joints));
      expectSame(actual, { positions: actual.positions, rotations });
      // The foot that the skeleton leaves loose is placed by the CPU, from clips that are not compressed.
      expect(maxDifference(await lengths(), before)).toBeLessThan(1e-3);
    }
  });

  test('stay exact 1,000 km from the origin', async () => {
    const crowd = await ragdollCrowd(gpu);
    const id = crowd.spawn({ position: [1e6 + 0.01, 0, -1e6] });
    crowd.setMotion(id, { velocity: [1, 0, 0] });
    for (const joints of [ARM, bodyNames(crowd)]) {
      const written = scattered(joints.length, [1e6, 1, -1e6]);
      crowd.ragdoll().setJoints(id, joints, written);
      gpu.engine.update(0.123);
      // World matrices are 32-bit floats, which are 6 cm apart here.
      const toWorld = new Matrix4().compose(
        crowd.position(id, new Vector3()),
        crowd.rotation(id, new Quaternion()),
        new Vector3(1, 1, 1),
      );
      const inModel = await readMatrices(crowd, id, joints, 'model');
      expectSame(decompose(inModel.map((matrix) => matrix.premultiply(toWorld))), written);
    }
  });

  test('hold an arm in the world as its owner walks up a slope, with springs after it and from far away', async () => {
    const ground = { heights: [0, 5, 0, 5], columns: 2, cellSize: 10, origin: [-5, -5] };
    const hand = springBones({ chains: ['humanoid:LeftIndexProximal'] });
    const crowd = await ragdollCrowd(gpu, {}, { modifiers: [standOnGround({ ground }), ragdoll(), hand] });
    const [id, other] = crowd.spawnMany(2);
    crowd.play([id, other], 'walk');
    crowd.setMotion([id, other], { velocity: [1, 0, 0.5] });
    const written = scattered(3, [0, 4, 0]);
    crowd.ragdoll().setJoints(id, ARM, written);
    run(gpu.engine, 0.4);
    await expectJoints(crowd, id, ARM, written);
    expect(crowd.ragdoll().isDown(id)).toBe(false);
    expect(farthestApart(await jointPositions(crowd, id, LEG), await jointPositions(crowd, other, LEG))).toBe(
      0,
    );

    const all = bodyNames(crowd);
    const whole = scattered(all.length, [0, 4, 0]);
    const drawnFrom = async (distance) => {
      crowd.ragdoll().stop(id);
      crowd.ragdoll().setJoints(id, all, whole);
      gpu.engine.update(0, { views: [lookAt([0, 4, distance], [0, 4, 0])] });
      const record = (await drawnRecords(crowd)).get(crowd.slot(id));
      // A record's matrices start at its 28th float.
      return crowd
        .ragdoll()
        .bodies.flatMap(({ joint }) => [...record.subarray(28 + joint * 12, 40 + joint * 12)]);
    };
    expect(maxDifference(await drawnFrom(4), await drawnFrom(3000))).toBeLessThan(TENTH_OF_A_MILLIMETRE);
    await expectJoints(crowd, id, all, whole);
  });

  test('stay in the world on an agent, and on its rider', async () => {
    const [horses, riders] = [await ragdollCrowd(gpu), await ragdollCrowd(gpu)];
    const agents = await createAgents(gpu.engine);
    onTestFinished(() => agents.destroy());
    const [horse, rider] = [horses.spawn(), riders.spawn({ scale: 0.5 })];
    horses.play(horse, 'walk');
    riders.attach(rider, horses, horse, 'humanoid:Head');
    agents.add(horses).moveTo(horse, [20, 0, 5]);
    const arm = scattered(3, [0, 1.5, 0]);
    horses.ragdoll().setJoints(horse, ARM, arm);
    riders.ragdoll().setJoints(rider, ARM, arm);
    run(gpu.engine, 0.5);
    await expectJoints(horses, horse, ARM, arm);
    await expectJoints(riders, rider, ARM, arm);

    const all = bodyNames(horses);
    const whole = scattered(all.length, [-3, 1, 0]);
    horses.ragdoll().setJoints(horse, all, whole);
    riders.ragdoll().setJoints(rider, all, whole);
    run(gpu.engine, 0.2);
    await expectJoints(horses, horse, all, whole);
    await expectJoints(riders, rider, all, whole);
    horses.ragdoll().release(horse);
    run(gpu.engine, 1);
    await gpu.engine.sync();
    expect(horses.position(horse)[0]).toBeGreaterThan(-2.5);
  });

  test('show each write, on a character that is frozen too', async () => {
    const crowd = await ragdollCrowd(gpu);
    const id = crowd.spawn();
    crowd.freeze(id);
    await gpu.engine.sync();
    for (const [seed, joints] of [ARM, ARM, bodyNames(crowd), bodyNames(crowd), ARM].entries()) {
      run(gpu.engine, 0.1);
      const written = scattered(joints.length, [0, 1, 0], seed + 1);
      crowd.ragdoll().setJoints(id, joints, written);
      gpu.engine.pose();
      await expectJoints(crowd, id, joints, written);
    }
  });
});

describe('a character whose whole body is written', () => {
  test('is down, holds its animation, and is found where its body is', async () => {
    const crowd = await ragdollCrowd(gpu);
    const ragdolls = crowd.ragdoll();
    const id = crowd.spawn();
    crowd.play(id, 'walk');
    gpu.engine.update(0.25);
    tumble(crowd, id, 30, 40, 0);
    expect([ragdolls.isDown(id), ragdolls.isAsleep(id)]).toEqual([true, false]);
    expect(ragdolls.counts).toEqual({ awake: 0, asleep: 0, evicted: 0 });
    expect(crowd.playing(id).time).toBeCloseTo(0.25);
    expect(crowd.position(id)).toEqual([20, 0, 0].map((part) => expect.closeTo(part, 1)));
    expect(crowd.velocity(id)).toEqual([40, 0, 0].map((part) => expect.closeTo(part, 3)));
    expect((await crowd.pick({ origin: [20, 1.2, 5], direction: [0, 0, -1] })).id).toBe(id);

    const held = await jointPositions(crowd, id);
    crowd.setMotion(id, { velocity: [0, 0, 5] });
    crowd.teleport(id, { position: [0, 0, 0], yaw: 1 });
    ragdolls.flinch(id, { impulse: [0, 0, 50], joint: 'humanoid:Head' });
    expect(explode(gpu.engine, { position: [0, 0, 0], radius: 100 })).toEqual([]);
    run(gpu.engine, 0.5);
    expect(farthestApart(held, await jointPositions(crowd, id))).toBeLessThan(TENTH_OF_A_MILLIMETRE);
    expect(crowd.velocity(id)).toEqual([0, 0, 0]);
  });

  test('goes on in the solver as it moved, and can be taken back', async () => {
    const crowd = await ragdollCrowd(gpu, { gravity: 0 });
    const [ragdolls, all] = [crowd.ragdoll(), bodyNames(crowd)];
    const id = crowd.spawn({ position: [0, 5, 0] });
    crowd.play(id, 'walk');
    const at = tumble(crowd, id, 10, 3, 4);
    const before = await jointPositions(crowd, id);
    ragdolls.start(id);
    gpu.engine.update(0);
    expect(farthestApart(before, await jointPositions(crowd, id))).toBeLessThan(1e-3);
    gpu.engine.update(2 * STEP);
    const solved = await jointPositions(crowd, id, all);

    ragdolls.setBodies(id, at(12 * STEP));
    run(gpu.engine, 0.1);
    await gpu.engine.sync();
    // A foot has moved by over 20 cm in those two steps.
    expect(farthestApart(solved, await jointPositions(crowd, id, all))).toBeLessThan(0.03);
    expect(ragdolls.counts.awake).toBe(0);
  });

  test('gets up from where it was put', async () => {
    const crowd = await ragdollCrowd(gpu, { getUp: GET_UP }, { character: risingHumanoid() });
    const [ragdolls, all] = [crowd.ragdoll(), bodyNames(crowd)];
    const id = crowd.spawn({ position: [0, -0.8, 0] });
    crowd.play(id, 'idle');
    tumble(crowd, id, 30, 10, Math.PI);
    const lying = await jointPositions(crowd, id, all);
    ragdolls.getUp(id);
    gpu.engine.update(0);
    expect(farthestApart(lying, await jointPositions(crowd, id, all))).toBeLessThan(1e-3);
    run(gpu.engine, 4);
    expect(ragdolls.isDown(id)).toBe(false);
    const [head] = await jointPositions(crowd, id, ['humanoid:Head']);
    expect(head.distanceTo(new Vector3(5, 1.6, 0))).toBeLessThan(1);
  });

  test('can be taken from where the solver has left it', async () => {
    const crowd = await ragdollCrowd(gpu);
    const [ragdolls, all] = [crowd.ragdoll(), bodyNames(crowd)];
    const id = crowd.spawn({ yaw: 1, scale: 1.2 });
    crowd.play(id, 'walk');
    ragdolls.setJoints(id, ARM, decompose(ARM.map((joint) => crowd.jointMatrix(id, joint, new Matrix4()))));
    ragdolls.start(id, { velocity: [2, 0, 0] });
    // A write that leaves out the first body does not stop the fall.
    ragdolls.setJoints(id, ARM, scattered(3, [0, 1, 0]));
    await runUntilAsleep(crowd, id);
    const lying = await jointPositions(crowd, id, all);
    ragdolls.setBodies(id, transformsOf(ragdolls.rigidBodies(id)));
    gpu.engine.update(STEP);
    expect(farthestApart(lying, await jointPositions(crowd, id, all))).toBeLessThan(1e-3);
  });
});

describe('release', () => {
  test.each([
    ['an arm', () => ARM],
    ['a whole body', bodyNames],
  ])('fades %s to the animation, and takes it along meanwhile', async (_, jointsOf) => {
    const crowd = await ragdollCrowd(gpu);
    const [ragdolls, joints] = [crowd.ragdoll(), jointsOf(crowd)];
    const [id, other] = crowd.spawnMany(2);
    const written = scattered(joints.length, [0, 1, 0]);
    ragdolls.setJoints(id, joints, written);
    ragdolls.release(id, { fade: 0.5 });
    gpu.engine.update(0);
    await expectJoints(crowd, id, joints, written);
    expect(ragdolls.isDown(id)).toBe(false);

    crowd.setMotion(id, { velocity: [0, 0, 20] });
    const gaps = [];
    for (let step = 0; step < 6; step++) {
      const [own, animated] = await Promise.all(
        [id, other].map((each) => jointPositions(crowd, each, joints.slice(0, 1), 'model')),
      );
      gaps.push(farthestApart(own, animated));
      ragdolls.release(id);
      gpu.engine.update(0.1001);
    }
    expect(gaps).toEqual([...gaps].sort((a, b) => b - a));
    expect(gaps[3]).toBeGreaterThan(0.05);
    expect(await crowd.readJoints(id, { space: 'model' })).toEqual(
      await crowd.readJoints(other, { space: 'model' }),
    );
  });

  test('of one limb leaves the other written', async () => {
    const crowd = await ragdollCrowd(gpu);
    const [id, other] = crowd.spawnMany(2);
    const leg = scattered(3, [0, 1, 0]);
    crowd.ragdoll().setJoints(id, LEG, leg);
    crowd.ragdoll().setJoints(id, ARM, scattered(3, [0, 1, 0], 2));
    crowd.ragdoll().release(id, { joints: ARM, fade: 0 });
    gpu.engine.pose();
    await expectJoints(crowd, id, LEG, leg);
    await expectJoints(crowd, id, ARM, decompose(await readMatrices(crowd, other, ARM)));
  });
});

test('a snapshot holds the last writes, their velocities and a fade', async () => {
  const [crowd, fresh] = [await ragdollCrowd(gpu), await ragdollCrowd(gpu)];
  const ids = crowd.spawnMany(4, { position: [0, 3, 0] });
  const [thrown, held, arm, fading] = ids;
  crowd.play(ids, 'walk');
  crowd.ragdoll().setJoints(held, ['humanoid:Hips'], scattered(1, [2, 1, 0]));
  crowd.ragdoll().setJoints([arm, fading], ARM, { rotations: scattered(6, [0, 0, 0]).rotations });
  crowd.ragdoll().release(fading, { fade: 1 });
  tumble(crowd, thrown, 20, 3, 4);
  const saved = crowd.snapshot();
  const future = async (each) => {
    each.ragdoll().start(thrown);
    run(gpu.engine, 0.2);
    return each.readJoints(ids);
  };
  const wanted = await future(crowd);
  for (const each of [crowd, fresh]) {
    each.restore(saved);
    expect(Array.from(ids, (id) => each.ragdoll().isDown(id))).toEqual([true, true, false, false]);
    expect(maxDifference(await future(each), wanted)).toBe(0);
  }
});

test.each(['a clip', 'locomotion'])(
  'rigidBodies gives the velocities that the next moment of %s shows',
  async (kind) => {
    const crowd = await ragdollCrowd(
      gpu,
      {},
      kind === 'a clip' ? {} : { character: walker(), graph: move() },
    );
    const id = crowd.spawn({ yaw: 1, scale: 2 });
    if (kind === 'a clip') crowd.play(id, 'walk');
    crowd.setMotion(id, { velocity: [2, 0, 0], yaw: 1 });
    run(gpu.engine, 1.2);
    gpu.engine.update(0.01);
    const bodies = crowd.ragdoll().rigidBodies(id);
    gpu.engine.update(0.01);
    const later = crowd.ragdoll().rigidBodies(id, await crowd.readJoints(id));
    const quaternion = ({ x, y, z, w }) => new Quaternion(x, y, z, w);
    bodies.forEach(({ position, rotation, velocity, angularVelocity, capsule }, i) => {
      const spin = vector(angularVelocity);
      const turn = new Quaternion().setFromAxisAngle(spin.clone().normalize(), spin.length() * 0.01);
      expect(
        vector(position).addScaledVector(vector(velocity), 0.01).distanceTo(later[i].position),
      ).toBeLessThan(2e-3);
      expect(turn.multiply(quaternion(rotation)).angleTo(quaternion(later[i].rotation))).toBeLessThan(2e-3);
      expect(capsule.radius).toBeCloseTo(2 * crowd.ragdoll().bodies[i].radius);
    });
    expect(
      Math.max(...bodies.map(({ angularVelocity }) => vector(angularVelocity).length())),
    ).toBeGreaterThan(2);
  },
);

test('bad input is refused by name, and writes nothing', async () => {
  const crowd = await ragdollCrowd(gpu);
  const ragdolls = crowd.ragdoll();
  const ids = crowd.spawnMany(2);
  gpu.engine.update(0);
  const before = await crowd.readJoints(ids);
  const HIPS = ['humanoid:Hips'];
  const rotations = [0, 0, 0, 1, 0, 1, 0, 0];
  const refusals = [
    [HIPS, { rotations, positions: [0, 0, 0, 0, NaN, 0] }, /positions\[4\].*NaN/],
    [HIPS, { rotations: [0, 0, 0, 1, 0, 0, 0, 0] }, /rotation 1 must be a quaternion/],
    [HIPS, { rotations: new Quaternion() }, /rotations must be 8 numbers, or a list of 2/],
    [HIPS, { rotations: [new Vector3(), new Vector3()] }, /Quaternion/],
    [HIPS, { positions: [0, 0, 0, 0, 0, 0] }, /rotations must be/],
    [HIPS, { rotation: rotations }, /rotations/],
    [HIPS, { rotations, matrices: [new Matrix4(), new Matrix4()] }, /either/],
    [HIPS, { matrices: new Float32Array(32) }, /matrix 0.*scale of 0/],
    [HIPS, undefined, /setJoints: rotations|setJoints: .*options/],
    ['humanoid:Hips', { rotations }, /joints must be a list/],
    [['Hipps'], { rotations }, /setJoints.*"Hipps"/],
    [['humanoid:Neck'], { rotations }, /Neck" has no body.*ragdoll\(\{ bodies \}\).*Head"/],
    [[...HIPS, ...HIPS], { rotations }, /twice/],
  ];
  for (const [joints, transforms, message] of refusals)
    expect(() => ragdolls.setJoints(ids, joints, transforms)).toThrow(message);
  expect(() => ragdolls.setJoints([ids[0], 12345], HIPS, { rotations })).toThrow(/12345/);
  expect(() => ragdolls.setBodies(ids[0], { rotations })).toThrow(/setBodies: rotations must be 60 numbers/);
  expect(() => ragdolls.rigidBodies(ids[0], before)).toThrow(/rigidBodies: matrices/);
  expect(() => ragdolls.release(ids, { fade: -1 })).toThrow(/release: fade/);
  gpu.engine.update(0);
  expect(await crowd.readJoints(ids)).toEqual(before);
});
