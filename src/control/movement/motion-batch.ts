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
  /** Takes the whole step for the simplest of the characters that are awake, and returns the others. */
  beginStep(awake: Int32Array, start: number, dt: number, isUpdateNew: boolean): Int32Array;
  /** Called for each batch of those, once it has moved and turned. */
  read(batch: MotionBatch): void;
  endStep(): void;
}
