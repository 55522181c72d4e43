// Allocates the numbers that record a character's random draws. They must outlast their nodes' own state, which is
// reset and shared between states, so they lie before all nodes.
import type { VarietyOptions } from '../graph.js';
import type { NodeAt } from '../node-inputs.js';
import { RandomSequence } from '../runtime/random-sequence.js';
import { randomOf } from '../runtime/random.js';
import type { StateField, StateGroup } from '../runtime/state-layout.js';
import type { StateAllocator } from './state-allocator.js';

/** The kinds of node that always draw: for a choice, or for the random delays of their commands. */
const DRAWING_TYPES = ['randomChoice', 'stateMachine', 'transition', 'oneShot'];

export function hasVariety({ randomStart = false, speedSpread = 0 }: VarietyOptions): boolean {
  return randomStart || speedSpread > 0;
}

function hashOf(text: string): number {
  let hash = 0;
  for (let i = 0; i < text.length; i++) hash = randomOf(hash + text.charCodeAt(i)) * 2 ** 32;
  return hash;
}

interface NodeEntry {
  readonly sequence: RandomSequence;
  readonly fields: StateField[];
  readonly lastChoiceAt: number;
}

export class RandomState {
  readonly offsets: number[] = [];
  private readonly byPath = new Map<string, NodeEntry>();

  /** @param nodes All the graph's nodes, the root first. */
  constructor(
    private readonly state: StateAllocator,
    nodes: readonly NodeAt[],
  ) {
    for (const { node, path } of nodes) {
      if (!DRAWING_TYPES.includes(node.type) && !hasVariety(node as VarietyOptions)) continue;
      // The root's path differs between a node and its stored graph, which must draw the same numbers.
      const entry = this.addSequence(path.slice(nodes[0].path.length), node.id);
      this.byPath.set(path, { ...entry, lastChoiceAt: node.type === 'randomChoice' ? this.reserve() : -1 });
    }
  }

  /** Call before any node has state. */
  addTrigger(name: string): RandomSequence {
    return this.addSequence(`trigger ${name}`).sequence;
  }

  sequenceOf(path: string): RandomSequence {
    return (this.byPath.get(path) as NodeEntry).sequence;
  }

  /** Names the last choice of a `randomChoice`, and returns its offset. */
  addLastChoice(path: string, choices: readonly StateGroup[]): number {
    const { fields, lastChoiceAt } = this.byPath.get(path) as NodeEntry;
    fields.push({ name: 'lastChoice', at: lastChoiceAt, choices: ['none', ...choices] });
    return lastChoiceAt;
  }

  /** @param name Salts the numbers, and finds their count in a snapshot. */
  private addSequence(name: string, id?: string): Omit<NodeEntry, 'lastChoiceAt'> {
    const countAt = this.reserve();
    const fields: StateField[] = [{ name: 'draws', at: countAt, range: [0, 2 ** 32] }];
    this.state.root.parts.push({ kind: 'random', name, id, fields });
    return { sequence: new RandomSequence(countAt, hashOf(name)), fields };
  }

  private reserve(): number {
    const at = this.state.reserve(1);
    this.offsets.push(at);
    return at;
  }
}
