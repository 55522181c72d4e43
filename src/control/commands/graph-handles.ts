import type { Program } from '../../graph/runtime/program.js';
import { OneShot } from './one-shot.js';
import { Parameter } from './parameter.js';
import type { StateEditor } from './state-editor.js';
import { StateMachine, Transition } from './state-machine.js';
import { TimeSeek } from './time-seek.js';

/** The handles of a crowd's graph, by kind and then by name. */
export interface GraphHandles {
  readonly parameter: ReadonlyMap<string, Parameter>;
  readonly oneShot: ReadonlyMap<string, OneShot>;
  readonly transition: ReadonlyMap<string, Transition>;
  readonly timeSeek: ReadonlyMap<string, TimeSeek>;
  readonly stateMachine: ReadonlyMap<string, StateMachine>;
  readonly mainMachine: StateMachine | undefined;
}

export function createHandles(editor: StateEditor, program: Program): GraphHandles {
  const wrap = <Target, Handle>(
    targets: ReadonlyMap<string, Target>,
    Class: new (editor: StateEditor, target: Target) => Handle,
  ): Map<string, Handle> =>
    new Map(Array.from(targets, ([name, target]) => [name, new Class(editor, target)]));
  return {
    parameter: wrap(program.parameters, Parameter),
    oneShot: wrap(program.oneShots, OneShot),
    transition: wrap(program.transitions, Transition),
    timeSeek: wrap(program.timeSeeks, TimeSeek),
    stateMachine: wrap(program.machines, StateMachine),
    mainMachine: program.mainMachine && new StateMachine(editor, program.mainMachine),
  };
}
