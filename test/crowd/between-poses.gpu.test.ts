import { createEngine } from 'phalanx-gpu';
import { expect, test, vi } from 'vitest';
import { failure, near } from '../import/support/posed.js';
import { useEngine } from '../support/engine.js';
import { jointPosition, maxDifference } from '../support/numbers.js';
import { randomRig } from '../support/random-rig.js';
import { lookAt, signpost, stick } from './fixtures.js';

const gpu = useEngine();
const AWAY = lookAt([0, 0, 900], [0, 0, 901]);

test("a readback gives the pose in a caller's encoder, before and after it is submitted", async () => {
  const posts = await gpu.crowd({ character: signpost() });
  const id = posts.spawn({ position: [5, 0, 0] });
  const encoder = gpu.device.createCommandEncoder();
  gpu.engine.update(0, { encoder });
  const early = posts.readJoints(id);
  gpu.device.queue.submit([encoder.finish()]);
  expect(jointPosition(await early, 2)).toEqual(near([6, 2, 0]));
  expect(jointPosition(await posts.readJoints(id), 2)).toEqual(near([6, 2, 0]));
});

test('a culled character reads the same after a new crowd has moved the clip tables', async () => {
  const engine = await createEngine({ device: gpu.device });
  const first = await engine.createCrowd({ character: stick() });
  const posts = await engine.createCrowd({ character: signpost() });
  const id = posts.spawn();
  posts.play(id, 'raise');
  engine.update(0.5, { views: [AWAY] });
  const before = await posts.readJoints(id);
  first.destroy();
  await engine.createCrowd({ character: randomRig({ jointCount: 200 }).character });
  expect(maxDifference(await posts.readJoints(id), before)).toBe(0);
  engine.destroy();
});

test('frames that run while the engine is rebuilt lose nobody', async () => {
  const engine = await createEngine({ device: gpu.device });
  const posts = await engine.createCrowd({ character: signpost() });
  const sticks = await engine.createCrowd({ character: stick() });
  const id = posts.spawn({ position: [5, 0, 0] });
  // The second crowd is rebuilt only once a frame has run after the first.
  const build = sticks.poser.build.bind(sticks.poser);
  const firstBuild = vi.spyOn(posts.poser, 'build');
  vi.spyOn(sticks.poser, 'build').mockImplementation(async (context) => {
    await firstBuild.mock.results[0].value;
    engine.update(0);
    return build(context);
  });
  await engine.recover(engine.device);
  engine.update(0);
  expect(jointPosition(await posts.readJoints(id), 2)).toEqual(near([6, 2, 0]));
  engine.destroy();
});

test('bad outputs, bad joint lists and calls after destroy are refused', async () => {
  const posts = await gpu.crowd({ character: signpost() });
  const id = posts.spawn();
  expect(() => posts.jointMatrix(id, 'hand', new Float32Array(12))).toThrow(/out must be/);
  await expect(posts.readJoints(id, { joints: 'hand' })).rejects.toMatchObject(
    failure('invalid-argument', /a list of names/),
  );
  posts.destroy();
  expect(() => posts.setLimits({ maxVisible: 1 })).toThrow(/destroyed/);
});
