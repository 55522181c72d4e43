// Which pipelines a crowd compiles, and when. Devices keep their pipelines, so each test has its own.
import { createEngine } from 'phalanx-gpu';
import { afterEach, expect, test, vi } from 'vitest';
import { lookAt, signpost } from './fixtures.js';

afterEach(() => vi.restoreAllMocks());

/** The labels of the pipelines that are compiled ahead, and of those that are compiled in a frame. */
function watchPipelines() {
  const labels = (name) => {
    const spy = vi.spyOn(GPUDevice.prototype, name);
    return () => spy.mock.calls.map(([{ label }]) => label);
  };
  return { ahead: labels('createComputePipelineAsync'), inFrame: labels('createComputePipeline') };
}

test('a first crowd compiles only pipelines that it runs, and any other when it is needed', async () => {
  const { ahead, inFrame } = watchPipelines();
  const dispatched = vi.spyOn(GPUComputePassEncoder.prototype, 'setPipeline');
  const engine = await createEngine();
  const crowd = await engine.createCrowd({ character: signpost() });
  const ids = crowd.spawnMany(1000);
  const views = [lookAt([0, 1, 40], [0, 1, 0])];
  engine.update(0, { views });
  crowd.teleport(
    ids.filter((id) => id % 50 === 0),
    { position: [1, 0, 0] },
  );
  engine.update(0, { views });
  expect(new Set(ahead())).toEqual(new Set(dispatched.mock.calls.map(([{ label }]) => label)));
  expect(inFrame()).toEqual([]);

  crowd.setLimits({ maxVisible: 30 });
  engine.update(0, { views });
  expect(await crowd.readCounts()).toMatchObject({ posed: 30, dropped: 970 });
  expect(inFrame()).toContain('budget');
  engine.destroy();
});

test("a large crowd's pipelines are compiled ahead, as it grows and by `prepare`", async () => {
  const { inFrame } = watchPipelines();
  const engine = await createEngine();
  const crowd = await engine.createCrowd({ character: signpost() });
  const views = [lookAt([0, 1, 400], [0, 1, 0])];
  const compiling = vi.spyOn(GPUDevice.prototype, 'createComputePipelineAsync');
  await crowd.drawing.prepare();
  crowd.spawnMany(1000);
  engine.update(0, { views });
  await Promise.all(compiling.mock.results.map(({ value }) => value));
  await engine.readStats();
  crowd.spawnMany(100);
  engine.update(0, { views });
  crowd.spawnMany(1000);
  await crowd.drawing.prepare();
  engine.update(0, { views });
  expect(await crowd.readCounts()).toMatchObject({ posed: 2100 });
  expect(inFrame()).toEqual([]);
  engine.destroy();
});
