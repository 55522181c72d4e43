// Names for the numbers in a character's state. Snapshots store the names, so the offsets are free to change.
import { GRAPH_LIMITS } from '../limits.js';
import type { Node } from '../nodes/node.js';
import { HEAD } from './character-state.js';

/** One number. Its name, and the names of its choices, are stored in snapshots and must not change. */
export interface StateField {
  readonly name: string;
  /** Its offset in the state. */
  readonly at: number;
  /** Whether it changes with time, between two evaluations of the graph. */
  readonly moves?: boolean;
  /** What 0, 1, 2 and so on stand for. */
  readonly choices?: readonly (string | StateGroup)[];
  readonly range?: readonly [min: number, max: number];
  /**
   * - 'current': which of the part's inputs plays.
   * - 'goal': where a travel leads.
   * - 'fade': the owner of the blocks that hold the part's fading inputs.
   * - 'clip': a clip request.
   */
  readonly role?: 'current' | 'goal' | 'fade' | 'clip';
}

/** The state of one thing, such as a parameter, a clip's clock or a state machine. */
export interface StatePart {
  readonly kind:
    | 'character'
    | 'parameter'
    | 'clock'
    | 'smoothing'
    | 'variety'
    // What a node's random numbers have been so far.
    | 'random'
    // What a character has been told to do, and has yet to.
    | 'commands'
    | 'stateMachine'
    | 'transition'
    // A node that chooses its own input: a discrete blend space, or a random choice.
    | 'discrete'
    | 'oneShot'
    | 'player';
  /** Of the parameter, the clip or the node; '' if it has none. */
  readonly name: string;
  /** The id of the graph node. */
  readonly id?: string;
  /** From the top node of its group to the part's own node, such as `.base.points[1]`. */
  readonly path?: string;
  readonly fields: readonly StateField[];
  readonly inputs?: readonly StateGroup[];
}

/** Parts that start, fade out and are dropped together: the root, a state, a discrete point or a shot. */
export interface StateGroup {
  readonly index: number;
  /** Tells the group from the other inputs of its part. */
  readonly name: string;
  /** The id of the group's top node. */
  readonly id?: string;
  /** The name in events of the state that the group is, or lies in. */
  readonly statePath: string;
  /**
   * - 'kept': it has state while another input is current.
   * - 'current': it has state only while it is current.
   * - 'queued': it has state only in blocks.
   */
  readonly lifetime: 'kept' | 'current' | 'queued';
  readonly parts: StatePart[];
  /** Resets the group, and says where its state lies. A queued group has no node. */
  node?: Node;
}

export const FLAG = ['no', 'yes'];
export const SIGNED_RANGE = [-GRAPH_LIMITS.number, GRAPH_LIMITS.number] as const;

export class StateLayout {
  /** The first is the root. */
  readonly groups: StateGroup[] = [];

  addGroup({ name, id, statePath, lifetime, node }: Omit<StateGroup, 'index' | 'parts'>): StateGroup {
    const added = { index: this.groups.length, name, id, statePath, lifetime, parts: [], node };
    this.groups.push(added);
    return added;
  }

  addRoot(): StateGroup {
    return this.addGroup({ name: '', statePath: '', lifetime: 'kept' });
  }
}

export function fieldWithRole(part: StatePart, role: StateField['role']): StateField | undefined {
  return part.fields.find((field) => field.role === role);
}

/** What every character has, with or without a graph. */
export function characterPart(): StatePart {
  const fields: StateField[] = [
    { name: 'speed', at: HEAD.speed, range: SIGNED_RANGE },
    { name: 'isActive', at: HEAD.activity, choices: [...FLAG, 'no, and held', 'yes, but held'] },
    { name: 'seed', at: HEAD.seed, range: [0, 2 ** 32] },
  ];
  return { kind: 'character', name: '', fields };
}
