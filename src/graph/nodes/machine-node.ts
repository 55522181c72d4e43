import { playUnplayedClip } from '../runtime/unplayed-clip.js';
import { HEAD, TRIGGER } from '../runtime/character-state.js';
import type { Playhead } from '../runtime/clip-time.js';
import { TIME_EPSILON, type EvaluationContext, type StateHolder } from '../runtime/evaluation-context.js';
import { eventKind, type EventKind } from '../runtime/event-kind.js';
import type { NodeObserver } from '../runtime/node-observer.js';
import type { Playback } from '../runtime/playback.js';
import { END, isConditional, type Edge, type StateChart } from '../state-chart.js';
import { ChoiceNode, type ChoiceOptions } from './choice-node.js';
import { CUT, type Fade } from './fade-curve.js';
import { MACHINE, URGENCY, type Destination } from './machine-state.js';
import type { PassThrough } from './node.js';

/** The transition that a machine will take next. */
interface NextTransition {
  readonly edge: Edge;
  /** Seconds until it may be taken. */
  readonly wait: number;
}

/** Whether the edge's trigger has been fired and its condition holds, as far as it has them. */
function isSetOff({ trigger, condition }: Edge, state: Float64Array): boolean {
  if (trigger >= 0 && state[HEAD.size + trigger] === TRIGGER.clear) return false;
  return condition === undefined || condition.holds(state, HEAD.size);
}

/** A state machine, or a `transition` node. Its last input is the rest pose, which it plays while it is stopped. */
export class MachineNode extends ChoiceNode {
  readonly destinations: readonly Destination[];
  readonly destinationByPath: ReadonlyMap<string, number>;
  observer: NodeObserver | undefined = undefined;
  /** The index of the last input. */
  private readonly stopped: number;
  private readonly enteredEvents: readonly EventKind[];
  private readonly leftEvents: readonly EventKind[];
  /** By state: the last call of `takeDueTransitions` that entered the state. */
  private readonly enteredInCall: Float64Array;
  private calls = 0;

  /**
   * @param nested The nested machine of each state, if it has one that a path can address.
   * @param prefix Starts the names of the states in events.
   */
  constructor(
    choice: ChoiceOptions,
    readonly chart: StateChart,
    readonly nested: readonly (MachineNode | undefined)[],
    prefix: string,
  ) {
    super(choice);
    this.stopped = chart.names.length;
    this.enteredEvents = chart.names.map((name) => eventKind('entered', prefix + name));
    this.leftEvents = chart.names.map((name) => eventKind('left', prefix + name));
    this.enteredInCall = new Float64Array(chart.names.length);
    const own = chart.names.map((path, state) => ({ path, state, inner: -1, group: choice.groups[state] }));
    const inside = own.flatMap(({ path: name, state }) =>
      (nested[state]?.destinations ?? []).map(({ path, group }, inner) => ({
        path: `${name}/${path}`,
        state,
        inner,
        group,
      })),
    );
    this.destinations = [...own, ...inside];
    this.destinationByPath = new Map(this.destinations.map(({ path }, index) => [path, index]));
  }

  /** The path of the current state. Null once the machine has stopped or ended. */
  path(context: EvaluationContext, base: number): string | null {
    if (this.isOver(context, base)) return null;
    const current = this.current(context, base);
    const inner = this.nested[current]?.path(context, base) ?? null;
    return inner === null ? this.chart.names[current] : `${this.chart.names[current]}/${inner}`;
  }

  /** The path of the state that a travel leads to. Null if neither this machine nor one in it is travelling. */
  goalPath(context: EvaluationContext, base: number): string | null {
    const goal = (context.state[base + this.at + MACHINE.goal] - 1) | 0;
    if (goal >= 0) return this.destinations[goal].path;
    const current = this.current(context, base);
    const inner = this.nested[current]?.goalPath(context, base) ?? null;
    return inner === null ? null : `${this.chart.names[current]}/${inner}`;
  }

  /** The machine whose state is the last name of `path`. */
  innermost(context: EvaluationContext, base: number): MachineNode | undefined {
    if (this.isOver(context, base)) return undefined;
    return this.nested[this.current(context, base)]?.innermost(context, base) ?? this;
  }

  /** Whether the way from one destination to another leads out of a final state. */
  leavesFinalState(from: number, to: number): boolean {
    const { state, inner } = this.destinations[from];
    const next = to < 0 ? undefined : this.destinations[to];
    if (next?.state !== state) return this.chart.isFinal[state];
    return inner >= 0 && (this.nested[state] as MachineNode).leavesFinalState(inner, next.inner);
  }

  /** False if the machine is in a final state, or on its way to one, and the destination lies outside that state. */
  mayTravel(context: StateHolder, base: number, destination: number): boolean {
    const goal = (context.state[base + this.at + MACHINE.goal] - 1) | 0;
    const current = this.current(context, base);
    if (goal >= 0 && this.leavesFinalState(goal, destination)) return false;
    const { state, inner } = this.destinations[destination];
    if (state !== current) return !this.chart.isFinal[current];
    if (inner < 0 || this.isOver(context, base)) return true;
    return (this.nested[state] as MachineNode).mayTravel(context, base, inner);
  }

  /** Sets the goal. The next evaluation takes the first transition toward it. */
  travel(context: StateHolder, base: number, destination: number): void {
    const { state } = context;
    const at = base + this.at;
    if (state[at + MACHINE.goal] === destination + 1 || !this.mayTravel(context, base, destination)) return;
    state[at + MACHINE.goal] = destination + 1;
    state[at + MACHINE.urgency] = URGENCY.interrupting;
  }

  /** Restarts in a state, without a transition. A destination of -1 stops the machine. */
  jump(context: EvaluationContext, base: number, destination: number, fade: Fade): void {
    const { state: index, inner } = this.destinations[destination] ?? { state: this.stopped, inner: -1 };
    this.leave(context, base);
    this.fader.fadeOut(context, base, this.current(context, base), fade, false);
    this.enter(context, base, index, true);
    this.clearGoal(context, base);
    if (inner >= 0) this.nested[index]?.jump(context, base, inner, CUT);
  }

  /** Makes the innermost waiting machine take its transition at once. Returns whether a machine was waiting. */
  skipWait(context: EvaluationContext, base: number, playback: Playback): boolean {
    const hasGoal = context.state[base + this.at + MACHINE.goal] > 0;
    if (!hasGoal && this.nested[this.current(context, base)]?.skipWait(context, base, playback)) return true;
    if (this.nextTransition(context, base, playback) === undefined) return false;
    context.state[base + this.at + MACHINE.urgency] = URGENCY.forced;
    return true;
  }

  evaluate(context: EvaluationContext, base: number, playback: Playback): void {
    const { state, usedTriggers } = context;
    const usedAbove = usedTriggers.length;
    const current = this.inputPlayback.copy(playback);
    const waiting = playback.isLive ? this.takeDueTransitions(context, base, playback) : undefined;
    if (waiting) {
      const { edge, wait } = waiting;
      context.expireIn(wait);
      current.isEnding ||= edge.switch === 'atEnd' && edge.fade === 0 && wait < Infinity && edge.to !== END;
      for (const trigger of edge.triggers)
        if (state[HEAD.size + trigger] === TRIGGER.fired) state[HEAD.size + trigger] = TRIGGER.awaited;
    }
    this.fader.evaluateOutgoing(context, base, current);
    current.isLive &&= state[base + this.at + MACHINE.isEnded] === 0;
    const input = this.inputs[this.current(context, base)];
    input.evaluate(context, base, current);
    if (base === 0) this.observer?.played(context, this, input, current);
    // A trigger is used up for this machine and the machines in it. A machine beside this one still sees the trigger.
    while (usedTriggers.length > usedAbove) state[usedTriggers.pop() as number] = TRIGGER.used;
  }

  override passThrough(input: number): PassThrough | undefined {
    const { at, fader } = this;
    const edges = this.chart.autoEdges[input]?.filter(({ trigger }) => trigger < 0);
    if (input === this.stopped || edges.some(({ condition }) => condition === undefined)) return undefined;
    return {
      values: [
        [at, input],
        [at + MACHINE.isEntered, 1],
        [at + MACHINE.isEnded, 0],
        [at + MACHINE.goal, 0],
        [at + MACHINE.urgency, URGENCY.patient],
      ],
      fader,
      conditions: edges.flatMap(({ condition }) => condition ?? []),
    };
  }

  override reset(context: EvaluationContext, base: number): void {
    for (let i = MACHINE.isEntered; i < MACHINE.size; i++) context.state[base + this.at + i] = 0;
    this.resetTo(context, base, this.chart.start);
  }

  override leave(context: EvaluationContext, base: number): void {
    if (base === 0) this.observer?.leaving(context, this, false);
    const isEnteredAt = base + this.at + MACHINE.isEntered;
    if (context.state[isEnteredAt] === 0 || this.current(context, base) === this.stopped) return;
    super.leave(context, base);
    context.raise(this.leftEvents[this.current(context, base)], 1);
    context.state[isEnteredAt] = 0;
  }

  override playhead(context: EvaluationContext, base: number, playback: Playback): Playhead {
    const current = this.current(context, base);
    const playhead = this.inputs[current].playhead(context, base, playback);
    if (this.isOver(context, base)) {
      playhead.remaining = 0;
      playhead.loops = false;
    } else if (!this.chart.endsMachine[current] || context.state[base + this.at + MACHINE.goal] > 0) {
      playhead.remaining = Infinity;
    }
    return playhead;
  }

  private isOver(context: StateHolder, base: number): boolean {
    return (
      this.current(context, base) === this.stopped || context.state[base + this.at + MACHINE.isEnded] === 1
    );
  }

  private clearGoal({ state }: EvaluationContext, base: number): void {
    state[base + this.at + MACHINE.goal] = 0;
    state[base + this.at + MACHINE.urgency] = URGENCY.patient;
  }

  /**
   * Takes every transition that is due now, but stops before it would enter a state a second time. Returns the
   * transition that the machine then waits for.
   */
  private takeDueTransitions(
    context: EvaluationContext,
    base: number,
    playback: Playback,
  ): NextTransition | undefined {
    const { state } = context;
    const at = base + this.at;
    const call = ++this.calls;
    const isReadAbove = context.isPlayheadRead;
    let mustLookAgain = false;
    for (;;) {
      const isEntering = state[at + MACHINE.isEntered] === 0 && !this.isOver(context, base);
      if (isEntering) {
        state[at + MACHINE.isEntered] = 1;
        context.raise(this.enteredEvents[this.current(context, base)], 1);
      }
      const next = this.nextTransition(context, base, playback);
      if (next === undefined) break;
      if (next.edge.to !== END && this.enteredInCall[next.edge.to] === call) {
        context.needsAnotherPass ||= mustLookAgain;
        break;
      }
      if (next.wait > TIME_EPSILON) return next;
      if (context.mode.repeatFor !== undefined) break;
      this.takeTransition(context, base, playback, next.edge, isEntering);
      // This loop itself looks at the new state's playhead, so only a node above needs another pass for that.
      context.needsAnotherPass ||= isReadAbove;
      mustLookAgain = context.isPlayheadRead;
      if (next.edge.to !== END) this.enteredInCall[next.edge.to] = call;
    }
    if (state[at + MACHINE.goal] === 0) state[at + MACHINE.urgency] = URGENCY.patient;
    return undefined;
  }

  /** The next transition toward the goal, or else the best automatic one. A goal that has been reached is cleared. */
  private nextTransition(
    context: EvaluationContext,
    base: number,
    playback: Playback,
  ): NextTransition | undefined {
    const { state } = context;
    const at = base + this.at;
    const current = this.current(context, base);
    const isOver = this.isOver(context, base);
    if (state[at + MACHINE.goal] > 0 && !isOver && this.mustGiveUpTravel(context, base))
      this.clearGoal(context, base);
    if (state[at + MACHINE.goal] > 0) {
      const goal = this.destinations[(state[at + MACHINE.goal] - 1) | 0];
      if (isOver || goal.state !== current) {
        const edge = this.chart.firstHop(isOver ? END : current, goal.state);
        const waitsForFade = state[at + MACHINE.urgency] === URGENCY.patient;
        return { edge, wait: this.waitFor(context, base, playback, edge, waitsForFade) };
      }
      this.clearGoal(context, base);
      if (goal.inner >= 0) this.nested[current]?.travel(context, base, goal.inner);
    }
    return isOver ? undefined : this.bestAutomaticTransition(context, base, playback);
  }

  /** A travel holds back the automatic transitions, but must not make a character miss a final state, such as its death. */
  private mustGiveUpTravel(context: EvaluationContext, base: number): boolean {
    const { state } = context;
    const edges = this.chart.finalEdges[this.current(context, base)];
    if (edges.length === 0) return false;
    const goal = this.destinations[(state[base + this.at + MACHINE.goal] - 1) | 0];
    return !this.chart.isFinal[goal.state] && edges.some((edge) => isSetOff(edge, state));
  }

  /** A transition that waits holds back those of a worse priority, but not those of equal priority. */
  private bestAutomaticTransition(
    context: EvaluationContext,
    base: number,
    playback: Playback,
  ): NextTransition | undefined {
    const { state } = context;
    let best: NextTransition | undefined;
    for (const edge of this.chart.autoEdges[this.current(context, base)]) {
      if (best && (best.wait <= TIME_EPSILON || edge.priority > best.edge.priority)) break;
      if (!isSetOff(edge, state)) continue;
      const wait = this.waitFor(context, base, playback, edge, !isConditional(edge));
      if (!best || wait < best.wait) best = { edge, wait };
    }
    return best;
  }

  /** Seconds until a transition may be taken. */
  private waitFor(
    context: EvaluationContext,
    base: number,
    playback: Playback,
    edge: Edge,
    waitsForFade: boolean,
  ): number {
    const isAtEnd = edge.switch === 'atEnd';
    if (context.state[base + this.at + MACHINE.urgency] === URGENCY.forced) return 0;
    // The fader schedules an evaluation for the end of the fade.
    if ((isAtEnd || waitsForFade) && this.fader.isFading(context, base)) return Infinity;
    if (!isAtEnd) return 0;
    context.isPlayheadRead = true;
    const { remaining } = this.inputs[this.current(context, base)].playhead(context, base, playback);
    const fade = edge.to === END ? 0 : edge.fade;
    return playback.rate === 0 ? Infinity : remaining - fade / Math.abs(playback.rate);
  }

  /** @param isPassing Whether the current state has only just been entered. */
  private takeTransition(
    context: EvaluationContext,
    base: number,
    playback: Playback,
    edge: Edge,
    isPassing: boolean,
  ): void {
    const { state } = context;
    const at = base + this.at;
    const old = this.current(context, base);
    const isAtEnd = edge.switch === 'atEnd' && state[at + MACHINE.urgency] !== URGENCY.forced;
    state[at + MACHINE.urgency] = URGENCY.patient;
    for (const trigger of edge.triggers) {
      if (state[HEAD.size + trigger] !== TRIGGER.clear) context.usedTriggers.push(HEAD.size + trigger);
      state[HEAD.size + trigger] = TRIGGER.clear;
    }
    const needsPlayhead = edge.switch !== 'immediate' || isPassing;
    const playhead = needsPlayhead ? this.inputs[old].playhead(context, base, playback) : undefined;
    if (playhead) playUnplayedClip(context, playback, playhead);
    if (isAtEnd) this.observer?.leaving(context, this.innermost(context, base) ?? this, true);
    this.leave(context, base);
    if (edge.to === END) {
      state[at + MACHINE.isEnded] = 1;
      return;
    }
    this.fader.fadeOut(context, base, old, edge, isAtEnd && !playhead?.loops);
    if (!edge.resets) this.fader.resume(context, base, edge.to);
    this.enter(context, base, edge.to, edge.resets);
    if (playhead && edge.switch === 'sync')
      this.seek(context, base, playback, { unit: 'seconds', value: playhead.seconds });
    if (playhead && edge.switch === 'syncPhase')
      this.seek(context, base, playback, { unit: 'phase', value: playhead.phase });
  }

  private enter(context: EvaluationContext, base: number, input: number, resets: boolean): void {
    context.state[base + this.at] = input;
    context.state[base + this.at + MACHINE.isEnded] = 0;
    if (resets) this.inputs[input].reset(context, base);
  }
}
