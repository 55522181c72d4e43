// Times work that ends on the GPU. A wait for the GPU can cost far more than a frame, so many frames share one.
import type { Engine } from 'phalanx-gpu';
import { median } from './timing.js';

const MIN_BATCH_MS = 50;
/** A batch lasts at least this many times as long as a wait. The wait stays in the result: it is never subtracted. */
const MIN_BATCH_WAITS = 20;
/** Enough for a wait of 100 ms. On a busy machine a wait can seem far longer than it is. */
const MAX_BATCH_MS = 2000;
const MAX_FRAMES_PER_WAIT = 16_384;
const TIMESTAMP_FRAMES = 7;

export interface Batches {
  /** Runs one batch, and returns its milliseconds per frame. */
  readonly time: () => Promise<number>;
  readonly framesPerWait: number;
  /** The cost of a wait when the GPU has nothing to do. */
  readonly waitMs: number;
}

/** Resolves when the GPU has done all that was submitted. The submission makes an idle wait take the same path. */
export function gpuDone(device: GPUDevice): Promise<undefined> {
  device.queue.submit([device.createCommandEncoder().finish()]);
  return device.queue.onSubmittedWorkDone();
}

/**
 * Batches of frames with one wait at the end of each. A batch that was too short is thrown away and run again with
 * more frames, so a fast GPU gets thousands of frames for each wait, and a software adapter gets one.
 */
export async function inBatches(submitFrame: () => unknown, wait: () => unknown): Promise<Batches> {
  const run = async (frames: number): Promise<number> => {
    const start = performance.now();
    for (let frame = 0; frame < frames; frame++) submitFrame();
    await wait();
    return performance.now() - start;
  };
  await wait();
  const waitMs = median([await run(0), await run(0), await run(0)]);
  const minMs = Math.min(Math.max(MIN_BATCH_MS, MIN_BATCH_WAITS * waitMs), MAX_BATCH_MS);
  const batches = {
    framesPerWait: 1,
    waitMs,
    async time(): Promise<number> {
      for (;;) {
        const frames = batches.framesPerWait;
        const ms = await run(frames);
        if (ms >= minMs || frames === MAX_FRAMES_PER_WAIT) return ms / frames;
        // Growth is capped because a coarse clock can read 0.
        const growth = Math.min((1.25 * minMs) / ms, 16);
        batches.framesPerWait = Math.min(Math.ceil(frames * growth), MAX_FRAMES_PER_WAIT);
      }
    },
  };
  return batches;
}

/** Median GPU milliseconds by pass, with their sum as `total`. Undefined on a device without timestamp queries. */
export async function timePasses(
  engine: Engine,
  submitFrame: () => unknown,
): Promise<Record<string, number> | undefined> {
  if (!engine.device.features.has('timestamp-query')) return undefined;
  const samples: Record<string, number[]> = {};
  engine.timing = true;
  for (let frame = 0; frame < TIMESTAMP_FRAMES; frame++) {
    submitFrame();
    const { gpuMs } = await engine.readStats();
    const total = Object.values(gpuMs).reduce((sum, ms) => sum + ms, 0);
    for (const [pass, ms] of Object.entries({ total, ...gpuMs })) (samples[pass] ??= []).push(ms);
  }
  engine.timing = false;
  return Object.fromEntries(Object.entries(samples).map(([pass, times]) => [pass, median(times)]));
}
