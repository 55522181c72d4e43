// Nodes that lay one input over a base: under a mask, or as an offset.
import type { Walk } from '../walk.js';
import type { Amount } from './amount.js';
import { Node } from './node.js';

export const NO_MASK = -1;

/** How a second input lies over a base. Set `amount` and `slope`, then call `begin` and the two `enter`s. */
export class Overlay {
  amount = 0.5;
  slope = 0.5;
  private weight = 0.5;
  private weightSlope = 0.5;
  private gate = 0;
  private layer = 0;
  private outside = 0;

  constructor(
    private readonly mask: number,
    private readonly isAdditive: boolean,
  ) {}

  /** Whether the overlay at full amount leaves nothing of the base. */
  get covers(): boolean {
    return this.mask === NO_MASK && !this.isAdditive;
  }

  get isShown(): boolean {
    return this.amount !== 0 || this.slope !== 0;
  }

  /** Notes what the node was handed. */
  begin(walk: Walk): void {
    this.weight = walk.weight;
    this.weightSlope = walk.slope;
    this.gate = this.outside = walk.gate;
    this.layer = walk.layer;
    if (this.mask === NO_MASK || !this.isShown) return;
    walk.weight = this.isAdditive ? 1 : this.amount;
    walk.slope = this.isAdditive ? 0 : this.slope;
    this.outside = walk.addGate(this.mask);
  }

  enterBase(walk: Walk): void {
    walk.gate = this.isAdditive ? this.gate : this.outside;
    walk.layer = this.layer;
    const { covers } = this;
    walk.share(this.weight, this.weightSlope, covers ? 1 - this.amount : 1, covers ? -this.slope : 0);
  }

  enterOverlay(walk: Walk): void {
    const isGated = this.outside !== this.gate;
    walk.gate = isGated ? this.outside | 1 : this.gate;
    if (this.isAdditive) walk.layer = ++walk.layerCount;
    const isInGate = isGated && !this.isAdditive;
    walk.share(this.weight, this.weightSlope, isInGate ? 1 : this.amount, isInGate ? 0 : this.slope);
  }

  end(walk: Walk): void {
    walk.gate = this.gate;
    walk.layer = this.layer;
  }
}

export interface LayerOptions {
  readonly amount: Amount;
  /** The layer's amount is this times the parameter, kept from `least` to `most`. */
  readonly sign: number;
  readonly least: number;
  readonly most: number;
  readonly overlay: Overlay;
  /** Whether the overlay is taken away, as by Sub2. */
  readonly subtracts: boolean;
  /** Whether the overlay keeps its time running at amount 0. */
  readonly runsAll: boolean;
}

/** A masked Blend2, an Add2 or a Sub2; an Add3 is two of them. The base leads, and both are heard. */
export class LayerNode extends Node {
  constructor(
    base: Node,
    layer: Node,
    private readonly options: LayerOptions,
  ) {
    super([base, layer]);
  }

  override reset(walk: Walk, base: number): void {
    this.options.amount.reset(walk, base);
    super.reset(walk, base);
  }

  play(walk: Walk, base: number): void {
    const { amount, sign, least, most, overlay, subtracts } = this.options;
    amount.follow(walk, base);
    overlay.amount = Math.min(Math.max(amount.value * sign, least), most);
    overlay.slope = (Math.min(Math.max(amount.next * sign, least), most) - overlay.amount) / amount.knot;
    overlay.begin(walk);
    // Inside an additive layer, a pose less a reference is the reference's inverse and then the pose.
    const isOverlayFirst = subtracts && walk.layer > 0 && overlay.isShown;
    if (isOverlayFirst) this.playOverlay(walk, base);
    overlay.enterBase(walk);
    if (isOverlayFirst) walk.layer = ++walk.layerCount;
    this.inputs[0].play(walk, base);
    if (!isOverlayFirst) this.playOverlay(walk, base);
    overlay.end(walk);
  }

  override measureCycle(walk: Walk, base: number): void {
    this.inputs[0].measureCycle(walk, base);
  }

  private playOverlay(walk: Walk, base: number): void {
    const { overlay, runsAll } = this.options;
    if (!overlay.isShown && !runsAll) return;
    const { isAudible } = walk;
    overlay.enterOverlay(walk);
    walk.isAudible &&= overlay.isShown;
    this.inputs[1].play(walk, base);
    walk.isAudible = isAudible;
  }
}
