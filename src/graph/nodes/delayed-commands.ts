import type { ParameterInfo } from '../parameters.js';
import { BLOCK, DISCARDED, HEAD, QUEUED, TRIGGER } from '../runtime/character-state.js';
import { TIME_EPSILON, type EvaluationContext } from '../runtime/evaluation-context.js';
import type { Playback } from '../runtime/playback.js';
import type { CommandTarget } from '../runtime/program.js';
import type { StateField, StateGroup } from '../runtime/state-layout.js';
import { MachineNode } from './machine-node.js';
import { canFire, type OneShotNode } from './one-shot-node.js';
import { PLAYED_CLIP, requestFields } from './played-clip-node.js';

/** The content of a command's block. */
const COMMAND = {
  /** For a one-shot's fire: what `OneShotNode.fire` is given. */
  clip: PLAYED_CLIP.clip,
  speed: PLAYED_CLIP.speed,
  /** The `key` of the machine or the one-shot. */
  target: 2,
  /** For a travel: the index of the destination's `StateGroup`. */
  goal: 3,
  /** Of the character's own time. */
  secondsLeft: 4,
  /** For a trigger's fire: one more than its position among the graph's triggers. */
  trigger: 5,
  size: 6,
} as const;

/** @param groups All of the layout's. The first is the root, which stands for none. */
export function commandFields(
  groups: readonly StateGroup[],
  triggers: readonly ParameterInfo[],
): StateField[] {
  return [
    ...requestFields(0),
    { name: 'target', at: COMMAND.target, choices: groups },
    { name: 'goal', at: COMMAND.goal, role: 'goal', choices: groups },
    { name: 'secondsLeft', at: COMMAND.secondsLeft, moves: true },
    { name: 'trigger', at: COMMAND.trigger, choices: ['', ...triggers.map(({ name }) => name)] },
  ];
}

type Machine = CommandTarget<MachineNode>;
type Target = CommandTarget<MachineNode | OneShotNode>;

/**
 * The `travel` and `fire` commands that wait for their delay to pass. Each is a queued block, so only the characters
 * that have one pay for it, and a character sleeps until its next command is due.
 */
export class DelayedCommands {
  private readonly nodeByKey: ReadonlyMap<number, MachineNode | OneShotNode>;

  constructor(
    targets: readonly Target[],
    private readonly triggers: readonly ParameterInfo[],
  ) {
    this.nodeByKey = new Map(targets.map(({ key, node }) => [key, node]));
  }

  /** How many commands wait for a node. */
  count(context: EvaluationContext, target: Target): number {
    return this.blocksFor(context, target).length;
  }

  /** Where a machine's delayed travels will take it, or -1. A travel that a final state will refuse does not count. */
  destination(context: EvaluationContext, target: Machine): number {
    const { state } = context;
    const { node } = target;
    const blocks = [...this.blocksFor(context, target)];
    let last = -1;
    for (const block of blocks.sort((a, b) => secondsLeft(state, a) - secondsLeft(state, b))) {
      const next = destinationAt(context, block, node);
      if (next < 0 || !node.mayTravel(context, 0, next)) continue;
      if (last < 0 || !node.leavesFinalState(last, next)) last = next;
    }
    return last;
  }

  cancel(context: EvaluationContext, target: Target): void {
    for (const block of this.blocksFor(context, target)) context.state[block + BLOCK.owner] = DISCARDED;
  }

  /**
   * Cancels the delayed travels that a new travel replaces: all but one to a final state.
   *
   * @param isDelayed Whether the new travel has a delay. Then a travel to the same destination is kept instead, so that
   * a call in every frame does not put it off for ever.
   * @returns False if the new travel is not needed.
   */
  makeWayFor(context: EvaluationContext, target: Machine, destination: number, isDelayed: boolean): boolean {
    let isNeeded = true;
    for (const block of this.blocksFor(context, target)) {
      const waiting = destinationAt(context, block, target.node);
      if (isDelayed && waiting === destination) isNeeded = false;
      else if (waiting < 0 || !target.node.leavesFinalState(waiting, destination))
        context.state[block + BLOCK.owner] = DISCARDED;
    }
    return isNeeded;
  }

  addTravel(context: EvaluationContext, { key, node }: Machine, destination: number, seconds: number): void {
    const at = add(context, seconds);
    if (at < 0) return;
    context.state[at + COMMAND.target] = key;
    context.state[at + COMMAND.goal] = node.destinations[destination].group.index;
  }

  addFire(context: EvaluationContext, { key }: Target, clip: number, speed: number, seconds: number): void {
    const at = add(context, seconds);
    if (at < 0) return;
    context.state[at + COMMAND.target] = key;
    context.state[at + COMMAND.clip] = clip;
    context.state[at + COMMAND.speed] = speed;
  }

  addTrigger(context: EvaluationContext, trigger: ParameterInfo, seconds: number): void {
    const at = add(context, seconds);
    if (at >= 0) context.state[at + COMMAND.trigger] = this.triggers.indexOf(trigger) + 1;
  }

  /**
   * Runs the command that is due first, and counts the others down. One command runs in a pass, so that a `fire` finds
   * the state that a `travel` before it has entered.
   */
  evaluate(context: EvaluationContext, playback: Playback): void {
    const { state, stateSize, stateLength } = context;
    const pace = Math.abs(playback.rate);
    let first = -1;
    for (let block = stateSize; block < stateLength; block += state[block + BLOCK.length] | 0) {
      if (state[block + BLOCK.owner] !== QUEUED) continue;
      state[block + BLOCK.isVisited] = 1;
      if (first < 0 || secondsLeft(state, block) < secondsLeft(state, first)) first = block;
    }
    if (first < 0 || pace === 0) return;
    const mayRun = playback.isLive && context.mode.repeatFor === undefined;
    if (mayRun && secondsLeft(state, first) <= TIME_EPSILON * pace) this.run(context, first);
    for (const block of context.blocksOf(QUEUED)) {
      context.addRamp(block + BLOCK.size + COMMAND.secondsLeft, -pace);
      context.expireIn(secondsLeft(state, block) / pace);
    }
  }

  /** After a restore into an edited graph, the trigger, the node or the destination may be gone. */
  private run(context: EvaluationContext, block: number): void {
    const { state } = context;
    const at = block + BLOCK.size;
    const node = this.nodeByKey.get(state[at + COMMAND.target]);
    const trigger = state[at + COMMAND.trigger];
    if (trigger > 0) state[HEAD.size + this.triggers[trigger - 1].index] = TRIGGER.fired;
    else if (node instanceof MachineNode) {
      const destination = destinationAt(context, block, node);
      if (destination >= 0) node.travel(context, 0, destination);
    } else if (canFire(context, state[at + COMMAND.clip]))
      node?.fire(context, 0, state[at + COMMAND.clip], state[at + COMMAND.speed]);
    // Only now, so that an observer does not take the shot that was replaced for the one that it waits for.
    state[block + BLOCK.owner] = DISCARDED;
  }

  private blocksFor(context: EvaluationContext, { key }: Target): readonly number[] {
    const blocks = context.blocksOf(QUEUED);
    if (blocks.length === 0) return blocks;
    return blocks.filter((block) => context.state[block + BLOCK.size + COMMAND.target] === key);
  }
}

function secondsLeft(state: Float64Array, block: number): number {
  return state[block + BLOCK.size + COMMAND.secondsLeft];
}

function destinationAt({ state }: EvaluationContext, block: number, machine: MachineNode): number {
  const goal = state[block + BLOCK.size + COMMAND.goal];
  return machine.destinations.findIndex(({ group }) => group.index === goal);
}

/** Returns the offset of a new, blank command, or -1 if the state is full. */
function add(context: EvaluationContext, seconds: number): number {
  const block = context.addBlock(QUEUED, COMMAND.size);
  if (block < 0) return -1;
  const at = block + BLOCK.size;
  for (let i = 0; i < COMMAND.size; i++) context.state[at + i] = 0;
  context.state[at + COMMAND.secondsLeft] = seconds;
  return at;
}
