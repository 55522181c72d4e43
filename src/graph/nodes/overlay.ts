import { maskSide } from '../../blend-list/layout.js';
import { negated, type Easing } from '../runtime/easing.js';
import type { EvaluationContext } from '../runtime/evaluation-context.js';
import { overlaysOf } from '../runtime/overlay-entries.js';
import { Playback } from '../runtime/playback.js';

/** How a second input lies over a base: as a blend or as an additive offset, on all joints or under a mask. */
export class Overlay {
  /** The results of `split`. An additive `top` still needs its layer, from `OverlayEntries.addLayer`. */
  readonly base = new Playback();
  readonly top = new Playback();
  /** Whether the overlay at full amount leaves nothing of the base. */
  readonly hidesBase: boolean;

  constructor(
    private readonly maskId: number | undefined,
    readonly isAdditive: boolean,
  ) {
    this.hidesBase = maskId === undefined && !isAdditive;
  }

  /** Divides a node's playback between its two inputs. */
  split(
    context: EvaluationContext,
    playback: Playback,
    amount: number,
    slope: number,
    easing?: Easing,
  ): this {
    const { maskId, isAdditive } = this;
    const base = this.base.copy(playback);
    const top = this.top.copy(playback);
    if (maskId === undefined || (amount === 0 && slope === 0)) {
      if (this.hidesBase) context.scaleWeight(base, 1 - amount, -slope, negated(easing));
      context.scaleWeight(top, amount, slope, easing);
    } else if (isAdditive) {
      top.mask = maskSide(overlaysOf(context).addMask(maskId, playback.mask, 1, 0), true);
      context.scaleWeight(top, amount, slope, easing);
    } else {
      const entry = overlaysOf(context).addMask(maskId, playback.mask, amount, slope, easing);
      base.mask = maskSide(entry, false);
      top.mask = maskSide(entry, true);
    }
    return this;
  }
}
