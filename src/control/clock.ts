import { clockStamp } from '../blend-list/layout.js';

/** Seconds: about 48 days. A longer step counts as this long, so that the clock keeps its precision. */
export const LONGEST_STEP = 2 ** 22;

export class Clock {
  /** Seconds since the crowd was made. A snapshot can set it back. */
  now = 0;
  /** What rounding has lost so far, so that millions of small steps add up to the right time. */
  carry = 0;
  /** The GPU's stamp for `now`, as a signed integer. */
  stamp = 0;

  advance(dt: number): void {
    const step = dt + this.carry;
    const next = Math.max(this.now + step, this.now);
    this.set(next, step - (next - this.now));
  }

  set(now: number, carry: number): void {
    this.stamp = clockStamp(now) | 0;
    this.now = now;
    this.carry = carry;
  }
}
