import type { Controller } from '../../control/controller.js';
import type { Animation } from '../../control/evaluator.js';
import { CLOCK } from '../../graph/nodes/clock-state.js';
import { PLAYED_CLIP, PlayedClipNode } from '../../graph/nodes/played-clip-node.js';
import { BLOCK, DISCARDED, HEAD } from '../../graph/runtime/character-state.js';
import { ARRIVAL } from '../../graph/runtime/clip-time.js';
import { TIME_EPSILON, type EvaluationContext } from '../../graph/runtime/evaluation-context.js';
import { Playback, type LinearWeight } from '../../graph/runtime/playback.js';

/**
 * Seconds in which the animation changes to the get-up, while the ragdoll's pose still hides it. A cut would show in the
 * joints that no ragdoll poses, such as the fingers.
 */
export const SWITCH_SECONDS = 0.1;

/** Seconds of its end in which a clip gives way to the graph. At most half of it. */
const FADE_OUT_SECONDS = 0.25;

/** The owner of the layer's blocks. Fades have positive numbers, and the queue has -1. */
const LAYER_OWNER = -2;

/** What follows a block's `PLAYED_CLIP`, in seconds of the crowd's time. */
const TIMES = {
  age: PLAYED_CLIP.size,
  /** The age until which the clip stays at its first frame. */
  wait: PLAYED_CLIP.size + 1,
  /** The age at which it began to give way to a later get-up, or Infinity. */
  cancelled: PLAYED_CLIP.size + 2,
  end: PLAYED_CLIP.size + 3,
} as const;

/** How far a character's get-up clip has come. */
export interface ClipProgress {
  /** From 0 to 1. */
  readonly phase: number;
  /** Whether the graph has begun to take over. */
  readonly isEnding: boolean;
  /** Crowd seconds until it ends, if the graph may not be evaluated then. */
  readonly remaining?: number;
}

/**
 * Plays get-up clips over a crowd's whole graph, or over its player, as a one-shot would. The graph goes on beneath.
 *
 * It is no node of the graph. A clip is a block at the end of one character's state, so other characters' states are no
 * larger, and the graph's commands and snapshots do not see it.
 */
export class ClipLayer implements Animation {
  readonly root = this;
  private readonly clip = new PlayedClipNode(0);
  private readonly graphPlayback = new Playback();

  constructor(private readonly controller: Controller) {}

  /**
   * @param request The index of a `ClipRequest`.
   * @param wait Seconds for which the clip stays at its first frame.
   * @param resumed For a restored clip.
   */
  play(slot: number, request: number, wait: number, resumed?: { age: number; phase: number }): void {
    // A crowd in which nobody has fallen does without this detour.
    this.controller.evaluator.animation = this;
    this.edit(slot, (context) => {
      const { state } = context;
      const block = context.addBlock(LAYER_OWNER, TIMES.end);
      if (block < 0) return;
      const at = block + BLOCK.size;
      this.clip.reset(context, at);
      state[at + PLAYED_CLIP.clip] = request;
      state[at + PLAYED_CLIP.speed] = 1;
      state.set([resumed?.age ?? 0, wait, Infinity], at + TIMES.age);
      if (!resumed) return;
      state[at + PLAYED_CLIP.clock + CLOCK.phase] = resumed.phase;
      state[at + PLAYED_CLIP.clock + CLOCK.arrival] = resumed.phase > 0 ? ARRIVAL.played : ARRIVAL.sought;
    });
  }

  /** Fades out the clip of a get-up that another fall has cut short. */
  cancel(slot: number): void {
    this.editClips(slot, (state, at) => {
      state[at + TIMES.cancelled] = Math.min(state[at + TIMES.cancelled], state[at + TIMES.age]);
    });
  }

  stop(slot: number): void {
    this.editClips(slot, (state, at) => (state[at - BLOCK.size + BLOCK.owner] = DISCARDED));
  }

  /** Undefined once the clip is over. */
  progress(slot: number): ClipProgress | undefined {
    const { evaluator, clock } = this.controller;
    const context = evaluator.load(slot, clock.now);
    const at = clipsOf(context).find((each) => context.state[each + TIMES.cancelled] === Infinity);
    if (at === undefined) return undefined;
    const phase = Math.min(context.state[at + PLAYED_CLIP.clock + CLOCK.phase], 1);
    const { period } = this.clip.instance(context, at);
    return { phase, isEnding: (1 - phase) * period < fadeOutOf(period) };
  }

  forEachRequest(context: EvaluationContext, visit: (request: number) => void): void {
    this.controller.program.forEachRequest(context, visit);
    for (const at of clipsOf(context)) visit(context.state[at + PLAYED_CLIP.clip]);
  }

  evaluate(context: EvaluationContext, base: number, playback: Playback): void {
    const { root } = this.controller.program;
    if (context.stateLength === context.stateSize) return root.evaluate(context, base, playback);
    const below = this.graphPlayback.copy(playback);
    const clips = clipsOf(context)
      .reverse()
      .map((at) => ({ at, own: this.takeWeight(context, at, below) }));
    root.evaluate(context, base, below);
    // Blend entries in a fade are listed oldest first.
    for (const { at, own } of clips.reverse()) {
      if (!own) continue;
      context.state[at - BLOCK.size + BLOCK.isVisited] = 1;
      context.addRamp(at + TIMES.age, 1);
      this.clip.evaluate(context, at, own);
    }
  }

  /** Gives a clip its share of what plays below it. Undefined if the clip is over, which drops its block. */
  private takeWeight(context: EvaluationContext, at: number, below: Playback): Playback | undefined {
    const [age, wait, cancelled] = context.state.subarray(at + TIMES.age);
    const own = new Playback().copy(below);
    const isWaiting = age < wait - TIME_EPSILON;
    if (isWaiting) context.expireIn(wait - age);
    own.rate = isWaiting ? 0 : Math.abs(below.rate);

    const { period, sources } = this.clip.instance(context, at);
    const secondsLeft = (1 - context.state[at + PLAYED_CLIP.clock + CLOCK.phase]) * period;
    const untilDropped = cancelled + SWITCH_SECONDS - age;
    const hasEnded = !isWaiting && secondsLeft <= TIME_EPSILON;
    if (hasEnded || untilDropped <= TIME_EPSILON || !sources) return undefined;

    const rise = fadeOut(context, SWITCH_SECONDS - age, SWITCH_SECONDS, 1);
    const level: LinearWeight = { weight: 1 - rise.weight, slope: -rise.slope };
    const endings = [fadeOut(context, untilDropped, SWITCH_SECONDS, 1)];
    if (!isWaiting) endings.push(fadeOut(context, secondsLeft, fadeOutOf(period), own.rate));
    for (const { weight, slope } of endings) context.scaleWeight(level, weight, slope);

    context.scaleWeight(own, level.weight, level.slope);
    context.scaleWeight(below, 1 - level.weight, -level.slope);
    if (level.weight < 1 || level.slope !== 0) own.isFading = below.isFading = true;
    if (cancelled !== Infinity) own.firesEvents = false;
    else if (endings.every(({ weight, slope }) => weight === 1 && slope === 0)) below.firesEvents = false;
    return own;
  }

  private editClips(slot: number, change: (state: Float64Array, at: number) => void): void {
    const { evaluator, program } = this.controller;
    // A needless evaluation would change how a character's future is rounded.
    if (evaluator.read(slot, HEAD.length) === program.stateSize) return;
    if (clipsOf(evaluator.loadStored(slot)).length === 0) return;
    this.edit(slot, (context) => clipsOf(context).forEach((at) => change(context.state, at)));
  }

  private edit(slot: number, change: (context: EvaluationContext) => void): void {
    const { scheduler } = this.controller;
    const context = scheduler.loadForEdit(slot);
    change(context);
    scheduler.storeEdited(context);
  }
}

/** The offset of each clip's `PLAYED_CLIP`, oldest first. */
function clipsOf(context: EvaluationContext): number[] {
  return context.blocksOf(LAYER_OWNER).map((block) => block + BLOCK.size);
}

function fadeOutOf(period: number): number {
  return Math.min(FADE_OUT_SECONDS, period / 2);
}

/** A weight that falls from 1 to 0 in the last `length` of the seconds that are `left`, which pass at a rate. */
function fadeOut(context: EvaluationContext, left: number, length: number, rate: number): LinearWeight {
  if (left <= TIME_EPSILON) return { weight: 0, slope: 0 };
  const isFalling = left <= length + TIME_EPSILON;
  context.expireIn((isFalling ? left : left - length) / rate);
  return isFalling ? { weight: Math.min(left / length, 1), slope: -rate / length } : { weight: 1, slope: 0 };
}
