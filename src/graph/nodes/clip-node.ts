import { DRIVERS } from '../../blend-list/layout.js';
import { addActiveClip } from '../runtime/active-clips.js';
import { NO_ANCHOR } from '../runtime/blend-list-builder.js';
import { REST_REQUEST, startPhase, type ClipInstance } from '../runtime/clip-instance.js';
import { ARRIVAL, ClipTime, playheadOf, shiftPastStart, type Playhead } from '../runtime/clip-time.js';
import type { EvaluationContext } from '../runtime/evaluation-context.js';
import type { Playback } from '../runtime/playback.js';
import type { StateField } from '../runtime/state-layout.js';
import { CLOCK, clockFields, limitRate, runClock, seekClock } from './clock-state.js';
import { Node, type SeekTarget } from './node.js';

/** At phase 0, a clip that plays backward starts from its end. A seek to 0 gives this phase instead, and stays put. */
const SOUGHT_START = 1e-30;

/** A clip's state is a `CLOCK`, and then its anchor while it is in a fade. See src/blend-list/blend-side.ts. */
export const CLIP_STATE = { anchor: CLOCK.size, size: CLOCK.size + 1 } as const;

export function clipStateFields(at: number): StateField[] {
  return [
    ...clockFields(at),
    { name: 'anchor', at: at + CLIP_STATE.anchor, range: [NO_ANCHOR, DRIVERS.lastAnchor] },
  ];
}

/** A clip on a clock of its own. */
export class ClipNode extends Node {
  private readonly time = new ClipTime();

  /**
   * @param at The offset of the `CLIP_STATE`.
   * @param startAt Seconds. By default the clip starts at its beginning, or backward at its end.
   */
  constructor(
    readonly at: number,
    readonly request = REST_REQUEST,
    readonly ownSpeed = 1,
    private readonly startAt?: number,
  ) {
    super([]);
  }

  instance(context: EvaluationContext, base: number): ClipInstance;
  instance(context: EvaluationContext): ClipInstance {
    return context.clips.instance(this.request);
  }

  speed(context: EvaluationContext, base: number): number;
  speed(): number {
    return this.ownSpeed;
  }

  evaluate(context: EvaluationContext, base: number, playback: Playback): void {
    const time = this.readTime(context, base, playback);
    runClock(context, base + this.at, time.rate);
    const { entries } = context.blendList;
    const { count } = entries;
    addActiveClip(context, playback, time);
    if (!playback.isFading) context.state[base + this.at + CLIP_STATE.anchor] = NO_ANCHOR;
    else if (entries.count > count) entries.items[count].anchor = this.anchor(context, base, time);
  }

  override reset(context: EvaluationContext, base: number): void {
    context.state[base + this.at + CLOCK.phase] = 0;
    context.state[base + this.at + CLOCK.arrival] = ARRIVAL.started;
    context.state[base + this.at + CLIP_STATE.anchor] = NO_ANCHOR;
    if (this.startAt !== undefined)
      this.seek(context, base, context.rootPlayback, { unit: 'seconds', value: this.startAt });
  }

  override seek(context: EvaluationContext, base: number, _: Playback, { unit, value }: SeekTarget): void {
    const { start, period, loops } = this.instance(context, base);
    let phase = value;
    if (unit === 'seconds') phase = period > 0 ? (value - start) / period : 0;
    phase = loops ? phase - Math.floor(phase) : Math.min(Math.max(phase, SOUGHT_START), 1);
    seekClock(context.state, base + this.at, phase);
    context.state[base + this.at + CLIP_STATE.anchor] = NO_ANCHOR;
  }

  override playhead(context: EvaluationContext, base: number, playback: Playback): Playhead {
    return playheadOf(this.readTime(context, base, playback), base + this.at + CLOCK.arrival);
  }

  /** Where the clip was when it was first in a fade. */
  private anchor({ state }: EvaluationContext, base: number, time: ClipTime): number {
    const at = base + this.at + CLIP_STATE.anchor;
    if (state[at] === NO_ANCHOR) {
      const share = playheadOf(time, 0).seconds / (time.instance.sampledClip?.duration || Infinity);
      state[at] = Math.round(share * DRIVERS.lastAnchor);
    }
    return state[at] | 0;
  }

  /** Also brings the stored phase into range for the direction of play. */
  private readTime(context: EvaluationContext, base: number, playback: Playback): ClipTime {
    const { state } = context;
    const { time } = this;
    const at = base + this.at;
    const instance = this.instance(context, base);
    const speed = this.speed(context, base);
    const rate = instance.period > 0 ? limitRate((playback.rate * speed) / instance.period) : 0;
    const isBackward = (playback.rate || 1) * speed < 0;
    const arrival = state[at + CLOCK.arrival] | 0;
    let phase = state[at + CLOCK.phase];
    if (isBackward && phase === 0) {
      if (arrival === ARRIVAL.started) phase = startPhase(instance, isBackward);
      else if (arrival === ARRIVAL.sought && instance.loops) phase = 1;
    }
    if (!instance.loops) phase = Math.min(Math.max(phase, 0), 1);
    else if (rate !== 0) phase = shiftPastStart(phase, startPhase(instance, isBackward), isBackward);
    state[at + CLOCK.phase] = time.phase = phase;
    time.instance = instance;
    time.rate = rate;
    time.isBackward = isBackward;
    time.arrival = arrival;
    return time;
  }
}
