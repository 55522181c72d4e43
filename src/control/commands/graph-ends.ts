import { cached } from '../../common/cached.js';
import { MachineNode } from '../../graph/nodes/machine-node.js';
import type { Node } from '../../graph/nodes/node.js';
import { OneShotNode } from '../../graph/nodes/one-shot-node.js';
import type { RootNode } from '../../graph/nodes/root-node.js';
import { HEAD } from '../../graph/runtime/character-state.js';
import type { ClipEnd } from '../../graph/runtime/clip-end-promises.js';
import { TIME_EPSILON, type EvaluationContext } from '../../graph/runtime/evaluation-context.js';
import type { NodeObserver } from '../../graph/runtime/node-observer.js';
import type { Playback } from '../../graph/runtime/playback.js';
import { TimerQueue } from '../time/timer-queue.js';
import type { StateEditor } from './state-editor.js';

/** What `finished` can wait for: a machine, a one-shot or the whole graph. */
export interface EndSubject {
  /** Names what a delayed or unfinished command leads to. Null if there is no such command. */
  goal(context: EvaluationContext): string | null;
  hasReached(context: EvaluationContext, goal: string): boolean;
  /** The node whose present state or shot is waited for. Undefined if nothing plays. */
  playing(context: EvaluationContext): Node | undefined;
}

/** One promise. It waits first for its goal, if it has one, and then for the end of what `node` plays. */
interface Wait {
  readonly subject: EndSubject;
  goal: string | null;
  node: Node | undefined;
  /** The crowd time at which the clip ends, as of the character's last evaluation. */
  endsAt: number;
  readonly promise: Promise<ClipEnd>;
  readonly resolve: (end: ClipEnd) => void;
}

const NO_WAITS: readonly Wait[] = [];

/**
 * The pending promises of `finished` in a crowd with a graph.
 *
 * They only watch. An extra evaluation at a clip's end would change how the character's future is rounded, and a
 * rollback, which drops the promises, would then not be exact.
 */
export class GraphEnds implements NodeObserver {
  private readonly waitsBySlot = new Map<number, Set<Wait>>();
  /** By slot: no later than the earliest `endsAt` of its waits. */
  private readonly timers = new TimerQueue();
  /** In the present pass: the seconds that each observed node's input has left. */
  private readonly remainingByNode = new Map<Node, number>();

  constructor(
    private readonly editor: StateEditor,
    private readonly root: RootNode,
  ) {}

  promiseFor(slot: number, subject: EndSubject): Promise<ClipEnd> {
    const context = this.editor.view(slot);
    const goal = subject.goal(context);
    const node = goal === null ? subject.playing(context) : undefined;
    if (goal === null && node === undefined) return Promise.resolve('finished');
    const waits = cached(this.waitsBySlot, slot, () => new Set<Wait>());
    for (const wait of waits)
      if (wait.subject === subject && wait.goal === goal && wait.node === node) return wait.promise;

    let resolve!: Wait['resolve'];
    const promise = new Promise<ClipEnd>((given) => (resolve = given));
    waits.add({ subject, goal, node, endsAt: Infinity, promise, resolve });
    while (this.timers.slotCount <= slot) this.timers.add(this.timers.slotCount);
    if (!this.root.observer) this.observe(this.root);
    // This pass finds when the clip ends, and is not stored.
    this.editor.evaluator.inspect(context);
    this.resolveEnded(slot, this.editor.clock.now);
    return promise;
  }

  /** Call after each step. */
  resolveDue(): void {
    const { now } = this.editor.clock;
    if (this.waitsBySlot.size === 0) return;
    for (const slot of this.timers.listDue(now)) {
      this.resolveEnded(slot, now);
      this.setTimer(slot);
    }
  }

  resolve(slot: number, how: ClipEnd): void {
    for (const wait of this.waitsOf(slot)) this.settle(slot, wait, how);
  }

  resolveAll(how: ClipEnd): void {
    for (const slot of this.waitsBySlot.keys()) this.resolve(slot, how);
  }

  watches(slot: number): boolean {
    return this.waitsBySlot.has(slot);
  }

  beginPass({ slot, state }: EvaluationContext): void {
    if (!this.waitsBySlot.has(slot)) return;
    this.remainingByNode.clear();
    this.resolveEnded(slot, state[HEAD.evaluatedAt]);
  }

  played(context: EvaluationContext, node: Node, input: Node, playback: Playback): void {
    if (!this.waitsBySlot.has(context.slot)) return;
    const { loops, remaining } = input.playhead(context, 0, playback);
    if (!loops) this.remainingByNode.set(node, remaining);
  }

  leaving(context: EvaluationContext, node: Node, isAtEnd: boolean): void {
    for (const wait of this.waitsOf(context.slot)) {
      takeUpGoal(context, wait);
      if (wait.node === node) this.settle(context.slot, wait, isAtEnd ? 'finished' : 'interrupted');
    }
  }

  endPass(context: EvaluationContext): void {
    if (!this.waitsBySlot.has(context.slot)) return;
    for (const wait of this.waitsOf(context.slot)) {
      takeUpGoal(context, wait);
      const { subject, goal, node } = wait;
      if (node ? subject.playing(context) !== node : subject.goal(context) !== goal)
        this.settle(context.slot, wait, 'interrupted');
      // A node that this pass has not reached stands still.
      wait.endsAt = context.state[HEAD.evaluatedAt] + ((node && this.remainingByNode.get(node)) ?? Infinity);
    }
    this.setTimer(context.slot);
  }

  private setTimer(slot: number): void {
    let earliest = Infinity;
    for (const { endsAt } of this.waitsOf(slot)) earliest = Math.min(earliest, endsAt);
    this.timers.set(slot, earliest);
  }

  /** Nodes report only once a promise has been asked for, so that other crowds pay nothing. */
  private observe(node: Node): void {
    if (node === this.root || node instanceof MachineNode || node instanceof OneShotNode)
      (node as RootNode | MachineNode | OneShotNode).observer = this;
    for (const input of node.inputs) this.observe(input);
  }

  private waitsOf(slot: number): Iterable<Wait> {
    return this.waitsBySlot.get(slot) ?? NO_WAITS;
  }

  private resolveEnded(slot: number, time: number): void {
    for (const wait of this.waitsOf(slot))
      if (wait.endsAt <= time + TIME_EPSILON) this.settle(slot, wait, 'finished');
  }

  private settle(slot: number, wait: Wait, how: ClipEnd): void {
    const waits = this.waitsBySlot.get(slot);
    if (waits?.delete(wait) && waits.size === 0) this.waitsBySlot.delete(slot);
    wait.resolve(how);
  }
}

/** Once a wait's goal has been reached, the wait is for the end of what plays there. */
function takeUpGoal(context: EvaluationContext, wait: Wait): void {
  const { subject, goal } = wait;
  if (goal === null || subject.goal(context) !== null || !subject.hasReached(context, goal)) return;
  wait.node = subject.playing(context);
  if (wait.node) wait.goal = null;
}
