import type { Graph } from '../graph/graph.js';
import type { ParameterTable } from '../graph/parameters.js';
import type { MachineNode } from './nodes/machine-node.js';
import type { Node } from './nodes/node.js';
import type { OneShotNode } from './nodes/one-shot-node.js';
import type { StateLayout } from './state-layout.js';

/** A node that commands can reach. */
export interface Addressed<T extends Node> {
  readonly node: T;
  /** For each choice above it: where its current input is stored, and which one leads here. */
  readonly guards: readonly (readonly [at: number, input: number])[];
}

/** A graph compiled for one crowd. */
export interface Program {
  readonly root: Node;
  /** Doubles in a character's head, parameters and node states. */
  readonly stateSize: number;
  readonly parameters: ParameterTable;
  readonly hasAdditive: boolean;
  readonly layout: StateLayout;
  /** Without ids and layout. The player has none. */
  readonly graph?: Graph;
  /** The text by which snapshots know the graph; '' for the player. */
  readonly identity: string;
  /** What 'entered' and 'left' events can be named. */
  readonly stateNames: readonly string[];
  readonly mainMachine?: Addressed<MachineNode>;
  readonly machines: ReadonlyMap<string, Addressed<MachineNode>>;
  readonly transitions: ReadonlyMap<string, Addressed<MachineNode>>;
  readonly oneShots: ReadonlyMap<string, Addressed<OneShotNode>>;
  readonly timeSeeks: ReadonlyMap<string, Addressed<Node>>;
}
