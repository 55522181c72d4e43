import type { BlendSpace } from '../blend-space.js';
import type { Playhead } from '../runtime/clip-time.js';
import type { EvaluationContext } from '../runtime/evaluation-context.js';
import type { Playback } from '../runtime/playback.js';
import type { Amount } from './amount.js';
import { ChoiceNode, type ChoiceOptions } from './choice-node.js';
import type { Fade } from './fade-curve.js';
import type { Node, SeekTarget } from './node.js';

export interface DiscreteOptions extends Fade {
  readonly space: BlendSpace;
  readonly x: Amount;
  readonly y: Amount;
  /** Whether a new point starts at the time that the old point had reached. */
  readonly carriesTime: boolean;
  /** The offset of a double that is 1 once the node has been evaluated. Its first choice needs no fade. */
  readonly hasPlayedAt: number;
}

/** A blend space that plays only its nearest point. */
export class DiscreteNode extends ChoiceNode {
  constructor(
    choice: ChoiceOptions,
    private readonly options: DiscreteOptions,
  ) {
    super(choice);
  }

  evaluate(context: EvaluationContext, base: number, playback: Playback): void {
    const { x, y, hasPlayedAt } = this.options;
    const input = this.choose(context, base, playback);
    x.advance(context, base);
    y.advance(context, base);
    if (!context.mode.isDry) context.state[base + hasPlayedAt] = 1;
    const current = this.inputPlayback.copy(playback);
    this.fader.evaluateOutgoing(context, base, current);
    input.evaluate(context, base, current);
  }

  override reset(context: EvaluationContext, base: number): void {
    this.options.x.reset(context, base);
    this.options.y.reset(context, base);
    context.state[base + this.options.hasPlayedAt] = 0;
    this.resetTo(context, base, 0);
  }

  override playhead(context: EvaluationContext, base: number, playback: Playback): Playhead {
    return this.choose(context, base, playback).playhead(context, base, playback);
  }

  override seek(context: EvaluationContext, base: number, playback: Playback, target: SeekTarget): void {
    this.choose(context, base, playback).seek(context, base, playback, target);
  }

  /** Makes the nearest point current, and returns the current input. */
  private choose(context: EvaluationContext, base: number, playback: Playback): Node {
    const { options, inputs } = this;
    const { space, x, y } = options;
    const old = this.current(context, base);
    const hasPlayed = context.state[base + options.hasPlayedAt] === 1;
    if (hasPlayed && !playback.isLive) return inputs[old];
    const nearest = space.nearest(x.value(context, base), y.value(context, base));
    if (nearest === old) return inputs[old];

    const carried =
      hasPlayed && options.carriesTime ? inputs[old].playhead(context, base, playback) : undefined;
    inputs[old].leave(context, base);
    if (hasPlayed) this.fader.fadeOut(context, base, old, options, false);
    context.state[base + this.at] = nearest;
    inputs[nearest].reset(context, base);
    if (carried) inputs[nearest].seek(context, base, playback, { unit: 'seconds', value: carried.seconds });
    return inputs[nearest];
  }
}
