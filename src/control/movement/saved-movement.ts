// The movement table in snapshots. A value is saved only for the characters whose flags say that they use it.
import type { SavedValue, SavedValues } from '../../common/saved-values.js';
import { TRANSFORM_ROW } from '../characters/transform-table.js';
import type { Clock } from '../time/clock.js';
import {
  DETAIL,
  EVERY_STEP,
  HAS_EXTRA,
  HAS_TURN_RATE,
  HAS_YAW,
  IS_SPARSE,
  MOTION,
  SLEEPS,
} from './movement-table.js';
import type { Mover } from './mover.js';

const MOTION_FIELDS = ['x', 'y', 'z', 'placedAt', 'flags', 'wakefulSteps', 'savedAt'];
/** In the order of `DETAIL`. */
const DETAIL_FIELDS = ['x', 'y', 'z', 'endsAt', 'interval', 'sine', 'cosine', 'turnRate'];
const ALIGN_FIELDS = ['targetX', 'targetY', 'targetZ', 'yawRate'];
const SLEEP_FIELDS = ['x', 'y', 'z', 'sleptAt', 'wakesAt'];

/** Keeps the numbers of a damaged snapshot from overflowing. */
const bounded = (value: number): number => Math.max(Math.min(value, 1e39), -1e39);

export class SavedMovement implements SavedValues {
  /** Seconds from the snapshot's clock to the crowd's. They differ when one character is restored. */
  private shift = 0;

  constructor(
    private readonly mover: Mover,
    private readonly clock: Clock,
  ) {}

  isInUse(): boolean {
    return this.mover.table.slotCount > 0;
  }

  values(): SavedValue[] {
    const { mover, clock } = this;
    const { table } = mover;
    const has = (slot: number, flags: number): boolean => (table.flags[slot] & flags) !== 0;
    const motion: SavedValue = {
      kind: 'motion',
      name: 'velocity',
      fields: MOTION_FIELDS,
      read(slot, out, at) {
        if (!(table.flags[slot] > 0 || table.wakefulSteps[slot] > 0)) return false;
        for (let i = 0; i < MOTION.size; i++) out[at++] = table.motions[slot * MOTION.size + i];
        out[at++] = table.flags[slot];
        out[at++] = table.wakefulSteps[slot];
        out[at] = clock.now;
        return true;
      },
      write: (slot, [x, y, z, placedAt, flags, wakefulSteps, savedAt]) => {
        mover.reserve(slot + 1);
        this.shift = clock.now - savedAt;
        table.motions.set([x, y, z, placedAt + this.shift].map(bounded), slot * MOTION.size);
        table.flags[slot] = flags & ~SLEEPS;
        table.wakefulSteps[slot] = wakefulSteps;
        if (table.wakefulSteps[slot] > 0 || table.hasVelocity(slot)) table.timers.set(slot, EVERY_STEP);
      },
    };
    const details: SavedValue = {
      kind: 'motion',
      name: 'details',
      fields: [...DETAIL_FIELDS, ...ALIGN_FIELDS],
      read(slot, out, at) {
        if (!has(slot, HAS_EXTRA | IS_SPARSE | HAS_YAW | HAS_TURN_RATE)) return false;
        for (let i = 0; i < DETAIL.sleptAt; i++) out[at + i] = table.details[slot * DETAIL.size + i];
        return true;
      },
      write: (slot, numbers) => {
        mover.reserve(slot + 1);
        table.details.set(numbers.map(bounded), slot * DETAIL.size);
        table.details[slot * DETAIL.size + DETAIL.endsAt] += this.shift;
      },
    };
    // A sleeper's transform is saved as of now, like any other. Its future is exact only from where it fell asleep.
    const sleep: SavedValue = {
      kind: 'motion',
      name: 'sleep',
      fields: SLEEP_FIELDS,
      read(slot, out, at) {
        if (!has(slot, SLEEPS)) return false;
        for (let i = 0; i < 3; i++) out[at++] = table.transforms.rows[slot * TRANSFORM_ROW.size + i];
        out[at++] = table.details[slot * DETAIL.size + DETAIL.sleptAt];
        out[at] = Math.max(table.timers.deadlines[slot], clock.now);
        return true;
      },
      write: (slot, [x, y, z, sleptAt, wakesAt]) => {
        if (mover.rootMotion) return;
        mover.reserve(slot + 1);
        table.transforms.rows.set([x, y, z].map(bounded), slot * TRANSFORM_ROW.size);
        table.transforms.publish(slot);
        table.flags[slot] |= SLEEPS;
        table.details[slot * DETAIL.size + DETAIL.sleptAt] = bounded(sleptAt + this.shift);
        table.timers.set(slot, wakesAt + this.shift);
        table.publishSleeper(slot);
      },
    };
    return [motion, details, sleep];
  }

  clear(slot: number): void {
    this.mover.table.clear(slot);
  }

  version1Table(): undefined {
    return undefined;
  }
}
