// The palette of the near characters gives its memory back, and nobody notices.
import { springBones } from 'phalanx-gpu';
import { expect, test } from 'vitest';
import { PATIENCE } from '../../src/far/palette-demand.js';
import { lookAt } from '../crowd/fixtures.js';
import { useEngine } from '../support/engine.js';
import { COUNT, ONLY_POSES, distance, isShared, readDrawn, runner } from './fixtures.js';

const gpu = useEngine({ pageBytes: 2 ** 25 });
const CAMERA = lookAt([0, 0, 0], [0, 0, -1]);
const AWAY = lookAt([0, 0, 0], [0, 0, 1]);
/** The least palette has room for about 680 of these. */
const character = runner({ spareJoints: 1000 });
const paletteBytes = ({ poser }) =>
  poser.gpu.target.pages.reduce((sum, page) => sum + page.records.buffer.size, 0);
const LEAST_BYTES = 33 * 2 ** 20;

async function frames(count, view, inUserEncoder = false) {
  for (let frame = 0; frame < count; frame++) {
    const encoder = inUserEncoder ? gpu.device.createCommandEncoder() : undefined;
    gpu.engine.update(1 / 60, { views: [view], encoder });
    if (encoder) gpu.device.queue.submit([encoder.finish()]);
    await gpu.engine.sync();
  }
}

test('a crowd that begins to share frees its palette, and keeps its springs and motion vectors', async () => {
  const options = { character, modifiers: [springBones({ chains: ['Arm'] })] };
  const [crowd, twin] = [
    await gpu.crowd({ ...options, animationLod: { ...ONLY_POSES, poses: 0 } }),
    await gpu.crowd({ ...options, animationLod: false }),
  ];
  crowd.spawnMany(COUNT, { position: [0, 0, -1000] });
  crowd.drawing.keepPreviousPose();
  const heroes = [crowd, twin].map((each) => {
    const ids = each.spawnMany(2, { position: [0, 0, -5] });
    each.play(ids, 'run');
    each.freeze(ids[1]);
    return ids;
  });
  await frames(2, CAMERA);
  expect(paletteBytes(crowd)).toBeGreaterThan(LEAST_BYTES * 2);

  crowd.setLimits({ animationLod: ONLY_POSES });
  await gpu.engine.sync();
  let last = await readDrawn(crowd, heroes[0]);
  for (let frame = 0; frame < 4; frame++) {
    await frames(1, CAMERA);
    const [drawn, expected] = [await readDrawn(crowd, heroes[0]), await readDrawn(twin, heroes[1])];
    for (const [index, { points, previousPoints }] of drawn.entries()) {
      expect(distance(points[0], expected[index].points[0])).toBeLessThan(1e-4);
      expect(previousPoints).toEqual(last[index].points);
    }
    last = drawn;
  }
  expect(paletteBytes(crowd)).toBeLessThan(LEAST_BYTES);
});

test("the palette outlasts a glance away, and then follows the demand down, in the user's encoder too", async () => {
  const crowd = await gpu.crowd({ character, animationLod: ONLY_POSES });
  crowd.spawnMany(COUNT, { position: [0, 0, -1000] });
  const near = crowd.spawnMany(1000, { position: [0, 0, -5] });
  const sharing = async () => (await readDrawn(crowd, near)).filter((drawn) => isShared(crowd, drawn)).length;
  await frames(3, CAMERA, true);
  await frames(3, AWAY, true);
  await frames(1, CAMERA, true);
  expect(await sharing()).toBe(0);

  await frames(PATIENCE + 4, AWAY, true);
  expect(paletteBytes(crowd)).toBeLessThan(LEAST_BYTES);
});

test('frozen characters take one palette slot each', async () => {
  const crowd = await gpu.crowd({ character, animationLod: ONLY_POSES });
  crowd.spawnMany(COUNT, { position: [0, 0, -1000] });
  crowd.freeze(crowd.spawnMany(1400, { position: [0, 0, 1000] }));
  await gpu.engine.sync();
  await frames(1, CAMERA);
  expect(crowd.drawing.pages.slice(0, -1).reduce((sum, page) => sum + page.maxInstances, 0)).toBeLessThan(
    2100,
  );
});
