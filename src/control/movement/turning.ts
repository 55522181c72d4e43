// Turns a character about world +Y. An angle is given by the tangent of its half, from which a quaternion follows with
// no trigonometry.
import { TRANSFORM_ROW } from '../characters/transform-table.js';

/** How a kind of character turns. */
export interface Steering {
  /** Model space: the unit direction that it turns toward its velocity. */
  readonly forwardX: number;
  readonly forwardZ: number;
  /** Radians per second, while it moves and while it stands. */
  readonly turnRate: number;
  readonly standingTurnRate: number;
  /** 1 over the height of its hips in model space. It is 1 where nothing has measured them. */
  readonly perHipHeight: number;
}

export const DEFAULT_TURN_RATE = 2 * Math.PI;

/** For a crowd without a `locomotion` node. */
export const DEFAULT_STEERING: Steering = {
  forwardX: 0,
  forwardZ: 1,
  turnRate: DEFAULT_TURN_RATE,
  standingTurnRate: DEFAULT_TURN_RATE,
  perHipHeight: 1,
};

/**
 * Hip heights per second. Below the first a character does not turn toward its velocity. Up to the second it turns
 * more slowly, since the direction of a velocity that is dying away is mostly noise.
 */
export const MIN_FACING_SPEED = 1e-3;
export const FULL_FACING_SPEED = 0.1;

/** Just under a quarter turn, where the tangent is still finite. */
const MAX_HALF_ANGLE = Math.PI / 2 - 1e-9;

/**
 * The tangent of half of an angle, which is limited to twice `maxHalfAngle` either way.
 *
 * @param sine With `cosine`, a vector of this `length` at that angle.
 */
export function limitedTurn(sine: number, cosine: number, length: number, maxHalfAngle: number): number {
  const tangent = cosine >= 0 ? sine / (length + cosine) : (length - cosine) / sine;
  const size = Math.abs(tangent);
  if (size <= maxHalfAngle && size < 1) return tangent;
  const max = Math.tan(Math.min(maxHalfAngle, MAX_HALF_ANGLE));
  return Math.max(Math.min(tangent, max), -max);
}

/** The angle whose half has this tangent. For a small angle, a series is quicker and good to 1e-6. */
export function angleOf(tangent: number): number {
  const squared = tangent * tangent;
  return squared < 0.002 ? 2 * tangent * (1 - squared * (1 / 3)) : 2 * Math.atan(tangent);
}

/** Rotates the `TRANSFORM_ROW` that lies in `rows` at `row`, by the angle whose half has this sine and cosine. */
export function rotateAboutY(rows: Float64Array, row: number, sine: number, cosine: number): void {
  const at = row + TRANSFORM_ROW.rotation;
  const x = rows[at];
  const y = rows[at + 1];
  const z = rows[at + 2];
  const w = rows[at + 3];
  // One Newton step keeps the quaternion's length at 1 over any number of rotations.
  const norm = 1.5 - 0.5 * (x * x + y * y + z * z + w * w);
  rows[at] = (cosine * x + sine * z) * norm;
  rows[at + 1] = (cosine * y + sine * w) * norm;
  rows[at + 2] = (cosine * z - sine * x) * norm;
  rows[at + 3] = (cosine * w - sine * y) * norm;
}
