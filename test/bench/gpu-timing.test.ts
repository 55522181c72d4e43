import { afterEach, expect, test, vi } from 'vitest';
import { inBatches } from '../../bench/gpu-timing.js';

afterEach(() => vi.restoreAllMocks());

/** Times a GPU that exists only as a clock: a wait ends at the first poll after its work is done. */
async function timeOn({ frameMs, pollMs }) {
  let [now, queuedMs] = [0, 0];
  vi.spyOn(performance, 'now').mockImplementation(() => now);
  const wait = () => {
    now += (Math.floor(queuedMs / pollMs) + 1) * pollMs;
    queuedMs = 0;
  };
  const batches = await inBatches(() => (queuedMs += frameMs), wait);
  return { ms: await batches.time(), framesPerWait: batches.framesPerWait, elapsedMs: now };
}

test.each([
  { frameMs: 0.02, pollMs: 0.45 },
  { frameMs: 0.3, pollMs: 100 },
  { frameMs: 16, pollMs: 100 },
])('a frame of $frameMs ms with a wait of $pollMs ms is never understated, and is within 6%', async (gpu) => {
  const { ms } = await timeOn(gpu);
  expect(ms).toBeGreaterThanOrEqual(gpu.frameMs);
  expect(ms).toBeLessThan(gpu.frameMs * 1.06);
});

test('a slow adapter runs one frame for each wait', async () => {
  const { framesPerWait, elapsedMs } = await timeOn({ frameMs: 1500, pollMs: 0.45 });
  expect(framesPerWait).toBe(1);
  expect(elapsedMs).toBeLessThan(1510);
});

test('a batch ends even if the clock stands still', async () => {
  vi.spyOn(performance, 'now').mockReturnValue(0);
  const idle = () => undefined;
  expect(await (await inBatches(idle, idle)).time()).toBe(0);
});
