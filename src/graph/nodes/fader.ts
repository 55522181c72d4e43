import { INERTIAL } from '../curves.js';
import { GRAPH_LIMITS } from '../limits.js';
import { BLOCK, DISCARDED, HEAD } from '../runtime/character-state.js';
import { PHASE_TOLERANCE } from '../runtime/clip-time.js';
import type { EvaluationContext } from '../runtime/evaluation-context.js';
import { Playback } from '../runtime/playback.js';
import type { StateField } from '../runtime/state-layout.js';
import { curvePiece, MIN_FADE, type CurvePiece, type Fade } from './fade-curve.js';
import {
  cubicPiece,
  outgoingWeights,
  paceAt,
  progressLeftInStep,
  remainderOf,
  type Outgoing,
} from './inertial-fade.js';
import type { Node } from './node.js';

const enum STATE {
  /** The owner of the fade's blocks, or `DISCARDED` while nothing fades. */
  fade = 0,
  /** 0 to 1. */
  progress = 1,
  seconds = 2,
  curve = 3,
}

export const FADER_SIZE = 4;

/** @param curves The name of each curve. */
export function faderFields(at: number, curves: readonly string[]): StateField[] {
  return [
    { name: 'fade', at: at + STATE.fade, role: 'fade' },
    { name: 'fadeProgress', at: at + STATE.progress, moves: true, range: [0, 2] },
    { name: 'fadeSeconds', at: at + STATE.seconds, range: [0, GRAPH_LIMITS.number] },
    { name: 'fadeCurve', at: at + STATE.curve, choices: curves },
  ];
}

/** Past this many inputs fading out at once, the lightest hands its weight to another. */
const MAX_FADING = 8;
const MIN_SHARE = 1e-6;
/** However many inertial fades have slowed an input, it keeps this much of its pace. */
const MIN_PACE = 1e-3;

function outgoingOf(state: Float64Array, blocks: readonly number[]): Outgoing[] {
  return blocks.map((block) => ({ share: state[block + BLOCK.share], drift: state[block + BLOCK.drift] }));
}

/**
 * A block's rate relative to the fader's. An input that was left because it is about to end is not slowed, so that it does
 * end and fires its events.
 *
 * @param fadePace What the present fade has left of the pace.
 */
function paceOf(state: Float64Array, block: number, fadePace: number): number {
  if (state[block + BLOCK.firesEvents] === 1) return 1;
  return Math.max((1 - state[block + BLOCK.slowdown]) * fadePace, MIN_PACE);
}

/**
 * Cross-fades between a node's inputs. The input that is left goes on playing from a copy of its state, in a block. So
 * the same input can restart at once, and a fade that is interrupted continues from the pose on screen.
 */
export class Fader {
  private readonly outgoing = new Playback();

  /** @param identityAt The offset in a block of the number that says what the block plays. */
  constructor(
    private readonly at: number,
    private readonly inputs: readonly Node[],
    private readonly curves: readonly Float64Array[],
    private readonly identityAt: number = BLOCK.input,
  ) {}

  reset({ state }: EvaluationContext, base: number): void {
    for (let i = 0; i < FADER_SIZE; i++) state[base + this.at + i] = 0;
  }

  isFading({ state }: EvaluationContext, base: number): boolean {
    return this.isFadingIn(state, base);
  }

  isFadingIn(state: Float64Array, base: number): boolean {
    const at = base + this.at;
    return state[at + STATE.fade] !== DISCARDED && state[at + STATE.progress] < 1 - PHASE_TOLERANCE;
  }

  /**
   * Begins to fade out every input that has weight. The caller then makes another input current, or restarts the current one.
   *
   * @param firesEvents Whether the current input's events go on firing, because it was not cut short.
   */
  fadeOut(context: EvaluationContext, base: number, current: number, fade: Fade, firesEvents: boolean): void {
    if (fade.fade < MIN_FADE) return this.reset(context, base);
    const { state } = context;
    const at = base + this.at;
    const owner = (state[HEAD.fades] = (state[HEAD.fades] % 2 ** 29) + 1) | 0;
    const isInterrupting = this.isFading(context, base);
    const currentShare = isInterrupting ? this.interrupt(context, at, owner, fade) : 1;
    const { start, end } = this.inputs[current];
    const block = currentShare > MIN_SHARE ? context.addBlock(owner, end - start) : -1;
    if (block >= 0) {
      state[block + BLOCK.input] = current;
      state[block + BLOCK.share] = currentShare;
      state[block + BLOCK.firesEvents] = Number(firesEvents);
      for (let i = 0; i < end - start; i++) state[block + BLOCK.size + i] = state[base + start + i];
    }
    if (isInterrupting) {
      const blocks = context.blocksOf(owner);
      // The current input was gaining whatever the others were losing.
      for (const other of blocks)
        if (block >= 0 && other !== block) state[block + BLOCK.drift] -= state[other + BLOCK.drift];
      this.normalizeShares(state, blocks);
    }
    state[at + STATE.fade] = owner;
    state[at + STATE.progress] = 0;
    state[at + STATE.seconds] = fade.fade;
    state[at + STATE.curve] = fade.curve;
  }

  /**
   * Call after `fadeOut`. If the input is still fading out, it becomes current again, with its state and its weight. In an
   * inertial fade it takes only the state, and fades in over its own copy, which may have been slowed.
   */
  resume(context: EvaluationContext, base: number, input: number): void {
    const { state } = context;
    const blocks = context.blocksOf(state[base + this.at + STATE.fade]);
    const latest = blocks.findLast((block) => state[block + BLOCK.input] === input);
    if (latest === undefined) return;
    const { start, end } = this.inputs[input];
    state.copyWithin(base + start, latest + BLOCK.size, latest + BLOCK.size + end - start);
    if (state[base + this.at + STATE.curve] !== INERTIAL) state[latest + BLOCK.owner] = DISCARDED;
  }

  /** Evaluates the inputs that are fading out, and takes their weight out of `current`. */
  evaluateOutgoing(context: EvaluationContext, base: number, current: Playback): void {
    if (!this.isFading(context, base)) return;
    const { state } = context;
    const { outgoing } = this;
    const at = base + this.at;
    current.isFading = true;
    const rate = Math.abs(current.rate) / (state[at + STATE.seconds] || 1);
    context.addBoundedRamp(at + STATE.progress, rate);
    if (state[at + STATE.curve] === INERTIAL) return this.evaluateInertial(context, at, current, rate);
    const { value, slope, secondsLeft } = this.piece(state, at, rate);
    context.expireIn(secondsLeft);
    let total = 0;
    for (const block of context.blocksOf(state[at + STATE.fade])) {
      // A state that was left in mid-fade shares that fade with its own fading copy.
      if (state[block + BLOCK.isVisited] === 1) continue;
      const share = state[block + BLOCK.share];
      total += share;
      context.scaleWeight(outgoing.copy(current), share * (1 - value), share * -slope);
      this.evaluateBlock(context, block, 1);
    }
    context.scaleWeight(current, Math.max(1 - total * (1 - value), 0), total * slope);
  }

  private evaluateInertial(context: EvaluationContext, at: number, current: Playback, rate: number): void {
    const { state } = context;
    const progress = state[at + STATE.progress];
    const blocks = context
      .blocksOf(state[at + STATE.fade])
      .filter((block) => state[block + BLOCK.isVisited] === 0);
    const inputs = outgoingOf(state, blocks);
    const span = progressLeftInStep(inputs, progress);
    const weights = outgoingWeights(inputs, progress);
    weights.forEach((weight, i) => {
      const { value, slope, easing } = cubicPiece(weight, span, rate);
      context.scaleWeight(this.outgoing.copy(current), Math.max(value, 0), slope, easing);
      this.evaluateBlock(context, blocks[i], paceAt(progress, 1));
    });
    const { value, slope, easing, secondsLeft } = cubicPiece(remainderOf(weights), span, rate);
    context.scaleWeight(current, Math.max(value, 0), slope, easing);
    context.expireIn(secondsLeft);
  }

  /** `outgoing` must have the block's weight. */
  private evaluateBlock(context: EvaluationContext, block: number, fadePace: number): void {
    const { state, motionSources } = context;
    const { outgoing } = this;
    const input = this.inputs[state[block + BLOCK.input] | 0];
    const pace = paceOf(state, block, fadePace);
    const firstSource = motionSources.count;
    state[block + BLOCK.isVisited] = 1;
    outgoing.rate *= pace;
    outgoing.firesEvents &&= state[block + BLOCK.firesEvents] === 1;
    outgoing.isLive = outgoing.isEnding = false;
    input.evaluate(context, block + BLOCK.size - input.start, outgoing);
    // Only the limbs slow down. The root keeps its momentum, or a change from one gait to another would stall the character.
    for (let i = firstSource; pace < 1 && i < motionSources.count; i++)
      context.scaleWeight(motionSources.items[i], 1 / pace, 0);
  }

  private piece(state: Float64Array, at: number, rate: number): CurvePiece {
    return curvePiece(this.curves[state[at + STATE.curve] | 0], state[at + STATE.progress], rate);
  }

  /** Hands the blocks of the running fade to a new owner, at their present weights. Returns the weight that is left. */
  private interrupt(context: EvaluationContext, at: number, owner: number, next: Fade): number {
    const { state } = context;
    const blocks = context.blocksOf(state[at + STATE.fade]);
    const progress = state[at + STATE.progress];
    const stretch = next.curve === INERTIAL ? next.fade / (state[at + STATE.seconds] || 1) : 0;
    const weights =
      state[at + STATE.curve] === INERTIAL ? outgoingWeights(outgoingOf(state, blocks), progress) : undefined;
    const left = 1 - this.piece(state, at, 0).value;
    // The piece that has led here, walked backward.
    const fall = progress > 0 ? this.piece(state, at, -1).slope : 0;
    let currentShare = 1;
    for (let i = 0; i < blocks.length; i++) {
      const block = blocks[i];
      const share = state[block + BLOCK.share];
      currentShare -= state[block + BLOCK.share] = weights ? weights[i][0] : share * left;
      state[block + BLOCK.drift] = stretch * (weights ? weights[i][1] : share * fall) || 0;
      if (weights) state[block + BLOCK.slowdown] = 1 - paceOf(state, block, paceAt(progress, -1));
      state[block + BLOCK.owner] = state[block + BLOCK.share] > MIN_SHARE ? owner : DISCARDED;
    }
    return currentShare;
  }

  private normalizeShares(state: Float64Array, blocks: readonly number[]): void {
    let total = 0;
    for (const block of blocks) total += state[block + BLOCK.share];
    if (blocks.length > MAX_FADING) this.dropLightest(state, blocks);
    for (const block of blocks) state[block + BLOCK.share] /= total;
  }

  /**
   * The dropped block's weight goes to the block nearest in age that plays the same thing, or else just to the nearest.
   * If all blocks shared the weight, a stream of interruptions would keep the oldest from ever fading.
   */
  private dropLightest(state: Float64Array, blocks: readonly number[]): void {
    const lightest = blocks.reduce((a, b) => (state[b + BLOCK.share] < state[a + BLOCK.share] ? b : a));
    const distance = (block: number): number =>
      Math.abs(blocks.indexOf(block) - blocks.indexOf(lightest)) +
      (state[block + this.identityAt] === state[lightest + this.identityAt] ? 0 : blocks.length);
    const heir = blocks
      .filter((block) => block !== lightest)
      .reduce((a, b) => (distance(b) > distance(a) ? a : b));
    state[lightest + BLOCK.owner] = DISCARDED;
    state[heir + BLOCK.share] += state[lightest + BLOCK.share];
    state[heir + BLOCK.drift] += state[lightest + BLOCK.drift];
  }
}
