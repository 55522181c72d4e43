import type { Walk } from '../walk.js';
import type { Amount } from './amount.js';
import { limitRate } from './clip-node.js';
import { Node } from './node.js';

export class TimeScaleNode extends Node {
  constructor(
    input: Node,
    private readonly scale: Amount,
  ) {
    super([input]);
  }

  play(walk: Walk, base: number): void {
    const { rate } = walk;
    this.scaleRate(walk, base);
    this.inputs[0].play(walk, base);
    walk.rate = rate;
  }

  override locate(walk: Walk, base: number): void {
    const { rate } = walk;
    this.scaleRate(walk, base);
    super.locate(walk, base);
    walk.rate = rate;
  }

  private scaleRate(walk: Walk, base: number): void {
    this.scale.read(walk, base);
    walk.rate = limitRate(walk.rate * this.scale.value);
  }
}
