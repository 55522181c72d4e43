// Gives a graph's nodes their offsets in a character's state, and names the numbers there for snapshots.
import type * as graph from '../graph.js';
import type { NodeAt } from '../node-inputs.js';
import { Amount, SMOOTHING_STATE, smoothingFields } from '../nodes/amount.js';
import { CLIP_STATE, clipStateFields } from '../nodes/clip-node.js';
import type { ParameterInfo, ParameterTable } from '../parameters.js';
import { HEAD } from '../runtime/character-state.js';
import {
  characterPart,
  FLAG,
  SIGNED_RANGE,
  StateLayout,
  type StateGroup,
  type StatePart,
} from '../runtime/state-layout.js';

/** The node that is being compiled, the group in which its state is listed, and the path of that group's top node. */
export interface StateScope extends NodeAt {
  readonly stateGroup: StateGroup;
  readonly topPath: string;
}

/** In the order of `TRIGGER`. */
const TRIGGER_CHOICES = ['clear', 'fired', 'lapsing'];

function parameterPart({ name, kind, index }: ParameterInfo): StatePart {
  const at = HEAD.size + index;
  const fields = {
    number: { name: 'value', at, range: SIGNED_RANGE },
    boolean: { name: 'value', at, choices: FLAG },
    trigger: { name: 'trigger', at, choices: TRIGGER_CHOICES, moves: true },
  };
  return { kind: 'parameter', name, fields: [fields[kind]] };
}

export class StateAllocator {
  /** Doubles so far: the next node's state goes here. */
  size: number;
  readonly layout = new StateLayout();
  readonly root = this.layout.addRoot();

  constructor(private readonly parameters: ParameterTable) {
    this.size = HEAD.size + parameters.size;
    this.root.parts.push(characterPart(), ...Array.from(parameters.values(), parameterPart));
  }

  /** Returns the offset of `size` more doubles. Name them with `addPart`. */
  reserve(size: number): number {
    return (this.size += size) - size;
  }

  /** Runs builders whose nodes never have state at the same time, so that they share one range of the state. */
  overlap(builders: readonly (() => void)[]): void {
    const start = this.size;
    let end = start;
    for (const build of builders) {
      this.size = start;
      build();
      end = Math.max(end, this.size);
    }
    this.size = end;
  }

  addPart({ node, path, stateGroup, topPath }: StateScope, part: Omit<StatePart, 'id' | 'path'>): void {
    stateGroup.parts.push({ ...part, id: node.id, path: path.slice(topPath.length) });
  }

  /** Returns the offset of a clip's own clock. */
  clock(scope: StateScope, name: string): number {
    const at = this.reserve(CLIP_STATE.size);
    this.addPart(scope, { kind: 'clock', name, fields: clipStateFields(at) });
    return at;
  }

  /** An amount has state only if it is a parameter that is smoothed. */
  amount(scope: StateScope, amount: graph.Amount, smoothing = 0, range = 1): Amount {
    const parameter = typeof amount === 'string' ? HEAD.size + (this.parameters.get(amount)?.index ?? 0) : -1;
    const lag = parameter < 0 ? 0 : smoothing;
    const at = this.reserve(lag > 0 ? SMOOTHING_STATE.size : 0);
    if (lag > 0)
      this.addPart(scope, { kind: 'smoothing', name: String(amount), fields: smoothingFields(at) });
    return new Amount({ parameter, constant: parameter < 0 ? Number(amount) : 0, smoothing: lag, at, range });
  }
}
