import { cached } from '../../common/cached.js';
import { PhalanxError } from '../../common/errors.js';
import { unknownName } from '../../common/suggest.js';
import type { Program } from '../../graph/runtime/program.js';
import type { GraphCode } from '../controller-code.js';
import type { OneShot } from './one-shot.js';
import type { Parameter } from './parameter.js';
import type { StateEditor } from './state-editor.js';
import type { StateMachine, Transition } from './state-machine.js';
import type { TimeSeek } from './time-seek.js';

/** The class of one kind of handle. */
type HandleClass<Target, Handle> = new (editor: StateEditor, target: Target) => Handle;

/** Finds the parts of a crowd's graph by name, and keeps one handle for each. */
export class GraphHandles {
  private readonly handles = new Map<unknown, unknown>();

  /** @param code Undefined for a crowd without a graph, in which no name is ever found. */
  constructor(
    private readonly editor: StateEditor,
    private readonly program: Program,
    private readonly code: GraphCode | undefined,
  ) {}

  parameter(name: string): Parameter {
    return this.handle(this.find('parameter', this.program.parameters, name), this.code!.Parameter);
  }

  oneShot(name: string): OneShot {
    return this.handle(this.find('oneShot', this.program.oneShots, name), this.code!.OneShot);
  }

  transition(name: string): Transition {
    return this.handle(this.find('transition', this.program.transitions, name), this.code!.Transition);
  }

  timeSeek(name: string): TimeSeek {
    return this.handle(this.find('timeSeek', this.program.timeSeeks, name), this.code!.TimeSeek);
  }

  stateMachine(name: string | undefined): StateMachine {
    if (name === undefined) return this.mainMachine('stateMachine');
    return this.handle(this.find('stateMachine', this.program.machines, name), this.code!.StateMachine);
  }

  mainMachine(operation: string): StateMachine {
    this.editor.ids.checkLive(operation);
    const { mainMachine, graph } = this.program;
    if (mainMachine) return this.handle(mainMachine, this.code!.StateMachine);
    const remedy = graph ? 'Add one to its graph.' : 'Give createCrowd a graph, or use play().';
    throw new PhalanxError('invalid-state', `${operation}: this crowd has no state machine. ${remedy}`);
  }

  private find<Target>(kind: string, targets: ReadonlyMap<string, Target>, name: string): Target {
    this.editor.ids.checkLive(kind);
    const target = targets.get(name);
    if (target === undefined) throw unknownName(kind, kind, name, "the crowd's graph", [...targets.keys()]);
    return target;
  }

  private handle<Target, Handle>(target: Target, Class: HandleClass<Target, Handle>): Handle {
    return cached(this.handles, target, () => new Class(this.editor, target)) as Handle;
  }
}
