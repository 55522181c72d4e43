import type { Graph, GraphNode, ParameterDeclarations } from './graph.js';
import { graphError, pathTo, unknownInGraph } from './graph-error.js';
import { GROUND_SPEED, groundSpeedConditions } from './ground-speed.js';
import type { NodeAt } from './node-inputs.js';

export type ParameterKind = 'number' | 'boolean' | 'trigger';

export interface ParameterInfo {
  readonly name: string;
  readonly kind: ParameterKind;
  readonly initial: number;
  /** Its index among the graph's parameters. */
  readonly index: number;
  /** True if the crowd sets it, and the user has no handle for it. */
  readonly isBuiltIn?: boolean;
}

export type ParameterTable = ReadonlyMap<string, ParameterInfo>;

function amountsOf(node: GraphNode): readonly unknown[] {
  if (node.type === 'blendSpace2D') return node.parameters;
  if (node.type === 'blendSpace1D') return [node.parameter];
  if (node.type === 'timeScale') return [node.scale];
  return 'amount' in node ? [node.amount] : [];
}

/** The declared parameters. Unless the stored graph has a `parameters` list, a node's use of a name declares it too. */
export function collectParameters(graph: Graph, nodes: readonly NodeAt[]): ParameterTable {
  const table = new Map<string, ParameterInfo>();
  const add = (name: string, kind: ParameterKind, initial: number): ParameterInfo => {
    const info = table.get(name) ?? { name, kind, initial, index: table.size };
    table.set(name, info);
    return info;
  };
  const declare = (path: string, declarations: ParameterDeclarations = {}): void => {
    for (const [name, value] of Object.entries(declarations)) {
      const kind = value === 'trigger' ? value : (typeof value as ParameterKind);
      const initial = value === 'trigger' ? 0 : Number(value);
      const info = add(name, kind, initial);
      if (info.kind !== kind || info.initial !== initial)
        throw graphError(pathTo(`${path}.parameters`, name), 'it is declared elsewhere with another value.');
    }
  };
  const use = (path: string, name: string, kind: ParameterKind, initial: number): void => {
    if (graph.parameters && !table.has(name))
      throw unknownInGraph(path, 'parameter', name, [...table.keys()]);
    const info = add(name, kind, initial);
    if ((info.kind === 'trigger') !== (kind === 'trigger'))
      throw graphError(path, `"${name}" is a ${info.kind} elsewhere, and here it must be a ${kind}.`);
  };

  declare('graph', graph.parameters);
  for (const { node, path } of nodes) if (node.type === 'stateMachine') declare(path, node.parameters);
  for (const { node, path } of nodes) {
    for (const amount of amountsOf(node))
      if (typeof amount === 'string') use(path, amount, 'number', node.type === 'timeScale' ? 1 : 0);
    if (node.type !== 'stateMachine') continue;
    node.transitions?.forEach(({ trigger }, i) => {
      if (trigger !== undefined) use(`${path}.transitions[${i}].trigger`, trigger, 'trigger', 0);
    });
  }
  if (groundSpeedConditions(nodes).length === 0) return table;
  if (table.has(GROUND_SPEED))
    throw graphError(
      'graph',
      `a condition calls ${GROUND_SPEED}, so no parameter can have that name. Rename it.`,
    );
  return table.set(GROUND_SPEED, { ...add(GROUND_SPEED, 'number', 0), isBuiltIn: true });
}
