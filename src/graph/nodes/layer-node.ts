import type { EvaluationContext } from '../runtime/evaluation-context.js';
import { overlaysOf } from '../runtime/overlay-entries.js';
import type { Playback } from '../runtime/playback.js';
import type { Amount } from './amount.js';
import { Node, type PassThrough } from './node.js';
import type { Overlay } from './overlay.js';

export interface LayerOptions {
  readonly amount: Amount;
  /** The layer's amount is `sign` times `amount`, clamped from `min` to `max`. */
  readonly sign: number;
  readonly min: number;
  readonly max: number;
  readonly overlay: Overlay;
  /** Whether the layer is subtracted, as by `sub2`. */
  readonly subtracts: boolean;
  /** Whether the layer keeps its time running at amount 0. */
  readonly runsAll: boolean;
}

/** A masked `blend2`, an `add2` or a `sub2`. An `add3` is two of these. The base is dominant, but both fire events. */
export class LayerNode extends Node {
  constructor(
    base: Node,
    layer: Node,
    private readonly options: LayerOptions,
  ) {
    super([base, layer]);
  }

  evaluate(context: EvaluationContext, base: number, playback: Playback): void {
    const { amount, sign, min, max, overlay, subtracts, runsAll } = this.options;
    const next = Math.min(Math.max(amount.advance(context, base) * sign, min), max);
    const value = Math.min(Math.max(amount.value(context, base) * sign, min), max);
    const isShown = value !== 0 || next !== 0;
    const split = overlay.split(context, playback, value, (next - value) / amount.interval);
    split.top.firesEvents &&= isShown;
    // Inside an additive layer, a pose minus a reference is the inverse of the reference, followed by the pose.
    if (subtracts && playback.layer > 0 && isShown) {
      this.evaluateLayer(context, base, split.top);
      split.base.layer = overlaysOf(context).addLayer();
      this.inputs[0].evaluate(context, base, split.base);
    } else {
      this.inputs[0].evaluate(context, base, split.base);
      if (isShown || runsAll) this.evaluateLayer(context, base, split.top);
    }
  }

  override passThrough(input: number): PassThrough | undefined {
    const { amount, runsAll } = this.options;
    const { parameter, smoothing } = amount.options;
    return input === 0 && !runsAll && parameter >= 0 && smoothing === 0
      ? { values: [[parameter, 0]] }
      : undefined;
  }

  override reset(context: EvaluationContext, base: number): void {
    this.options.amount.reset(context, base);
    super.reset(context, base);
  }

  override cycleSeconds(context: EvaluationContext, base: number, interval: number): number {
    return this.inputs[0].cycleSeconds(context, base, interval);
  }

  private evaluateLayer(context: EvaluationContext, base: number, top: Playback): void {
    if (this.options.overlay.isAdditive) top.layer = overlaysOf(context).addLayer();
    this.inputs[1].evaluate(context, base, top);
  }
}
