// The few characters that wake in a frame lie all over memory, and waiting for their rows one by one takes
// longer than the work itself. A tight loop that only reads them lets the processor wait for many at once.
import { PLACEMENT } from '../recipe/layout.js';
import { TIMES } from './agenda.js';
import { ODOMETER_ROW_SIZE } from './motion/layout.js';
import type { SchedulerParts } from './scheduler.js';
import { PLACE } from './transform.js';

export const PREFETCH_BATCH = 32;

/** Doubles in a cache line. */
const LINE = 8;

export class Prefetcher {
  /** Keeps the reads from being optimised away. */
  sum = 0.5;
  private readonly starts = new Uint32Array(PREFETCH_BATCH);

  constructor(private readonly parts: SchedulerParts) {}

  /** @param isPlanned Whether all of them are about to be planned, and so need all of their rows. */
  fetch(slots: Uint32Array, first: number, count: number, isPlanned: boolean): void {
    const { records, agenda, roster, walk, clock, mover, places, recipes } = this.parts;
    const { starts } = this;
    const { heap } = records;
    const { times } = agenda;
    const length = Math.min(count - first, PREFETCH_BATCH);
    const speaker = walk.stateSize;
    let sum = 0;
    for (let i = 0; i < length; i++) {
      const slot = slots[first + i];
      starts[i] = records.at(slot);
      sum += times[slot * TIMES.size] + roster.idBySlot[slot];
    }
    for (let i = 0; i < length; i++)
      sum += heap[starts[i]] + heap[starts[i] + speaker] + heap[starts[i] + speaker + LINE - 1];
    for (let i = 0; i < length; i++) {
      const slot = slots[first + i];
      const plans = isPlanned || times[slot * TIMES.size + TIMES.due] <= clock.now;
      if (!plans && times[slot * TIMES.size + TIMES.tick] > clock.now) continue;
      sum += recipes.u32[slot * recipes.stride];
      if (plans)
        sum +=
          heap[starts[i] + LINE] +
          recipes.u32[slot * recipes.stride + Math.min(2 * LINE, recipes.stride - 1)];
      if (mover === undefined) continue;
      const { rows } = mover.odometer;
      const row = slot * ODOMETER_ROW_SIZE;
      sum += rows[row] + rows[row + LINE] + rows[row + ODOMETER_ROW_SIZE - 1];
      sum += places.rows[slot * PLACE.size] + places.rows[slot * PLACE.size + LINE - 1];
      sum += places.table.f32[slot * PLACEMENT.words] + places.table.f32[(slot + 1) * PLACEMENT.words - 1];
    }
    this.sum = sum;
  }
}
