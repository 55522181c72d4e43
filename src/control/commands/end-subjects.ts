// What `finished` waits for, in each kind of node.
import type { MachineNode } from '../../graph/nodes/machine-node.js';
import type { OneShotNode } from '../../graph/nodes/one-shot-node.js';
import type { EvaluationContext } from '../../graph/runtime/evaluation-context.js';
import { isCurrent, type CommandTarget, type GraphProgram } from '../../graph/runtime/program.js';
import type { EndSubject } from './graph-ends.js';

/** The innermost state, after any travel. Its goal is a state's path. */
export function machineSubject({ root }: GraphProgram, target: CommandTarget<MachineNode>): EndSubject {
  const { node } = target;
  return {
    goal(context) {
      const delayed = root.delayed.destination(context, target);
      if (delayed >= 0) return node.destinations[delayed].path;
      return isCurrent(target, context.state) ? node.goalPath(context, 0) : null;
    },
    hasReached: (context, goal) => `${node.path(context, 0) ?? ''}/`.startsWith(`${goal}/`),
    playing: (context) => (isCurrent(target, context.state) ? node.innermost(context, 0) : undefined),
  };
}

/** The shot, after all delayed fires. */
export function shotSubject({ root }: GraphProgram, target: CommandTarget<OneShotNode>): EndSubject {
  const isShowing = (context: EvaluationContext): boolean =>
    isCurrent(target, context.state) && target.node.isShowing(context, 0);
  return {
    goal: (context) => (root.delayed.count(context, target) > 0 ? 'fired' : null),
    hasReached: isShowing,
    playing: (context) => (isShowing(context) ? target.node : undefined),
  };
}

/** The dominant clip of the whole graph. */
export function rootSubject({ root }: GraphProgram): EndSubject {
  return { goal: () => null, hasReached: () => true, playing: () => root };
}
