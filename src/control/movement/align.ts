// In: a character that `alignTo` has given a target. Out: its transform a step later.
//
// In each step the character follows a cubic that starts at its present velocity and comes to rest on what is left of the
// error. The error is taken where root motion will have brought the character by the end. So the clip's own movement
// stays, and only the difference is spread over the time.
import { yawOf } from '../../common/yaw.js';
import { TRANSFORM_ROW } from '../characters/transform-table.js';
import { ALIGNS, ALIGNS_POSITION, ALIGNS_YAW, DETAIL, type MovementTable } from './movement-table.js';
import { rotateAboutY } from './turning.js';

/** Advances one axis by a share `u` of the time that is `left`. Returns the distance, and updates `rates[at]`. */
function ease(error: number, rates: Float64Array, at: number, u: number, left: number): number {
  if (u === 1) return error;
  const rate = rates[at];
  rates[at] = (error * 6 * u * (1 - u)) / left + rate * (1 - u) * (1 - 3 * u);
  return error * u * u * (3 - 2 * u) + rate * left * u * (1 - u) * (1 - u);
}

/**
 * @param predicted The `TRANSFORM_ROW` that the character will have at the end, without any more alignment.
 * @param u The share of the time that is `left` which this step takes. At 1 the character lands on its target.
 * @returns The angle by which it has turned.
 */
export function align(
  table: MovementTable,
  slot: number,
  predicted: Float64Array,
  u: number,
  left: number,
): number {
  const { details, flags } = table;
  const { rows } = table.transforms;
  const row = slot * TRANSFORM_ROW.size;
  const at = slot * DETAIL.size;
  let angle = 0;
  for (let i = 0; i < 3; i++) {
    // With no place to go to, the character slows down evenly.
    const target =
      flags[slot] & ALIGNS_POSITION
        ? details[at + DETAIL.target + i]
        : predicted[i] + (details[at + i] * left) / 2;
    rows[row + i] = u === 1 ? target : rows[row + i] + ease(target - predicted[i], details, at + i, u, left);
  }
  if (flags[slot] & ALIGNS_YAW) {
    const goal = Math.atan2(details[at + DETAIL.goal], details[at + DETAIL.goal + 1]);
    const error = goal - yawOf(predicted, TRANSFORM_ROW.rotation);
    angle = ease(Math.atan2(Math.sin(error), Math.cos(error)), details, at + DETAIL.yawRate, u, left);
    rotateAboutY(rows, row, Math.sin(angle / 2), Math.cos(angle / 2));
  }
  if (u === 1) flags[slot] &= ~ALIGNS;
  return angle;
}
