// In: a compiled graph. Out: a route for each blend of clips that can be all that a character plays.
import { BlendNode } from '../../graph/nodes/blend-node.js';
import { ClipNode } from '../../graph/nodes/clip-node.js';
import type { Node, PassThrough } from '../../graph/nodes/node.js';
import { SyncedClipNode, SyncNode } from '../../graph/nodes/sync-nodes.js';
import { limitRate } from '../../graph/nodes/clock-state.js';
import { ACTIVITY, HEAD, TRIGGER } from '../../graph/runtime/character-state.js';
import type { Program } from '../../graph/runtime/program.js';

type Value = readonly [at: number, value: number];

function holdsAll(values: readonly Value[], state: Float64Array, head: number): boolean {
  for (let i = 0; i < values.length; i++) if (state[head + values[i][0]] !== values[i][1]) return false;
  return true;
}

/** The way from the root to a blend whose inputs are all clips, through nodes that only pass the call on. */
export class Route {
  /** Of the head and the parameters, and of the nodes. */
  private readonly inputValues: readonly Value[];
  private readonly nodeValues: readonly Value[];
  private readonly faders: readonly NonNullable<PassThrough['fader']>[];
  private readonly conditions: NonNullable<PassThrough['conditions']>;
  private readonly rateScales: readonly NonNullable<PassThrough['rateScale']>[];

  /** @param steps From the root down. */
  constructor(
    { triggers, parameters }: Program,
    steps: readonly PassThrough[],
    readonly sync: SyncNode | undefined,
    readonly blend: BlendNode,
  ) {
    // The lowest nodes come first, since those tell the routes apart.
    const values = steps.toReversed().flatMap((step) => step.values ?? []);
    const isInput = ([at]: Value): boolean => at < HEAD.size + parameters.size;
    const cleared = (triggers?.offsets ?? []).map((at): Value => [at, TRIGGER.clear]);
    this.inputValues = [...cleared, ...values.filter(isInput)];
    this.nodeValues = values.filter((value) => !isInput(value));
    this.faders = steps.flatMap(({ fader }) => fader ?? []);
    this.conditions = steps.flatMap(({ conditions }) => conditions ?? []);
    this.rateScales = steps.flatMap(({ rateScale }) => rateScale ?? []);
  }

  /** Whether the nodes lead to this blend, in the state that starts at `head`. That holds until the state is next stored. */
  isCurrent(state: Float64Array, head: number): boolean {
    const { nodeValues, faders } = this;
    if (!holdsAll(nodeValues, state, head)) return false;
    for (let i = 0; i < faders.length; i++) if (faders[i].isFadingIn(state, head)) return false;
    return true;
  }

  /** Whether the character is active, and its parameters set off no transition and show no layer. */
  isOpen(state: Float64Array, head: number): boolean {
    const { inputValues, conditions } = this;
    for (let i = 0; i < conditions.length; i++)
      if (conditions[i].holds(state, head + HEAD.size)) return false;
    return state[head + HEAD.activity] === ACTIVITY.active && holdsAll(inputValues, state, head);
  }

  /** The `Playback.rate` that reaches the blend. */
  rate(state: Float64Array, head: number): number {
    const { rateScales } = this;
    let rate = state[head + HEAD.speed];
    for (let i = 0; i < rateScales.length; i++) {
      const { constant, factor, at } = rateScales[i];
      rate = limitRate(rate * (constant + factor * state[head + at]));
    }
    return rate;
  }
}

function isClip(node: Node): boolean {
  return node.constructor === ClipNode || node.constructor === SyncedClipNode;
}

export function findRoutes(
  program: Program,
  node = program.root,
  steps: readonly PassThrough[] = [],
): Route[] {
  const sync = node instanceof SyncNode ? node : undefined;
  const blend = sync ? sync.inputs[0] : node;
  if (blend instanceof BlendNode && !blend.runsAll && blend.inputs.every(isClip))
    return [new Route(program, steps, sync, blend)];
  return node.inputs.flatMap((input, index) => {
    const step = node.passThrough(index);
    return step ? findRoutes(program, input, [...steps, step]) : [];
  });
}
