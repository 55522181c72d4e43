import type { Playhead } from '../runtime/clip-time.js';
import type { EvaluationContext } from '../runtime/evaluation-context.js';
import { Playback } from '../runtime/playback.js';
import type { Amount } from './amount.js';
import { limitRate } from './clock-state.js';
import { Node, type PassThrough } from './node.js';

/** Plays its input faster or slower. */
export class TimeScaleNode extends Node {
  private readonly scaled = new Playback();

  constructor(
    private readonly input: Node,
    private readonly scale: Amount,
  ) {
    super([input]);
  }

  evaluate(context: EvaluationContext, base: number, playback: Playback): void {
    this.input.evaluate(context, base, this.scaleRate(context, base, playback));
  }

  override passThrough(): PassThrough {
    const { parameter, constant } = this.scale.options;
    return { rateScale: { constant, factor: Number(parameter >= 0), at: Math.max(parameter, 0) } };
  }

  override playhead(context: EvaluationContext, base: number, playback: Playback): Playhead {
    return this.input.playhead(context, base, this.scaleRate(context, base, playback));
  }

  private scaleRate(context: EvaluationContext, base: number, playback: Playback): Playback {
    const scaled = this.scaled.copy(playback);
    scaled.rate = limitRate(playback.rate * this.scale.value(context, base));
    return scaled;
  }
}
