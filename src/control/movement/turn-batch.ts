// In: a batch's velocities in world space. Out: its characters, turned toward their yaws or their directions of travel, and
// their velocities in model space. An angle is given by the tangent of its half, which takes no trigonometry.
import { yawOf } from '../../common/yaw.js';
import { TRANSFORM_ROW } from '../characters/transform-table.js';
import type { MotionBatch } from './motion-batch.js';
import { MAX_TURN_RATE } from './motion-input.js';
import {
  DETAIL,
  FACES_EXTRA,
  GLIDES,
  HAS_TURN_RATE,
  HAS_YAW,
  MOTION,
  REACHED_YAW,
  type MovementTable,
} from './movement-table.js';
import { angleOf, FULL_FACING_SPEED, limitedTurn, MIN_FACING_SPEED, type Steering } from './turning.js';

/** A turn is over when the tangent of half of the angle that is left is this small. */
const MIN_TANGENT = 1e-9;
/** A long glide spreads a turn over only about this many seconds, so that the character soon faces the way it goes. */
const MAX_SPREAD = 0.2;

export function turnBatch(
  { count, slots, x: xs, z: zs, turn: turns, start, dt }: MotionBatch,
  table: MovementTable,
  steerings: readonly Steering[],
  steeringBySlot: Uint16Array,
): void {
  const { motions, details, flags } = table;
  const { rows } = table.transforms;
  const perSecond = 1 / dt;
  for (let i = 0; i < count; i++) {
    const slot = slots[i];
    const flag = flags[slot];
    const steering = steerings[steeringBySlot[slot]];
    const perScale = 1 / rows[slot * TRANSFORM_ROW.size + TRANSFORM_ROW.scale];
    const x = xs[i];
    const z = zs[i];
    let turnRate = x === 0 && z === 0 ? steering.standingTurnRate : steering.turnRate;
    if (flag & HAS_TURN_RATE) turnRate = details[slot * DETAIL.size + DETAIL.turnRate];

    // The world direction that the character's +Z axis is to have, at any length.
    let goalX: number;
    let goalZ: number;
    let length = 1;
    if (flag & HAS_YAW) {
      goalX = details[slot * DETAIL.size + DETAIL.goal];
      goalZ = details[slot * DETAIL.size + DETAIL.goal + 1];
      if (flag & REACHED_YAW) turnRate = 0;
    } else {
      const faceX = flag & FACES_EXTRA ? x : motions[slot * MOTION.size];
      const faceZ = flag & FACES_EXTRA ? z : motions[slot * MOTION.size + 2];
      goalX = faceX * steering.forwardZ - faceZ * steering.forwardX;
      goalZ = faceX * steering.forwardX + faceZ * steering.forwardZ;
      length = Math.sqrt(faceX * faceX + faceZ * faceZ);
      const speed = length * perScale * steering.perHipHeight;
      if (speed < FULL_FACING_SPEED) turnRate *= speed < MIN_FACING_SPEED ? 0 : speed / FULL_FACING_SPEED;
    }

    // The direction that it has.
    const at = slot * TRANSFORM_ROW.size + TRANSFORM_ROW.rotation;
    const qx = rows[at];
    const qy = rows[at + 1];
    const qz = rows[at + 2];
    const qw = rows[at + 3];
    let headingX = 2 * qy * qw;
    let headingZ = 1 - 2 * qy * qy;
    if (qx !== 0 || qz !== 0) {
      const yaw = yawOf(rows, at);
      headingX = Math.sin(yaw);
      headingZ = Math.cos(yaw);
    }

    const sine = goalX * headingZ - goalZ * headingX;
    const cosine = goalX * headingX + goalZ * headingZ;
    if (flag & GLIDES && turnRate < MAX_TURN_RATE) {
      // Each packet of a server moves the goal by a little. At the full rate, a curve would be a series of jerks.
      const seconds = Math.min(details[slot * DETAIL.size + DETAIL.endsAt] - start, MAX_SPREAD);
      turnRate = Math.min(turnRate, Math.abs(Math.atan2(sine, cosine)) / seconds);
    }
    const tangent = turnRate > 0 ? limitedTurn(sine, cosine, length, (turnRate * dt) / 2) : 0;
    if (flag & HAS_YAW && Math.abs(tangent) < (turnRate * dt) / 2) flags[slot] |= REACHED_YAW;
    let localX = (x * headingZ - z * headingX) * perScale;
    let localZ = (x * headingX + z * headingZ) * perScale;
    if (Math.abs(tangent) > MIN_TANGENT) {
      const squaredCosine = 1 / (1 + tangent * tangent);
      // One Newton step keeps the quaternion's length at 1 over any number of rotations.
      const factor = Math.sqrt(squaredCosine) * (1.5 - 0.5 * (qx * qx + qy * qy + qz * qz + qw * qw));
      rows[at] = (qx + tangent * qz) * factor;
      rows[at + 1] = (qy + tangent * qw) * factor;
      rows[at + 2] = (qz - tangent * qx) * factor;
      rows[at + 3] = (qw - tangent * qy) * factor;
      const turnSine = 2 * tangent * squaredCosine;
      const turnCosine = 2 * squaredCosine - 1;
      const oldX = localX;
      localX = oldX * turnCosine - localZ * turnSine;
      localZ = oldX * turnSine + localZ * turnCosine;
      turns[i] += angleOf(tangent) * perSecond;
      table.keepAwake(slot);
    }
    xs[i] = localX;
    zs[i] = localZ;
  }
}
