// What all characters share in one step of their gait rows. shaders/locomotion/step-gait.wgsl has the same limits.
import { clockStamp } from '../blend-list/layout.js';
import type { GaitTable } from './gait-table.js';

/** Seconds. */
export const BANK_HALF_LIFE = 0.15;
/** The smoothed velocity lags behind the true one. The rate makes up for that, by up to this factor. */
export const MAX_CATCH_UP = 2;
/** A change of more than this share of the slowest gait's speed is sudden, and is smoothed more slowly. */
export const START_SHARE = 0.5;
/** Strides per second. It keeps the phase finite, and the footsteps few, at any velocity. */
export const MAX_RATE = 60;
/** Smoothing ends this near its goal, in hip heights per second, radians per second and shares of gravity. */
export const SETTLED = 1e-3;

/** The share of the way that smoothing covers in a step. */
function gainOf(halfLife: number, dt: number): number {
  return 1 - 2 ** (-dt / halfLife);
}

export class GaitStep {
  /** The `clockStamp` of `start`, as a signed integer. */
  readonly startStamp: number;
  /** By table. */
  readonly gains: Float64Array;
  readonly bankGain: number;

  /**
   * @param start The crowd time at which the step began.
   * @param stamp The clock's, at its end.
   */
  constructor(
    readonly start: number,
    readonly dt: number,
    readonly stamp: number,
    tables: readonly GaitTable[],
  ) {
    this.startStamp = clockStamp(start) | 0;
    this.gains = Float64Array.from(tables, ({ halfLife }) => gainOf(halfLife, dt));
    this.bankGain = gainOf(BANK_HALF_LIFE, dt);
  }
}
