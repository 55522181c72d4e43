import { ARRIVAL, type Playhead } from '../runtime/clip-time.js';
import type { EvaluationContext } from '../runtime/evaluation-context.js';
import { Playback } from '../runtime/playback.js';
import type { RandomSequence } from '../runtime/random-sequence.js';
import type { StateField } from '../runtime/state-layout.js';
import { limitRate } from './clock-state.js';
import { Node, type PassThrough, type SeekTarget } from './node.js';

/** The node's state is one number: where the character's speed lies in the spread, from -1 to 1, or else this. */
const NOT_DRAWN = 2;

export const VARIETY_SIZE = 1;

export function varietyFields(at: number): StateField[] {
  return [{ name: 'deviation', at, range: [-1, 1] }];
}

/**
 * Gives its input a random start and a random speed, each time that the input starts.
 *
 * The numbers are drawn when the node is first played, and not in `reset`. So `setSeed` after a spawn decides them, and
 * a restore, which resets nodes, draws nothing.
 */
export class VarietyNode extends Node {
  private readonly scaled = new Playback();

  /** @param speedSpread The share by which the speed may be lower or higher. */
  constructor(
    private readonly input: Node,
    private readonly at: number,
    private readonly hasRandomStart: boolean,
    private readonly speedSpread: number,
    private readonly random: RandomSequence,
  ) {
    super([input]);
  }

  evaluate(context: EvaluationContext, base: number, playback: Playback): void {
    this.input.evaluate(context, base, this.vary(context, base, playback));
  }

  /** The speed has been drawn by the time that any clip of the input has played. */
  override passThrough(): PassThrough {
    return { rateScale: { constant: 1, factor: this.speedSpread, at: this.at } };
  }

  override reset(context: EvaluationContext, base: number): void {
    context.state[base + this.at] = NOT_DRAWN;
    super.reset(context, base);
  }

  override seek(context: EvaluationContext, base: number, playback: Playback, target: SeekTarget): void {
    this.input.seek(context, base, this.vary(context, base, playback), target);
  }

  override playhead(context: EvaluationContext, base: number, playback: Playback): Playhead {
    return this.input.playhead(context, base, this.vary(context, base, playback));
  }

  /** Draws the character's numbers if it has none, and returns the input's playback. */
  private vary(context: EvaluationContext, base: number, playback: Playback): Playback {
    const { state } = context;
    const at = base + this.at;
    if (state[at] === NOT_DRAWN) {
      state[at] = 2 * this.random.next(state) - 1;
      if (this.hasRandomStart) this.startAtRandom(context, base, playback);
    }
    const scaled = this.scaled.copy(playback);
    scaled.rate = limitRate(playback.rate * (1 + this.speedSpread * state[at]));
    return scaled;
  }

  private startAtRandom(context: EvaluationContext, base: number, playback: Playback): void {
    const { arrivalAt } = this.input.playhead(context, base, playback);
    // The input is already playing if it comes from a snapshot of a graph without this option.
    if (context.state[arrivalAt] === ARRIVAL.started)
      this.input.seek(context, base, playback, { unit: 'phase', value: this.random.next(context.state) });
  }
}
