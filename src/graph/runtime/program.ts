import type { Graph } from '../graph.js';
import type { MachineNode } from '../nodes/machine-node.js';
import type { Node } from '../nodes/node.js';
import type { OneShotNode } from '../nodes/one-shot-node.js';
import type { ParameterTable } from '../parameters.js';
import type { StateLayout } from './state-layout.js';

/** A node that commands can reach. */
export interface Addressed<T extends Node> {
  readonly node: T;
  /** For each `ChoiceNode` above the node: the offset of its current input, and the input that leads here. */
  readonly enclosingStates: readonly (readonly [at: number, input: number])[];
}

/** Whether the node is part of the current state of every machine above it. */
export function isCurrent({ enclosingStates }: Addressed<Node>, state: Float64Array): boolean {
  return enclosingStates.every(([at, input]) => state[at] === input);
}

/** A graph compiled for one crowd. A crowd without a graph runs the program of `compilePlayer`. */
export interface Program {
  readonly root: Node;
  /** Doubles in a character's head, parameters and node states. */
  readonly stateSize: number;
  readonly layout: StateLayout;
  readonly parameters: ParameterTable;
  /** The offsets in the state of the trigger parameters. */
  readonly triggers: readonly number[];
  /** By mask id: a weight per joint, then per morph. */
  readonly masks: readonly Float32Array[];
  readonly hasAdditive: boolean;
  /** The source graph, without its ids and editor layout. */
  readonly graph?: Graph;
  /** The text by which snapshots recognise the graph, or '' without one. */
  readonly identity: string;
  /** The names that 'entered' and 'left' events can have. */
  readonly stateNames: readonly string[];
}

/** The program of a graph, with the nodes that commands can reach. */
export interface GraphProgram extends Program {
  readonly mainMachine: Addressed<MachineNode> | undefined;
  /** By the node's type, then by its name. */
  readonly named: {
    readonly stateMachine: Map<string, Addressed<MachineNode>>;
    readonly transition: Map<string, Addressed<MachineNode>>;
    readonly oneShot: Map<string, Addressed<OneShotNode>>;
    readonly timeSeek: Map<string, Addressed<Node>>;
  };
}
