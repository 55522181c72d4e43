import type { Ids } from '../../common/ids.js';
import { TRANSFORM_ROW } from '../characters/transform-table.js';
import type { StateEditor } from '../commands/state-editor.js';
import type { TransformCommands } from '../commands/transform-commands.js';
import { align } from './align.js';
import {
  checkAlignment,
  checkMotion,
  type AlignInput,
  type CheckedMotion,
  type MotionInput,
} from './motion-input.js';
import {
  ALIGNS,
  ALIGNS_POSITION,
  ALIGNS_YAW,
  DETAIL,
  FACES_EXTRA,
  GLIDES,
  GUESSES_INTERVAL,
  HAS_TURN_RATE,
  HAS_YAW,
  IS_FRESH,
  IS_SPARSE,
  MOTION,
  SLEEPS,
  WAS_FRESH,
  WAS_MOVED,
  WAS_PLACED,
  type MovementTable,
} from './movement-table.js';
import type { Mover } from './mover.js';

/** A glide lasts this many times the interval between positions, so that it is still going if the next is late. */
const GLIDE_INTERVALS = 1.5;
/** Seconds. A longer gap between positions is a pause, and says nothing of how often they come. */
const MAX_INTERVAL = 1.1;
const DEFAULT_INTERVAL = 0.2;
/** Once positions come in every update, the mean interval falls to this many updates, and they are taken at once. */
const MAX_STREAM_RATIO = 1.02;
/** A first gap that is this many times as long as the second was a pause too. */
const MIN_PAUSE_RATIO = 4;
/** The share of the mean interval that the latest gap has. */
const INTERVAL_GAIN = 0.25;
/** Seconds. A shorter glide is a jump. */
const MIN_GLIDE = 1e-4;
const DEFAULT_ALIGN_SECONDS = 0.5;

export interface MotionCommand extends CheckedMotion {
  readonly slots: Uint32Array;
}

/** `setMotion` and `alignTo`. See `Crowd` for their meaning. */
export class MotionCommands {
  /** Takes the characters that must ignore a command out of it. */
  filter: ((command: MotionCommand) => MotionCommand) | undefined = undefined;
  private readonly table: MovementTable;

  constructor(
    private readonly mover: Mover,
    private readonly transformCommands: TransformCommands,
    private readonly editor: StateEditor,
  ) {
    this.table = mover.table;
  }

  setMotion(ids: Ids, input: MotionInput): void {
    const all = this.editor.ids.slotsOf(ids, 'setMotion');
    const { slots, position, velocity, yaw, seconds, turnRate } = this.begin(
      all,
      checkMotion(input, all.length),
    );
    // The latest command wins.
    this.wake(
      slots,
      (position || velocity ? ALIGNS | FACES_EXTRA : 0) | (velocity ? HAS_YAW | WAS_MOVED : 0),
    );
    if (velocity) this.setVelocities(slots, velocity);
    if (position) this.place(slots, position, seconds, !velocity);
    const { table } = this;
    for (let i = 0; yaw && i < slots.length; i++)
      table.setGoal(slots[i], yaw[yaw.length > 1 ? i : 0], HAS_YAW);
    for (let i = 0; turnRate !== undefined && i < slots.length; i++) {
      table.details[slots[i] * DETAIL.size + DETAIL.turnRate] = turnRate;
      table.flags[slots[i]] |= HAS_TURN_RATE;
    }
  }

  alignTo(ids: Ids, input: AlignInput): void {
    const all = this.editor.ids.slotsOf(ids, 'alignTo');
    const alignment = checkAlignment(input, all.length);
    if (!alignment.position && !alignment.yaw) return;
    const { slots, position, yaw, seconds } = this.begin(all, alignment);
    const { table } = this;
    const { motions, details, flags } = table;
    for (let i = 0; i < slots.length; i++) {
      const slot = slots[i];
      const at = slot * DETAIL.size;
      details[at + DETAIL.endsAt] = this.editor.clock.now + (seconds ?? this.secondsLeftInClip(slot));
      this.transformCommands.bringToPresent(slot);
      table.keepAwake(slot);
      // The alignment starts at the character's velocity, and brings it to rest.
      for (let axis = 0; axis < 3; axis++) {
        details[at + DETAIL.extraVelocity + axis] = table.velocity(slot, axis);
        motions[slot * MOTION.size + axis] = 0;
        if (position) details[at + DETAIL.target + axis] = position[(i * 3 + axis) % position.length];
      }
      if (!(flags[slot] & ALIGNS_YAW)) details[at + DETAIL.yawRate] = 0;
      flags[slot] &= ~(GLIDES | WAS_MOVED | FACES_EXTRA | ALIGNS);
      if (position) flags[slot] |= ALIGNS_POSITION;
      if (yaw) table.setGoal(slot, yaw[i % yaw.length], ALIGNS_YAW);
      // This is a jump, which no step must take for a speed.
      if (seconds === 0) align(table, slot, table.transforms.rows.subarray(slot * TRANSFORM_ROW.size), 1, 0);
    }
  }

  private begin(slots: Uint32Array, motion: CheckedMotion): MotionCommand {
    const given = { ...motion, slots };
    const command = this.filter?.(given) ?? given;
    this.transformCommands.onMove?.(command.slots);
    this.mover.reserve(this.editor.ids.slotCount);
    this.mover.hasUnpublished = true;
    return command;
  }

  /** @param ended The flags to clear. */
  private wake(slots: Uint32Array, ended: number): void {
    const { table, transformCommands } = this;
    const { flags } = table;
    const mayAllLag = this.mover.rootMotion !== undefined || transformCommands.otherOwner !== undefined;
    for (let i = 0; i < slots.length; i++) {
      const slot = slots[i];
      if (mayAllLag || flags[slot] & SLEEPS) transformCommands.bringToPresent(slot);
      table.keepAwake(slot);
      flags[slot] &= ~ended;
    }
  }

  private setVelocities(slots: Uint32Array, velocities: ArrayLike<number>): void {
    const { motions } = this.table;
    const stride = velocities.length === 3 ? 0 : 3;
    for (let i = 0, from = 0; i < slots.length; i++, from += stride) {
      const at = slots[i] * MOTION.size;
      motions[at] = velocities[from];
      motions[at + 1] = velocities[from + 1];
      motions[at + 2] = velocities[from + 2];
    }
  }

  /** Takes each position at once, or by a glide. */
  private place(
    slots: Uint32Array,
    positions: ArrayLike<number>,
    glide: number | undefined,
    lacksVelocity: boolean,
  ): void {
    const { motions, flags, transforms } = this.table;
    const { rows } = transforms;
    const { now } = this.editor.clock;
    const rowSize = TRANSFORM_ROW.size;
    const stride = positions.length === 3 ? 0 : 3;
    const mayBeAtOnce = glide === undefined && !lacksVelocity;
    for (let i = 0, from = 0; i < slots.length; i++, from += stride) {
      const slot = slots[i];
      const flag = (flags[slot] &= ~GLIDES);
      const isAtOnce = mayBeAtOnce && (flag & (IS_FRESH | WAS_FRESH)) !== 0 && !(flag & IS_SPARSE);
      if (isAtOnce || !this.startGlide(slot, positions, from, glide, lacksVelocity)) {
        rows[slot * rowSize] = positions[from];
        rows[slot * rowSize + 1] = positions[from + 1];
        rows[slot * rowSize + 2] = positions[from + 2];
      }
      motions[slot * MOTION.size + MOTION.placedAt] = now;
      flags[slot] |= WAS_PLACED | IS_FRESH;
    }
  }

  /** Returns false if the position is to be taken at once. Then it notes the move, if that is all the motion there is. */
  private startGlide(
    slot: number,
    positions: ArrayLike<number>,
    from: number,
    glide: number | undefined,
    lacksVelocity: boolean,
  ): boolean {
    const { table } = this;
    const { details, flags } = table;
    const at = slot * DETAIL.size;
    const isStream = (flags[slot] & (IS_FRESH | WAS_FRESH)) !== 0;
    const interval = flags[slot] & WAS_PLACED ? this.meanInterval(slot, isStream) : 0;
    const seconds = glide ?? interval * GLIDE_INTERVALS;
    const glides = seconds >= MIN_GLIDE;
    const isUnguided = lacksVelocity && !table.hasVelocity(slot);
    if (!glides && !(isUnguided && isStream && glide === undefined)) return false;
    for (let i = 0; i < 3; i++) {
      const distance = positions[from + i] - table.transforms.rows[slot * TRANSFORM_ROW.size + i];
      if (!(flags[slot] & WAS_MOVED)) details[at + i] = details[at + DETAIL.target + i] = 0;
      if (glides) details[at + i] = distance / seconds;
      else details[at + DETAIL.target + i] += distance;
    }
    details[at + DETAIL.endsAt] = this.editor.clock.now + seconds;
    flags[slot] = (flags[slot] & ~WAS_MOVED) | (glides ? GLIDES : WAS_MOVED) | (isUnguided ? FACES_EXTRA : 0);
    return glides;
  }

  /**
   * Takes in the gap since a character's last position. Returns 0 if they come in every update.
   *
   * @param isStream Whether the last came for this update or the one before.
   */
  private meanInterval(slot: number, isStream: boolean): number {
    const { motions, details, flags } = this.table;
    const at = slot * DETAIL.size + DETAIL.interval;
    const gap = this.editor.clock.now - motions[slot * MOTION.size + MOTION.placedAt];
    let known = flags[slot] & IS_SPARSE ? details[at] : 0;
    const flag = flags[slot] & ~(IS_SPARSE | GUESSES_INTERVAL);
    if (flags[slot] & GUESSES_INTERVAL && gap > 0 && known > gap * MIN_PAUSE_RATIO) known = 0;
    if (gap > MAX_INTERVAL) details[at] = known || DEFAULT_INTERVAL;
    else details[at] = known === 0 ? gap : known + (gap - known) * INTERVAL_GAIN;
    const isSparse = !isStream || details[at] > gap * MAX_STREAM_RATIO;
    flags[slot] = isSparse ? flag | IS_SPARSE | (known === 0 ? GUESSES_INTERVAL : 0) : flag;
    return isSparse ? details[at] : 0;
  }

  /** Until the end of the clip that does not loop and will have the most weight. */
  private secondsLeftInClip(slot: number): number {
    const { entries } = this.editor.evaluator.inspect(this.editor.view(slot));
    let [seconds, heaviest] = [DEFAULT_ALIGN_SECONDS, 0];
    for (const { instance, time, rate, weight, slope, layer } of entries.items.slice(0, entries.count)) {
      if (!instance || instance.loops || layer > 0 || slope < 0 || weight + slope <= heaviest) continue;
      const left = (instance.start + (rate > 0 ? instance.length : 0) - time) / rate;
      if (left > MIN_GLIDE && left < Infinity) [seconds, heaviest] = [left, weight + slope];
    }
    return seconds;
  }
}
