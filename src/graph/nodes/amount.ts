import { CURVE_INTERVAL, type EvaluationContext } from '../runtime/evaluation-context.js';
import { FLAG, type StateField } from '../runtime/state-layout.js';

/** `isPrimed` is 0 until the first evaluation, which starts the smoothed value on its target. */
export const enum SMOOTHING_STATE {
  value = 0,
  isPrimed = 1,
  size = 2,
}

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

  constructor(readonly options: AmountOptions) {
    this.interval = Math.max(Math.min(CURVE_INTERVAL, options.smoothing / 4), CURVE_INTERVAL / 8);
    this.gain = 1 - Math.exp(-this.interval / options.smoothing);
  }

  reset({ state }: EvaluationContext, base: number): void {
    const at = base + this.options.at;
    if (this.options.smoothing > 0)
      state[at + SMOOTHING_STATE.value] = state[at + SMOOTHING_STATE.isPrimed] = 0;
  }

  value({ state }: EvaluationContext, base: number): number {
    return this.valueIn(state, 0, base);
  }

  /** @param head Where the character's state starts. */
  valueIn(state: Float64Array, head: number, base: number): number {
    const { parameter, constant, smoothing, at, range } = this.options;
    if (parameter < 0) return constant;
    const target = state[head + parameter];
    if (smoothing === 0 || state[base + at + SMOOTHING_STATE.isPrimed] === 0) return target;
    const value = state[base + at + SMOOTHING_STATE.value];
    // The last ramp lands on the target only to within rounding.
    return Math.abs(target - value) <= range * 1e-9 + Math.abs(target) * 1e-12 ? target : value;
  }

  /** Sets a smoothed value moving toward its parameter, and returns the value one `interval` from now. */
  advance(context: EvaluationContext, base: number): number {
    const value = this.value(context, base);
    if (this.options.smoothing === 0 || context.mode.isDry) return value;
    const next = this.approach(context.state, 0, base, value);
    if (next === value) return value;
    context.addBoundedRamp(base + this.options.at + SMOOTHING_STATE.value, (next - value) / this.interval);
    context.expireIn(this.interval);
    return next;
  }

  /** Stores a smoothed amount's present value, and returns its value one `interval` later. */
  approach(state: Float64Array, head: number, base: number, value: number): number {
    const { parameter, at, range } = this.options;
    const target = state[head + parameter];
    const gap = target - value;
    state[base + at + SMOOTHING_STATE.value] = value;
    state[base + at + SMOOTHING_STATE.isPrimed] = 1;
    return Math.abs(gap) < range * SNAP_SHARE ? target : value + gap * this.gain;
  }
}
