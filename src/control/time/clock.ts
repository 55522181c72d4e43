import { clockStamp } from '../../blend-list/layout.js';

/** Seconds: about 48 days. A longer step counts as this long, so that the clock keeps its precision. */
export const MAX_STEP = 2 ** 22;

/** A crowd's time. It uses compensated summation, so that millions of small steps add up to the right time. */
export class Clock {
  /** Seconds since the crowd was made. A snapshot can set it back. */
  now = 0;
  /** Seconds that rounding has taken off `now`. */
  carry = 0;
  /** The GPU's `clockStamp` for `now`, as a signed integer. */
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

  /** The stamp for a time. A time just past the clock, which `DUE_TOLERANCE` allows, counts as now. */
  stampAt(time: number): number {
    return time >= this.now ? this.stamp : clockStamp(time) | 0;
  }
}
