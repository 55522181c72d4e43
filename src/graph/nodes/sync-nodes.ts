// Clips that share one phase, so that their feet stay in step. A `SyncNode` owns the clock, and each `SyncedClipNode`
// below it maps the shared phase to a time of its own: in proportion, or from one sync marker to the next.
import { keyBefore } from '../../assets/sample-clip.js';
import { addActiveClip } from '../runtime/active-clips.js';
import { startPhase, type ClipInstance } from '../runtime/clip-instance.js';
import {
  ARRIVAL,
  ClipTime,
  PHASE_TOLERANCE,
  phaseLeftInCycle,
  playheadOf,
  type Playhead,
} from '../runtime/clip-time.js';
import type { EvaluationContext } from '../runtime/evaluation-context.js';
import type { Playback } from '../runtime/playback.js';
import { CLOCK, runClock, seekClock } from './clock-state.js';
import type { EventHandover, SyncedClip } from './event-handover.js';
import { NO_LOOP, type GroupKeys } from './key-pairs.js';
import { Node, type SeekTarget } from './node.js';
import { SYNC_STATE, type SyncGroup } from './sync-group.js';

export class SyncNode extends Node {
  constructor(
    readonly group: SyncGroup,
    readonly at: number,
    private readonly input: Node,
  ) {
    super([input]);
  }

  evaluate(context: EvaluationContext, base: number, playback: Playback): void {
    const group = this.readClock(context, base, playback);
    const { rate, handovers } = group;
    runClock(context, base + this.at, rate);
    if (group.markers !== undefined && rate !== 0)
      context.expireIn(group.secondsToMarker(group.phase, group.interval, rate));
    for (let i = 0; i < handovers.length; i++) handovers[i].isLed = false;
    this.input.evaluate(context, base, playback);
    if (rate === 0 || context.mode.isDry) return;
    for (let i = 0; i < handovers.length; i++)
      if (!handovers[i].isLed) handovers[i].clear(context.state, base + this.at);
  }

  override reset(context: EvaluationContext, base: number): void {
    const at = base + this.at;
    context.state[at + CLOCK.phase] = context.state[at + SYNC_STATE.cycles] = 0;
    context.state[at + CLOCK.arrival] = ARRIVAL.started;
    for (const handover of this.group.handovers) handover.clear(context.state, at);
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
    for (const handover of this.group.handovers) handover.clear(context.state, base + this.at);
    super.seek(context, base, playback, target);
  }

  private readClock(context: EvaluationContext, base: number, playback: Playback): SyncGroup {
    const { group } = this;
    group.readClock(context.state, base + this.at, playback.rate);
    group.setRate(playback.rate, this.input.cycleSeconds(context, base, group.interval));
    return group;
  }
}

export class SyncedClipNode extends Node implements SyncedClip {
  /** Among the clips of its handover. */
  readonly number: number;
  private readonly time = new ClipTime();

  /**
   * @param speed Not 0.
   * @param lead Seconds by which the clip is ahead of the group.
   */
  constructor(
    readonly group: SyncGroup,
    readonly request: number,
    readonly speed: number,
    readonly lead: number,
    readonly handover: EventHandover = group.handovers[0],
  ) {
    super([]);
    this.hasState = false;
    this.number = handover.add(this);
  }

  evaluate(context: EvaluationContext, _: number, playback: Playback): void {
    const { eventSources } = context;
    const next = eventSources.count;
    addActiveClip(context, playback, this.readTime(context.clips.instance(this.request)));
    if (eventSources.count > next && context.clipEvents === 'dominant')
      this.handover.lead(context, this.number, eventSources.items[next]);
  }

  override playhead(context: EvaluationContext): Playhead {
    const { group } = this;
    const time = this.readTime(context.clips.instance(this.request));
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
    return this.cycleOf(context.clips.instance(this.request), interval);
  }

  cycleOf({ period, markerPhases }: ClipInstance, interval: number): number {
    const cycle = period / Math.abs(this.speed);
    if (markerPhases.length === 0) return cycle;
    const marker = this.markerBefore(interval, markerPhases);
    return cycle * ((markerPhases[marker + 1] - markerPhases[marker]) * this.group.intervalsPerCycle);
  }

  groupKeys(instance: ClipInstance): GroupKeys {
    const { eventKeys, eventPhases, markerPhases, loops, tolerance } = instance;
    const cycles = markerPhases.length > 0 ? (markerPhases.length - 1) / this.group.intervalsPerCycle : 1;
    const keys = eventKeys.flatMap(({ type, name }, index) =>
      type === 'event' ? { index, name, phase: this.groupPhaseAt(instance, eventPhases[index]) } : [],
    );
    return { keys, period: loops ? cycles : NO_LOOP, tolerance: tolerance * cycles };
  }

  /** The inverse of `readTime`: a phase of the group at which the clip has a given phase. */
  private groupPhaseAt(instance: ClipInstance, clipPhase: number): number {
    const { period, markerPhases } = instance;
    if (markerPhases.length === 0) {
      const phase = clipPhase - (period > 0 ? this.lead / period : 0);
      return this.speed < 0 ? startPhase(instance, true) - phase : phase;
    }
    const phase = clipPhase + Math.ceil(markerPhases[0] - clipPhase);
    const marker = Math.min(Math.max(keyBefore(markerPhases, phase), 0), markerPhases.length - 2);
    const within = (phase - markerPhases[marker]) / (markerPhases[marker + 1] - markerPhases[marker]);
    return (Math.sign(this.speed) * (marker + within)) / this.group.intervalsPerCycle;
  }

  /** The clip's marker that opens one of the group's intervals. The clip may span several of the group's cycles. */
  private markerBefore(groupInterval: number, markerPhases: Float64Array): number {
    const interval = this.speed < 0 ? -1 - groupInterval : groupInterval;
    const count = markerPhases.length - 1;
    return Math.min(Math.max(interval - Math.floor(interval / count) * count, 0), count - 1) | 0;
  }

  /** The clip's time at the group's clock. The next call overwrites the result. */
  readTime(instance: ClipInstance): ClipTime {
    const { time, group } = this;
    time.instance = instance;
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
