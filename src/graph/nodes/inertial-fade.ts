// The 'inertial' curve: dead blending (Holden, 2023), with the old clips standing in for the extrapolated pose. What is
// left carries on at the velocity that it had and slows to a stop, while its weight falls along a cubic that is level at
// both ends. So pose and velocity are continuous at the cut. Both are closed forms in the fade's progress.
import { PHASE_TOLERANCE } from '../runtime/clip-time.js';
import type { CurvePiece } from './fade-curve.js';

/** The outgoing clips slow down in this many steps. Root motion and events take each step's weights as straight. */
const STEPS = 16;

/** An input that is fading out, as it was at the cut. */
export interface Outgoing {
  readonly share: number;
  /** How fast the interrupted fade was changing the share, per unit of the new fade's progress. They sum to 0. */
  readonly drift: number;
}

/** A cubic about the present progress: the value, and then the coefficients of the powers of further progress. */
export type Cubic = readonly number[];

/** 1 - smoothstep: the weight of all outgoing inputs together. */
function totalWeight(progress: number): Cubic {
  const left = 1 - progress;
  return [left * left * (1 + 2 * progress), -6 * progress * left, 6 * progress - 3, 2];
}

/** The progress by which a falling share has settled. It is early if the share would otherwise go below 0. */
function settlesAt({ share, drift }: Outgoing): number {
  return drift < -3 * share ? (-3 * share) / drift : 1;
}

/** What an input with a falling share has handed over: 0 at the cut and at the end, and as steep at the cut as its drift. */
function handedOver(input: Outgoing, progress: number): Cubic {
  const span = settlesAt(input);
  const amount = (Math.max(-input.drift, 0) * span) / 3;
  const left = 1 - progress / span;
  const easeOut = [left ** 3, (-3 * left ** 2) / span, (3 * left) / span ** 2, -1 / span ** 3];
  const isSettled = progress >= span - PHASE_TOLERANCE;
  return totalWeight(progress).map((total, k) => amount * (total - (isSettled ? 0 : easeOut[k])));
}

/** The weight of each outgoing input. None is ever below 0, and each starts at its share and with its drift. */
export function outgoingWeights(inputs: readonly Outgoing[], progress: number): Cubic[] {
  const total = totalWeight(progress);
  if (inputs.every(({ drift }) => drift === 0)) return inputs.map(({ share }) => total.map((c) => c * share));
  const given = inputs.map((input) => handedOver(input, progress));
  const rise = inputs.reduce((sum, { drift }) => sum + Math.max(drift, 0), 0);
  return inputs.map(({ share, drift }, i) =>
    total.map((c, k) => {
      const taken = drift > 0 ? (drift / rise) * given.reduce((sum, cubic) => sum + cubic[k], 0) : 0;
      return c * share - given[i][k] + taken;
    }),
  );
}

/** The progress over which the present cubics and the present pace hold. */
export function progressLeftInStep(inputs: readonly Outgoing[], progress: number): number {
  let end = (Math.floor((progress + PHASE_TOLERANCE) * STEPS) + 1) / STEPS;
  for (const input of inputs)
    if (settlesAt(input) > progress + PHASE_TOLERANCE) end = Math.min(end, settlesAt(input));
  return end - progress;
}

/**
 * The rate of the outgoing clips, relative to their rate at the cut.
 *
 * @param direction 1 for the step that lies ahead, -1 for the step that has led here.
 */
export function paceAt(progress: number, direction: number): number {
  const step = Math.floor((progress + direction * PHASE_TOLERANCE) * STEPS);
  return 1 - Math.min(Math.max(step, 0), STEPS - 1) / STEPS;
}

/**
 * A cubic as a weight in time, for the next `span` of progress.
 *
 * @param rate Change of progress per second.
 */
export function cubicPiece([value, linear, square, cube]: Cubic, span: number, rate: number): CurvePiece {
  const bend = (square + cube * span) * span * rate;
  return {
    value,
    slope: linear * rate + bend,
    secondsLeft: span / rate,
    easing: [-bend, square * rate ** 2, cube * rate ** 3],
  };
}

/** The incoming weight of an inertial fade that interrupted none. */
export function inertialRise(progress: number, rate: number): CurvePiece {
  return cubicPiece(remainderOf([totalWeight(progress)]), progressLeftInStep([], progress), rate);
}

/** 1 minus the sum of some weights. */
export function remainderOf(weights: readonly Cubic[]): Cubic {
  return [1, 0, 0, 0].map((whole, k) => weights.reduce((left, weight) => left - weight[k], whole));
}
