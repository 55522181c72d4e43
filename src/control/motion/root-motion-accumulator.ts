import { BLEND_LIST, clockStamp, TRANSFORM } from '../../blend-list/layout.js';
import { grown } from '../../common/grow.js';
import type { RowTable } from '../../common/row-table.js';
import type { EvaluationContext } from '../../graph/runtime/evaluation-context.js';
import { appendMotion, createMotion, MOTION_SIZE, YAW, type Motion } from '../../root-motion/motion.js';
import { TRANSFORM_ROW, type TransformTable } from '../characters/transform-table.js';
import type { Clock } from '../time/clock.js';
import { DUE_TOLERANCE, stagger, TimerQueue } from '../time/timer-queue.js';
import { moveTransform, translateTransform } from './apply-motion.js';
import { MOTION_KIND, type MotionIntegrator } from './motion-integrator.js';
import { intervalByDistance } from './tick-interval.js';
import type { TickRate } from './tick-rate.js';

/** Seconds. The GPU cuts the corners of a curved path, so a character that rotates is ticked at least this often. */
const MAX_ROTATING_INTERVAL = 0.2;
/** The GPU follows a straight line exactly, so such a character is ticked only to keep its 32-bit offset small. */
const STRAIGHT_INTERVAL_FACTOR = 8;
/** Seconds. A velocity measured over less would be mostly rounding error. */
const MIN_EXTRAPOLATION = 1e-3;
/** The deadline of a character that ticks in every update. */
const EVERY_UPDATE = -Infinity;

/**
 * Adds up each character's root motion: into its transform, or into a sum that the game takes.
 *
 * A tick moves a character up to the present and tells the GPU. A far character ticks seldom, and the GPU extrapolates
 * it with a velocity. Readers get the exact transform at any time from `transformAt`, which changes nothing.
 */
export class RootMotionAccumulator {
  /** If the game moves the characters: a `Motion` per slot that it has not taken yet. */
  untaken = new Float64Array(0);
  readonly ticks = new TimerQueue();
  /** By slot: 1 while its blend list has a velocity. */
  private isExtrapolating = new Uint8Array(0);
  private lastTickCount = 0;
  private readonly motion = createMotion();
  private readonly transform = new Float64Array(TRANSFORM_ROW.size);

  /** @param applies False if the game moves the characters. */
  constructor(
    readonly integrator: MotionIntegrator,
    readonly applies: boolean,
    readonly transforms: TransformTable,
    private readonly blendLists: RowTable,
    private readonly clock: Clock,
    private readonly tickRate: TickRate,
  ) {}

  /** Makes room for a slot, or empties it. */
  reset(slot: number): void {
    this.integrator.reset(slot);
    this.ticks.add(slot);
    this.isExtrapolating = grown(this.isExtrapolating, slot + 1);
    if (this.isExtrapolating[slot] === 1) this.stopExtrapolating(slot);
    if (this.applies) return;
    this.untaken = grown(this.untaken, (slot + 1) * MOTION_SIZE);
    this.untaken.fill(0, slot * MOTION_SIZE, (slot + 1) * MOTION_SIZE);
  }

  /** Takes on a new evaluation. Call `tickIfMoving` after a character's last evaluation in a step. */
  start(context: EvaluationContext, movedAt: number): void {
    this.integrator.start(context, movedAt);
    // The character may have stopped again by the end of the step, but the GPU must still learn where.
    if (this.applies && context.motionSources.count > 0) this.ticks.set(context.slot, EVERY_UPDATE);
  }

  /** Adds a character's motion up to a crowd time, without telling the GPU. */
  accumulate(slot: number, until: number): void {
    const { motion } = this;
    if (!this.integrator.measure(slot, until, motion, true)) return;
    if (this.applies) moveTransform(this.transforms.rows, slot * TRANSFORM_ROW.size, motion);
    else appendMotion(this.untaken, slot * MOTION_SIZE, motion);
  }

  /** A character's `TRANSFORM_ROW` at a crowd time. The next call overwrites the result. */
  transformAt(slot: number, time: number): Float64Array {
    const { transform, motion } = this;
    this.transforms.copyRow(slot, transform);
    if (this.applies && this.integrator.measure(slot, time, motion, false))
      moveTransform(transform, 0, motion);
    return transform;
  }

  /** Writes the motion that the game has not taken by a crowd time. */
  untakenAt(slot: number, time: number, out: Motion): Motion {
    for (let i = 0; i < MOTION_SIZE; i++) out[i] = this.untaken[slot * MOTION_SIZE + i];
    if (this.integrator.measure(slot, time, this.motion, false)) appendMotion(out, 0, this.motion);
    return out;
  }

  /** Hands the game a character's motion so far, with the translation in world space. The next call overwrites it. */
  take(slot: number): Motion {
    const { motion, untaken, transform } = this;
    this.accumulate(slot, this.clock.now);
    for (let i = 0; i < MOTION_SIZE; i++) {
      motion[i] = untaken[slot * MOTION_SIZE + i];
      untaken[slot * MOTION_SIZE + i] = 0;
    }
    this.transforms.copyRow(slot, transform);
    transform[0] = transform[1] = transform[2] = 0;
    translateTransform(transform, 0, motion);
    for (let i = 0; i < 3; i++) motion[i] = transform[i];
    return motion;
  }

  /** Ticks the characters that are due, and returns how many there are. */
  tickDue(): number {
    if (!this.applies) return 0;
    const { now } = this.clock;
    if (this.tickRate.isFullRate && this.lastTickCount * 2 > this.ticks.slotCount)
      return (this.lastTickCount = this.tickWholeCrowd(now));
    const due = this.ticks.listDue(now);
    for (let i = 0; i < due.length; i++) this.tick(due[i]);
    return (this.lastTickCount = due.length);
  }

  countDueAmong(slots: Int32Array): number {
    const horizon = this.clock.now + DUE_TOLERANCE;
    let count = 0;
    for (let i = 0; i < slots.length; i++) count += +(this.ticks.deadlines[slots[i]] <= horizon);
    return count;
  }

  /** Call after an evaluation, or after the game has moved the character. */
  tickIfMoving(slot: number): void {
    if (this.ticks.deadlines[slot] !== Infinity) this.tick(slot);
  }

  /** Gives the GPU what a restored character's last tick gave it, and keeps the time of its next tick. */
  resumeTicks(slot: number, nextTickAt: number): void {
    const tickedAt = this.integrator.movedAt(slot);
    this.ticks.set(slot, nextTickAt);
    this.transforms.gpuRows.u32[slot * TRANSFORM.words + TRANSFORM.stamp] = clockStamp(tickedAt);
    if (Number.isFinite(nextTickAt)) this.extrapolate(slot, tickedAt, nextTickAt - tickedAt);
  }

  /**
   * The same as `tick` for each due character, when most tick in every update. Those keep their deadline and have no
   * velocity, so only their transforms change. Without this loop, a frame of the benchmark's `control` crowd with 1%
   * given input takes 1.6 times as long.
   */
  private tickWholeCrowd(now: number): number {
    const { integrator, transforms, motion } = this;
    const { deadlines, slotCount } = this.ticks;
    let count = 0;
    transforms.gpuRows.touchBelow(slotCount);
    for (let slot = 0; slot < slotCount; slot++) {
      if (deadlines[slot] > now + DUE_TOLERANCE) continue;
      count++;
      if (deadlines[slot] !== EVERY_UPDATE) this.tick(slot);
      else if (integrator.measure(slot, now, motion, true)) {
        moveTransform(transforms.rows, slot * TRANSFORM_ROW.size, motion);
        if (motion[YAW] === 0) transforms.publishPosition(slot);
        else transforms.publish(slot);
      }
    }
    return count;
  }

  private tick(slot: number): void {
    const { now } = this.clock;
    this.accumulate(slot, now);
    this.transforms.publish(slot);
    const interval = this.tickInterval(slot);
    this.ticks.set(slot, interval === 0 ? EVERY_UPDATE : now + interval);
    if (interval > 0 && interval < Infinity) this.extrapolate(slot, now, interval);
    else if (this.isExtrapolating[slot] === 1) this.stopExtrapolating(slot);
  }

  /** Seconds until a character's next tick. 0 stands for the next update. */
  private tickInterval(slot: number): number {
    const { tickRate } = this;
    const kind = this.integrator.kind(slot);
    if (kind === MOTION_KIND.still) return Infinity;
    const spread = 1 - 0.25 * stagger(slot);
    if (kind === MOTION_KIND.constantVelocity || kind === MOTION_KIND.straight)
      return STRAIGHT_INTERVAL_FACTOR * tickRate.maxInterval * spread;
    const interval = intervalByDistance(tickRate, this.transforms, slot) * spread;
    return kind === MOTION_KIND.rotating ? Math.min(interval, MAX_ROTATING_INTERVAL) : interval;
  }

  /** Gives the GPU the velocity that leads from a tick to where the character will be at the next. */
  private extrapolate(slot: number, tickedAt: number, interval: number): void {
    const { integrator, blendLists, motion, transform } = this;
    const until =
      tickedAt + Math.max(Math.min(interval, integrator.expiresAt(slot) - tickedAt), MIN_EXTRAPOLATION);
    if (!integrator.measure(slot, until, motion, false)) return this.stopExtrapolating(slot);
    const perSecond = 1 / (until - tickedAt);
    const row = slot * blendLists.stride;
    this.transforms.copyRow(slot, transform);
    transform[0] = transform[1] = transform[2] = 0;
    translateTransform(transform, 0, motion);
    for (let i = 0; i < 3; i++) blendLists.f32[row + BLEND_LIST.velocity + i] = transform[i] * perSecond;
    blendLists.f32[row + BLEND_LIST.yawRate] = motion[YAW] * perSecond;
    blendLists.touch(slot, BLEND_LIST.words);
    this.isExtrapolating[slot] = 1;
  }

  private stopExtrapolating(slot: number): void {
    const { blendLists } = this;
    const row = slot * blendLists.stride;
    for (let i = 0; i < 3; i++) blendLists.f32[row + BLEND_LIST.velocity + i] = 0;
    blendLists.f32[row + BLEND_LIST.yawRate] = 0;
    blendLists.touch(slot, BLEND_LIST.words);
    this.isExtrapolating[slot] = 0;
  }
}
