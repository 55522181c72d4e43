import type { ClipBank } from '../control/clips/clip-bank.js';
import { Node } from '../graph/nodes/node.js';
import { HEAD } from '../graph/runtime/character-state.js';
import type { Easing } from '../graph/runtime/easing.js';
import type { EvaluationContext } from '../graph/runtime/evaluation-context.js';
import type { LinearWeight, Playback } from '../graph/runtime/playback.js';
import { ReusedList, UNSET_DOUBLE } from '../graph/runtime/reused.js';
import { CLIP_SET_SHIFT, GAIT_ROW, isAtRest, STRIDE_MASK } from './gait-row.js';
import { FIRES_EVENTS, HAS_SECOND, IS_PAUSED, PLAYS, WEIGHTS, type GaitState } from './gait-state.js';

/** A node that an evaluation has reached, with its weight on the feet. */
class PlayingNode implements LinearWeight {
  table = 0;
  weight = UNSET_DOUBLE;
  slope = UNSET_DOUBLE;
  easing: Easing | undefined = undefined;
  firesEvents = false;
  isPaused = false;
}

/** Seconds. Nodes are ranked by the weight that they will have this much later. */
const LOOK_AHEAD = 1;

/** Collects the `locomotion` nodes of one evaluation, and notes in the gait state which of them set the pace. */
export class PlayingNodes {
  private readonly nodes = new ReusedList(() => new PlayingNode());

  constructor(
    private readonly state: GaitState,
    private readonly bank: ClipBank,
  ) {}

  clear(): void {
    this.nodes.count = 0;
  }

  add(table: number, { weight, slope, firesEvents, rate }: Playback): LinearWeight {
    const node = this.nodes.add();
    node.table = table;
    node.weight = weight;
    node.slope = slope;
    node.easing = undefined;
    node.firesEvents = firesEvents;
    node.isPaused = rate === 0;
    return node;
  }

  commit({ slot, state: numbers, clipEvents }: EvaluationContext): void {
    const { state } = this;
    const { rows, mover } = state;
    const first = this.heaviest(undefined);
    const second = first && this.heaviest(first);
    const firesEvents = clipEvents === 'all' || (clipEvents === 'dominant' && this.firesEvents());
    const mode = PLAYS | (firesEvents ? FIRES_EVENTS : 0) | (second ? HAS_SECOND : 0);
    state.modes[slot] = first ? mode | (first.isPaused ? IS_PAUSED : 0) : 0;
    mover.steeringBySlot[slot] = first?.table ?? 0;
    if (mover.table.hasVelocity(slot) || !isAtRest(rows, slot)) mover.table.keepAwake(slot);
    if (first) this.storeWeights(slot, numbers[HEAD.evaluatedAt], first, second);
    state.onEvaluated?.(slot);
  }

  private storeWeights(
    slot: number,
    since: number,
    first: PlayingNode,
    second: PlayingNode | undefined,
  ): void {
    const { weights, rows } = this.state;
    const at = slot * WEIGHTS.size;
    weights[at + WEIGHTS.since] = since;
    weights[at + WEIGHTS.weight] = first.weight;
    weights[at + WEIGHTS.slope] = first.slope;
    weights[at + WEIGHTS.secondTable] = second?.table ?? 0;
    weights[at + WEIGHTS.secondWeight] = second?.weight ?? 0;
    weights[at + WEIGHTS.secondSlope] = second?.slope ?? 0;
    const word = slot * GAIT_ROW.words + GAIT_ROW.strides;
    const clipSet = this.bank.setIndexOf(slot);
    if (rows.u32[word] >>> CLIP_SET_SHIFT === clipSet) return;
    rows.u32[word] = (rows.u32[word] & STRIDE_MASK) | (clipSet << CLIP_SET_SHIFT);
    rows.touch(slot);
  }

  private firesEvents(): boolean {
    const { items, count } = this.nodes;
    for (let i = 0; i < count; i++) if (items[i].firesEvents) return true;
    return false;
  }

  /** Of the nodes with another table than `other`. A node that a mask keeps off the feet counts only if it is alone. */
  private heaviest(other: PlayingNode | undefined): PlayingNode | undefined {
    const { items, count } = this.nodes;
    let heaviest: PlayingNode | undefined;
    for (let i = 0; i < count; i++) {
      const node = items[i];
      if (other && (node.table === other.table || (node.weight === 0 && node.slope === 0))) continue;
      if (!heaviest || node.weight - heaviest.weight > (heaviest.slope - node.slope) * LOOK_AHEAD)
        heaviest = node;
    }
    return heaviest;
  }
}

/** Lies above the root of a graph that has `locomotion` nodes. */
export class PlayingNodesRoot extends Node {
  constructor(
    root: Node,
    private readonly playing: PlayingNodes,
  ) {
    super([root]);
    this.start = root.start;
    this.end = root.end;
  }

  evaluate(context: EvaluationContext, base: number, playback: Playback): void {
    this.playing.clear();
    this.inputs[0].evaluate(context, base, playback);
    if (!context.mode.isDry) this.playing.commit(context);
  }
}
