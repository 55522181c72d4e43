import { MOTION_SIZE } from './motion-size.js';

export { MOTION_SIZE };

/** A move in a character's own space: x, y and z in metres, then a yaw in radians about +Y. The yaw does not wrap. */
export type Motion = Float64Array;

/** The index of the yaw. */
export const YAW = 3;

export function createMotion(): Motion {
  return new Float64Array(MOTION_SIZE);
}

export function clearMotion(motion: Motion): void {
  motion[0] = motion[1] = motion[2] = motion[YAW] = 0;
}

/** Appends a motion to the total that lies in `totals` at `at`. The step is relative to where that total has led. */
export function appendMotion(totals: Float64Array, at: number, step: Motion): void {
  const yaw = totals[at + YAW];
  const sine = yaw === 0 ? 0 : Math.sin(yaw);
  const cosine = yaw === 0 ? 1 : Math.cos(yaw);
  totals[at] += cosine * step[0] + sine * step[2];
  totals[at + 1] += step[1];
  totals[at + 2] += cosine * step[2] - sine * step[0];
  totals[at + YAW] += step[YAW];
}
