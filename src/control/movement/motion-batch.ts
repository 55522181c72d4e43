/** Few enough that their rows stay in the processor's nearest cache from one pass to the next. */
export const BATCH_SIZE = 128;

/** Some of the characters that are awake in a step. Each pass of the step takes a whole batch, in one short loop. */
export class MotionBatch {
  count = 0;
  readonly slots = new Int32Array(BATCH_SIZE);
  /** Units per second over the ground. In world space until the characters have turned, and then in model space. */
  readonly x = new Float64Array(BATCH_SIZE);
  readonly z = new Float64Array(BATCH_SIZE);
  /** Radians per second about +Y. */
  readonly turn = new Float64Array(BATCH_SIZE);
  /** The crowd time at which the step began, and its seconds. */
  start = 0.5;
  dt = 0.5;
}

/** The gaits' part in a step of the `Mover`. */
export interface GaitSteps {
  /** @param awakeCount The characters in all of the step's batches. */
  beginStep(start: number, dt: number, awakeCount: number): void;
  /** Called for each batch, once it has moved and turned. */
  read(batch: MotionBatch): void;
  endStep(): void;
}
