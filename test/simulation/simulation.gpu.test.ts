// The simulate step, the handover of transforms and the channel, with a system that throws characters.
import { createEngine, standOnGround } from 'phalanx-gpu';
import { expect, onTestFinished, test } from 'vitest';
import { KernelSet } from '../../src/simulation/kernel-set.js';
import { compileSystem } from '../../src/simulation/simulated-crowd.js';
import { Simulation } from '../../src/simulation/simulation.js';
import { stepPrelude } from '../../src/simulation/system.js';
import { drawnRecords, drawnSlots, lookAt, recordPosition, signpost, stick } from '../crowd/fixtures.js';
import { near } from '../import/support/posed.js';
import { useDevice } from '../support/device.js';
import { maxDifference } from '../support/numbers.js';

const gpu = useDevice();
const STEP = 1 / 60;
const AWAY = { views: [lookAt([0, 0, 900], [0, 0, 901])] };

/** 3 m/s along x and 1 rad/s about y, falling at 6 m/s down to y = 0. */
const GLIDE = `
  @compute @workgroup_size(WORKGROUP_SIZE)
  fn main(@builtin(global_invocation_id) invocation: vec3u) {
    if (!beginSimulated(invocation.x)) { return; }
    var own = simulatedTransforms[row];
    let wasFalling = own.position.y > 1e-3;
    own.velocity = vec3f(3, select(0.0, -6.0, wasFalling), 0);
    own.yawRate = 1;
    own.rotation = quatMultiply(quatFromAxisAngle(vec3f(0, 1, 0), step.dt), own.rotation);
    own = movedBy(own, own.velocity * step.dt);
    endStep(own);
  }`;

async function gliders({ modifiers, ...options } = {}) {
  const engine = await createEngine({ device: gpu.device, ...options });
  onTestFinished(() => engine.destroy());
  const crowd = await engine.createCrowd({ character: signpost(), modifiers });
  const kernels = new KernelSet(() => ({ glide: [stepPrelude(), GLIDE] }));
  await compileSystem(engine.frameLoop.context, kernels);
  const simulated = Simulation.of(engine).partOf(crowd);
  const owner = simulated.addSystem({
    kernels,
    build({ context, store }, bindings) {
      const kernel = kernels.on(context).glide;
      const encode = (commands) =>
        store.pages.forEach((page) =>
          commands.dispatch('glide', kernel, page.rowCount, page.bindings, bindings),
        );
      return { step: [{ name: 'glide', after: [], encode }] };
    },
  });
  const takeOver = (ids) =>
    crowd.controller.slotsOf(ids).forEach((slot) => simulated.handovers.takeOver(slot, owner, 0));
  const run = (frames, dt = STEP, poseOptions) =>
    Array.from({ length: frames }, () => engine.update(dt, poseOptions));
  const drawnAt = async (id) => recordPosition((await drawnRecords(crowd)).get(crowd.slot(id)));
  return { engine, crowd, simulated, takeOver, run, drawnAt };
}

test('characters are simulated while culled, and come into view by it, on every page', async () => {
  const { engine, crowd, takeOver, run } = await gliders({ pageBytes: 4096 });
  const ids = crowd.spawnMany(30);
  takeOver([ids[1], ids[29]]);
  run(120, STEP * 2, AWAY);
  engine.pose({ views: [lookAt([12, 1, 5], [12, 1, 0])] });
  expect(await drawnSlots(crowd)).toEqual([1, 29]);
  await engine.sync();
  expect(crowd.position([ids[0], ids[29]])).toEqual(near([0, 0, 0, 12, 0, 0]));
  expect(crowd.jointMatrix(ids[1], 'hand').slice(12, 15)).toEqual(near([12 + Math.cos(4), 2, -Math.sin(4)]));
});

test('poses can be skipped or repeated, and any frame rate gives the same steps', async () => {
  const ends = [];
  for (const frame of [
    (engine) => [1, 2, 3].forEach(() => engine.advance(STEP)),
    (engine) => (engine.update(STEP * 3), engine.pose(), engine.pose()),
    (engine) => [0.011, 0.032, 0.007].forEach((dt) => engine.update(dt)),
  ]) {
    const { engine, crowd, takeOver } = await gliders();
    const id = crowd.spawn({ position: [0, 9, 0] });
    takeOver(id);
    for (let i = 0; i < 10; i++) frame(engine);
    await engine.sync();
    ends.push(crowd.position(id));
  }
  expect(ends[0]).toEqual(near([1.5, 6, 0]));
  for (const end of ends) expect(maxDifference(end, ends[0])).toBeLessThan(1e-5);
});

test('the mirror is carried forward between reports, and the drawn character between steps', async () => {
  const { engine, crowd, takeOver, run, drawnAt } = await gliders();
  const id = crowd.spawn();
  takeOver(id);
  run(1);
  await engine.sync();
  run(9);
  run(1, STEP / 2);
  const expected = [3 * 10.5 * STEP, 0, 0];
  expect(crowd.position(id)).toEqual(near(expected));
  expect(await drawnAt(id)).toEqual(near(expected));
});

test('neither handover jumps, 1,000 km from the origin, and though the mirror is out of date', async () => {
  const { engine, crowd, simulated, takeOver, run, drawnAt } = await gliders();
  const start = [1e6 + 0.013, 1, 0];
  const id = crowd.spawn({ position: start });
  takeOver(id);
  run(1, 0);
  expect(maxDifference(await drawnAt(id), start)).toBeLessThan(1e-5);

  // No report arrives within one task, so the mirror knows nothing of these steps.
  run(20);
  simulated.handBack({ avoidsWalls: false }, [crowd.slot(id)]);
  run(2);
  const drawn = drawnAt(id);
  await engine.sync();
  expect(simulated.count).toBe(0);
  const end = [start[0] + 3 * 22 * STEP, 0, 0];
  expect(maxDifference(await drawn, end)).toBeLessThan(1e-4);
  run(5);
  const later = [end[0] + 3 * 5 * STEP, 0, 0];
  expect(maxDifference(crowd.position(id), later)).toBeLessThan(1e-4);
  expect(maxDifference(await drawnAt(id), later)).toBeLessThan(1e-4);
});

test('setTransform takes a transform back at once, and late reports do not undo it', async () => {
  const { engine, crowd, takeOver, run, drawnAt } = await gliders();
  const id = crowd.spawn();
  takeOver(id);
  run(30);
  crowd.setTransform(id, { position: [-5, 0, 0] });
  run(3);
  await engine.sync();
  expect([crowd.position(id), await drawnAt(id)]).toEqual([
    [-5, 0, 0],
    [-5, 0, 0],
  ]);
});

test('root modifiers, attachments, picking and snapshots follow a simulated character', async () => {
  const ground = { wgsl: 'fn groundHeight(xz: vec2f) -> f32 { return xz.x; }' };
  const { engine, crowd, simulated, takeOver, run, drawnAt } = await gliders({
    modifiers: [standOnGround({ ground, range: 99 })],
  });
  const swords = await engine.createCrowd({ character: stick() });
  const [id, sword] = [crowd.spawn(), swords.spawn()];
  swords.attach(sword, crowd, id, 'arm');
  takeOver(id);
  run(30, STEP * 4);
  expect(await drawnAt(id)).toEqual(near([6, 6, 0]));
  expect(recordPosition((await drawnRecords(swords)).get(0))).toEqual(near([6, 8, 0]));
  expect(await crowd.pick({ origin: [6, 7, 5], direction: [0, 0, -1] })).toMatchObject({ id });

  await engine.sync();
  const saved = engine.snapshot();
  run(30);
  engine.restore(saved);
  await engine.sync();
  expect(simulated.count).toBe(0);
  expect(crowd.position(id)).toEqual(near([6, 0, 0]));
});

test('after the GPU side is rebuilt, the simulation goes on from the last report', async () => {
  const { engine, crowd, takeOver, run, drawnAt } = await gliders();
  const id = crowd.spawn();
  takeOver(id);
  run(20);
  await engine.sync();
  await engine.recover(engine.device);
  run(20);
  expect(await drawnAt(id)).toEqual(near([2, 0, 0]));
});
