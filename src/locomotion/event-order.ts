import { ENTRY, type EventLog } from '../control/events/event-log.js';

/**
 * Puts each character's events from `first` up to `end` in order of time, after the gaits have added theirs to the others.
 *
 * @param split The events from here on are in order among themselves. Only characters that have an event before it are
 * sorted, and in most steps those are few.
 */
export function orderEvents(log: EventLog, first: number, split: number, end: number): void {
  if (first === split) return;
  const indicesById = new Map<number, number[]>();
  for (let index = first; index < end; index++) {
    const id = log.entries[index * ENTRY.size + ENTRY.id];
    const indices = indicesById.get(id);
    if (!indices) {
      if (index < split) indicesById.set(id, [index]);
      continue;
    }
    indices.push(index);
    for (let i = indices.length - 1; i > 0 && swapIfLater(log, indices[i - 1], indices[i]);) i--;
  }
}

/** Swaps two events if the first is later than the second. Returns whether it did. */
function swapIfLater({ entries, kinds }: EventLog, first: number, second: number): boolean {
  const [a, b] = [first * ENTRY.size, second * ENTRY.size];
  if (entries[a + ENTRY.time] <= entries[b + ENTRY.time]) return false;
  [kinds[first], kinds[second]] = [kinds[second], kinds[first]];
  for (let i = 0; i < ENTRY.size; i++) [entries[a + i], entries[b + i]] = [entries[b + i], entries[a + i]];
  return true;
}
