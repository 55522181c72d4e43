import type { Condition } from '../condition.js';
import type { Playhead } from '../runtime/clip-time.js';
import type { EvaluationContext } from '../runtime/evaluation-context.js';
import type { Playback } from '../runtime/playback.js';
import type { Fader } from './fader.js';

/** Where `seek` goes: to seconds into each clip, or to a phase. */
export interface SeekTarget {
  readonly unit: 'seconds' | 'phase';
  readonly value: number;
}

/** When a node's `evaluate` does nothing but evaluate one input at the same weight. Offsets are for a `base` of 0. */
export interface PassThrough {
  /** The numbers that the state must hold. No ramp may change them. */
  readonly values?: readonly (readonly [at: number, value: number])[];
  /** The fader that must not be fading. */
  readonly fader?: Fader;
  /** The conditions that must be false. */
  readonly conditions?: readonly Condition[];
  /** The input's rate is the node's rate times `constant + factor * state[at]`. */
  readonly rateScale?: { readonly constant: number; readonly factor: number; readonly at: number };
}

/**
 * A compiled node. One node serves the whole crowd, so it keeps nothing about a character. A character's part of the
 * node lies in `context.state`, at `base` plus the node's own offsets. `base` is 0, except in a block that holds the
 * copy of an input that is fading out.
 *
 * By default, a method passes the call on to every input, or to the first input if it returns something.
 */
export abstract class Node {
  /** The range of offsets that holds the state of this node and of all nodes below it. */
  start = 0;
  end = 0;

  /** False for a node that has nothing to reset, leave or seek. A blend space may have dozens of such inputs. */
  protected hasState = true;
  private readonly inputsWithState: readonly Node[];

  constructor(readonly inputs: readonly Node[]) {
    this.inputsWithState = inputs.filter((input) => input.hasState);
  }

  /** Takes any transition that is due, then adds the node's clips, ramps and expiry to the context. */
  abstract evaluate(context: EvaluationContext, base: number, playback: Playback): void;

  /**
   * Lets `Reweigher` skip this node on its way to an input. It considers only active characters that have no block and no
   * trigger set. The default, undefined, is always safe: characters that play the input are then evaluated in full.
   */
  passThrough(input: number): PassThrough | undefined;
  passThrough(): undefined {
    return undefined;
  }

  /** Writes all of the node's state, as at a fresh start. */
  reset(context: EvaluationContext, base: number): void {
    for (const input of this.inputsWithState) input.reset(context, base);
  }

  /** Raises 'left' for the current states below the node. */
  leave(context: EvaluationContext, base: number): void {
    for (const input of this.inputsWithState) input.leave(context, base);
  }

  seek(context: EvaluationContext, base: number, playback: Playback, target: SeekTarget): void {
    for (const input of this.inputsWithState) input.seek(context, base, playback, target);
  }

  /** Where the node's dominant clip is. The caller may change the result. */
  playhead(context: EvaluationContext, base: number, playback: Playback): Playhead {
    return this.inputs[0].playhead(context, base, playback);
  }

  /**
   * For a sync group above the node: the seconds that one cycle would take at the node's own pace. 0 if the node has no
   * clip in the group.
   *
   * @param interval With sync markers, the pace is that of this interval between two markers.
   */
  cycleSeconds(context: EvaluationContext, base: number, interval: number): number;
  cycleSeconds(): number {
    return 0;
  }
}
