// In: a compiled graph, and a context that holds one character's state. Out: the context's outputs.
import { BLOCK, DISCARDED, HEAD, TRIGGER } from './character-state.js';
import {
  CURVE_INTERVAL,
  DRY_RUN,
  type EvaluationContext,
  type EvaluationMode,
} from './evaluation-context.js';
import type { Program } from './program.js';

/** A graph is traversed again while a transition changes what a node above it was waiting for, up to this many times. */
const MAX_PASSES = 8;

/** Runs after the nodes in each pass, and may change their blend list. */
export interface BlendListFilter {
  apply(context: EvaluationContext): void;
}

/** Takes the transitions that are due, and fills the context's outputs. */
export function evaluateGraph(
  { root, triggers }: Program,
  context: EvaluationContext,
  mode: EvaluationMode,
  filter: BlendListFilter,
): void {
  const { state } = context;
  let curveInterval = CURVE_INTERVAL;
  for (let pass = 0; pass < MAX_PASSES; pass++) {
    context.begin(mode, curveInterval);
    reviveTriggers(context, triggers);
    setBlocksUnvisited(context);
    root.evaluate(context, 0, context.rootPlayback);
    filter.apply(context);
    retireTriggers(context, triggers);
    if (context.isCurved) context.expireIn(CURVE_INTERVAL);
    if (context.needsAnotherPass) curveInterval = CURVE_INTERVAL;
    // The straight lines that stand for curved weights must meet their curves where the evaluation expires.
    else if (context.isCurved && context.validFor < curveInterval) curveInterval = context.validFor;
    else break;
  }
  state[HEAD.validFor] = Math.max(context.validFor, 0);
  discardUnvisitedBlocks(context);
}

/** Fills the context's blend list, and takes no transition. The state must not be stored afterwards. */
export function inspectGraph({ root }: Program, context: EvaluationContext, filter: BlendListFilter): void {
  context.begin(DRY_RUN, CURVE_INTERVAL);
  setBlocksUnvisited(context);
  context.rootPlayback.isLive = false;
  root.evaluate(context, 0, context.rootPlayback);
  filter.apply(context);
}

/** Time has not moved on since these triggers found no use, so they get another chance. */
function reviveTriggers({ state }: EvaluationContext, triggers: readonly number[]): void {
  for (let i = 0; i < triggers.length; i++)
    if (state[triggers[i]] === TRIGGER.lapsing) state[triggers[i]] = TRIGGER.fired;
}

function retireTriggers({ state, rootPlayback }: EvaluationContext, triggers: readonly number[]): void {
  for (let i = 0; i < triggers.length; i++) {
    const at = triggers[i];
    if (state[at] === TRIGGER.used) state[at] = TRIGGER.clear;
    else if (state[at] === TRIGGER.awaited) state[at] = TRIGGER.fired;
    else if (state[at] === TRIGGER.fired && rootPlayback.isLive) state[at] = TRIGGER.lapsing;
  }
}

function setBlocksUnvisited({ state, stateSize, stateLength }: EvaluationContext): void {
  for (let block = stateSize; block < stateLength; block += state[block + BLOCK.length] | 0)
    state[block + BLOCK.isVisited] = 0;
}

function discardUnvisitedBlocks({ state, stateSize, stateLength }: EvaluationContext): void {
  for (let block = stateSize; block < stateLength; block += state[block + BLOCK.length] | 0)
    if (state[block + BLOCK.isVisited] === 0) state[block + BLOCK.owner] = DISCARDED;
}
