import type { EventLog } from '../control/events/event-log.js';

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
    const id = log.idAt(index);
    const indices = indicesById.get(id);
    if (!indices) {
      if (index < split) indicesById.set(id, [index]);
      continue;
    }
    indices.push(index);
    for (let i = indices.length - 1; i > 0 && log.swapIfLater(indices[i - 1], indices[i]);) i--;
  }
}
