import type { Sliced } from '../common/sliced.js';

const ITEMS_PER_SLICE = 2048;

/** Calls `visit` for each index from 0 to before `count`. */
export function* forEachInSlices(count: number, visit: (index: number) => void): Sliced<void> {
  for (let start = 0; start < count; start += ITEMS_PER_SLICE) {
    const end = Math.min(start + ITEMS_PER_SLICE, count);
    for (let index = start; index < end; index++) visit(index);
    yield;
  }
}
