/**
 * Long work that yields between short slices, so that a caller can either run it at once or let the page run in
 * between.
 */
export type Sliced<Result> = Generator<void, Result, void>;

const ITEMS_PER_SLICE = 2048;

/** Runs all the slices at once. */
export function finish<Result>(work: Sliced<Result>): Result {
  for (;;) {
    const step = work.next();
    if (step.done) return step.value;
  }
}

/** Calls `visit` for each index from 0 to before `count`. */
export function* forEachInSlices(count: number, visit: (index: number) => void): Sliced<void> {
  for (let start = 0; start < count; start += ITEMS_PER_SLICE) {
    const end = Math.min(start + ITEMS_PER_SLICE, count);
    for (let index = start; index < end; index++) visit(index);
    yield;
  }
}
