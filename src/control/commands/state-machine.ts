import { checkOptions } from '../../common/check.js';
import type { Ids } from '../../common/ids.js';
import { unknownName } from '../../common/suggest.js';
import type { Fade } from '../../graph/nodes/fade-curve.js';
import type { MachineNode } from '../../graph/nodes/machine-node.js';
import { isCurrent, type Addressed } from '../../graph/runtime/program.js';
import { checkNoSurplus, checkSeconds } from './checks.js';
import { curveIndex, FADE_OPTIONS, type FadeOptions } from './play-options.js';
import type { StateEditor } from './state-editor.js';

function fadeOf(operation: string, options: FadeOptions): Fade {
  checkOptions(operation, options, FADE_OPTIONS);
  return {
    fade: checkSeconds(operation, 'fade', options.fade ?? 0),
    curve: curveIndex(operation, options.curve),
  };
}

function destinationOf(machine: MachineNode, operation: string, kind: string, path: string): number {
  const destination = machine.destinationByPath.get(path);
  if (destination !== undefined) return destination;
  throw unknownName(operation, kind, path, 'the graph', [...machine.destinationByPath.keys()]);
}

/** A state machine, for every character of a crowd. A state in a nested machine has a path such as `combat/block`. */
export class StateMachine {
  /** @internal */
  constructor(
    private readonly editor: StateEditor,
    private readonly target: Addressed<MachineNode>,
  ) {}

  /** The paths of all its states, nested ones included. */
  get states(): string[] {
    return [...this.target.node.destinationByPath.keys()];
  }

  /**
   * Goes to a state along the cheapest path of transitions, whatever their conditions, or straight there if
   * there is no path. The latest request wins. Asking for the current state changes nothing, except to
   * cancel a travel that is under way.
   */
  travel(ids: Ids, path: string): void;
  travel(ids: Ids, path: string, ...surplus: unknown[]): void {
    checkNoSurplus('travel', surplus, "The graph's transitions give the fades. To choose one, use start().");
    const destination = destinationOf(this.target.node, 'travel', 'state', path);
    this.editor.editNode(this.target, ids, 'travel', (context) =>
      this.target.node.travel(context, 0, destination),
    );
  }

  /** Starts a state afresh, without a transition. Default: the start state, with no fade. */
  start(ids: Ids, path?: string, options: FadeOptions = {}): void {
    const { node } = this.target;
    const destination = path === undefined ? node.chart.start : destinationOf(node, 'start', 'state', path);
    const fade = fadeOf('start', options);
    this.editor.editNode(this.target, ids, 'start', (context) => node.jump(context, 0, destination, fade));
  }

  /** Goes to the rest pose, until a `start` or a `travel`. */
  stop(ids: Ids, options: FadeOptions = {}): void {
    const fade = fadeOf('stop', options);
    this.editor.editNode(this.target, ids, 'stop', (context) => this.target.node.jump(context, 0, -1, fade));
  }

  /** Takes now the transition that is waiting for a fade or a state to end, if there is one. */
  next(ids: Ids): void;
  next(ids: Ids, ...surplus: unknown[]): void {
    checkNoSurplus('next', surplus, 'It takes only ids. To choose a state, use travel().');
    const slots = this.editor.ids.slotsOf(ids, 'next');
    this.editor.editAfterTransitions(slots, (context) =>
      this.target.node.skipWait(context, 0, context.rootPlayback),
    );
  }

  /** The current state's path; during a fade, the new state's. Null if stopped, ended, or in a state that is not current. */
  state(id: number): string | null;
  /** The same for each of a list of ids. */
  state(ids: ArrayLike<number>): (string | null)[];
  state(ids: Ids): string | null | (string | null)[] {
    const slots = this.editor.ids.slotsOf(ids, 'state');
    return typeof ids === 'number' ? this.pathOf(slots[0]) : Array.from(slots, (slot) => this.pathOf(slot));
  }

  /** Whether a `travel` has yet to enter its goal. */
  isTravelling(id: number): boolean {
    return this.target.node.isTravelling(this.editor.view(this.editor.ids.slotOf(id, 'isTravelling')), 0);
  }

  private pathOf(slot: number): string | null {
    const context = this.editor.view(slot);
    return isCurrent(this.target, context.state) ? this.target.node.path(context, 0) : null;
  }
}

/** A `transition` node, for every character of a crowd. */
export class Transition {
  /** @internal */
  constructor(
    private readonly editor: StateEditor,
    private readonly target: Addressed<MachineNode>,
  ) {}

  /** Fades to an input. Selecting the current input changes nothing. */
  select(ids: Ids, input: string): void;
  select(ids: Ids, input: string, ...surplus: unknown[]): void {
    checkNoSurplus('select', surplus, "The graph's transition node gives the fade.");
    const destination = destinationOf(this.target.node, 'select', 'input', input);
    this.editor.editNode(this.target, ids, 'select', (context) =>
      this.target.node.travel(context, 0, destination),
    );
  }

  selected(id: number): string {
    const { node } = this.target;
    return node.chart.names[node.current(this.editor.view(this.editor.ids.slotOf(id, 'selected')), 0)];
  }
}
