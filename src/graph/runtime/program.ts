import type { Graph } from '../graph.js';
import type { MachineNode } from '../nodes/machine-node.js';
import type { Node } from '../nodes/node.js';
import type { OneShotNode } from '../nodes/one-shot-node.js';
import type { RootNode } from '../nodes/root-node.js';
import type { ParameterTable } from '../parameters.js';
import type { EvaluationContext } from './evaluation-context.js';
import type { RandomSequence } from './random-sequence.js';
import type { StateLayout } from './state-layout.js';
import type { Triggers } from './triggers.js';

/** A node that commands can reach. */
export interface Addressed<T extends Node> {
  readonly node: T;
  /** For each `ChoiceNode` above the node: the offset of its current input, and the input that leads here. */
  readonly enclosingStates: readonly (readonly [at: number, input: number])[];
}

/** A machine or a one-shot: a node whose commands can be delayed. */
export interface CommandTarget<T extends Node> extends Addressed<T> {
  /** Stands for the node in a character's state. It is the index of one of its `StateGroup`s, which snapshots can match. */
  readonly key: number;
  readonly random: RandomSequence;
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
  /** Doubles that each stored state has room for from the start. Without it, a row has only the room that it needs. */
  readonly usualRowSize?: number;
  readonly layout: StateLayout;
  readonly parameters: ParameterTable;
  readonly triggers?: Triggers;
  /** By mask id: a weight per joint, then per morph or curve. */
  readonly masks: readonly Float32Array[];
  readonly hasAdditive: boolean;
  /** The source graph, without its ids and editor layout. */
  readonly graph?: Graph;
  /** The text by which snapshots recognise the graph, or '' without one. */
  readonly identity: string;
  /** The names that 'entered' and 'left' events can have. */
  readonly stateNames: readonly string[];
  /** The offsets of the numbers that record a character's random draws. A new seed sets them to 0. */
  readonly randomState: readonly number[];
  /** Visits the index of each clip request from a command that a character plays, fades out or has queued. */
  forEachRequest(context: EvaluationContext, visit: (request: number) => void): void;
}

/** The program of a graph, with the nodes that commands can reach. */
export interface GraphProgram extends Program {
  readonly root: RootNode;
  /** The offset of the key of the one-shot that a character last fired, or -1 if the graph has no one-shot. */
  readonly lastFiredAt: number;
  /** By a trigger's name: what its random delays are drawn from. */
  readonly triggerRandom: ReadonlyMap<string, RandomSequence>;
  readonly mainMachine: CommandTarget<MachineNode> | undefined;
  /** By the node's type, then by its name. */
  readonly named: {
    readonly stateMachine: Map<string, CommandTarget<MachineNode>>;
    readonly transition: Map<string, CommandTarget<MachineNode>>;
    readonly oneShot: Map<string, CommandTarget<OneShotNode>>;
    readonly timeSeek: Map<string, Addressed<Node>>;
  };
}
