import { grown } from '../../common/grow.js';
import { TRANSFORM_ROW } from '../characters/transform-table.js';
import type { RootMotionAccumulator } from '../motion/root-motion-accumulator.js';
import type { Clock } from '../time/clock.js';
import { DUE_TOLERANCE } from '../time/timer-queue.js';
import { align } from './align.js';
import {
  ALIGNS,
  DETAIL,
  FACES_EXTRA,
  GLIDES,
  HAS_EXTRA,
  HAS_TURN_RATE,
  HAS_YAW,
  IS_FRESH,
  MOTION,
  SLEEPS,
  WAS_FRESH,
  WAS_MOVED,
  type MovementTable,
} from './movement-table.js';
import {
  angleOf,
  DEFAULT_TURN_RATE,
  limitedTurn,
  readHeading,
  rotateAboutY,
  type Steering,
} from './turning.js';

/** Offsets in a row of `groundMotions`. Model space: units per second, and radians per second about +Y. */
export const GROUND_MOTION = { x: 0, z: 1, turn: 2, size: 3 } as const;

/** Reads the result of each step. */
export interface MotionReader {
  /**
   * @param groundMotions A `GROUND_MOTION` for each of the slots, which are those that were awake.
   * @param start The crowd time at which the step began.
   */
  read(slots: Int32Array, groundMotions: Float32Array, dt: number, start: number): void;
}

/**
 * Metres per second at scale 1. Below the first a character does not turn toward its velocity. Up to the second it turns
 * more slowly, since the direction of a velocity that is dying away is mostly noise.
 */
export const MIN_FACING_SPEED = 1e-3;
export const FULL_FACING_SPEED = 0.1;
/** A turn is over when the tangent of half of the angle that is left is this small. */
const MIN_TANGENT = 1e-9;

/** Offsets in `Mover.travel`: world xz per second over the ground, and the xz direction to face. */
const TRAVEL = { x: 0, z: 1, faceX: 2, faceZ: 3, size: 4 } as const;

/**
 * Moves and turns the characters that are awake, in each step.
 *
 * In: the movement table. Out: their transforms, and for the readers, their motion over the ground in model space.
 */
export class Mover {
  readonly readers: MotionReader[] = [];
  /** Checks characters' new velocities against the graph's conditions, if any reads `groundSpeed()`. */
  watchSpeeds: ((slots: Int32Array) => void) | undefined = undefined;
  /** By the index in `steeringBySlot`. The first is for characters that play no `locomotion` node. */
  steerings: readonly Steering[] = [
    { forwardX: 0, forwardZ: 1, turnRate: DEFAULT_TURN_RATE, standingTurnRate: DEFAULT_TURN_RATE },
  ];
  steeringBySlot = new Uint16Array(0);
  /** Whether some awake character's transform has changed since it was published. */
  hasUnpublished = false;
  private isUpdateNew = false;
  private stepStart = 0;
  private dt = 0;
  private groundMotions = new Float32Array(0);
  private readonly travel = new Float64Array(TRAVEL.size);
  private readonly heading = new Float64Array(2);

  /** @param rootMotion Only if it moves the characters. */
  constructor(
    readonly table: MovementTable,
    readonly rootMotion: RootMotionAccumulator | undefined,
    private readonly clock: Clock,
  ) {}

  reserve(slotCount: number): void {
    this.table.reserve(slotCount);
    this.steeringBySlot = grown(this.steeringBySlot, slotCount);
  }

  beginUpdate(): void {
    this.isUpdateNew = true;
  }

  /** Call once the clock has moved on from `start`. Returns how many characters were awake. */
  step(start: number, dt: number): number {
    const { table, rootMotion, clock } = this;
    const { isUpdateNew } = this;
    this.isUpdateNew = this.hasUnpublished = false;
    if (table.slotCount === 0) return 0;
    this.stepStart = start;
    this.dt = dt;
    const slots = this.listAwake();
    const { flags, wakefulSteps, transforms } = table;
    this.groundMotions = grown(this.groundMotions, slots.length * GROUND_MOTION.size);
    for (let i = 0; i < slots.length; i++) {
      const slot = slots[i];
      if (flags[slot] & SLEEPS) table.catchUp(slot, start);
      if (isUpdateNew)
        flags[slot] = (flags[slot] & ~(IS_FRESH | WAS_FRESH)) | ((flags[slot] & IS_FRESH) << 1);
      rootMotion?.accumulate(slot, clock.now);
      this.move(slot, i * GROUND_MOTION.size);
      transforms.publish(slot);
      rootMotion?.tickIfMoving(slot);
      if (wakefulSteps[slot] > 1) wakefulSteps[slot]--;
      else this.trySleep(slot);
    }
    for (const reader of this.readers) reader.read(slots, this.groundMotions, dt, start);
    return slots.length;
  }

  /** Gives the GPU the positions that calls have set since the last step. */
  publish(): void {
    if (!this.hasUnpublished) return;
    this.hasUnpublished = false;
    const { flags, transforms } = this.table;
    const slots = this.listAwake();
    for (let i = 0; i < slots.length; i++) if (!(flags[slots[i]] & SLEEPS)) transforms.publish(slots[i]);
  }

  private listAwake(): Int32Array {
    const { timers, slotCount, transforms } = this.table;
    const slots = timers.listDue(this.clock.now);
    if (slots.length * 2 > slotCount) transforms.gpuRows.touchBelow(slotCount);
    return slots;
  }

  private trySleep(slot: number): void {
    const { table } = this;
    // The GPU has room for one velocity per character, and root motion uses that.
    const mustTick = this.rootMotion !== undefined && table.hasVelocity(slot);
    if (mustTick || table.flags[slot] & (IS_FRESH | WAS_FRESH)) return table.keepAwake(slot);
    table.wakefulSteps[slot] = 0;
    table.sleep(slot, this.clock.now);
  }

  /** @param out The offset of the character's row in `groundMotions`. */
  private move(slot: number, out: number): void {
    const { table, travel, dt } = this;
    const { motions } = table;
    const { rows } = table.transforms;
    const row = slot * TRANSFORM_ROW.size;
    const at = slot * MOTION.size;
    rows[row] += (travel[TRAVEL.x] = travel[TRAVEL.faceX] = motions[at]) * dt;
    rows[row + 1] += motions[at + 1] * dt;
    rows[row + 2] += (travel[TRAVEL.z] = travel[TRAVEL.faceZ] = motions[at + 2]) * dt;
    this.groundMotions[out + GROUND_MOTION.turn] = 0;
    if (table.flags[slot] & HAS_EXTRA) this.moveExtra(slot, out);
    this.turn(slot, out);
  }

  /** Adds a glide, an alignment or the velocity that a stream of positions implies. */
  private moveExtra(slot: number, out: number): void {
    const { table, travel, dt, stepStart } = this;
    const { details, flags } = table;
    const { rows } = table.transforms;
    const row = slot * TRANSFORM_ROW.size;
    const at = slot * DETAIL.size;
    const endsAt = details[at + DETAIL.endsAt];
    const left = Math.max(endsAt - stepStart, 0);
    const isEnding = left <= dt + DUE_TOLERANCE;
    const x = rows[row];
    const z = rows[row + 2];
    table.keepAwake(slot);
    if (flags[slot] & ALIGNS) {
      const predicted =
        (isEnding ? undefined : this.rootMotion?.transformAt(slot, endsAt)) ?? rows.subarray(row);
      const angle = align(table, slot, predicted, isEnding ? 1 : dt / left, left);
      this.groundMotions[out + GROUND_MOTION.turn] = angle / dt;
    } else if (flags[slot] & GLIDES) {
      for (let i = 0; i < 3; i++) rows[row + i] += details[at + i] * (isEnding ? left : dt);
      if (isEnding) flags[slot] &= ~GLIDES;
    } else if (!(flags[slot] & (IS_FRESH | WAS_FRESH))) flags[slot] &= ~WAS_MOVED;
    const wasMoved = flags[slot] & WAS_MOVED;
    travel[TRAVEL.x] += wasMoved ? details[at] : (rows[row] - x) / dt;
    travel[TRAVEL.z] += wasMoved ? details[at + 2] : (rows[row + 2] - z) / dt;
    if (flags[slot] & FACES_EXTRA) travel.copyWithin(TRAVEL.faceX, TRAVEL.x, TRAVEL.z + 1);
  }

  /** Turns a character toward its yaw or its direction of travel, and writes its ground motion. */
  private turn(slot: number, out: number): void {
    const { table, travel, groundMotions, dt } = this;
    const { details } = table;
    const { rows } = table.transforms;
    const row = slot * TRANSFORM_ROW.size;
    const at = slot * DETAIL.size;
    const flags = table.flags[slot];
    const steering = this.steerings[this.steeringBySlot[slot]];
    const perScale = 1 / rows[row + TRANSFORM_ROW.scale];
    const isStanding = travel[TRAVEL.x] === 0 && travel[TRAVEL.z] === 0;
    let turnRate = isStanding ? steering.standingTurnRate : steering.turnRate;
    if (flags & HAS_TURN_RATE) turnRate = details[at + DETAIL.turnRate];

    // The world direction that the character's +Z axis is to have, at any length.
    const { forwardX, forwardZ } = steering;
    let goalX = travel[TRAVEL.faceX] * forwardZ - travel[TRAVEL.faceZ] * forwardX;
    let goalZ = travel[TRAVEL.faceX] * forwardX + travel[TRAVEL.faceZ] * forwardZ;
    let length = Math.sqrt(goalX * goalX + goalZ * goalZ);
    if (flags & HAS_YAW) {
      goalX = details[at + DETAIL.goal];
      goalZ = details[at + DETAIL.goal + 1];
      length = 1;
    } else if (length * perScale < FULL_FACING_SPEED)
      turnRate *= length * perScale < MIN_FACING_SPEED ? 0 : (length * perScale) / FULL_FACING_SPEED;

    const { heading } = this;
    readHeading(rows, row, heading);
    if (turnRate > 0) {
      const sine = goalX * heading[1] - goalZ * heading[0];
      const cosine = goalX * heading[0] + goalZ * heading[1];
      const tangent = limitedTurn(sine, cosine, length, (turnRate * dt) / 2);
      if (Math.abs(tangent) > MIN_TANGENT) {
        const halfCosine = 1 / Math.sqrt(1 + tangent * tangent);
        rotateAboutY(rows, row, tangent * halfCosine, halfCosine);
        readHeading(rows, row, heading);
        groundMotions[out + GROUND_MOTION.turn] += angleOf(tangent) / dt;
        table.keepAwake(slot);
      }
    }
    const x = travel[TRAVEL.x] * perScale;
    const z = travel[TRAVEL.z] * perScale;
    groundMotions[out + GROUND_MOTION.x] = x * heading[1] - z * heading[0];
    groundMotions[out + GROUND_MOTION.z] = x * heading[0] + z * heading[1];
  }
}
