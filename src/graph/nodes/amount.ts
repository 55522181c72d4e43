import { CURVE_INTERVAL, type EvaluationContext } from '../runtime/evaluation-context.js';
import { FLAG, type StateField } from '../runtime/state-layout.js';

/** `isPrimed` is 0 until the first evaluation, which starts the smoothed value on its target. */
export const SMOOTHING_STATE = { value: 0, isPrimed: 1, size: 2 } as const;

export function smoothingFields(at: number): StateField[] {
  return [
    { name: 'value', at: at + SMOOTHING_STATE.value, moves: true },
    { name: 'isPrimed', at: at + SMOOTHING_STATE.isPrimed, choices: FLAG },
  ];
}

/** Within this share of its range from the target, a smoothed amount goes straight to the target. */
const SNAP_SHARE = 0.002;

export interface AmountOptions {
  /** The parameter's offset in the state, or -1 for a constant. */
  readonly parameter: number;
  readonly constant: number;
  /** A time constant in seconds, or 0 for no smoothing. */
  readonly smoothing: number;
  /** The offset of the `SMOOTHING_STATE`, if the amount is smoothed. */
  readonly at: number;
  /** How far the amount usually varies. */
  readonly range: number;
}

/** A number that a node reads: a constant, a parameter, or a parameter with exponential smoothing. */
export class Amount {
  /** Seconds. The smoothing curve is followed in straight pieces of this length. */
  readonly interval: number;
  /** The share of the gap to the target that closes in one interval. */
  private readonly gain: number;

  constructor(private readonly options: AmountOptions) {
    this.interval = Math.max(Math.min(CURVE_INTERVAL, options.smoothing / 4), CURVE_INTERVAL / 8);
    this.gain = 1 - Math.exp(-this.interval / options.smoothing);
  }

  reset({ state }: EvaluationContext, base: number): void {
    const at = base + this.options.at;
    if (this.options.smoothing > 0)
      state[at + SMOOTHING_STATE.value] = state[at + SMOOTHING_STATE.isPrimed] = 0;
  }

  value({ state }: EvaluationContext, base: number): number {
    const { parameter, constant, smoothing, at } = this.options;
    if (smoothing > 0 && state[base + at + SMOOTHING_STATE.isPrimed] === 1)
      return state[base + at + SMOOTHING_STATE.value];
    return parameter < 0 ? constant : state[parameter];
  }

  /**
   * Sets a smoothed value moving toward its parameter, and returns the value one `interval` from now. Call this before
   * `value`, since it may snap the present value to the target.
   */
  advance(context: EvaluationContext, base: number): number {
    const value = this.value(context, base);
    return this.options.smoothing === 0 || context.mode.isDry ? value : this.smooth(context, base, value);
  }

  private smooth(context: EvaluationContext, base: number, value: number): number {
    const { state } = context;
    const { parameter, range } = this.options;
    const at = base + this.options.at;
    const target = state[parameter];
    const gap = target - value;
    const hasArrived = Math.abs(gap) <= range * 1e-9 + Math.abs(target) * 1e-12;
    state[at + SMOOTHING_STATE.value] = hasArrived ? target : value;
    state[at + SMOOTHING_STATE.isPrimed] = 1;
    if (hasArrived) return target;
    const next = Math.abs(gap) < range * SNAP_SHARE ? target : value + gap * this.gain;
    context.addBoundedRamp(at + SMOOTHING_STATE.value, (next - value) / this.interval);
    context.expireIn(this.interval);
    return next;
  }
}
