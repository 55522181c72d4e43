import { END, isConditional, type Edge, type StateChart } from '../../graph/state-chart.js';
import { eventKind, type EventKind } from '../events/event-log.js';
import { HEAD, TRIGGER } from '../record-layout.js';
import { FLAG, type StateField, type StateGroup } from '../state-layout.js';
import type { Voices } from '../voices.js';
import { INSTANT, type Walk } from '../walk.js';
import { CHOICE_SIZE, choiceFields, ChoiceNode, type ChoiceOptions } from './choice-node.js';
import type { Fade } from './fader.js';

const STATE = {
  /** 1 once the current state's 'entered' has been raised, and until its 'left' is. */
  isEntered: CHOICE_SIZE,
  isEnded: CHOICE_SIZE + 1,
  /** One more than an index into `destinations`, or 0. */
  goal: CHOICE_SIZE + 2,
  urge: CHOICE_SIZE + 3,
} as const;

export const MACHINE_SIZE = CHOICE_SIZE + 4;

/** How soon the next edge may fire: after the present fade, during it, or at once whatever it waits for. */
const URGE = { patient: 0, interrupting: 1, forced: 2 } as const;
const URGES = Object.keys(URGE);

/** A state of this machine, or one nested in it. */
export interface Destination {
  readonly path: string;
  readonly state: number;
  /** Index into the destinations of the machine in that state, or -1. */
  readonly inner: number;
  readonly group: StateGroup;
}

export function machineFields(
  choice: ChoiceOptions,
  destinations: readonly Destination[],
  curves: readonly string[],
): StateField[] {
  const { at } = choice;
  return [
    ...choiceFields(choice, curves),
    { name: 'isEntered', at: at + STATE.isEntered, choices: FLAG },
    { name: 'isEnded', at: at + STATE.isEnded, choices: FLAG },
    {
      name: 'goal',
      at: at + STATE.goal,
      role: 'goal',
      choices: ['none', ...destinations.map(({ group }) => group)],
    },
    { name: 'urge', at: at + STATE.urge, choices: URGES },
  ];
}

/** A state machine, or a transition node. Its last input is the rest pose, which it plays when stopped. */
export class MachineNode extends ChoiceNode {
  readonly destinations: readonly Destination[];
  readonly destinationByPath: ReadonlyMap<string, number>;
  private readonly stopped: number;
  private readonly entered: readonly EventKind[];
  private readonly left: readonly EventKind[];
  /** By state: the number of the last decision that entered it. */
  private readonly visits: Float64Array;
  private decisions = 0;
  /** After `chooseEdge`: seconds until its edge may fire. */
  private wait = 0.5;

  /**
   * @param nested By state: the machine that paths lead on to.
   * @param prefix Starts the names of its states in events.
   */
  constructor(
    private readonly voices: Voices,
    choice: ChoiceOptions,
    readonly chart: StateChart,
    private readonly nested: readonly (MachineNode | undefined)[],
    prefix: string,
  ) {
    super(choice);
    this.stopped = chart.names.length;
    this.entered = chart.names.map((name) => eventKind('entered', prefix + name));
    this.left = chart.names.map((name) => eventKind('left', prefix + name));
    this.visits = new Float64Array(chart.names.length);
    this.destinations = [
      ...chart.names.map((path, state) => ({ path, state, inner: -1, group: choice.groups[state] })),
      ...chart.names.flatMap((name, state) =>
        (nested[state]?.destinations ?? []).map(({ path, group }, inner) => ({
          path: `${name}/${path}`,
          state,
          inner,
          group,
        })),
      ),
    ];
    this.destinationByPath = new Map(this.destinations.map(({ path }, index) => [path, index]));
  }

  /** Null once stopped or ended. */
  path(walk: Walk, base: number): string | null {
    const state = this.current(walk, base);
    if (state === this.stopped || walk.state[base + this.at + STATE.isEnded] === 1) return null;
    const inner = this.nested[state]?.path(walk, base) ?? null;
    return inner === null ? this.chart.names[state] : `${this.chart.names[state]}/${inner}`;
  }

  isTravelling(walk: Walk, base: number): boolean {
    const inner = this.nested[this.current(walk, base)];
    return walk.state[base + this.at + STATE.goal] > 0 || (inner?.isTravelling(walk, base) ?? false);
  }

  travel(walk: Walk, base: number, destination: number): void {
    const at = base + this.at;
    if (walk.state[at + STATE.goal] === destination + 1) return;
    walk.state[at + STATE.goal] = destination + 1;
    walk.state[at + STATE.urge] = URGE.interrupting;
  }

  /** Restarts in a state, by no edge. -1 stops the machine. */
  jump(walk: Walk, base: number, destination: number, fade: Fade): void {
    const { state, inner } = this.destinations[destination] ?? { state: this.stopped, inner: -1 };
    this.leave(walk, base);
    this.fader.fadeOut(walk, base, this.current(walk, base), fade, false);
    this.enter(walk, base, state, true);
    walk.state[base + this.at + STATE.goal] = walk.state[base + this.at + STATE.urge] = 0;
    if (inner >= 0) this.nested[state]?.jump(walk, base, inner, { fade: 0, curve: 0 });
  }

  /** Has the innermost machine that waits for an edge take it now. Returns whether there was one. */
  hurry(walk: Walk, base: number): boolean {
    const isTravelling = walk.state[base + this.at + STATE.goal] > 0;
    if (!isTravelling && this.nested[this.current(walk, base)]?.hurry(walk, base)) return true;
    if (this.chooseEdge(walk, base) === undefined) return false;
    walk.state[base + this.at + STATE.urge] = URGE.forced;
    return true;
  }

  override reset(walk: Walk, base: number): void {
    for (let i = STATE.isEntered; i < MACHINE_SIZE; i++) walk.state[base + this.at + i] = 0;
    this.resetTo(walk, base, this.chart.start);
  }

  override leave(walk: Walk, base: number): void {
    const isEntered = base + this.at + STATE.isEntered;
    if (walk.state[isEntered] === 0 || this.current(walk, base) === this.stopped) return;
    super.leave(walk, base);
    walk.announce(this.left[this.current(walk, base)]);
    walk.state[isEntered] = 0;
  }

  play(walk: Walk, base: number): void {
    const { usedTriggers, isEnding, isLive } = walk;
    const usedAbove = usedTriggers.length;
    if (isLive) this.decide(walk, base);
    this.fader.playOutgoing(walk, base);
    walk.isLive &&= walk.state[base + this.at + STATE.isEnded] === 0;
    this.inputs[this.current(walk, base)].play(walk, base);
    walk.isLive = isLive;
    walk.isEnding = isEnding;
    // A trigger is used up for this machine and those in it. One beside it still sees it.
    while (usedTriggers.length > usedAbove) walk.state[usedTriggers.pop() as number] = TRIGGER.used;
  }

  override locate(walk: Walk, base: number): void {
    const state = this.current(walk, base);
    this.inputs[state].locate(walk, base);
    const { playhead } = walk;
    if (state === this.stopped || walk.state[base + this.at + STATE.isEnded] === 1) {
      playhead.remaining = 0;
      playhead.loops = false;
    } else if (!this.chart.isFinal[state] || walk.state[base + this.at + STATE.goal] > 0) {
      playhead.remaining = Infinity;
    }
  }

  /** Takes every edge that is due now, and stops where it would enter a state a second time. */
  private decide(walk: Walk, base: number): void {
    const { state } = walk;
    const at = base + this.at;
    const decision = ++this.decisions;
    for (;;) {
      const current = this.current(walk, base);
      const isEntering =
        state[at + STATE.isEntered] === 0 && state[at + STATE.isEnded] === 0 && current !== this.stopped;
      if (isEntering) {
        state[at + STATE.isEntered] = 1;
        walk.announce(this.entered[current]);
      }
      const edge = this.chooseEdge(walk, base);
      if (edge === undefined || (edge.to !== END && this.visits[edge.to] === decision)) break;
      if (this.wait > INSTANT) {
        walk.dueIn(this.wait);
        walk.isEnding ||=
          edge.switch === 'atEnd' && edge.fade === 0 && this.wait < Infinity && edge.to !== END;
        for (const trigger of edge.triggers)
          if (state[HEAD.size + trigger] === TRIGGER.fired) state[HEAD.size + trigger] = TRIGGER.awaited;
        return;
      }
      if (walk.repeatFor !== undefined) break;
      this.follow(walk, base, edge, isEntering);
      if (edge.to !== END) this.visits[edge.to] = decision;
    }
    if (state[at + STATE.goal] === 0) state[at + STATE.urge] = URGE.patient;
  }

  /** The next edge of a journey, or else the best that fires by itself. Sets `wait`. */
  private chooseEdge(walk: Walk, base: number): Edge | undefined {
    const { state } = walk;
    const at = base + this.at;
    const current = this.current(walk, base);
    const isOver = current === this.stopped || state[at + STATE.isEnded] === 1;
    if (state[at + STATE.goal] > 0) {
      const goal = this.destinations[(state[at + STATE.goal] - 1) | 0];
      if (isOver || goal.state !== current) {
        const edge = this.chart.firstHop(isOver ? END : current, goal.state);
        this.measureWait(walk, base, edge, state[at + STATE.urge] === URGE.patient);
        return edge;
      }
      state[at + STATE.goal] = state[at + STATE.urge] = 0;
      if (goal.inner >= 0) this.nested[current]?.travel(walk, base, goal.inner);
    }
    if (isOver) return undefined;

    // An edge that waits holds back those of a worse priority, but not its equals.
    let best: Edge | undefined;
    let shortest = Infinity;
    const edges = this.chart.autoEdges[current];
    for (let i = 0; i < edges.length && shortest > INSTANT; i++) {
      const edge = edges[i];
      if (best !== undefined && edge.priority > best.priority) break;
      if (edge.trigger >= 0 && state[HEAD.size + edge.trigger] === TRIGGER.clear) continue;
      if (edge.condition !== undefined && !edge.condition.holds(state, HEAD.size)) continue;
      this.measureWait(walk, base, edge, !isConditional(edge));
      if (best !== undefined && this.wait >= shortest) continue;
      best = edge;
      shortest = this.wait;
    }
    this.wait = shortest;
    return best;
  }

  private measureWait(walk: Walk, base: number, edge: Edge, isPatient: boolean): void {
    const isAtEnd = edge.switch === 'atEnd';
    this.wait = 0;
    if (walk.state[base + this.at + STATE.urge] === URGE.forced) return;
    // The fader asks for a plan when it is done.
    if ((isAtEnd || isPatient) && this.fader.isFading(walk, base)) this.wait = Infinity;
    else if (isAtEnd) {
      walk.isPlayheadRead = true;
      this.inputs[this.current(walk, base)].locate(walk, base);
      const lead = edge.to === END ? 0 : edge.fade;
      this.wait = walk.rate === 0 ? Infinity : walk.playhead.remaining - lead / Math.abs(walk.rate);
    }
  }

  /** @param isPassing Whether the current state has only just been entered. */
  private follow(walk: Walk, base: number, edge: Edge, isPassing: boolean): void {
    const { state, playhead } = walk;
    const old = this.current(walk, base);
    const isAtEnd = edge.switch === 'atEnd' && state[base + this.at + STATE.urge] !== URGE.forced;
    state[base + this.at + STATE.urge] = URGE.patient;
    for (let i = 0; i < edge.triggers.length; i++) {
      const trigger = HEAD.size + edge.triggers[i];
      if (state[trigger] !== TRIGGER.clear) walk.usedTriggers.push(trigger);
      state[trigger] = TRIGGER.clear;
    }
    if (edge.switch !== 'immediate' || isPassing) {
      this.inputs[old].locate(walk, base);
      this.voices.announceUnplayed(walk);
    }
    this.leave(walk, base);
    walk.changeCourse();
    if (edge.to === END) {
      state[base + this.at + STATE.isEnded] = 1;
      return;
    }
    this.fader.fadeOut(walk, base, old, edge, isAtEnd && !playhead.loops);
    if (!edge.resets) this.fader.takeBack(walk, base, edge.to);
    this.enter(walk, base, edge.to, edge.resets);
    if (edge.switch !== 'sync' && edge.switch !== 'syncPhase') return;
    walk.seeksPhase = edge.switch === 'syncPhase';
    walk.seekTo = walk.seeksPhase ? playhead.phase : playhead.seconds;
    this.inputs[edge.to].seek(walk, base);
  }

  private enter(walk: Walk, base: number, state: number, resets: boolean): void {
    walk.state[base + this.at] = state;
    walk.state[base + this.at + STATE.isEnded] = 0;
    if (resets) this.inputs[state].reset(walk, base);
  }
}
