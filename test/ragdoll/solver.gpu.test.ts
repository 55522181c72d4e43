import { explode } from 'phalanx-gpu';
import { Quaternion, Vector3 } from 'three';
import { describe, expect, test } from 'vitest';
import { useEngine } from '../support/engine.js';
import { seededRandom } from '../support/random.js';
import { centerOfMass, depthIn, limitExcessOf, overlapOf, readBodies } from './fall-measures.js';
import { ragdollCrowd, run, runUntilAsleep, sharedHumanoid, STEP } from './falling.js';
import { fit } from './fixtures.js';
import { createSolverHarness } from './solver-harness.js';

const gpu = useEngine();
const GRAVITY = 9.81;
const MASS = 70;
const aboveFloor = ({ y }) => y;

async function spawnStanding(options, count, placement) {
  const crowd = await ragdollCrowd(gpu, options);
  const ids = crowd.spawnMany(count, placement);
  crowd.play(ids, 'idle', { fade: 0, speed: 0 });
  gpu.engine.update(STEP);
  const { bodies } = crowd.ragdoll();
  const centers = async () => (await readBodies(crowd, ids)).map((drawn) => centerOfMass(bodies, drawn));
  return { crowd, ids, bodies, centers };
}

/** Tumbling ragdolls whose bodies' velocities do not agree with each other. */
async function tumbling(count, height, options = {}) {
  const random = seededRandom(7);
  const within = (size) => new Vector3(random(), random(), random()).subScalar(0.5).multiplyScalar(2 * size);
  const model = fit(sharedHumanoid());
  const dolls = Array.from({ length: count }, () => {
    const [rotation, velocity] = [new Quaternion(...within(1), random()).normalize(), within(5)];
    return {
      position: new Vector3(0, height, 0),
      rotations: model.bodies.map(() => rotation),
      velocities: model.bodies.map(() => within(3).add(velocity)),
      spins: model.bodies.map(() => within(8)),
    };
  });
  const harness = await createSolverHarness(gpu.device, sharedHumanoid(), model, options, dolls);
  const { size, bodies } = harness.physics.masses;
  /** For each kilogram. */
  const totals = async () =>
    (await harness.read()).map((doll) => {
      const [center, angularMomentum] = [new Vector3(), new Vector3()];
      let energy = 0;
      doll.bodies.forEach((body, i) => center.addScaledVector(body.center, bodies[i].mass));
      doll.bodies.forEach(({ center: at, velocity, spin }, i) => {
        const [mass, inertia] = [bodies[i].mass, bodies[i].inertia * size ** 2];
        energy += mass * (velocity.lengthSq() / 2 + GRAVITY * at.y) + (inertia * spin.lengthSq()) / 2;
        angularMomentum.addScaledVector(at.clone().sub(center).cross(velocity), mass);
        angularMomentum.addScaledVector(spin, inertia);
      });
      return { energy, angularMomentum };
    });
  return { harness, totals };
}

describe('a ragdoll in flight', () => {
  test('has its centre of mass on the closed-form parabola, however it is struck', async () => {
    const { crowd, ids, bodies, centers } = await spawnStanding({}, 15, { position: [0, 20, 0] });
    const before = await centers();
    const [velocity, impulse] = [new Vector3(3, 5, -2), new Vector3(-30, 10, 45)];
    ids.forEach((id, i) => crowd.ragdoll().start(id, { velocity, impulse, joint: bodies[i].name }));
    for (const seconds of [0.5, 1, 1.5, 2]) {
      run(gpu.engine, 0.5);
      const flown = velocity.clone().addScaledVector(impulse, 1 / MASS).multiplyScalar(seconds); // prettier-ignore
      flown.y -= (GRAVITY * seconds ** 2) / 2;
      for (const [i, center] of (await centers()).entries())
        expect(center.sub(before[i]).distanceTo(flown)).toBeLessThan(1e-3);
    }
  });

  test('keeps its angular momentum', async () => {
    const { harness, totals } = await tumbling(16, 50);
    const before = await totals();
    for (let step = 0; step < 90; step++) harness.update();
    for (const [i, { angularMomentum }] of (await totals()).entries()) {
      const wanted = before[i].angularMomentum;
      expect(angularMomentum.distanceTo(wanted)).toBeLessThan(0.005 * wanted.length());
    }
    harness.destroy();
  });

  test('does not sleep at the top of a throw, however slowly it passes it', async () => {
    const { crowd, ids } = await spawnStanding({ gravity: 0.02 }, 1, { position: [0, 1, 0] });
    crowd.ragdoll().start(ids, { velocity: [0, 0.02, 0] });
    run(gpu.engine, 2);
    await gpu.engine.sync();
    expect(crowd.ragdoll().isAsleep(ids[0])).toBe(false);
  });

  test('tumbles after an explosion at its feet, and flies away from it', async () => {
    const { crowd, ids, centers } = await spawnStanding({ gravity: 0 }, 1, { position: [0, 10, 0] });
    const [[before], [[standing]]] = [await centers(), await readBodies(crowd, ids)];
    explode(gpu.engine, { position: [0, 10, -1], radius: 2.5, speed: 10 });
    run(gpu.engine, 0.5);
    const [[after], [[hips]]] = [await centers(), await readBodies(crowd, ids)];
    expect(after.z - before.z).toBeGreaterThan(1);
    expect(after.y - before.y).toBeGreaterThan(0.5);
    expect(hips.rotation.angleTo(standing.rotation)).toBeGreaterThan(0.7);
  });
});

describe('a ragdoll on level ground', () => {
  test('never gains energy, and sleeps within 3 s of landing', async () => {
    const { harness, totals } = await tumbling(48, 1.5);
    const least = (await totals()).map(({ energy }) => energy);
    // All have landed within 1.25 s. The allowance is a millimetre of height, for rounding and for the contacts' slop.
    for (let step = 0; step < 3 / STEP; step++) {
      harness.update();
      for (const [i, { energy }] of (await totals()).entries()) {
        expect(energy).toBeLessThan(least[i] + GRAVITY * 1e-3);
        least[i] = Math.min(least[i], energy);
      }
    }
    expect((await harness.read()).filter(({ isAsleep }) => !isAsleep)).toEqual([]);
    harness.destroy();
  });

  test.each([0.3, 0.8])('slides as far as a friction of %f allows', async (friction) => {
    const { crowd, ids, centers } = await spawnStanding({ friction }, 1);
    crowd.ragdoll().start(ids, { velocity: [0, 0, -1.5] });
    await runUntilAsleep(crowd, ids);
    const [[before], [drawn]] = [await centers(), await readBodies(crowd, ids)];
    // Along its length, so that it does not roll.
    const velocity = drawn[0].pivot.clone().sub(drawn[2].pivot).setY(0).setLength(4);
    crowd.ragdoll().start(ids, { velocity });
    await runUntilAsleep(crowd, ids);
    const slid = (await centers())[0].sub(before).setY(0).length();
    expect(slid / (4 ** 2 / (2 * friction * GRAVITY))).toBeCloseTo(1, 0.7);
  });

  test('is lifted from where it lies by a blow to one body, with all of its momentum', async () => {
    const { crowd, ids, centers } = await spawnStanding({}, 1);
    crowd.ragdoll().start(ids, { velocity: [0, 0, -1.5] });
    await runUntilAsleep(crowd, ids);
    const [lying] = await centers();
    crowd.ragdoll().start(ids, { impulse: [0, 3 * MASS, 0], joint: 'humanoid:Hips' });
    run(gpu.engine, 0.3);
    // Limbs that the blow swings down push the ground, and add to it.
    expect((await centers())[0].y - lying.y).toBeGreaterThan(0.95 * (3 * 0.3 - (GRAVITY * 0.3 ** 2) / 2));
  });

  test('does not stay on its feet, in perfect balance or against a wall', async () => {
    const wall = { center: [10, 0, -0.8], size: [4, 10, 1] };
    const crowd = await ragdollCrowd(gpu, { colliders: [wall] });
    const ids = [0, 10].map((x) => crowd.spawn({ position: [x, 0, 0] }));
    crowd.ragdoll().start(ids, { velocity: [0, 0, 0, 0, 0, -1] });
    expect(await runUntilAsleep(crowd, ids)).toBeLessThanOrEqual(3);
    for (const [hips] of await readBodies(crowd, ids)) expect(hips.pivot.y).toBeLessThan(0.6);
  });

  test('falls all the way if it is a giant, which takes longer', async () => {
    const scale = 60;
    const { crowd, ids, centers } = await spawnStanding({}, 1, { scale });
    crowd.ragdoll().start(ids, { velocity: [0, 0, -1] });
    await runUntilAsleep(crowd, ids, 20);
    expect((await centers())[0].y / scale).toBeLessThan(0.3);
  });

  test('stays finite in hard landings on its hands and feet', async () => {
    const { crowd, ids, centers } = await spawnStanding({}, 64, { position: [0, 0.5, 0] });
    const random = seededRandom(1);
    for (const id of ids) {
      const [velocity, impulse] = [[9 + 9 * random(), -6, 0], [0, 0, 80 * random()]]; // prettier-ignore
      crowd.ragdoll().start(id, { velocity, impulse, joint: 'humanoid:Head' });
    }
    run(gpu.engine, 1);
    for (const { y } of await centers()) expect(y).toBeLessThan(2.5);
  });

  test('does not pass through it at the highest speed', async () => {
    const { crowd, ids } = await spawnStanding({}, 4, { position: [0, 3, 0] });
    crowd.ragdoll().start(ids, { velocity: [0, -100, 0, 70, -70, 0, 0, -30, 20, 0, -1e6, 0] });
    for (let step = 0; step < 12; step++) {
      gpu.engine.update(STEP);
      for (const drawn of await readBodies(crowd, ids)) expect(depthIn(aboveFloor, drawn)).toBeLessThan(0.02);
    }
  });

  test('keeps its limbs out of its torso', async () => {
    const { crowd, ids, bodies } = await spawnStanding({}, 32, { position: [0, 0.5, 0] });
    const { collidingPairs } = fit(sharedHumanoid());
    const random = seededRandom(3);
    for (const [i, id] of ids.entries()) {
      // An arm is struck toward the ribs.
      const side = i % 2 ? 'Left' : 'Right';
      const impulse = [(i % 2 ? -1 : 1) * (5 + 15 * random()), 0, 4 * random() - 2];
      crowd.ragdoll().start(id, { impulse, joint: `humanoid:${side}LowerArm` });
    }
    let deepest = 0;
    for (let step = 0; step < 45; step++) {
      gpu.engine.update(2 * STEP);
      for (const drawn of await readBodies(crowd, ids))
        deepest = Math.max(deepest, overlapOf(bodies, collidingPairs, drawn));
    }
    expect(deepest).toBeGreaterThan(0);
    expect(deepest).toBeLessThan(0.5);
  });

  test('falls alike in centimetres, in hundreds of metres, and far from the origin', async () => {
    const fall = async (gravity, placement) => {
      const { crowd, ids, centers } = await spawnStanding({ gravity }, 1, placement);
      const [unit, [before]] = [gravity / GRAVITY, await centers()];
      crowd.ragdoll().start(ids, { velocity: [0, 0, -2 * unit] });
      const seconds = await runUntilAsleep(crowd, ids);
      const [[after], [drawn]] = [await centers(), await readBodies(crowd, ids)];
      expect(Math.abs(depthIn(aboveFloor, drawn)) / unit).toBeLessThan(0.01);
      return { seconds, moved: after.sub(before).divideScalar(unit) };
    };
    const plain = await fall(GRAVITY, {});
    const others = [
      await fall(100 * GRAVITY, { scale: 100 }),
      await fall(GRAVITY / 100, { scale: 0.01 }),
      await fall(GRAVITY, { position: [30_000.3, 0, -20_000.7] }),
    ];
    for (const { seconds, moved } of others) {
      expect(Math.abs(seconds - plain.seconds)).toBeLessThanOrEqual(0.25);
      expect(moved.distanceTo(plain.moved)).toBeLessThan(0.05);
    }
  });
});

describe('a ragdoll that begins where it should not be', () => {
  test('rises out of the ground evenly within 0.3 s, and is not launched', async () => {
    const { crowd, ids, centers } = await spawnStanding({ gravity: 0 }, 1, { position: [0, -0.25, 0] });
    crowd.ragdoll().start(ids);
    let [depth] = (await readBodies(crowd, ids)).map((drawn) => depthIn(aboveFloor, drawn));
    for (let step = 0; step < 20; step++) {
      gpu.engine.update(STEP);
      const next = depthIn(aboveFloor, (await readBodies(crowd, ids))[0]);
      expect(depth - next).toBeLessThan(0.03);
      depth = next;
    }
    expect(Math.abs(depth)).toBeLessThan(0.01);
    const [out] = await centers();
    run(gpu.engine, 0.25);
    expect((await centers())[0].distanceTo(out)).toBeLessThan(0.005);
  });

  test('gets within its limits evenly within 0.3 s, and keeps no speed from that', async () => {
    const limit = { hinge: [1, 0, 0], min: 1, max: 2 };
    const options = { gravity: 0, bodies: { 'humanoid:LeftLowerLeg': { limit } } };
    const { crowd, ids, bodies } = await spawnStanding(options, 1, { position: [0, 5, 0] });
    const read = async () => (await readBodies(crowd, ids))[0];
    crowd.ragdoll().start(ids);
    let excess = limitExcessOf(bodies, await read());
    expect(excess).toBeGreaterThan(50);
    for (let step = 0; step < 20; step++) {
      gpu.engine.update(STEP);
      const next = limitExcessOf(bodies, await read());
      expect(excess - next).toBeLessThan(5);
      excess = next;
    }
    expect(excess).toBeLessThan(1);
    const within = await read();
    run(gpu.engine, 0.25);
    for (const [i, { rotation }] of (await read()).entries())
      expect(rotation.angleTo(within[i].rotation)).toBeLessThan(0.03);
  });
});

describe('extreme input', () => {
  const HUGE = [1e4, 1e20, 3e38, 1e308];

  test('any finite impulse and any length of update leave it finite, and within its top speed', async () => {
    const { harness } = await tumbling(HUGE.length * 5, 1.2);
    const impulses = HUGE.flatMap((size) => {
      const vector = [size, -size / 3, size / 7];
      return [
        { kind: 'velocity', velocity: vector },
        { kind: 'impulse', impulse: vector },
        { kind: 'impulse', impulse: vector, body: 5 },
        { kind: 'impulse', impulse: vector, point: vector },
        { kind: 'explosion', center: [0, 1.2, 0], radius: size, speed: size },
      ];
    }).map((impulse, awakeRow) => ({ ...impulse, awakeRow }));
    for (const dt of [0, 1e-30, STEP, 3e38, Infinity, STEP]) harness.update(dt, [...impulses, ...impulses]);
    const { size, bodies: masses } = harness.physics.masses;
    for (const { bodies } of await harness.read()) {
      const numbers = bodies.flatMap((body) => Object.values(body).flatMap((part) => part.toArray()));
      expect(numbers.every(Number.isFinite)).toBe(true);
      const velocity = new Vector3();
      bodies.forEach((body, i) => velocity.addScaledVector(body.velocity, masses[i].mass));
      expect(velocity.length()).toBeLessThan(61 * size);
    }
    harness.destroy();
  });

  test.each([1e-9, 1e-4, 1e9])('a character of scale %f stays finite', async (scale) => {
    const { crowd, ids } = await spawnStanding({}, 1, { scale });
    crowd.ragdoll().start(ids, { impulse: [50, 0, 0], point: [0, scale, 0] });
    run(gpu.engine, 0.3);
    expect((await crowd.readJoints(ids)).every(Number.isFinite)).toBe(true);
  });
});
