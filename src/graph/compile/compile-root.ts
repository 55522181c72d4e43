// Adds the node above a graph's top node, and names the state that it keeps for commands.
import { commandFields, DelayedCommands } from '../nodes/delayed-commands.js';
import type { MachineNode } from '../nodes/machine-node.js';
import type { Node } from '../nodes/node.js';
import { OneShotNode } from '../nodes/one-shot-node.js';
import { RootNode } from '../nodes/root-node.js';
import type { ParameterInfo } from '../parameters.js';
import type { CommandTarget, GraphProgram } from '../runtime/program.js';
import type { StateAllocator } from './state-allocator.js';

/** Call when all other nodes have their state. */
export function compileRoot(
  top: Node,
  targets: readonly CommandTarget<MachineNode | OneShotNode>[],
  triggers: readonly ParameterInfo[],
  state: StateAllocator,
): Pick<GraphProgram, 'root' | 'lastFiredAt'> {
  const { layout } = state;
  const lastFiredAt = targets.some(({ node }) => node instanceof OneShotNode) ? state.reserve(1) : -1;
  const delayed = layout.addGroup({ name: 'delayed', statePath: '', lifetime: 'queued' });
  delayed.parts.push({ kind: 'commands', name: '', fields: commandFields(layout.groups, triggers) });
  const fields = lastFiredAt < 0 ? [] : [{ name: 'lastFired', at: lastFiredAt, choices: layout.groups }];
  state.root.parts.push({ kind: 'commands', name: '', fields, inputs: [delayed] });
  return { root: new RootNode(top, new DelayedCommands(targets, triggers)), lastFiredAt };
}
