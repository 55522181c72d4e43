import { checkNumber, checkOptions } from '../../common/check.js';
import { stagger } from '../agenda.js';

/**
 * How often far characters' root motion is applied on the CPU, once the engine is given views. Between
 * ticks the GPU moves them in a straight line to where they will be. Events, states and `position` are exact
 * at any distance.
 */
export interface TickRateOptions {
  /** Metres from the nearest camera, at scale 1, within which a character ticks every update. Default 20. */
  fullWithin?: number;
  /**
   * Seconds between ticks at ten times that distance and beyond. A character that goes straight at one speed is
   * drawn exactly without them, and waits eight times as long. Default 2.
   */
  longestInterval?: number;
}

const OPERATION = 'createCrowd: tickRate';

export class TickRate {
  /** xyz per camera. */
  viewpoints = new Float64Array(0);
  /** Output of `measure`: seconds until the next tick; 0 for the next update. */
  interval = 0.5;
  readonly longest: number;
  private readonly fullWithin: number;

  constructor(options: TickRateOptions | false = {}) {
    const given = options === false ? { longestInterval: 0 } : options;
    checkOptions(OPERATION, given, ['fullWithin', 'longestInterval']);
    const { fullWithin = 20, longestInterval = 2 } = given as TickRateOptions;
    this.fullWithin = checkNumber(OPERATION, 'fullWithin', fullWithin, 1e-6);
    this.longest = checkNumber(OPERATION, 'longestInterval', longestInterval, 0, 10);
  }

  /** @param at Where the character's `PLACE` row lies in `places`. */
  measure(places: Float64Array, at: number, slot: number): void {
    const { viewpoints } = this;
    let nearest = viewpoints.length > 0 ? Infinity : 0;
    for (let i = 0; i < viewpoints.length; i += 3) {
      const x = places[at] - viewpoints[i];
      const y = places[at + 1] - viewpoints[i + 1];
      const z = places[at + 2] - viewpoints[i + 2];
      nearest = Math.min(nearest, x * x + y * y + z * z);
    }
    const reach = Math.sqrt(nearest) / (this.fullWithin * places[at + 3]);
    this.interval = reach > 1 ? this.longest * Math.min(reach / 10, 1) * (1 - 0.25 * stagger(slot)) : 0;
  }
}
