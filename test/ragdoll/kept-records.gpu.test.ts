import { expect, test } from 'vitest';
import { useEngine } from '../support/engine.js';
import { jointPositions, ragdollCrowd, run, runUntilAsleep } from './falling.js';

const gpu = useEngine();

/** Whether the next pose leaves the skinning matrices of a crowd of one alone. It spoils them to find out. */
async function isKept(crowd, id) {
  await gpu.engine.sync();
  gpu.engine.update(0);
  const { palette } = crowd.drawing.pages[0];
  gpu.device.queue.writeBuffer(palette, 128, new Float32Array((palette.size - 128) / 4));
  gpu.engine.update(0);
  const [head] = await jointPositions(crowd, id, ['Head'], 'model');
  return head.length() === 0;
}

test('a frozen character falls, its record is kept while it sleeps, and it is frozen again after `stop`', async () => {
  const crowd = await ragdollCrowd(gpu);
  const ragdolls = crowd.ragdoll();
  const id = crowd.spawn();
  const headHeight = async () => (await jointPositions(crowd, id, ['Head']))[0].y;
  crowd.play(id, 'walk');
  run(gpu.engine, 0.3);
  const standing = await headHeight();
  crowd.freeze(id);
  expect(await isKept(crowd, id)).toBe(true);

  ragdolls.start(id, { velocity: [2, 0, 0] });
  run(gpu.engine, 0.1);
  expect(await isKept(crowd, id)).toBe(false);
  await runUntilAsleep(crowd, id);
  expect(await headHeight()).toBeLessThan(0.3 * standing);
  crowd.unfreeze(id);
  expect(await isKept(crowd, id)).toBe(true);

  crowd.freeze(id);
  ragdolls.stop(id);
  run(gpu.engine, 0.1);
  expect((await jointPositions(crowd, id, ['Head'], 'model'))[0].y).toBeCloseTo(standing, 4);
  expect([crowd.isFrozen(id), await isKept(crowd, id)]).toEqual([true, true]);
});
