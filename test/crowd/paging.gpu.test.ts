import { createEngine } from 'phalanx-gpu';
import { expect, test } from 'vitest';
import { useEngine } from '../support/engine.js';
import { maxDifference } from '../support/numbers.js';
import { randomRig, threeJoints } from '../support/random-rig.js';
import { seededRandom } from '../support/random.js';
import { drawnRecords, lookAt, recordPosition } from './fixtures.js';

const gpu = useEngine();

const grid = (count, columns, spacing) =>
  Float64Array.from(
    { length: count * 3 },
    (_, i) => [Math.floor(i / 3) % columns, 0, Math.floor(i / 3 / columns)][i % 3] * spacing,
  );

test('100,000 characters of 65 joints are posed on a device with default limits', async () => {
  expect(gpu.device.limits.maxStorageBufferBindingSize).toBe(2 ** 27);
  const { character, joints, clips } = randomRig({ jointCount: 65, stretch: 0 });
  const crowd = await gpu.crowd({ character });
  const ids = crowd.spawnMany(100_000, { position: grid(100_000, 400, 1) });
  crowd.play(ids, 'clip0');
  const probes = Array.from({ length: 41 }, (_, i) => Math.min(i * 2500, 99_999));
  for (const index of probes) crowd.seek(ids[index], index / 200_000);
  gpu.engine.update(0.25);

  const { posed, memory } = await gpu.engine.readStats();
  expect(posed).toBe(100_000);
  expect(crowd.drawing.pages.length).toBe(3);
  expect(memory.total / 100_000 / 65).toBeLessThan(100);
  for (const index of probes) {
    const place = (root) => root.position.set(index % 400, 0, Math.floor(index / 400));
    const expected = threeJoints(joints, [{ clip: clips[0], time: 0.25 + index / 200_000 }], place);
    expect(maxDifference(await crowd.readJoints(ids[index]), expected)).toBeLessThan(2e-3);
  }
});

test('of 1,000,000 characters, over 100,000 in view are posed, and the rest take under 256 B each', async () => {
  const { character, joints, clips } = randomRig({ jointCount: 65, stretch: 0 });
  const crowd = await gpu.crowd({ character, maxVisible: 100_000 });
  const ids = crowd.spawnMany(1_000_000, { position: grid(1_000_000, 1000, 1) });
  crowd.play(ids, 'clip0');
  gpu.engine.update(0.25, { views: [lookAt([500, 290, 500], [500, 0, 500.001])] });

  const { posed, dropped, memory } = await gpu.engine.readStats();
  expect(posed).toBe(100_000);
  expect(dropped).toBeGreaterThan(0);
  expect(posed + dropped).toBeLessThan(130_000);
  const palette = crowd.drawing.pages.reduce((sum, page) => sum + page.palette.size, 0);
  expect((memory.total - palette) / 1_000_000).toBeLessThan(256);
  const last = threeJoints(joints, [{ clip: clips[0], time: 0.25 }], (root) =>
    root.position.set(999, 0, 999),
  );
  expect(maxDifference(await crowd.readJoints(ids.at(-1)), last)).toBeLessThan(2e-3);
});

test('with tiny pages, a random script gives the same poses as with one page', async () => {
  const { character } = randomRig({ clipCount: 3 });
  const results = [];
  for (const pageBytes of [undefined, 8192]) {
    const engine = await createEngine({ device: gpu.device, pageBytes });
    const crowd = await engine.createCrowd({ character });
    const random = seededRandom(5);
    const ids = [];
    const anyone = () => ids[Math.floor(random() * ids.length)];
    for (let frame = 0; frame < 30; frame++) {
      ids.push(...crowd.spawnMany(Math.ceil(random() * 20)));
      for (let i = random() * 30; i > 0; i--)
        crowd.play(anyone(), `clip${Math.floor(random() * 3)}`, { fade: random() });
      for (let i = random() ** 2 * 60; i > 1; i--)
        crowd.setTransform(anyone(), { position: [random(), frame, 0] });
      for (let i = random() * 5; i > 1 && ids.length > 1; i--)
        crowd.despawn(ids.splice(ids.indexOf(anyone()), 1));
      engine.update(random() / 10);
    }
    const records = await drawnRecords(crowd);
    expect(records.size).toBe(ids.length);
    for (const id of ids)
      expect(maxDifference(recordPosition(records.get(crowd.slot(id))), crowd.position(id))).toBeLessThan(
        1e-9,
      );
    results.push({ pages: crowd.drawing.pages.length, joints: await crowd.readJoints(ids) });
    engine.destroy();
  }
  expect(results.map(({ pages }) => pages > 10)).toEqual([false, true]);
  expect(maxDifference(results[1].joints, results[0].joints)).toBe(0);
});
