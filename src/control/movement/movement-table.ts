import { BLEND_LIST, clockStamp, TRANSFORM } from '../../blend-list/layout.js';
import { grown } from '../../common/grow.js';
import type { RowTable } from '../../common/row-table.js';
import { TRANSFORM_ROW, type TransformTable } from '../characters/transform-table.js';
import { stagger, TimerQueue } from '../time/timer-queue.js';
import type { Transform } from '../transform.js';

/** Offsets in a character's row of `motions`: all that a character needs which is given its motion in every frame. */
export const enum MOTION {
  /** xyz: the velocity that it was given. */
  velocity = 0,
  /** The crowd time at which it was last given a position. */
  placedAt = 3,
  size = 4,
}

/** Offsets in a character's row of `details`. Each is read only while its flag is set. */
export const enum DETAIL {
  /** `GLIDES`, `WAS_MOVED` or an alignment: xyz of a velocity on top of the one that it was given. */
  extraVelocity = 0,
  /** `GLIDES` or an alignment: the crowd time at which that ends. */
  endsAt = 3,
  /** `IS_SPARSE`: mean seconds between the positions that it is given. */
  interval = 4,
  /** `HAS_YAW` or `ALIGNS_YAW`: the sine and the cosine of the yaw to turn to. */
  goal = 5,
  /** `HAS_TURN_RATE`: radians per second. */
  turnRate = 7,
  /** `ALIGNS_POSITION`: world xyz. `WAS_MOVED`: how far its positions have moved it since the last step. */
  target = 8,
  /** `ALIGNS_YAW`: radians per second at present. */
  yawRate = 11,
  /** `SLEEPS`: the crowd time at which its transform holds. */
  sleptAt = 12,
  size = 13,
}

/** The bits of a character's `flags`. Snapshots store them, so their values must not change. */
export const SLEEPS = 1;
export const WAS_PLACED = 2;
/** Its positions come less often than updates. */
export const IS_SPARSE = 4;
export const GLIDES = 8;
/** It gets a position in every update and no velocity. `extraVelocity` is what that implies, and does not move it. */
export const WAS_MOVED = 16;
/** It has no velocity to face, so it faces its `extraVelocity`. */
export const FACES_EXTRA = 32;
export const HAS_YAW = 64;
export const HAS_TURN_RATE = 128;
export const ALIGNS_POSITION = 256;
export const ALIGNS_YAW = 512;
/** It has been given a position since the last update began. The next bit says the same of the update before. */
export const IS_FRESH = 1024;
export const WAS_FRESH = 2048;
/** It has turned to the yaw of `HAS_YAW`. From then on root motion may turn it, and it must not turn back. */
export const REACHED_YAW = 4096;
/** `interval` rests on one gap, which may have been a pause. */
export const GUESSES_INTERVAL = 8192;
export const ALIGNS = ALIGNS_POSITION | ALIGNS_YAW;
export const HAS_EXTRA = GLIDES | WAS_MOVED | ALIGNS;

/** A character's flags as an update begins: what is fresh becomes what was. */
export function aged(flags: number): number {
  return (flags & ~(IS_FRESH | WAS_FRESH)) | ((flags & IS_FRESH) << 1);
}

/** The `wakefulSteps` of a character whose motion has just changed. */
export const MAX_WAKEFUL_STEPS = 8;

/** The deadline of a character that is awake. */
export const EVERY_STEP = -Infinity;

/** Seconds. A sleeper that moves is woken about this often, to keep the GPU's 32-bit offset small. */
const REFRESH_INTERVAL = 16;

/**
 * What `setMotion` and `alignTo` have told each character. It takes no memory until one of them is called.
 *
 * A character is awake while its motion changes, and its transform is then as of now. Once it only stands or goes
 * straight on, it sleeps. Its transform is then left as it is, and readers and the GPU carry it forward by its velocity.
 */
export class MovementTable {
  /** Slots that have rows. */
  slotCount = 0;
  motions = new Float64Array(0);
  details = new Float64Array(0);
  flags = new Uint16Array(0);
  /** By slot: the steps for which it stays awake, unless something changes. */
  wakefulSteps = new Uint8Array(0);
  readonly timers = new TimerQueue();

  constructor(
    readonly transforms: TransformTable,
    private readonly blendLists: RowTable,
  ) {}

  reserve(slotCount: number): void {
    if (slotCount <= this.slotCount) return;
    this.motions = grown(this.motions, slotCount * MOTION.size);
    this.details = grown(this.details, slotCount * DETAIL.size);
    this.flags = grown(this.flags, slotCount);
    this.wakefulSteps = grown(this.wakefulSteps, slotCount);
    while (this.slotCount < slotCount) this.timers.add(this.slotCount++);
  }

  clear(slot: number): void {
    if (slot >= this.slotCount) return;
    if (this.flags[slot] & SLEEPS) this.setGpuVelocity(slot, 0);
    this.motions.fill(0, slot * MOTION.size, (slot + 1) * MOTION.size);
    this.details.fill(0, slot * DETAIL.size, (slot + 1) * DETAIL.size);
    this.flags[slot] = this.wakefulSteps[slot] = 0;
    this.timers.set(slot, Infinity);
  }

  /**
   * Takes a character that is not asleep out of all steps, while a simulation moves it. It counts as awake, so `keepAwake`
   * does not bring it back, and a snapshot restores it awake.
   */
  suspend(slot: number): void {
    this.flags[slot] &= HAS_TURN_RATE;
    this.keepAwake(slot);
    this.timers.set(slot, Infinity);
  }

  /** Whether it moves on without taking part in any step. */
  isAsleep(slot: number): boolean {
    return slot < this.slotCount && (this.flags[slot] & SLEEPS) !== 0;
  }

  hasVelocity(slot: number): boolean {
    const { motions } = this;
    const at = slot * MOTION.size;
    return motions[at] !== 0 || motions[at + 1] !== 0 || motions[at + 2] !== 0;
  }

  /** World space: one axis of the velocity at which the character moves, glides and alignments included. */
  velocity(slot: number, axis: number): number {
    if (slot >= this.slotCount) return 0;
    const extra = this.flags[slot] & HAS_EXTRA ? this.details[slot * DETAIL.size + axis] : 0;
    return this.motions[slot * MOTION.size + axis] + extra;
  }

  /** @param kind `HAS_YAW` or `ALIGNS_YAW`, which replace each other. */
  setGoal(slot: number, yaw: number, kind: number): void {
    this.details[slot * DETAIL.size + DETAIL.goal] = Math.sin(yaw);
    this.details[slot * DETAIL.size + DETAIL.goal + 1] = Math.cos(yaw);
    this.flags[slot] = (this.flags[slot] & ~(HAS_YAW | REACHED_YAW | ALIGNS_YAW)) | kind;
  }

  /** Call after the game has set a transform. The character keeps its velocity, but no glide or goal undoes the change. */
  afterTransform(slot: number, { position, rotation }: Transform): void {
    const { flags } = this;
    if (slot >= this.slotCount) return;
    if (position) flags[slot] &= ~(GLIDES | WAS_MOVED | ALIGNS);
    if (rotation) flags[slot] = (flags[slot] & ~ALIGNS) | REACHED_YAW;
    if (this.hasVelocity(slot)) this.keepAwake(slot);
  }

  /** Carries a sleeper's position, which lies in `rows` at `row`, forward to a crowd time. */
  extrapolate(slot: number, time: number, rows: Float64Array, row: number): void {
    if (!this.isAsleep(slot)) return;
    const elapsed = time - this.details[slot * DETAIL.size + DETAIL.sleptAt];
    for (let i = 0; i < 3; i++) rows[row + i] += this.motions[slot * MOTION.size + i] * elapsed;
  }

  /** Brings a sleeper's transform up to a crowd time. The caller must publish it. */
  catchUp(slot: number, time: number): void {
    this.extrapolate(slot, time, this.transforms.rows, slot * TRANSFORM_ROW.size);
    this.flags[slot] &= ~SLEEPS;
    this.setGpuVelocity(slot, 0);
  }

  /**
   * Has a character take part in the next few steps. Falling asleep and waking each cost an upload, so a character that
   * is given input in every frame must not do so between two fixed steps.
   */
  keepAwake(slot: number): void {
    if (this.wakefulSteps[slot] === 0) this.timers.set(slot, EVERY_STEP);
    this.wakefulSteps[slot] = MAX_WAKEFUL_STEPS;
  }

  /** Call for a character whose published transform is as of this crowd time. */
  sleep(slot: number, time: number): void {
    if (this.hasVelocity(slot)) {
      this.flags[slot] |= SLEEPS;
      this.details[slot * DETAIL.size + DETAIL.sleptAt] = time;
      this.timers.set(slot, time + REFRESH_INTERVAL * (1 - 0.5 * stagger(slot)));
      this.publishSleeper(slot);
    } else this.timers.set(slot, Infinity);
  }

  /** Lets the GPU carry a sleeper's published transform forward. */
  publishSleeper(slot: number): void {
    const sleptAt = this.details[slot * DETAIL.size + DETAIL.sleptAt];
    this.transforms.gpuRows.u32[slot * TRANSFORM.words + TRANSFORM.stamp] = clockStamp(sleptAt);
    this.setGpuVelocity(slot, 1);
  }

  private setGpuVelocity(slot: number, factor: number): void {
    const { blendLists, motions } = this;
    const at = slot * blendLists.stride + BLEND_LIST.velocity;
    for (let i = 0; i < 3; i++) blendLists.f32[at + i] = motions[slot * MOTION.size + i] * factor;
    blendLists.touch(slot, BLEND_LIST.words);
  }
}
