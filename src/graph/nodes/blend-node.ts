import type { BlendSpace } from '../blend-space.js';
import type { Playhead } from '../runtime/clip-time.js';
import type { EvaluationContext } from '../runtime/evaluation-context.js';
import { Playback } from '../runtime/playback.js';
import type { Amount } from './amount.js';
import { Node } from './node.js';

/** Three corners of the present triangle, and three of the triangle to which a smoothed position is heading. */
const MAX_ACTIVE = 6;

/** Blends the inputs around a position: `blend2`, `blend3` and both blend spaces. */
export class BlendNode extends Node {
  /** The first `count` entries are the inputs that have weight at the position last weighed. */
  private readonly active = new Int32Array(MAX_ACTIVE);
  private readonly weights = new Float64Array(MAX_ACTIVE);
  private readonly slopes = new Float64Array(MAX_ACTIVE);
  private count = 0;
  /** The heaviest input, as an index into `active`. */
  private dominant = 0;
  /** One evaluation asks for the same position up to three times. NaN while the weights have slopes. */
  private weighedX = NaN;
  private weighedY = NaN;
  private readonly inputPlayback = new Playback();

  /** @param runsAll Whether inputs at weight 0 keep their time running. */
  constructor(
    inputs: readonly Node[],
    private readonly space: BlendSpace,
    private readonly x: Amount,
    private readonly y: Amount,
    private readonly runsAll: boolean,
  ) {
    super(inputs);
  }

  evaluate(context: EvaluationContext, base: number, playback: Playback): void {
    const { active, inputs, inputPlayback } = this;
    const nextX = this.x.advance(context, base);
    const nextY = this.y.advance(context, base);
    this.weigh(context, base);
    if (nextX !== this.weighedX || nextY !== this.weighedY) this.addSlopes(nextX, nextY);
    for (let i = 0; i < this.count; i++) {
      context.scaleWeight(inputPlayback.copy(playback), this.weights[i], this.slopes[i]);
      inputPlayback.firesEvents &&= i === this.dominant;
      inputs[active[i]].evaluate(context, base, inputPlayback);
    }
    if (!this.runsAll) return;
    inputPlayback.weight = inputPlayback.slope = 0;
    inputPlayback.firesEvents = false;
    for (let input = 0; input < inputs.length; input++)
      if (this.activeIndex(input) === this.count) inputs[input].evaluate(context, base, inputPlayback);
  }

  override reset(context: EvaluationContext, base: number): void {
    this.x.reset(context, base);
    this.y.reset(context, base);
    super.reset(context, base);
  }

  override playhead(context: EvaluationContext, base: number, playback: Playback): Playhead {
    this.weigh(context, base);
    return this.inputs[this.active[this.dominant]].playhead(context, base, playback);
  }

  override cycleSeconds(context: EvaluationContext, base: number, interval: number): number {
    this.weigh(context, base);
    let sum = 0;
    let total = 0;
    for (let i = 0; i < this.count; i++) {
      const cycle = this.inputs[this.active[i]].cycleSeconds(context, base, interval);
      sum += this.weights[i] * cycle;
      if (cycle > 0) total += this.weights[i];
    }
    return total > 0 ? sum / total : 0;
  }

  private weigh(context: EvaluationContext, base: number): void {
    const { space, active, weights } = this;
    const x = this.x.value(context, base);
    const y = this.y.value(context, base);
    if (x === this.weighedX && y === this.weighedY) return;
    this.weighedX = x;
    this.weighedY = y;
    space.weigh(x, y);
    let count = 0;
    let dominant = 0;
    for (let corner = 0; corner < 3; corner++) {
      const weight = space.weights[corner];
      if (weight === 0) continue;
      active[count] = space.corners[corner];
      weights[count] = weight;
      this.slopes[count] = 0;
      if (weight > weights[dominant] || (weight === weights[dominant] && active[count] < active[dominant]))
        dominant = count;
      count++;
    }
    this.count = count;
    this.dominant = dominant;
  }

  /** Sets the slopes that lead to the weights of the position that smoothing reaches after one interval. */
  private addSlopes(nextX: number, nextY: number): void {
    const { space, weights, slopes } = this;
    const { interval } = this.x;
    this.weighedX = NaN;
    space.weigh(nextX, nextY);
    for (let i = 0; i < this.count; i++) slopes[i] = -weights[i] / interval;
    for (let corner = 0; corner < 3; corner++) {
      if (space.weights[corner] === 0) continue;
      const i = this.activeIndex(space.corners[corner]);
      if (i === this.count) {
        this.active[this.count++] = space.corners[corner];
        weights[i] = 0;
      }
      slopes[i] = (space.weights[corner] - weights[i]) / interval;
    }
  }

  /** The input's index in `active`, or `count` if it is not active. */
  private activeIndex(input: number): number {
    let i = 0;
    while (i < this.count && this.active[i] !== input) i++;
    return i;
  }
}
