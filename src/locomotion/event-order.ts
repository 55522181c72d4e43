import type { EventLog } from '../control/events/event-log.js';

/**
 * Keeps each character's events in order of time, when the gaits have added theirs after the other events of a step.
 * Few characters have both kinds in one step, so only those are sorted.
 *
 * @param first The index of the step's first event.
 * @param split The index of the first event of a gait.
 */
export function orderEvents(log: EventLog, first: number, split: number): void {
  if (first === split || split === log.length) return;
  const indicesById = new Map<number, number[]>();
  for (let index = first; index < log.length; index++) {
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
