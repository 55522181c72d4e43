import type { BlendSpace } from '../blend-space.js';
import type { Playhead } from '../runtime/clip-time.js';
import type { EvaluationContext } from '../runtime/evaluation-context.js';
import { Playback } from '../runtime/playback.js';
import { ActiveInputs } from './active-inputs.js';
import type { Amount } from './amount.js';
import { Node } from './node.js';

/** Blends the inputs around a position: `blend2`, `blend3` and both blend spaces. */
export class BlendNode extends Node {
  /** At the position last weighed, in row 0. */
  private readonly active: ActiveInputs;
  /** One evaluation asks for the same position up to three times. NaN while the weights have slopes. */
  private weighedX = NaN;
  private weighedY = NaN;
  private readonly inputPlayback = new Playback();

  /** @param runsAll Whether inputs at weight 0 keep their time running. */
  constructor(
    inputs: readonly Node[],
    readonly space: BlendSpace,
    readonly x: Amount,
    readonly y: Amount,
    readonly runsAll: boolean,
  ) {
    super(inputs);
    this.active = new ActiveInputs(space, 1);
  }

  evaluate(context: EvaluationContext, base: number, playback: Playback): void {
    const { active, inputs, inputPlayback } = this;
    const nextX = this.x.advance(context, base);
    const nextY = this.y.advance(context, base);
    this.weigh(context, base);
    if (nextX !== this.weighedX || nextY !== this.weighedY) {
      this.weighedX = NaN;
      active.addSlopes(0, nextX, nextY, this.x.interval);
    }
    for (let i = 0; i < active.counts[0]; i++) {
      context.scaleWeight(inputPlayback.copy(playback), active.weights[i], active.slopes[i]);
      inputPlayback.firesEvents &&= i === active.dominant[0];
      inputs[active.inputs[i]].evaluate(context, base, inputPlayback);
    }
    if (!this.runsAll) return;
    inputPlayback.weight = inputPlayback.slope = 0;
    inputPlayback.firesEvents = false;
    for (let input = 0; input < inputs.length; input++)
      if (active.cellOf(0, input) === active.counts[0]) inputs[input].evaluate(context, base, inputPlayback);
  }

  override reset(context: EvaluationContext, base: number): void {
    this.x.reset(context, base);
    this.y.reset(context, base);
    super.reset(context, base);
  }

  override playhead(context: EvaluationContext, base: number, playback: Playback): Playhead {
    this.weigh(context, base);
    return this.inputs[this.active.inputs[this.active.dominant[0]]].playhead(context, base, playback);
  }

  override cycleSeconds(context: EvaluationContext, base: number, interval: number): number {
    this.weigh(context, base);
    const { inputs, weights, counts } = this.active;
    let sum = 0;
    let total = 0;
    for (let i = 0; i < counts[0]; i++) {
      const cycle = this.inputs[inputs[i]].cycleSeconds(context, base, interval);
      sum += weights[i] * cycle;
      if (cycle > 0) total += weights[i];
    }
    return total > 0 ? sum / total : 0;
  }

  private weigh(context: EvaluationContext, base: number): void {
    const x = this.x.value(context, base);
    const y = this.y.value(context, base);
    if (x === this.weighedX && y === this.weighedY) return;
    this.weighedX = x;
    this.weighedY = y;
    this.active.weigh(0, x, y);
  }
}
