import { MAX_ACTIVE } from '../../graph/nodes/active-inputs.js';
import { RAMP } from '../../graph/runtime/character-state.js';

/** Enough characters to share the cost of each call, and few enough for their states to stay in the cache. */
export const BATCH_SIZE = 64;

/** Some characters that play one blend from one clip set. Each has a row, which indexes the arrays here. */
export class Batch {
  count = 0;
  /** All stored states. */
  state: Float64Array = new Float64Array(0);
  readonly slots = new Int32Array(BATCH_SIZE);
  /** Indices into the candidates of `Reweigher`. */
  readonly candidates = new Int32Array(BATCH_SIZE);
  /** Offsets in `state`: where a character starts, where its next ramp goes, and where its room ends. */
  readonly heads = new Int32Array(BATCH_SIZE);
  readonly rampsEnds = new Int32Array(BATCH_SIZE);
  readonly rampsLimits = new Int32Array(BATCH_SIZE);
  /** Seconds. */
  readonly validFor = new Float64Array(BATCH_SIZE);
  /** 1 for a character that needs a full evaluation after all. */
  readonly isRefused = new Uint8Array(BATCH_SIZE);
  /** By cell of `ActiveInputs`: the clip's phase within its cycle, and its phase per second. */
  readonly phases = new Float64Array(BATCH_SIZE * MAX_ACTIVE);
  readonly rates = new Float64Array(BATCH_SIZE * MAX_ACTIVE);

  begin(count: number): void {
    this.count = count;
    this.validFor.fill(Infinity);
    this.isRefused.fill(0);
  }

  expireIn(row: number, seconds: number): void {
    if (seconds < this.validFor[row]) this.validFor[row] = seconds;
  }

  /** @param at See `RAMP`. */
  addRamp(row: number, at: number, rate: number): void {
    const ramp = this.rampsEnds[row];
    if (ramp + RAMP.size > this.rampsLimits[row]) this.isRefused[row] = 1;
    else {
      this.state[ramp + RAMP.at] = at;
      this.state[ramp + RAMP.rate] = rate;
      this.rampsEnds[row] = ramp + RAMP.size;
    }
  }
}
