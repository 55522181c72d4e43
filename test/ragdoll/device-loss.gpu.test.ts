import { createEngine, ragdoll } from 'phalanx-gpu';
import { expect, onTestFinished, test } from 'vitest';
import { farthestApart, jointPositions, run, runUntilAsleep, sharedHumanoid, STEP } from './falling.js';

test('after a lost device a sleeping ragdoll lies as it did, and the others go on', async () => {
  const engine = await createEngine({ onDeviceLost: () => {} });
  onTestFinished(() => engine.destroy());
  const crowd = await engine.createCrowd({ character: sharedHumanoid(), modifiers: [ragdoll()] });
  const ragdolls = crowd.ragdoll();
  const events = [];
  ragdolls.on('asleep', ({ id }) => events.push(id));
  const [asleep, stopped, flying, justHit, hitLater] = crowd.spawnMany(5);
  ragdolls.start([asleep, stopped], { velocity: [2, 0, 1] });
  await runUntilAsleep(crowd, [asleep, stopped]);
  ragdolls.start(flying, { velocity: [4, 8, 0], impulse: [0, 0, 30], joint: 'humanoid:Head' });
  const written = crowd.spawnMany(2);
  ['humanoid:Hips', 'humanoid:Head'].forEach((joint, i) =>
    ragdolls.setJoints(written[i], [joint], { positions: [1, 2, 3], rotations: [1, 0, 0, 0] }),
  );
  run(engine, 0.5);
  await engine.sync();
  const asWritten = await crowd.readJoints(written);
  const [lying, inFlight] = [await crowd.readJoints(asleep), await jointPositions(crowd, flying)];
  const [position, velocity] = [crowd.position(flying), crowd.velocity(flying)];
  // The GPU takes this hit, but never reports it.
  ragdolls.start(justHit, { velocity: [0, 6, 0] });
  engine.device.destroy();
  engine.update(0);
  await engine.device.lost;
  await null;

  expect(engine.isDeviceLost).toBe(true);
  ragdolls.start(hitLater, { velocity: [0, 6, 0] });
  ragdolls.stop(stopped);
  for (let frame = 0; frame < 30; frame++) engine.update(STEP);
  expect([crowd.position(flying), crowd.velocity(flying)]).toEqual([position, velocity]);
  crowd.restore(crowd.snapshot(flying), flying);
  await expect.poll(() => engine.isDeviceLost, { timeout: 100_000 }).toBe(false);

  engine.pose();
  expect(await crowd.readJoints(asleep)).toEqual(lying);
  expect(await crowd.readJoints(written)).toEqual(asWritten);
  expect(farthestApart(inFlight, await jointPositions(crowd, flying))).toBeLessThan(1e-4);
  expect((await jointPositions(crowd, stopped, ['humanoid:Head']))[0].y).toBeGreaterThan(1.4);
  run(engine, 0.25);
  await engine.sync();
  expect(crowd.position(flying)[0] - position[0]).toBeCloseTo(1, 1);
  expect(crowd.velocity(flying)[1]).toBeCloseTo(velocity[1] - 9.81 / 4, 1);
  for (const id of [justHit, hitLater]) expect(crowd.velocity(id)[1]).toBeCloseTo(6 - 9.81 / 4, 0);
  await runUntilAsleep(crowd, [flying, justHit, hitLater]);
  expect(await crowd.readJoints(asleep)).toEqual(lying);
  expect(events.sort()).toEqual([asleep, stopped, flying, justHit, hitLater].sort());
}, 180_000);
