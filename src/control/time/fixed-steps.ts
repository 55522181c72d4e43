/** With a fixed step, listeners are called after at most this many steps of one update. Earlier steps are merged into one. */
const MAX_FIXED_STEPS = 16;

/** The fixed steps that one crowd has yet to take in the present update. */
export class FixedSteps {
  /** Seconds that are less than a step, and wait for the next update. */
  private spareTime = 0;
  private stepsLeft = 0;
  /** Seconds: the steps past `MAX_FIXED_STEPS`, which are taken first. */
  private mergedTime = 0;

  /** @param length Seconds. */
  constructor(private readonly length: number) {}

  get isEmpty(): boolean {
    return this.stepsLeft === 0;
  }

  /** Seconds that the crowd is behind the end of the update. */
  get lag(): number {
    return this.spareTime + this.stepsLeft * this.length + this.mergedTime;
  }

  /** What `lag` will be after the next step. */
  get nextLag(): number {
    return this.lag - (this.mergedTime || this.length);
  }

  /** Queues the whole steps in `dt` seconds and the spare time. Returns their seconds. */
  fill(dt: number): number {
    this.spareTime += dt;
    const steps = Math.max(Math.floor(this.spareTime / this.length + 1e-6), 0);
    this.spareTime -= steps * this.length;
    this.stepsLeft = Math.min(steps, MAX_FIXED_STEPS);
    this.mergedTime = (steps - this.stepsLeft) * this.length;
    return steps * this.length;
  }

  /** Drops the steps that are left. `lag` seconds wait for the next update instead. */
  reset(lag: number): void {
    this.spareTime = lag;
    this.stepsLeft = this.mergedTime = 0;
  }

  /** Removes the next step, and returns its length. */
  take(): number {
    const length = this.mergedTime || this.length;
    if (this.mergedTime > 0) this.mergedTime = 0;
    else this.stepsLeft--;
    return length;
  }
}
