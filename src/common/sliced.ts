/**
 * Long work that yields between short slices, so that a caller can either run it at once or let the page run in
 * between.
 */
export type Sliced<Result> = Generator<void, Result, void>;

/** Runs all the slices at once. */
export function finish<Result>(work: Sliced<Result>): Result {
  for (;;) {
    const step = work.next();
    if (step.done) return step.value;
  }
}
