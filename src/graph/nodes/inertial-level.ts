// A one-shot's weight under the 'inertial' curve. Other curves run back from wherever they are, which reverses the weight's
// velocity at once. This one starts a whole new fade at each reversal, from the present weight and its present slope.
import { PHASE_TOLERANCE } from '../runtime/clip-time.js';
import type { StateField } from '../runtime/state-layout.js';
import { MIN_FADE, type CurvePiece } from './fade-curve.js';
import {
  cubicPiece,
  outgoingWeights,
  progressLeftInStep,
  remainderOf,
  type Outgoing,
} from './inertial-fade.js';

/** The two sides are the shot and the base. Both numbers are 0 in a fade that interrupted none. */
const enum STATE {
  /** The weight that the side that fades in had at the start. */
  headStart = 0,
  /** The `Outgoing.drift` of the side that fades out. */
  drift = 1,
}

export const INERTIAL_LEVEL_SIZE = 2;

export function inertialLevelFields(at: number): StateField[] {
  return [
    { name: 'headStart', at: at + STATE.headStart, range: [0, 1] },
    { name: 'drift', at: at + STATE.drift, range: [-1e30, 1e30] },
  ];
}

export function resetInertialLevel(state: Float64Array, at: number): void {
  state[at + STATE.headStart] = state[at + STATE.drift] = 0;
}

function sides(state: Float64Array, at: number): Outgoing[] {
  const [headStart, drift] = [state[at + STATE.headStart], state[at + STATE.drift]];
  return [
    { share: 1 - headStart, drift },
    { share: headStart, drift: -drift },
  ];
}

/**
 * The shot's weight.
 *
 * @param level From 0, hidden, to 1.
 * @param pace How fast the level rises or falls, per second.
 */
export function inertialLevel(
  state: Float64Array,
  at: number,
  level: number,
  isRising: boolean,
  pace: number,
): CurvePiece {
  const progress = isRising ? level : 1 - level;
  const inputs = sides(state, at);
  const [leaving] = outgoingWeights(inputs, progress);
  return cubicPiece(isRising ? remainderOf([leaving]) : leaving, progressLeftInStep(inputs, progress), pace);
}

/**
 * Starts a fade in the other direction, and returns its progress: 0, or 1 if there is nothing to fade.
 *
 * @param progress Of the fade so far, which lasts `seconds`.
 */
export function reverseInertialLevel(
  state: Float64Array,
  at: number,
  progress: number,
  seconds: number,
  nextSeconds: number,
): number {
  const [[weight, slope]] = outgoingWeights(sides(state, at), Math.min(progress, 1));
  state[at + STATE.headStart] = Math.min(Math.max(weight, 0), 1);
  state[at + STATE.drift] = (-slope * nextSeconds) / Math.max(seconds, MIN_FADE) || 0;
  return weight > 1 - PHASE_TOLERANCE ? 1 : 0;
}
