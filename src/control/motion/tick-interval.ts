import { TRANSFORM_ROW, type TransformTable } from '../characters/transform-table.js';
import type { TickRate } from './tick-rate.js';

/** Seconds between a character's ticks, by its distance. 0 stands for every update. */
export function intervalByDistance(
  { viewpoints, fullWithin, maxInterval }: TickRate,
  { rows }: TransformTable,
  slot: number,
): number {
  const row = slot * TRANSFORM_ROW.size;
  let nearest = viewpoints.length > 0 ? Infinity : 0;
  for (let i = 0; i < viewpoints.length; i += 3) {
    const x = rows[row] - viewpoints[i];
    const y = rows[row + 1] - viewpoints[i + 1];
    const z = rows[row + 2] - viewpoints[i + 2];
    nearest = Math.min(nearest, x * x + y * y + z * z);
  }
  const distance = Math.sqrt(nearest) / (fullWithin * rows[row + TRANSFORM_ROW.scale]);
  return distance > 1 ? maxInterval * Math.min(distance / 10, 1) : 0;
}
