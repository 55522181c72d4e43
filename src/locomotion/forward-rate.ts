import type { Gait } from './gait.js';

/**
 * The rate that `GaitBlend` gives along the forward ray, where most characters are in most steps. It is linear in the speed
 * between one gait and the next, so it needs no weights.
 */
export class ForwardRate {
  /** Three numbers for each piece: the speed at which it ends, its rate at speed 0, and its slope. */
  private readonly pieces: Float64Array;

  /** @param gaits Slowest first. */
  constructor(gaits: readonly Gait[]) {
    const points = [{ speed: 0, frequency: gaits[0].frequency / 2 }, ...gaits];
    const pieces = gaits.flatMap(({ speed, frequency }, i) => {
      const slope = (frequency - points[i].frequency) / (speed - points[i].speed);
      return [speed, frequency - slope * speed, slope];
    });
    const fastest = gaits[gaits.length - 1];
    this.pieces = Float64Array.from([...pieces, Infinity, 0, fastest.frequency / fastest.speed]);
  }

  /** Strides per second. */
  at(speed: number): number {
    const { pieces } = this;
    let at = 0;
    while (speed > pieces[at]) at += 3;
    return pieces[at + 1] + pieces[at + 2] * speed;
  }
}
