// Flinches and limp limbs, together with the engine's other features.
import { createEngine, ragdoll } from 'phalanx-gpu';
import { createAgents } from 'phalanx-gpu/agents';
import { expect, onTestFinished, test } from 'vitest';
import { drawnRecords, lookAt } from '../crowd/fixtures.js';
import { useEngine } from '../support/engine.js';
import { maxDifference } from '../support/numbers.js';
import { farthestApart, run, runUntilAsleep, sharedHumanoid, STEP } from './falling.js';
import { GET_UP, risingHumanoid } from './get-up-fixtures.js';
import { bone, film, look, peakOf, twins } from './reaction-twins.js';

const gpu = useEngine();
const ARM = bone('LeftUpperArm');
const PUNCH = { impulse: [0, 0, -30], joint: bone('Head') };
/** A limp arm hangs well in front of the body. */
const SIDEWAYS = [0, -7, 7];
const handApart = async (pair) => (await look(pair, 'model')).offsetOf('LeftHand').length();

test('an agent is steered on while it flinches', async () => {
  const pair = await twins(gpu);
  const { crowd, ragdolls, ids, id } = pair;
  const agents = await createAgents(gpu.engine);
  onTestFinished(() => agents.destroy());
  crowd.setTransform(ids[1], { position: [30, 0, 0] });
  agents.add(crowd).setVelocity(ids, [1, 0, 1]);
  run(gpu.engine, 0.2);
  ragdolls.flinch(id, { ...PUNCH, strength: 1 });
  const frames = await film(pair, 0.55, { space: 'model' });
  expect(peakOf(frames)).toBeGreaterThan(0.05);
  expect(frames.at(-1).apart).toBeLessThan(1e-5);
  await gpu.engine.sync();
  expect(crowd.position(id)[2]).toBeGreaterThan(0.4);
  expect(crowd.position(id)[2]).toBeCloseTo(crowd.position(ids[1])[2], 4);
});

test('a distant character is drawn with its flinch, and without a change when that begins', async () => {
  const { crowd, ragdolls, ids, id } = await twins(gpu, { clip: 'exercise' });
  const drawnApart = async (dt) => {
    gpu.engine.update(dt, { views: [lookAt([0, 1, 3000], [0, 1, 0])] });
    const records = await drawnRecords(crowd);
    // A record's matrices start at its 28th float.
    const end = 28 + 12 * Math.max(...ragdolls.bodies.map(({ joint }) => joint + 1));
    return maxDifference(...Array.from(ids, (each) => records.get(crowd.slot(each)).subarray(28, end)));
  };
  ragdolls.flinch(id, PUNCH);
  expect(await drawnApart(0)).toBeLessThan(1e-4);
  expect(await drawnApart(0.1)).toBeGreaterThan(0.1);
});

test('a limb is limp again once its character has got up', async () => {
  const options = { getUp: GET_UP };
  const { crowd, ragdolls, id } = await twins(gpu, { options, more: { character: risingHumanoid() } });
  ragdolls.goLimp(id, ARM);
  run(gpu.engine, 0.1);
  ragdolls.start(id, { velocity: [0, 0, -2] });
  await runUntilAsleep(crowd, id);
  ragdolls.getUp(id);
  run(gpu.engine, 1);
  expect(ragdolls.counts.awake).toBe(0);
  run(gpu.engine, 2);
  expect([ragdolls.isDown(id), ragdolls.counts.awake]).toEqual([false, 1]);
  crowd.play(id, 'exercise');
  run(gpu.engine, 1);
  const { hit } = await look({ crowd, ids: [id] });
  expect(hit.at('LeftUpperArm').y - hit.at('LeftHand').y).toBeGreaterThan(0.3);
});

test("the game's physics comes before a flinch or a limp limb, which goes on after the release", async () => {
  const pair = await twins(gpu, { clip: 'idle', options: { gravity: SIDEWAYS } });
  const { crowd, ragdolls, id } = pair;
  ragdolls.goLimp(id, ARM);
  run(gpu.engine, 0.5);
  const leg = [bone('LeftUpperLeg')];
  ragdolls.setJoints(id, leg, { matrices: await crowd.readJoints(id, { joints: leg }) });
  ragdolls.flinch(id, PUNCH);
  expect(peakOf(await film(pair, 0.1))).toBeLessThan(1e-3);
  ragdolls.release(id, { fade: 0 });
  run(gpu.engine, 1);
  expect(await handApart(pair)).toBeGreaterThan(0.2);
});

test('after a lost device a limp limb hangs on, and a flinch still ends in its time', async () => {
  const engine = await createEngine({ onDeviceLost: () => {} });
  onTestFinished(() => engine.destroy());
  const modifiers = [ragdoll({ gravity: SIDEWAYS })];
  const crowd = await engine.createCrowd({ character: sharedHumanoid(), modifiers });
  const pair = { crowd, ids: crowd.spawnMany(2) };
  crowd.play(pair.ids, 'idle');
  crowd.ragdoll().goLimp(pair.ids[0], ARM);
  run(engine, 1);
  crowd.ragdoll().flinch(pair.ids[0], PUNCH);
  run(engine, 6 * STEP);
  await engine.sync();
  const before = await look(pair);
  engine.device.destroy();
  await engine.device.lost;
  await null;
  await expect.poll(() => engine.isDeviceLost, { timeout: 100_000 }).toBe(false);

  engine.update(0);
  expect(farthestApart(before.offsets, (await look(pair)).offsets)).toBeLessThan(1e-3);
  run(engine, 1);
  expect((await look(pair)).offsetOf('Head').length()).toBeLessThan(1e-5);
  expect(await handApart(pair)).toBeGreaterThan(0.2);
}, 180_000);
