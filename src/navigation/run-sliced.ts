import { invalidArgument } from '../common/check.js';
import type { Sliced } from '../common/sliced.js';
import { nextTask } from '../common/time-slicer.js';

/** For following or stopping a bake or a load. */
export interface NavigationTaskOptions {
  /** Aborts the work, which then rejects with the signal's reason. */
  signal?: AbortSignal;
  /** `fraction` is an estimate for the whole work, from 0 to 1. It never falls. */
  onProgress?: (progress: { readonly fraction: number }) => void;
}

/** A slice ends at the first pause after this many milliseconds. */
const SLICE_MS = 1.5;
const MIN_REPORTED_STEP = 0.01;

/** Runs work to its end, in slices between which the page can draw. `start` gets a function to report its progress to. */
export async function runSliced<Result>(
  operation: string,
  { signal, onProgress }: NavigationTaskOptions,
  start: (report: (fraction: number) => void) => Sliced<Result>,
): Promise<Result> {
  if (signal !== undefined && typeof signal?.throwIfAborted !== 'function')
    throw invalidArgument(operation, 'signal', 'an AbortSignal', signal);
  if (onProgress !== undefined && typeof onProgress !== 'function')
    throw invalidArgument(operation, 'onProgress', 'a function', onProgress);
  let reported = 0;
  const work = start((fraction) => {
    if (fraction >= reported + MIN_REPORTED_STEP) onProgress?.({ fraction: (reported = fraction) });
  });
  for (;;) {
    signal?.throwIfAborted();
    const end = performance.now() + SLICE_MS;
    let step = work.next();
    while (!step.done && performance.now() < end) step = work.next();
    if (step.done) {
      signal?.throwIfAborted();
      onProgress?.({ fraction: 1 });
      return step.value;
    }
    await nextTask();
  }
}
