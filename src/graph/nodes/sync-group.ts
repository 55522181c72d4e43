import { ARRIVAL, PHASE_TOLERANCE, shiftPastStart } from '../runtime/clip-time.js';
import { UNSET_DOUBLE } from '../runtime/reused.js';
import type { StateField } from '../runtime/state-layout.js';
import { CLOCK, clockFields, limitRate } from './clock-state.js';
import { EventHandover, HANDOVER, handoverFields } from './event-handover.js';

/**
 * A group's state is a `CLOCK`, the whole cycles that `shiftPastStart` has taken off its phase, and its `HANDOVER`s. With
 * markers a clip may span several of the group's cycles, so their count matters.
 */
export const SYNC_STATE = { cycles: CLOCK.size, handovers: CLOCK.size + 1 } as const;

/** Links a `SyncNode` to its clips. The node fills in the character's clock before it calls its input. */
export class SyncGroup {
  /** Set by the compiler: how many clips follow the group, and whether any of them loops. */
  members = 0;
  loops = false;
  /** One for the base, and one for each masked layer in the group, since both fire events. */
  readonly handovers: EventHandover[] = [];
  /** The intervals between markers in one cycle. */
  readonly intervalsPerCycle: number;

  /** The offset of the clock in the state. */
  at = 0;
  /** The phase counts on through the cycles, as does the interval that lies ahead. */
  phase = UNSET_DOUBLE;
  interval = UNSET_DOUBLE;
  /** Phase per second. */
  rate = UNSET_DOUBLE;
  arrival: number = ARRIVAL.played;

  /** @param markers One cycle's sync markers. Undefined to sync by phase alone. */
  constructor(readonly markers: readonly string[] | undefined) {
    this.intervalsPerCycle = markers?.length ?? 1;
    this.addHandover();
  }

  /** Doubles of state. */
  get size(): number {
    return SYNC_STATE.handovers + this.handovers.length * HANDOVER.size;
  }

  /** Seconds until the next marker, where the rates change. Call it only in a group that has markers and moves. */
  secondsToMarker(phase: number, interval: number, rate: number): number {
    return ((interval + (rate > 0 ? 1 : 0)) / this.intervalsPerCycle - phase) / rate;
  }

  /** The interval that lies ahead of a phase. */
  intervalAt(phase: number, isBackward: boolean): number {
    return Math.floor(phase * this.intervalsPerCycle + (isBackward ? -16 : 16) * PHASE_TOLERANCE);
  }

  addHandover(): EventHandover {
    const handover = new EventHandover(this, this.size);
    this.handovers.push(handover);
    return handover;
  }

  fields(at: number): StateField[] {
    return [
      ...clockFields(at),
      { name: 'cycles', at: at + SYNC_STATE.cycles },
      ...this.handovers.flatMap(({ offset }, i) => handoverFields(at + offset, i > 0 ? String(i) : '')),
    ];
  }

  /** Fills in all but the rate. It also brings the stored phase into range for the direction of play. */
  readClock(state: Float64Array, at: number, playbackRate: number): void {
    const isBackward = playbackRate < 0;
    let phase = state[at + CLOCK.phase];
    this.at = at;
    this.arrival = state[at + CLOCK.arrival] | 0;
    if (isBackward && phase === 0) {
      if (this.arrival === ARRIVAL.started || (this.arrival === ARRIVAL.sought && this.loops)) phase = 1;
    }
    if (!this.loops) phase = Math.min(Math.max(phase, 0), 1);
    else if (playbackRate !== 0) {
      const shifted = shiftPastStart(phase, isBackward ? 1 : 0, isBackward);
      if (this.markers !== undefined) state[at + SYNC_STATE.cycles] += Math.round(phase - shifted);
      phase = shifted;
    }
    state[at + CLOCK.phase] = phase;
    this.phase = phase + state[at + SYNC_STATE.cycles];
    this.interval = this.intervalAt(this.phase, isBackward);
  }

  /** @param cycleSeconds Of the clips that have weight, in the present interval. */
  setRate(playbackRate: number, cycleSeconds: number): void {
    this.rate = cycleSeconds > 0 ? limitRate(playbackRate / cycleSeconds) : 0;
  }
}
