import { checkNumber, checkOptions } from '../../common/check.js';

/**
 * How often the root motion of far characters is applied on the CPU, once the engine is given views. Between these
 * ticks the GPU moves each character in a straight line to where it will be. Events, states and `position` are exact
 * at any distance.
 */
export interface TickRateOptions {
  /** Metres from the nearest camera, at scale 1, within which a character ticks every update. Default 20. */
  fullWithin?: number;
  /**
   * Seconds between ticks at ten times that distance and beyond. A character that moves at a constant velocity is
   * drawn exactly without ticks, and waits eight times as long. Default 2.
   */
  longestInterval?: number;
}

const OPERATION = 'createCrowd: tickRate';

/** A crowd's checked `TickRateOptions`, and the cameras from which distances are measured. */
export class TickRate {
  /** xyz per camera. */
  viewpoints = new Float64Array(0);
  readonly fullWithin: number;
  readonly maxInterval: number;

  constructor(options: TickRateOptions | false = {}) {
    const given: TickRateOptions = options === false ? { longestInterval: 0 } : options;
    checkOptions(OPERATION, given, ['fullWithin', 'longestInterval']);
    const { fullWithin = 20, longestInterval = 2 } = given;
    this.fullWithin = checkNumber(OPERATION, 'fullWithin', fullWithin, 1e-6);
    this.maxInterval = checkNumber(OPERATION, 'longestInterval', longestInterval, 0, 10);
  }

  /** Whether no character can count as far. */
  get isFullRate(): boolean {
    return this.viewpoints.length === 0 || this.maxInterval === 0;
  }

  /** Without a camera, every character ticks in every update. */
  setViewpoints(xyz: Float64Array): void {
    if (this.viewpoints.length !== xyz.length) this.viewpoints = new Float64Array(xyz.length);
    this.viewpoints.set(xyz);
  }
}
