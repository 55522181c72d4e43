import type { Engine } from 'phalanx-gpu';

/** A longer pause, as in a hidden tab, counts as this many seconds. */
const LONGEST_STEP = 0.5;
const MAX_FRAMES_IN_FLIGHT = 3;

/**
 * Calls `frame` with the seconds since its last call, in a page or a worker. It skips frames while the GPU is behind,
 * so that a slow adapter does not lag behind the input.
 *
 * @returns A promise that rejects if a frame throws, which ends the loop.
 */
export async function runFrames(engine: Engine, frame: (dt: number) => void): Promise<never> {
  let inFlight = 0;
  let last = await new Promise(requestAnimationFrame);
  const finished = (): void => void inFlight--;
  for (;;) {
    const now = await new Promise(requestAnimationFrame);
    if (inFlight >= MAX_FRAMES_IN_FLIGHT) continue;
    frame(Math.min(Math.max(now - last, 0) / 1000, LONGEST_STEP));
    last = now;
    inFlight++;
    engine.device.queue.onSubmittedWorkDone().then(finished, finished);
  }
}

/** Returns a function to call each frame, which reports the frames per second about once a second. */
export function frameRateMeter(report: (framesPerSecond: number) => void): () => void {
  let since = performance.now();
  let frames = 0;
  return () => {
    frames++;
    const seconds = (performance.now() - since) / 1000;
    if (seconds < 1) return;
    report(frames / seconds);
    since = performance.now();
    frames = 0;
  };
}
