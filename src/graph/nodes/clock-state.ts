// The state that times a clip, or all the clips of a sync group.
import { ARRIVAL } from '../runtime/clip-time.js';
import type { EvaluationContext } from '../runtime/evaluation-context.js';
import type { StateField } from '../runtime/state-layout.js';

/** A loop's phase counts on through its cycles. `arrival` is an `ARRIVAL`. */
export const enum CLOCK {
  phase = 0,
  arrival = 1,
  size = 2,
}

/** Keeps a phase far from overflow, whatever the product of the speeds above it. */
const MAX_RATE = 1e9;

const ARRIVALS = Object.keys(ARRIVAL);

export function clockFields(at: number): StateField[] {
  return [
    { name: 'phase', at: at + CLOCK.phase, moves: true },
    { name: 'arrival', at: at + CLOCK.arrival, choices: ARRIVALS },
  ];
}

export function limitRate(rate: number): number {
  return Math.max(Math.min(rate, MAX_RATE), -MAX_RATE) || 0;
}

export function seekClock(state: Float64Array, at: number, phase: number): void {
  state[at + CLOCK.phase] = phase;
  if (state[at + CLOCK.arrival] === ARRIVAL.played) state[at + CLOCK.arrival] = ARRIVAL.sought;
}

/** Sets the phase moving. At rate 0, the events at the clock's phase go on waiting until it moves. */
export function runClock(context: EvaluationContext, at: number, rate: number): void {
  const { state } = context;
  context.addRamp(at + CLOCK.phase, rate);
  if (state[at + CLOCK.arrival] !== ARRIVAL.played && !context.mode.isDry)
    state[at + CLOCK.arrival] = rate !== 0 ? ARRIVAL.played : ARRIVAL.sought;
}
