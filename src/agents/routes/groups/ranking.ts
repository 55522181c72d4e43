import type { Sliced } from '../../../common/sliced.js';

const ITEMS_PER_SLICE = 4096;

/**
 * Reorders `items` from `start` to `end`, so that none before `rank` has a greater key than any from there on. This is
 * Hoare's quickselect, which takes linear time.
 */
export function* selectByKey(
  items: Uint32Array,
  keys: ArrayLike<number>,
  start: number,
  end: number,
  rank: number,
): Sliced<void> {
  let [low, high] = [start, end - 1];
  for (let round = 1, steps = 0; low < high; round++) {
    // The golden ratio picks pivots that no regular layout defeats.
    const pivot = keys[items[low + Math.floor(((round * 0.618034) % 1) * (high - low))]];
    let left = low;
    let right = high;
    while (left <= right) {
      if (++steps % ITEMS_PER_SLICE === 0) yield;
      if (keys[items[left]] < pivot) left++;
      else if (keys[items[right]] > pivot) right--;
      else {
        const item = items[left];
        items[left++] = items[right];
        items[right--] = item;
      }
    }
    if (rank <= right) high = right;
    else if (rank >= left) low = left;
    else return;
  }
}

/** Points in a frame of their own: how far each is along the group's way, and across it. */
export interface Layout {
  readonly along: ArrayLike<number>;
  readonly across: ArrayLike<number>;
  /** Indices of the points that take part. */
  readonly items: Uint32Array;
}

/**
 * Reorders the items of two layouts of one size, so that the same index holds the same place in each: front or back, left
 * or right. Both are halved along the same axis, again and again, which takes n log n.
 */
export function* matchLayouts(first: Layout, second: Layout): Sliced<void> {
  const ranges = [0, first.items.length];
  for (let steps = 0; ranges.length > 0;) {
    const end = ranges.pop() as number;
    const start = ranges.pop() as number;
    if (end - start < 2) continue;
    const size = (axis: 'along' | 'across'): number =>
      extent(first, axis, start, end) * extent(second, axis, start, end);
    const axis = size('along') >= size('across') ? 'along' : 'across';
    const middle = (start + end) >> 1;
    yield* selectByKey(first.items, first[axis], start, end, middle);
    yield* selectByKey(second.items, second[axis], start, end, middle);
    ranges.push(start, middle, middle, end);
    if ((steps += end - start) < ITEMS_PER_SLICE / 8) continue;
    steps = 0;
    yield;
  }
}

/** From a sample of the items. It is never 0, so that the other layout decides if this one is a point. */
function extent(layout: Layout, axis: 'along' | 'across', start: number, end: number): number {
  const keys = layout[axis];
  let [least, greatest] = [Infinity, -Infinity];
  for (let i = start, step = Math.ceil((end - start) / 61); i < end; i += step) {
    least = Math.min(least, keys[layout.items[i]]);
    greatest = Math.max(greatest, keys[layout.items[i]]);
  }
  return greatest - least + 0.01;
}
