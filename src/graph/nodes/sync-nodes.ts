// Clips that share one phase, so that their feet stay in step. A `SyncNode` owns the clock, and each `SyncedClipNode`
// below it maps the shared phase to a time of its own: in proportion, or from one sync marker to the next.
import { addActiveClip } from '../runtime/active-clips.js';
import { startPhase } from '../runtime/clip-instance.js';
import {
  ARRIVAL,
  ClipTime,
  PHASE_TOLERANCE,
  phaseLeftInCycle,
  playheadOf,
  shiftPastStart,
  type Playhead,
} from '../runtime/clip-time.js';
import type { EvaluationContext } from '../runtime/evaluation-context.js';
import type { Playback } from '../runtime/playback.js';
import { UNSET_DOUBLE } from '../runtime/reused.js';
import type { StateField } from '../runtime/state-layout.js';
import { CLOCK, clockFields, limitRate, runClock, seekClock } from './clock-state.js';
import { Node, type SeekTarget } from './node.js';

/**
 * A group's state is a `CLOCK`, and then the whole cycles that `shiftPastStart` has taken off its phase. With markers a
 * clip may span several of the group's cycles, so their count matters.
 */
export const SYNC_STATE = { cycles: CLOCK.size, size: CLOCK.size + 1 } as const;

export function syncFields(at: number): StateField[] {
  return [...clockFields(at), { name: 'cycles', at: at + SYNC_STATE.cycles }];
}

/** Links a `SyncNode` to its clips. The node fills in the character's clock before it calls its input. */
export class SyncGroup {
  /** Set by the compiler: how many clips follow the group, and whether any of them loops. */
  members = 0;
  loops = false;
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
  }
}

export class SyncNode extends Node {
  constructor(
    private readonly group: SyncGroup,
    private readonly at: number,
    private readonly input: Node,
  ) {
    super([input]);
  }

  evaluate(context: EvaluationContext, base: number, playback: Playback): void {
    const { rate, phase, markers, interval } = this.readClock(context, base, playback);
    runClock(context, base + this.at, rate);
    // The rates change at the next marker.
    if (markers !== undefined && rate !== 0)
      context.expireIn(((interval + (rate > 0 ? 1 : 0)) / markers.length - phase) / rate);
    this.input.evaluate(context, base, playback);
  }

  override reset(context: EvaluationContext, base: number): void {
    const at = base + this.at;
    context.state[at + CLOCK.phase] = context.state[at + SYNC_STATE.cycles] = 0;
    context.state[at + CLOCK.arrival] = ARRIVAL.started;
    super.reset(context, base);
  }

  override playhead(context: EvaluationContext, base: number, playback: Playback): Playhead {
    const { phase, rate, markers, interval } = this.readClock(context, base, playback);
    const playhead = this.input.playhead(context, base, playback);
    if (markers === undefined) return playhead;
    playhead.phase = phase - Math.floor(phase);
    if (!playhead.loops || playhead.remaining === 0 || rate === 0) return playhead;

    // `remaining` assumes the present rate, but each later interval of the cycle has a rate of its own.
    const presentCycle = Math.abs(playback.rate / rate);
    const first = Math.floor(interval / markers.length) * markers.length;
    const direction = Math.sign(rate);
    for (
      let later = interval + direction;
      later >= first && later < first + markers.length;
      later += direction
    ) {
      const cycle = this.input.cycleSeconds(context, base, later);
      playhead.remaining += (cycle - presentCycle) / markers.length / Math.abs(playback.rate);
    }
    return playhead;
  }

  override seek(context: EvaluationContext, base: number, playback: Playback, target: SeekTarget): void {
    const { loops, intervalsPerCycle } = this.group;
    let phase = target.value;
    if (target.unit === 'seconds') {
      let cycle = 0;
      for (let interval = 0; interval < intervalsPerCycle; interval++)
        cycle += this.input.cycleSeconds(context, base, interval) / intervalsPerCycle;
      phase = cycle > 0 ? phase / cycle : 0;
    }
    seekClock(context.state, base + this.at, loops ? phase - Math.floor(phase) : phase);
    context.state[base + this.at + SYNC_STATE.cycles] = 0;
    super.seek(context, base, playback, target);
  }

  /** Also brings the stored phase into range for the direction of play. */
  private readClock(context: EvaluationContext, base: number, playback: Playback): SyncGroup {
    const { state } = context;
    const { group } = this;
    const at = (group.at = base + this.at);
    const isBackward = playback.rate < 0;
    let phase = state[at + CLOCK.phase];
    group.arrival = state[at + CLOCK.arrival] | 0;
    const isAtStart = group.arrival === ARRIVAL.started || (group.arrival === ARRIVAL.sought && group.loops);
    if (isBackward && phase === 0 && isAtStart) phase = 1;
    if (!group.loops) phase = Math.min(Math.max(phase, 0), 1);
    else if (playback.rate !== 0) {
      const shifted = shiftPastStart(phase, Number(isBackward), isBackward);
      if (group.markers !== undefined) state[at + SYNC_STATE.cycles] += Math.round(phase - shifted);
      phase = shifted;
    }
    state[at + CLOCK.phase] = phase;
    group.phase = phase + state[at + SYNC_STATE.cycles];
    group.interval = Math.floor(
      group.phase * group.intervalsPerCycle + (isBackward ? -16 : 16) * PHASE_TOLERANCE,
    );
    const cycle = this.input.cycleSeconds(context, base, group.interval);
    group.rate = cycle > 0 ? limitRate(playback.rate / cycle) : 0;
    return group;
  }
}

export class SyncedClipNode extends Node {
  private readonly time = new ClipTime();

  /**
   * @param speed Not 0.
   * @param lead Seconds by which the clip is ahead of the group.
   */
  constructor(
    private readonly group: SyncGroup,
    private readonly request: number,
    private readonly speed: number,
    private readonly lead: number,
  ) {
    super([]);
  }

  evaluate(context: EvaluationContext, _: number, playback: Playback): void {
    addActiveClip(context, playback, this.readTime(context));
  }

  override playhead(context: EvaluationContext): Playhead {
    const { group } = this;
    const time = this.readTime(context);
    const own = playheadOf(time, group.at + CLOCK.arrival);
    const { loops, period } = time.instance;
    if (!loops && period > 0) return own;

    // A loop's cycle, and a still pose, end when the group's cycle does.
    time.phase = context.state[group.at + CLOCK.phase];
    time.rate = group.rate;
    time.isBackward = group.rate < 0;
    own.phase = playheadOf(time, own.arrivalAt).phase;
    const left = phaseLeftInCycle(time.phase, Number(time.isBackward), time.isBackward);
    own.remaining = left <= PHASE_TOLERANCE || period === 0 ? 0 : left / Math.abs(group.rate);
    return own;
  }

  override cycleSeconds(context: EvaluationContext, _: number, interval: number): number {
    const { period, markerPhases } = context.clips.instance(this.request);
    const cycle = period / Math.abs(this.speed);
    if (markerPhases.length === 0) return cycle;
    const marker = this.markerBefore(interval, markerPhases);
    return cycle * ((markerPhases[marker + 1] - markerPhases[marker]) * this.group.intervalsPerCycle);
  }

  /** The clip's marker that opens one of the group's intervals. The clip may span several of the group's cycles. */
  private markerBefore(groupInterval: number, markerPhases: Float64Array): number {
    const interval = this.speed < 0 ? -1 - groupInterval : groupInterval;
    const count = markerPhases.length - 1;
    return Math.min(Math.max(interval - Math.floor(interval / count) * count, 0), count - 1) | 0;
  }

  private readTime(context: EvaluationContext): ClipTime {
    const { time, group } = this;
    const instance = (time.instance = context.clips.instance(this.request));
    const { period, markerPhases } = instance;
    const isReversed = this.speed < 0;
    time.arrival = group.arrival;
    time.isBackward = isReversed !== group.rate < 0;
    time.rate = period === 0 ? 0 : isReversed ? -group.rate : group.rate;
    if (markerPhases.length === 0) {
      const phase = isReversed ? startPhase(instance, isReversed) - group.phase : group.phase;
      time.phase = phase + (period > 0 ? this.lead / period : 0);
      return time;
    }
    const marker = this.markerBefore(group.interval, markerPhases);
    const length = markerPhases[marker + 1] - markerPhases[marker];
    const within = group.phase * group.intervalsPerCycle - group.interval;
    time.phase = markerPhases[marker] + length * (isReversed ? 1 - within : within);
    time.rate *= length * group.intervalsPerCycle;
    return time;
  }
}
