import type { BlendSpace } from '../../graph/blend-space.js';
import type { Walk } from '../walk.js';
import type { Amount } from './amount.js';
import { ChoiceNode, type ChoiceOptions } from './choice-node.js';
import type { Fade } from './fader.js';

export interface DiscreteOptions extends Fade {
  readonly space: BlendSpace;
  readonly x: Amount;
  readonly y: Amount;
  /** Whether a new point starts at the time that the old one had reached. */
  readonly carries: boolean;
  /** The offset of a double that is 1 once it has played, so that its first choice needs no fade. */
  readonly hasPlayedAt: number;
}

/** A blend space that plays its nearest point alone. */
export class DiscreteNode extends ChoiceNode {
  constructor(
    choice: ChoiceOptions,
    private readonly options: DiscreteOptions,
  ) {
    super(choice);
  }

  override reset(walk: Walk, base: number): void {
    this.options.x.reset(walk, base);
    this.options.y.reset(walk, base);
    walk.state[base + this.options.hasPlayedAt] = 0;
    this.resetTo(walk, base, 0);
  }

  play(walk: Walk, base: number): void {
    this.choose(walk, base);
    this.options.x.follow(walk, base);
    this.options.y.follow(walk, base);
    if (!walk.isDry) walk.state[base + this.options.hasPlayedAt] = 1;
    this.fader.playOutgoing(walk, base);
    this.inputs[this.current(walk, base)].play(walk, base);
  }

  override locate(walk: Walk, base: number): void {
    this.choose(walk, base);
    this.inputs[this.current(walk, base)].locate(walk, base);
  }

  override seek(walk: Walk, base: number): void {
    const { seekTo, seeksPhase } = walk;
    this.choose(walk, base);
    walk.seekTo = seekTo;
    walk.seeksPhase = seeksPhase;
    super.seek(walk, base);
  }

  private choose(walk: Walk, base: number): void {
    const { options, inputs } = this;
    const { space, x, y } = options;
    const hasPlayed = walk.state[base + options.hasPlayedAt] === 1;
    if (hasPlayed && !walk.isLive) return;
    x.read(walk, base);
    y.read(walk, base);
    space.position[0] = x.value;
    space.position[1] = y.value;
    const nearest = space.nearest();
    const old = this.current(walk, base);
    if (nearest === old) return;
    const carries = hasPlayed && options.carries;
    if (carries) inputs[old].locate(walk, base);
    inputs[old].leave(walk, base);
    if (hasPlayed) this.fader.fadeOut(walk, base, old, options, false);
    walk.state[base + this.at] = nearest;
    inputs[nearest].reset(walk, base);
    if (!carries) return;
    walk.seekTo = walk.playhead.seconds;
    walk.seeksPhase = false;
    inputs[nearest].seek(walk, base);
  }
}
