import type { ClipEnd } from '../../graph/runtime/clip-end-promises.js';
import type { GraphProgram } from '../../graph/runtime/program.js';
import type { PlayedClips } from '../clips/played-clips.js';
import { machineSubject, rootSubject, shotSubject } from './end-subjects.js';
import { GraphEnds } from './graph-ends.js';
import type { HandleParts } from './handle-parts.js';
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

export interface GraphHandles extends NamedHandles {
  readonly mainMachine: StateMachine | undefined;
  readonly ends: GraphEnds;
  /** `crowd.finished`. */
  finished(id: number): Promise<ClipEnd>;
}

function wrap<Shared, Target, Handle>(
  shared: Shared,
  targets: ReadonlyMap<string, Target>,
  Class: new (shared: Shared, target: Target) => Handle,
): Map<string, Handle> {
  return new Map(Array.from(targets, ([name, target]) => [name, new Class(shared, target)]));
}

export function createHandles(
  editor: StateEditor,
  program: GraphProgram,
  playedClips: PlayedClips,
): GraphHandles {
  const ends = new GraphEnds(editor, program.root);
  const parts = { editor, program, playedClips, ends };
  return {
    parameter: wrap(
      parts,
      new Map([...program.parameters].filter(([, { isBuiltIn }]) => !isBuiltIn)),
      Parameter,
    ),
    oneShot: wrap(parts, program.named.oneShot, OneShot),
    transition: wrap(parts, program.named.transition, Transition),
    timeSeek: wrap(editor, program.named.timeSeek, TimeSeek),
    stateMachine: wrap(parts, program.named.stateMachine, StateMachine),
    mainMachine: program.mainMachine && new StateMachine(parts, program.mainMachine),
    ends,
    finished: finishedOf(parts),
  };
}

/** Waits for the one-shot that was fired last if it is not over, or else for the main machine, or else for the root. */
function finishedOf({ editor, program, ends }: HandleParts): GraphHandles['finished'] {
  const { named, mainMachine, lastFiredAt } = program;
  const shots = new Map([...named.oneShot.values()].map((shot) => [shot.key, shotSubject(program, shot)]));
  const machine =
    mainMachine ?? [...named.transition.values()].find(({ enclosingStates }) => enclosingStates.length === 0);
  const main = machine ? machineSubject(program, machine) : rootSubject(program);
  return (id) => {
    const slot = editor.ids.slotOf(id, 'finished');
    const context = editor.view(slot);
    const shot = lastFiredAt < 0 ? undefined : shots.get(context.state[lastFiredAt]);
    const isUnderWay = shot && (shot.goal(context) !== null || shot.playing(context));
    return ends.promiseFor(slot, isUnderWay ? shot : main);
  };
}
