// Clips that share one phase. The group owns the clock; each clip maps it to a time of its own.
import type { Take } from '../clips/take.js';
import { ARRIVAL, PHASE_TOLERANCE, type Voices } from '../voices.js';
import type { Walk } from '../walk.js';
import { CLOCK_STATE, limitRate, locateVoice, noteArrival, pastStart } from './clip-node.js';
import { isIndex, Node } from './node.js';

/** What a group hands to its clips during a walk. */
export class SyncGroup {
  phase = 0.5;
  /** Phase per second. */
  rate = 0.5;
  /** With markers: the stretch between two of them that lies ahead, counting on through the cycles. */
  beat = 0.5;
  arrival: number = ARRIVAL.played;
  /** Fixed once built: how many clips follow it, and whether any of them loops. */
  members = 0;
  loops = false;

  /** @param markers One cycle's. Undefined to sync by phase alone. */
  constructor(readonly markers: readonly string[] | undefined) {}
}

export class SyncNode extends Node {
  constructor(
    private readonly group: SyncGroup,
    private readonly at: number,
    input: Node,
  ) {
    super([input]);
  }

  override reset(walk: Walk, base: number): void {
    walk.state[base + this.at + CLOCK_STATE.phase] = 0;
    walk.state[base + this.at + CLOCK_STATE.arrival] = ARRIVAL.started;
    super.reset(walk, base);
  }

  play(walk: Walk, base: number): void {
    const { group } = this;
    this.prepare(walk, base);
    const { rate, markers } = group;
    walk.run(base + this.at + CLOCK_STATE.phase, rate);
    if (markers !== undefined && rate !== 0)
      walk.dueIn(((group.beat + (rate > 0 ? 1 : 0)) / markers.length - group.phase) / rate);
    noteArrival(walk, base + this.at, rate !== 0);
    this.inputs[0].play(walk, base);
  }

  override locate(walk: Walk, base: number): void {
    this.prepare(walk, base);
    super.locate(walk, base);
    const { phase, markers } = this.group;
    if (markers !== undefined) walk.playhead.phase = phase - Math.floor(phase);
  }

  override seek(walk: Walk, base: number): void {
    const { state } = walk;
    const { group } = this;
    const at = base + this.at;
    let phase = walk.seekTo;
    if (!walk.seeksPhase) {
      const beats = group.markers?.length ?? 1;
      let cycle = 0;
      for (group.beat = 0; group.beat < beats; group.beat++) {
        this.inputs[0].measureCycle(walk, base);
        cycle += walk.cycle / beats;
      }
      phase = cycle > 0 ? phase / cycle : 0;
    }
    state[at + CLOCK_STATE.phase] = group.loops ? phase - Math.floor(phase) : phase;
    if (state[at + CLOCK_STATE.arrival] === ARRIVAL.played) state[at + CLOCK_STATE.arrival] = ARRIVAL.sought;
    super.seek(walk, base);
  }

  override isValid(walk: Walk, base: number): boolean {
    return isIndex(walk.state[base + this.at + CLOCK_STATE.arrival], 3) && super.isValid(walk, base);
  }

  private prepare(walk: Walk, base: number): void {
    const { state } = walk;
    const { group } = this;
    const at = base + this.at;
    let phase = state[at + CLOCK_STATE.phase];
    group.arrival = state[at + CLOCK_STATE.arrival] | 0;
    if (walk.rate < 0 && phase === 0 && group.arrival === ARRIVAL.started) phase = 1;
    if (!group.loops) phase = Math.min(Math.max(phase, 0), 1);
    // With markers a clip may span several cycles, so their numbers matter.
    else if (walk.rate !== 0 && group.markers === undefined) phase = pastStart(phase, walk.rate < 0);
    state[at + CLOCK_STATE.phase] = group.phase = phase;
    if (group.markers !== undefined)
      group.beat = Math.floor(phase * group.markers.length + (walk.rate < 0 ? -16 : 16) * PHASE_TOLERANCE);
    this.inputs[0].measureCycle(walk, base);
    group.rate = walk.cycle > 0 ? limitRate(walk.rate / walk.cycle) : 0;
  }
}

export class SyncedClipNode extends Node {
  constructor(
    private readonly voices: Voices,
    private readonly group: SyncGroup,
    private readonly request: number,
    /** Not 0. */
    private readonly speed: number,
    /** Seconds by which it is ahead of the group. */
    private readonly lead: number,
  ) {
    super([]);
  }

  play(walk: Walk): void {
    const take = this.prepare(walk);
    this.voices.arrival = this.group.arrival;
    this.voices.add(walk, take);
  }

  override locate(walk: Walk): void {
    const { voices, group } = this;
    const take = this.prepare(walk);
    locateVoice(walk, voices, take);
    if (!take.loops && take.period > 0) return;
    // A loop's cycle, and a still pose, end when the group's cycle does.
    const { seconds } = walk.playhead;
    voices.phase = group.phase;
    voices.rate = group.rate;
    voices.isBackward = group.rate < 0;
    locateVoice(walk, voices, take);
    walk.playhead.seconds = seconds;
  }

  override measureCycle(walk: Walk): void {
    const take = walk.take(this.request);
    walk.cycle = take.period / Math.abs(this.speed);
    if (take.beats.length === 0) return;
    const beat = this.beatIn(take);
    walk.cycle *= (take.beats[beat + 1] - take.beats[beat]) * (this.group.markers?.length ?? 1);
  }

  /** The group's beat as an index into the take's, which may hold several cycles. */
  private beatIn(take: Take): number {
    const beat = this.speed < 0 ? -1 - this.group.beat : this.group.beat;
    const count = take.beats.length - 1;
    return Math.min(Math.max(beat - Math.floor(beat / count) * count, 0), count - 1) | 0;
  }

  private prepare(walk: Walk): Take {
    const take = walk.take(this.request);
    const { voices, group } = this;
    const isBackward = this.speed < 0;
    voices.isBackward = isBackward !== group.rate < 0;
    voices.rate = take.period === 0 ? 0 : isBackward ? -group.rate : group.rate;
    if (take.beats.length === 0) {
      voices.phase =
        (isBackward ? 1 - group.phase : group.phase) + (take.period > 0 ? this.lead / take.period : 0);
      return take;
    }
    const beatsPerCycle = group.markers?.length ?? 1;
    const beat = this.beatIn(take);
    const length = take.beats[beat + 1] - take.beats[beat];
    const within = group.phase * beatsPerCycle - group.beat;
    voices.phase = take.beats[beat] + length * (isBackward ? 1 - within : within);
    voices.rate *= length * beatsPerCycle;
    return take;
  }
}
