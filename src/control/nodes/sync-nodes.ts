// Clips that share one phase. The group owns the clock; each clip maps it to a time of its own.
import { startPhase } from '../clips/start-phase.js';
import type { Take } from '../clips/take.js';
import type { StateField } from '../state-layout.js';
import { ARRIVAL, PHASE_TOLERANCE, type Voices } from '../voices.js';
import type { Walk } from '../walk.js';
import {
  CLOCK_STATE,
  clockFields,
  cycleLeft,
  limitRate,
  locateVoice,
  noteArrival,
  noteUnplayed,
  pastStart,
} from './clip-node.js';
import { Node } from './node.js';

/**
 * A group's state is a clock's, and then the whole cycles that renumbering has taken off its phase. With markers a clip
 * may span several cycles, so their count matters.
 */
export const SYNC_STATE = { cycles: CLOCK_STATE.size, size: CLOCK_STATE.size + 1 } as const;

export function syncFields(at: number): StateField[] {
  return [...clockFields(at), { name: 'cycles', at: at + SYNC_STATE.cycles }];
}

/** What a group hands to its clips during a walk. */
export class SyncGroup {
  /** The address of its clock. */
  at = 0;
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
    walk.state[base + this.at + SYNC_STATE.cycles] = 0;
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
    if (markers === undefined) return;
    walk.playhead.phase = phase - Math.floor(phase);
    if (walk.playhead.loops) this.addLaterBeats(walk, base, markers.length);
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
    state[at + SYNC_STATE.cycles] = 0;
    if (state[at + CLOCK_STATE.arrival] === ARRIVAL.played) state[at + CLOCK_STATE.arrival] = ARRIVAL.sought;
    super.seek(walk, base);
  }

  /** Corrects the time left in the cycle, which was measured at the present rate: each beat has a rate of its own. */
  private addLaterBeats(walk: Walk, base: number, beats: number): void {
    const { group } = this;
    const { playhead } = walk;
    if (playhead.remaining === 0 || group.rate === 0) return;
    const { beat } = group;
    const presentCycle = Math.abs(walk.rate / group.rate);
    const first = Math.floor(beat / beats) * beats;
    const way = Math.sign(group.rate);
    for (group.beat += way; group.beat >= first && group.beat < first + beats; group.beat += way) {
      this.inputs[0].measureCycle(walk, base);
      playhead.remaining += (walk.cycle - presentCycle) / beats / Math.abs(walk.rate);
    }
    group.beat = beat;
  }

  private prepare(walk: Walk, base: number): void {
    const { state } = walk;
    const { group } = this;
    const at = (group.at = base + this.at);
    const isBackward = walk.rate < 0;
    let phase = state[at + CLOCK_STATE.phase];
    group.arrival = state[at + CLOCK_STATE.arrival] | 0;
    const isAtStart = group.arrival === ARRIVAL.started || (group.arrival === ARRIVAL.sought && group.loops);
    if (isBackward && phase === 0 && isAtStart) phase = 1;
    if (!group.loops) phase = Math.min(Math.max(phase, 0), 1);
    else if (walk.rate !== 0) {
      const renumbered = pastStart(phase, Number(isBackward), isBackward);
      if (group.markers !== undefined) state[at + SYNC_STATE.cycles] += Math.round(phase - renumbered);
      phase = renumbered;
    }
    state[at + CLOCK_STATE.phase] = phase;
    group.phase = phase + state[at + SYNC_STATE.cycles];
    if (group.markers !== undefined)
      group.beat = Math.floor(group.phase * group.markers.length + (isBackward ? -16 : 16) * PHASE_TOLERANCE);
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
    noteUnplayed(walk, group.at, take);
    if (!take.loops && take.period > 0) return;
    // A loop's cycle, and a still pose, end when the group's cycle does.
    const { playhead } = walk;
    const { seconds } = playhead;
    const phase = (voices.phase = walk.state[group.at + CLOCK_STATE.phase]);
    const isBackward = (voices.isBackward = group.rate < 0);
    voices.rate = group.rate;
    locateVoice(walk, voices, take);
    playhead.seconds = seconds;
    if (take.period === 0) return;
    const left = cycleLeft(phase, Number(isBackward), isBackward);
    playhead.remaining = left <= PHASE_TOLERANCE ? 0 : left / Math.abs(group.rate);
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
      const phase = isBackward ? startPhase(take, isBackward) - group.phase : group.phase;
      voices.phase = phase + (take.period > 0 ? this.lead / take.period : 0);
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
