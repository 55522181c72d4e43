// The gait rows in snapshots. Which nodes a character plays follows from its graph's state, and is not saved here.
import { clamp } from '../common/clamp.js';
import { clockStamp, secondsBetween } from '../blend-list/layout.js';
import type { SavedValue, SavedValues } from '../common/saved-values.js';
import type { Clock } from '../control/time/clock.js';
import type { Footsteps } from './footsteps.js';
import { GAIT_ROW, isAtRest, STRIDE_MASK, STRIDE_PERIOD } from './gait-row.js';
import { NOT_STARTED, type GaitState } from './gait-state.js';
import { MAX_RATE } from './gait-step.js';

/** Seconds. No character that moves sleeps for longer. */
const MAX_AGE = 60;

export class SavedGaits implements SavedValues {
  constructor(
    private readonly state: GaitState,
    private readonly footsteps: Footsteps,
    private readonly clock: Clock,
  ) {}

  isInUse(): boolean {
    return true;
  }

  values(): SavedValue[] {
    const { state, clock } = this;
    const { rows } = state;
    const gait: SavedValue = {
      kind: 'node',
      name: 'locomotion',
      fields: ['x', 'z', 'turn', 'bank', 'phase', 'rate', 'age', 'strides', 'nextEvent'],
      read(slot, out, at) {
        const row = slot * GAIT_ROW.words;
        if (state.nextKeys[slot] === NOT_STARTED && isAtRest(rows, slot)) return false;
        for (let word = 0; word <= GAIT_ROW.rate; word++) out[at++] = rows.f32[row + word];
        const age = secondsBetween(rows.u32[row + GAIT_ROW.stamp], clock.stamp);
        out[at++] = rows.f32[row + GAIT_ROW.rate] > 0 ? age : 0;
        out[at++] = rows.u32[row + GAIT_ROW.strides] & STRIDE_MASK;
        out[at] = state.nextKeys[slot];
        return true;
      },
      write(slot, [x, z, turn, bank, phase, rate, age, strides, nextKey]) {
        const row = rows.edit(slot);
        const smoothed = [x, z, turn, bank].map((value) => clamp(value, -1e18, 1e18));
        rows.f32.set([...smoothed, clamp(phase, 0, 1), clamp(rate, 0, MAX_RATE)], row);
        rows.u32[row + GAIT_ROW.stamp] = clock.stamp - clockStamp(clamp(age, 0, MAX_AGE));
        rows.u32[row + GAIT_ROW.strides] |= clamp(strides, 0, STRIDE_PERIOD - 1);
        state.nextKeys[slot] = nextKey < 0 ? NOT_STARTED : Math.min(nextKey, MAX_AGE * MAX_RATE);
      },
    };
    return [gait];
  }

  clear(slot: number): void {
    const { rows } = this.state;
    const row = rows.edit(slot);
    rows.u32.fill(0, row, row + GAIT_ROW.strides);
    this.state.rewind(slot);
    this.footsteps.reset(slot);
  }

  restored(slots: Uint32Array): void {
    for (const slot of slots) if (this.state.mover.table.isAsleep(slot)) this.footsteps.schedule(slot);
  }

  version1Table(): undefined {
    return undefined;
  }
}
