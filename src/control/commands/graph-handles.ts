import type { GraphProgram } from '../../graph/runtime/program.js';
import { OneShot } from './one-shot.js';
import { Parameter } from './parameter.js';
import type { StateEditor } from './state-editor.js';
import { StateMachine, Transition } from './state-machine.js';
import { TimeSeek } from './time-seek.js';

export interface HandleByKind {
  parameter: Parameter;
  oneShot: OneShot;
  transition: Transition;
  timeSeek: TimeSeek;
  stateMachine: StateMachine;
}

/** The handles of a crowd's graph, by kind and then by name. */
export type NamedHandles = { readonly [Kind in keyof HandleByKind]: ReadonlyMap<string, HandleByKind[Kind]> };
export type GraphHandles = NamedHandles & { readonly mainMachine: StateMachine | undefined };

export function createHandles(editor: StateEditor, program: GraphProgram): GraphHandles {
  const wrap = <Target, Handle>(
    targets: ReadonlyMap<string, Target>,
    Class: new (editor: StateEditor, target: Target) => Handle,
  ): Map<string, Handle> =>
    new Map(Array.from(targets, ([name, target]) => [name, new Class(editor, target)]));
  return {
    parameter: wrap(program.parameters, Parameter),
    oneShot: wrap(program.named.oneShot, OneShot),
    transition: wrap(program.named.transition, Transition),
    timeSeek: wrap(program.named.timeSeek, TimeSeek),
    stateMachine: wrap(program.named.stateMachine, StateMachine),
    mainMachine: program.mainMachine && new StateMachine(editor, program.mainMachine),
  };
}
