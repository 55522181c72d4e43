// Applies a motion, which is in the character's own space, to a `TRANSFORM_ROW` that lies in `rows` at `row`.
import { YAW, type Motion } from '../../root-motion/motion.js';
import { TRANSFORM_ROW } from '../characters/transform-table.js';

/** Applies only the motion's translation. */
export function translateTransform(rows: Float64Array, row: number, motion: Motion): void {
  const scale = rows[row + TRANSFORM_ROW.scale];
  const x = motion[0] * scale;
  const y = motion[1] * scale;
  const z = motion[2] * scale;
  const q = row + TRANSFORM_ROW.rotation;
  const qx = rows[q];
  const qy = rows[q + 1];
  const qz = rows[q + 2];
  const qw = rows[q + 3];
  const tx = 2 * (qy * z - qz * y);
  const ty = 2 * (qz * x - qx * z);
  const tz = 2 * (qx * y - qy * x);
  rows[row] += x + qw * tx + qy * tz - qz * ty;
  rows[row + 1] += y + qw * ty + qz * tx - qx * tz;
  rows[row + 2] += z + qw * tz + qx * ty - qy * tx;
}

/** Translates, and then rotates by the motion's yaw about the character's own +Y. */
export function moveTransform(rows: Float64Array, row: number, motion: Motion): void {
  translateTransform(rows, row, motion);
  if (motion[YAW] !== 0) rotateQuaternion(rows, row + TRANSFORM_ROW.rotation, motion);
}

function rotateQuaternion(rows: Float64Array, q: number, motion: Motion): void {
  const x = rows[q];
  const y = rows[q + 1];
  const z = rows[q + 2];
  const w = rows[q + 3];
  // One Newton step keeps the quaternion's length at 1 over any number of rotations.
  const norm = 1.5 - 0.5 * (x * x + y * y + z * z + w * w);
  const sine = Math.sin(motion[YAW] / 2) * norm;
  const cosine = Math.cos(motion[YAW] / 2) * norm;
  rows[q] = x * cosine - z * sine;
  rows[q + 1] = y * cosine + w * sine;
  rows[q + 2] = z * cosine + x * sine;
  rows[q + 3] = w * cosine - y * sine;
}
