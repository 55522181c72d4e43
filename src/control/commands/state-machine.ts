import { checkOptions } from '../../common/check.js';
import type { Ids } from '../../common/ids.js';
import { unknownName } from '../../common/suggest.js';
import type { Fade } from '../../graph/nodes/fade-curve.js';
import type { MachineNode } from '../../graph/nodes/machine-node.js';
import type { ClipEnd } from '../../graph/runtime/clip-end-promises.js';
import { HEAD } from '../../graph/runtime/character-state.js';
import type { StateHolder } from '../../graph/runtime/evaluation-context.js';
import { isCurrent, type CommandTarget, type GraphProgram } from '../../graph/runtime/program.js';
import { checkNoSurplus } from './check-no-surplus.js';
import { checkSeconds } from './checks.js';
import { DELAY_OPTIONS, Delays, optionsAmong, type CommandDelayOptions } from './delay-options.js';
import { machineSubject } from './end-subjects.js';
import type { EndSubject } from './graph-ends.js';
import type { HandleParts } from './handle-parts.js';
import { curveIndex, FADE_OPTIONS, type FadeOptions } from './play-options.js';
import type { StateEditor } from './state-editor.js';

type Machine = CommandTarget<MachineNode>;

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

/** After a command to the main machine, `crowd.finished` waits for that machine and not for an earlier shot. */
function forgetLastFired(
  { mainMachine, lastFiredAt }: GraphProgram,
  target: Machine,
  { state }: StateHolder,
  head = 0,
): void {
  if (target === mainMachine && lastFiredAt >= 0) state[head + lastFiredAt] = 0;
}

/** `travel` and `select`. */
function travel(
  { editor, program }: HandleParts,
  target: Machine,
  operation: string,
  ids: Ids,
  destination: number,
  options: CommandDelayOptions,
): void {
  const { node, random } = target;
  const { delayed } = program.root;
  const slots = editor.ids.slotsOf(ids, operation);
  const delays = new Delays(operation, options, slots.length);
  const { evaluator, scheduler } = editor;
  for (let index = 0; index < slots.length; index++) {
    const slot = slots[index];
    const isDelayed = delays.has(index);
    if (
      !isDelayed &&
      target.enclosingStates.length === 0 &&
      evaluator.read(slot, HEAD.length) === program.stateSize
    ) {
      // No delayed command is waiting, and a goal does not depend on time. So the state need not be loaded.
      const stored = { state: evaluator.states.numbers };
      forgetLastFired(program, target, stored, evaluator.states.start(slot));
      node.travel(stored, evaluator.states.start(slot), destination);
      scheduler.reweigher?.forgetRoute(slot);
      scheduler.dirty.add(slot);
      continue;
    }
    editor.editSlots(target, [slot], (context) => {
      forgetLastFired(program, target, context);
      if (!node.mayTravel(context, 0, destination)) return;
      if (!delayed.makeWayFor(context, target, destination, isDelayed)) return;
      if (isDelayed)
        delayed.addTravel(context, target, destination, delays.draw(index, random, context.state));
      else node.travel(context, 0, destination);
    });
  }
}

/** A state machine, for every character of a crowd. A state in a nested machine has a path such as `combat/block`. */
export class StateMachine {
  private readonly editor: StateEditor;
  private readonly subject: EndSubject;

  /** @internal */
  constructor(
    private readonly parts: HandleParts,
    private readonly target: Machine,
  ) {
    this.editor = parts.editor;
    this.subject = machineSubject(parts.program, target);
  }

  /** The paths of all its states, nested ones included. */
  get states(): string[] {
    return [...this.target.node.destinationByPath.keys()];
  }

  /**
   * Goes to a state along the cheapest path of transitions, whatever their conditions, or straight there if
   * there is no path. The latest request wins. Asking for the current state changes nothing, except to
   * cancel a travel that is under way. No travel leaves a final state, or replaces a travel to one.
   *
   * @example machine.travel(ids, 'charge', { randomDelay: 0.6 });
   */
  travel(ids: Ids, path: string, options?: CommandDelayOptions): void;
  travel(ids: Ids, path: string, ...last: unknown[]): void {
    const remedy =
      "Its options are delays. The graph's transitions give the fades. To choose one, use start().";
    const options = optionsAmong('travel', last, DELAY_OPTIONS, remedy);
    const destination = destinationOf(this.target.node, 'travel', 'state', path);
    travel(this.parts, this.target, 'travel', ids, destination, options);
  }

  /** Starts a state afresh, without a transition. Default: the start state, with no fade. */
  start(ids: Ids, path?: string, options: FadeOptions = {}): void {
    const { node } = this.target;
    const destination = path === undefined ? node.chart.start : destinationOf(node, 'start', 'state', path);
    this.jump('start', ids, destination, options);
  }

  /** Goes to the rest pose, until a `start` or a `travel`. */
  stop(ids: Ids, options: FadeOptions = {}): void {
    this.jump('stop', ids, -1, options);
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

  /** Whether a `travel` has yet to enter its goal. That includes the time of its delay. */
  isTravelling(id: number): boolean {
    const { target } = this;
    const context = this.editor.view(this.editor.ids.slotOf(id, 'isTravelling'));
    const { delayed } = this.parts.program.root;
    return target.node.goalPath(context, 0) !== null || delayed.destination(context, target) >= 0;
  }

  /**
   * Resolves when the current state ends, or after a `travel`, when the state that it leads to ends. A state that
   * loops ends only with an 'atEnd' transition. It is 'interrupted' if the state is left earlier, or never reached.
   */
  finished(id: number): Promise<ClipEnd> {
    return this.parts.ends.promiseFor(this.editor.ids.slotOf(id, 'finished'), this.subject);
  }

  private jump(operation: string, ids: Ids, destination: number, options: FadeOptions): void {
    const { target } = this;
    const { program } = this.parts;
    const fade = fadeOf(operation, options);
    this.editor.editNode(target, ids, operation, (context) => {
      target.node.jump(context, 0, destination, fade);
      program.root.delayed.cancel(context, target);
      forgetLastFired(program, target, context);
    });
  }

  private pathOf(slot: number): string | null {
    const context = this.editor.view(slot);
    return isCurrent(this.target, context.state) ? this.target.node.path(context, 0) : null;
  }
}

/** A `transition` node, for every character of a crowd. */
export class Transition {
  private readonly editor: StateEditor;
  private readonly subject: EndSubject;

  /** @internal */
  constructor(
    private readonly parts: HandleParts,
    private readonly target: Machine,
  ) {
    this.editor = parts.editor;
    this.subject = machineSubject(parts.program, target);
  }

  /** Fades to an input. Selecting the current input changes nothing. */
  select(ids: Ids, input: string, options?: CommandDelayOptions): void;
  select(ids: Ids, input: string, ...last: unknown[]): void {
    const remedy = "Its options are delays. The graph's transition node gives the fade.";
    const options = optionsAmong('select', last, DELAY_OPTIONS, remedy);
    const destination = destinationOf(this.target.node, 'select', 'input', input);
    travel(this.parts, this.target, 'select', ids, destination, options);
  }

  /** Resolves when the selected input ends. See `StateMachine.finished`. */
  finished(id: number): Promise<ClipEnd> {
    return this.parts.ends.promiseFor(this.editor.ids.slotOf(id, 'finished'), this.subject);
  }

  selected(id: number): string {
    const { node } = this.target;
    return node.chart.names[node.current(this.editor.view(this.editor.ids.slotOf(id, 'selected')), 0)];
  }
}
