import type { Node } from '../graph/nodes/node.js';
import type { BlendListBuilder } from '../graph/runtime/blend-list-builder.js';
import { ACTIVITY, BLOCK, DISCARDED, HEAD, RAMP } from '../graph/runtime/character-state.js';
import {
  CURVE_INTERVAL,
  DRY_RUN,
  NORMAL_RUN,
  TIME_EPSILON,
  type EvaluationContext,
  type EvaluationMode,
} from '../graph/runtime/evaluation-context.js';
import type { Program } from '../graph/runtime/program.js';
import type { IdTable } from './characters/id-table.js';
import { RowHeap } from './characters/row-heap.js';
import type { ClipBank } from './clips/clip-bank.js';
import type { SwapFades } from './clips/swap-fades.js';

/** A graph is traversed again while a transition changes what a node above it was waiting for, up to this many times. */
const MAX_PASSES = 8;

/** What plays for a character. */
export interface Animation extends Pick<Program, 'forEachRequest'> {
  readonly root: Pick<Node, 'evaluate'>;
}

/**
 * Stores every character's state, and evaluates the graph for one character at a time.
 *
 * A stored state is that of the character's last evaluation, followed by the evaluation's ramps. The ramps give the
 * state at any later time, so a sleeping character's row is never written.
 *
 * Each `load` method returns the crowd's one context, which the next load overwrites.
 */
export class Evaluator {
  readonly states: RowHeap;
  /** The program, unless something plays clips over it, as a ragdoll's get-up does. */
  animation: Animation;
  /** A new character's head and parameters, with zeros for its nodes. */
  private readonly initialState: Float64Array;

  constructor(
    readonly program: Program,
    readonly context: EvaluationContext,
    private readonly ids: IdTable,
    private readonly bank: ClipBank,
    readonly swapFades: SwapFades,
  ) {
    this.animation = program;
    this.states = new RowHeap(program.usualRowSize);
    const state = (this.initialState = new Float64Array(program.stateSize));
    state[HEAD.speed] = 1;
    state[HEAD.activity] = ACTIVITY.active;
    state[HEAD.length] = program.stateSize;
    for (const { index, initial } of program.parameters.values()) state[HEAD.size + index] = initial;
  }

  /** One number of a character's stored head or parameters. */
  read(slot: number, offset: number): number {
    return this.states.numbers[this.states.start(slot) + offset];
  }

  write(slot: number, offset: number, value: number): void {
    this.states.numbers[this.states.start(slot) + offset] = value;
  }

  /** Loads the state of a character that starts at this time. */
  loadNew(slot: number, time: number): EvaluationContext {
    const context = this.select(slot);
    context.state.set(this.initialState);
    context.state[HEAD.evaluatedAt] = time;
    context.begin(NORMAL_RUN);
    this.program.root.reset(context, 0);
    return context;
  }

  /** Loads a character's state as of its last evaluation. */
  loadStored(slot: number): EvaluationContext {
    const context = this.select(slot);
    const { state } = context;
    const { numbers } = this.states;
    const row = this.states.start(slot);
    const length = numbers[row + HEAD.length] | 0;
    for (let i = 0; i < length; i++) state[i] = numbers[row + i];
    return context;
  }

  /** Loads a character's state as of a crowd time. */
  load(slot: number, time: number): EvaluationContext {
    const context = this.loadStored(slot);
    const { state, stateLength } = context;
    const { states } = this;
    const hasTimePassed = runRamps(
      state,
      0,
      states.numbers,
      states.start(slot) + stateLength,
      states.end(slot),
      time,
    );
    if (hasTimePassed) this.program.triggers?.expire(context);
    context.begin(NORMAL_RUN);
    return context;
  }

  /** Takes the transitions that are due, and fills the context's outputs. */
  evaluate(context: EvaluationContext, mode: EvaluationMode): void {
    const { triggers } = this.program;
    const { state } = context;
    let curveInterval = CURVE_INTERVAL;
    for (let pass = 0; pass < MAX_PASSES; pass++) {
      context.begin(mode, curveInterval);
      triggers?.revive(context);
      setBlocksUnvisited(context);
      this.animation.root.evaluate(context, 0, context.rootPlayback);
      this.swapFades.apply(context);
      triggers?.retire(context);
      if (context.isCurved) context.expireIn(CURVE_INTERVAL);
      if (context.needsAnotherPass) curveInterval = CURVE_INTERVAL;
      // The straight lines that stand for curved weights must meet their curves where the evaluation expires.
      else if (context.isCurved && context.validFor < curveInterval) curveInterval = context.validFor;
      else break;
    }
    state[HEAD.validFor] = Math.max(context.validFor, 0);
    discardUnvisitedBlocks(context);
  }

  /** The entries that a loaded state's blend list would have. No transition is taken. Do not store the state afterwards. */
  inspect(context: EvaluationContext): BlendListBuilder {
    context.begin(DRY_RUN);
    setBlocksUnvisited(context);
    context.rootPlayback.isLive = false;
    this.animation.root.evaluate(context, 0, context.rootPlayback);
    this.swapFades.apply(context);
    return context.blendList;
  }

  /** Stores an evaluated state with its ramps. */
  store(context: EvaluationContext): void {
    if (context.stateLength > context.stateSize) removeDiscardedBlocks(context);
    const { state, stateLength, ramps, rampsEnd } = context;
    const row = this.states.resize(context.slot, stateLength + rampsEnd);
    const { numbers } = this.states;
    for (let i = 0; i < stateLength; i++) numbers[row + i] = state[i];
    for (let i = 0; i < rampsEnd; i++) numbers[row + stateLength + i] = ramps[i];
  }

  private select(slot: number): EvaluationContext {
    const { context } = this;
    context.slot = slot;
    context.id = this.ids.idBySlot[slot] | 0;
    context.clips = this.bank.setOf(slot);
    return context;
  }
}

/**
 * Carries the state that starts at `head` forward to a crowd time, by the ramps from `first` to `end` in `ramps`. Returns
 * whether any time has passed.
 */
export function runRamps(
  state: Float64Array,
  head: number,
  ramps: Float64Array,
  first: number,
  end: number,
  time: number,
): boolean {
  const evaluatedAt = state[head + HEAD.evaluatedAt];
  const validFor = state[head + HEAD.validFor];
  let elapsed = Math.max(time - evaluatedAt, 0);
  // The time of the expiry was rounded, but the ramps must land exactly on what was due then.
  if (time === evaluatedAt + validFor || Math.abs(elapsed - validFor) < TIME_EPSILON / 16) elapsed = validFor;
  for (let ramp = first; ramp < end; ramp += RAMP.size) {
    const at = ramps[ramp + RAMP.at] | 0;
    // A negative offset marks a ramp that stops when the evaluation expires.
    if (at < 0) state[head - at] += ramps[ramp + RAMP.rate] * Math.min(elapsed, validFor);
    else state[head + at] += ramps[ramp + RAMP.rate] * elapsed;
  }
  state[head + HEAD.evaluatedAt] = Math.max(time, evaluatedAt);
  return elapsed > 0;
}

function setBlocksUnvisited({ state, stateSize, stateLength }: EvaluationContext): void {
  for (let block = stateSize; block < stateLength; block += state[block + BLOCK.length] | 0)
    state[block + BLOCK.isVisited] = 0;
}

function discardUnvisitedBlocks({ state, stateSize, stateLength }: EvaluationContext): void {
  for (let block = stateSize; block < stateLength; block += state[block + BLOCK.length] | 0)
    if (state[block + BLOCK.isVisited] === 0) state[block + BLOCK.owner] = DISCARDED;
}

/** Closes the gaps, and moves the ramps that point into later blocks along with those blocks. */
function removeDiscardedBlocks(context: EvaluationContext): void {
  const { state, ramps } = context;
  for (let block = context.stateSize; block < context.stateLength;) {
    const length = state[block + BLOCK.length] | 0;
    if (state[block + BLOCK.owner] !== DISCARDED) {
      block += length;
      continue;
    }
    state.copyWithin(block, block + length, context.stateLength);
    state[HEAD.length] -= length;
    for (let at = RAMP.at; at < context.rampsEnd; at += RAMP.size)
      if (Math.abs(ramps[at]) > block) ramps[at] -= Math.sign(ramps[at]) * length;
  }
}
