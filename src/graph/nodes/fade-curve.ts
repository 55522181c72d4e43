import { PHASE_TOLERANCE } from '../runtime/clip-time.js';
import type { Easing } from '../runtime/easing.js';

/** Seconds. A shorter fade is a cut. */
export const MIN_FADE = 1e-5;

export interface Fade {
  /** Seconds. */
  readonly fade: number;
  /** Index into `Curves.tables`. */
  readonly curve: number;
}

export const CUT: Fade = { fade: 0, curve: 0 };

/** The straight piece of a fade curve that lies ahead. */
export interface CurvePiece {
  readonly value: number;
  /** Change of value per second. */
  readonly slope: number;
  /** Seconds until the piece ends. */
  readonly secondsLeft: number;
  /** Only in an inertial fade. */
  readonly easing?: Easing;
}

/**
 * @param curve Evenly spaced values.
 * @param progress 0 to 1 along the curve.
 * @param rate Change of progress per second.
 */
export function curvePiece(curve: Float64Array, progress: number, rate: number): CurvePiece {
  const pieces = curve.length - 1;
  const position = Math.min(Math.max(progress, 0), 1) * pieces;
  const ahead = Math.floor(position + (rate < 0 ? -PHASE_TOLERANCE : PHASE_TOLERANCE));
  const piece = Math.min(Math.max(ahead, 0), pieces - 1) | 0;
  const rise = curve[piece + 1] - curve[piece];
  return {
    value: curve[piece] + rise * (position - piece),
    slope: rise * pieces * rate,
    secondsLeft: rate === 0 ? Infinity : Math.abs((piece + (rate < 0 ? 0 : 1) - position) / (pieces * rate)),
  };
}
