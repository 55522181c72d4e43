import { playUnplayedClip } from '../runtime/unplayed-clip.js';
import type { Playhead } from '../runtime/clip-time.js';
import { TIME_EPSILON, type EvaluationContext } from '../runtime/evaluation-context.js';
import type { Playback } from '../runtime/playback.js';
import type { RandomSequence } from '../runtime/random-sequence.js';
import { ChoiceNode, type ChoiceOptions } from './choice-node.js';
import type { Fade } from './fade-curve.js';
import type { Node, SeekTarget } from './node.js';

export interface RandomChoiceSettings {
  /** By input. At least one is above 0. */
  readonly weights: readonly number[];
  readonly allowsRepeats: boolean;
  /** The fade to the next choice when one ends. Undefined if the node chooses only when it starts. */
  readonly advance: Fade | undefined;
  /** The offset of a double that is 1 once the node has chosen. */
  readonly hasChosenAt: number;
  /**
   * The offset of one more than the character's last choice, or of 0. That number must outlast the node's own state, so
   * it lies outside the node's range, and `base` is not added.
   */
  readonly lastChoiceAt: number;
  readonly random: RandomSequence;
}

/** Plays one of its inputs, chosen at random. Like a `VarietyNode`, it draws when it is first played. */
export class RandomChoiceNode extends ChoiceNode {
  private readonly totalWeight: number;
  private readonly avoidsRepeats: boolean;

  constructor(
    choice: ChoiceOptions,
    private readonly settings: RandomChoiceSettings,
  ) {
    super(choice);
    const { weights, allowsRepeats } = settings;
    this.totalWeight = weights.reduce((sum, weight) => sum + weight);
    this.avoidsRepeats = !allowsRepeats && weights.filter((weight) => weight > 0).length > 1;
  }

  evaluate(context: EvaluationContext, base: number, playback: Playback): void {
    const { advance } = this.settings;
    const current = this.inputPlayback.copy(playback);
    if (advance !== undefined && playback.isLive && playback.rate !== 0)
      current.isEnding = this.advanceIfEnded(context, base, playback, advance) || playback.isEnding;
    this.fader.evaluateOutgoing(context, base, current);
    this.chosen(context, base).evaluate(context, base, current);
  }

  override reset(context: EvaluationContext, base: number): void {
    context.state[base + this.settings.hasChosenAt] = 0;
    this.resetTo(context, base, 0);
  }

  override seek(context: EvaluationContext, base: number, playback: Playback, target: SeekTarget): void {
    this.chosen(context, base).seek(context, base, playback, target);
  }

  override playhead(context: EvaluationContext, base: number, playback: Playback): Playhead {
    const playhead = this.chosen(context, base).playhead(context, base, playback);
    playhead.loops ||= this.settings.advance !== undefined;
    return playhead;
  }

  override cycleSeconds(context: EvaluationContext, base: number, interval: number): number {
    return this.chosen(context, base).cycleSeconds(context, base, interval);
  }

  /** The current input. The first call after a reset chooses it. */
  private chosen(context: EvaluationContext, base: number): Node {
    if (context.state[base + this.settings.hasChosenAt] === 0) this.choose(context, base);
    return this.inputs[this.current(context, base)];
  }

  private choose(context: EvaluationContext, base: number): void {
    const { state } = context;
    const { weights, hasChosenAt, lastChoiceAt, random } = this.settings;
    const barred = this.avoidsRepeats ? state[lastChoiceAt] - 1 : -1;
    let left = random.next(state) * (this.totalWeight - (barred < 0 ? 0 : weights[barred]));
    let choice = -1;
    for (let input = 0; input < weights.length && (choice < 0 || left >= 0); input++) {
      if (input === barred || weights[input] === 0) continue;
      choice = input;
      left -= weights[input];
    }
    state[base + this.at] = choice;
    state[base + hasChosenAt] = 1;
    state[lastChoiceAt] = choice + 1;
    this.inputs[choice].reset(context, base);
  }

  /**
   * Chooses again if the current input, or its cycle, has ended. The fade starts only then, so that a transition above
   * that waits for the same end comes first. Returns whether the current input has an end ahead.
   */
  private advanceIfEnded(context: EvaluationContext, base: number, playback: Playback, fade: Fade): boolean {
    context.isPlayheadRead = true;
    // Inputs of length 0 end at once, so the choices in one instant are limited.
    for (let choices = 0; ; choices++) {
      // The fader schedules an evaluation for the end of the fade.
      if (this.fader.isFading(context, base)) return false;
      const input = this.chosen(context, base);
      const playhead = input.playhead(context, base, playback);
      if (playhead.remaining > TIME_EPSILON) {
        context.expireIn(playhead.remaining);
        return playhead.remaining < Infinity;
      }
      if (choices > this.inputs.length || context.mode.repeatFor !== undefined) return false;
      playUnplayedClip(context, playback, playhead);
      input.leave(context, base);
      this.fader.fadeOut(context, base, this.current(context, base), fade, false);
      this.choose(context, base);
      context.needsAnotherPass = true;
    }
  }
}
