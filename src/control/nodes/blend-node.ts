import type { BlendSpace } from '../../graph/blend-space.js';
import type { Walk } from '../walk.js';
import type { Amount } from './amount.js';
import { Node } from './node.js';

/** Three corners now, and three where a smoothed position is heading. */
const MAX_ACTIVE = 6;

/** Blends the inputs around a position: Blend2, Blend3 and both blend spaces. */
export class BlendNode extends Node {
  private readonly active = new Int32Array(MAX_ACTIVE);
  private readonly weights = new Float64Array(MAX_ACTIVE);
  private readonly slopes = new Float64Array(MAX_ACTIVE);
  private count = 0;
  /** The heaviest, as an index into `active`. */
  private leader = 0;

  constructor(
    inputs: readonly Node[],
    private readonly space: BlendSpace,
    private readonly x: Amount,
    private readonly y: Amount,
    /** Whether inputs at weight 0 keep their time running. */
    private readonly runsAll: boolean,
  ) {
    super(inputs);
    space.position.fill(NaN);
  }

  override reset(walk: Walk, base: number): void {
    this.x.reset(walk, base);
    this.y.reset(walk, base);
    super.reset(walk, base);
  }

  play(walk: Walk, base: number): void {
    const { x, y, active, weights, slopes, inputs } = this;
    const { weight, slope, isAudible } = walk;
    x.follow(walk, base);
    y.follow(walk, base);
    this.weigh();
    if (x.next !== x.value || y.next !== y.value) this.weighAhead();
    for (let i = 0; i < this.count; i++) {
      walk.share(weight, slope, weights[i], slopes[i]);
      walk.isAudible = isAudible && i === this.leader;
      inputs[active[i]].play(walk, base);
    }
    walk.isAudible = false;
    for (let input = 0; this.runsAll && input < inputs.length; input++) {
      if (this.placeOf(input) < this.count) continue;
      walk.weight = walk.slope = 0;
      inputs[input].play(walk, base);
    }
    walk.isAudible = isAudible;
  }

  override locate(walk: Walk, base: number): void {
    this.read(walk, base);
    this.inputs[this.active[this.leader]].locate(walk, base);
  }

  override measureCycle(walk: Walk, base: number): void {
    this.read(walk, base);
    let sum = 0;
    let total = 0;
    for (let i = 0; i < this.count; i++) {
      this.inputs[this.active[i]].measureCycle(walk, base);
      sum += this.weights[i] * walk.cycle;
      if (walk.cycle > 0) total += this.weights[i];
    }
    walk.cycle = total > 0 ? sum / total : 0;
  }

  private read(walk: Walk, base: number): void {
    this.x.read(walk, base);
    this.y.read(walk, base);
    this.weigh();
  }

  private weigh(): void {
    const { space, active, weights } = this;
    // A plan asks up to three times for the same position.
    if (space.position[0] === this.x.value && space.position[1] === this.y.value) return;
    space.position[0] = this.x.value;
    space.position[1] = this.y.value;
    space.weigh();
    let count = 0;
    let leader = 0;
    for (let corner = 0; corner < 3; corner++) {
      const weight = space.weights[corner];
      if (weight === 0) continue;
      active[count] = space.corners[corner];
      weights[count] = weight;
      this.slopes[count] = 0;
      if (weight > weights[leader] || (weight === weights[leader] && active[count] < active[leader]))
        leader = count;
      count++;
    }
    this.count = count;
    this.leader = leader;
  }

  /** Sets the slopes that lead to the weights at the smoothed position's next knot. */
  private weighAhead(): void {
    const { space, weights, slopes, x, y } = this;
    space.position[0] = x.next;
    space.position[1] = y.next;
    space.weigh();
    space.position[0] = NaN;
    for (let i = 0; i < this.count; i++) slopes[i] = -weights[i] / x.knot;
    for (let corner = 0; corner < 3; corner++) {
      if (space.weights[corner] === 0) continue;
      const i = this.placeOf(space.corners[corner]);
      if (i === this.count) {
        this.active[this.count++] = space.corners[corner];
        weights[i] = 0;
      }
      slopes[i] = (space.weights[corner] - weights[i]) / x.knot;
    }
  }

  /** `count` if the input is not active. */
  private placeOf(input: number): number {
    let i = 0;
    while (i < this.count && this.active[i] !== input) i++;
    return i;
  }
}
