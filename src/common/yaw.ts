// Converts between quaternions and yaw: radians about +Y, where 0 is the identity and π/2 turns +Z to +X.
import { checkNumber, checkNumbers } from './check.js';

/** The squared horizontal length of a unit axis below which it counts as vertical. Rounding would decide its heading. */
const VERTICAL = 1e-10;

/** Checks one yaw for all, or one for each of `count` characters. Returns an xyzw quaternion per yaw. */
export function yawToRotations(
  operation: string,
  yaw: number | ArrayLike<number>,
  count: number,
): Float64Array {
  const yaws = typeof yaw === 'object' ? yaw : [checkNumber(operation, 'yaw', yaw)];
  checkNumbers(operation, 'yaw', yaws, yaws?.length === 1 ? 1 : count);
  const rotations = new Float64Array(yaws.length * 4);
  for (let i = 0; i < yaws.length; i++) {
    rotations[i * 4 + 1] = Math.sin(yaws[i] / 2);
    rotations[i * 4 + 3] = Math.cos(yaws[i] / 2);
  }
  return rotations;
}

/**
 * The heading of the +Z axis of the unit quaternion that lies in `q` at `at`, from -π to π. If that axis is vertical,
 * the +X axis decides, so a character that falls on its back or its face keeps its yaw.
 */
export function yawOf(q: ArrayLike<number>, at: number): number {
  const x = q[at];
  const y = q[at + 1];
  const z = q[at + 2];
  const w = q[at + 3];
  const forwardX = 2 * (w * y + x * z);
  const forwardZ = 1 - 2 * (x * x + y * y);
  if (forwardX * forwardX + forwardZ * forwardZ > VERTICAL) return Math.atan2(forwardX, forwardZ);
  return Math.atan2(2 * (w * y - x * z), 1 - 2 * (y * y + z * z));
}
