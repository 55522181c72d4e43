/** Work is counted in events. This is the work of one evaluation. */
export const EVALUATION_WORK = 16;

/** Shared equally among a crowd's characters. A long step has as much again in reserve, for characters that need more. */
const CROWD_WORK = 1 << 20;
/** Seconds. */
const LONG_STEP = 4;
const MIN_SHARE = 1 << 14;
/** In a long step: enough to fade into a clip, play it and fade into the next, in a crowd of any size. */
const MIN_LONG_STEP_SHARE = 4 * EVALUATION_WORK + 16;
/**
 * A curved fade or a smoothed parameter needs 30 evaluations a second, and raises no event. So in the first `LONG_STEP`
 * seconds of a long step, this many such evaluations are free. They too are shared equally.
 */
const CROWD_FREE_EVALUATIONS = 1 << 21;
const MAX_FREE_EVALUATIONS = MIN_SHARE / EVALUATION_WORK;

/** Bounds the time that one step can take. A character that uses up its work skips to the end of the step. */
export class WorkBudget {
  /** The most steps in which root motion may be integrated at once. */
  maxSubsteps = 1024;
  /** In a long step, the work that one character leaves goes to the next. */
  isLong = false;
  /** The work that each character is sure to get. */
  private share = MIN_SHARE;
  /** The work that the present character has left. */
  private left = 0;
  private reserve = 0;
  private freeEvaluations = 0;
  private freeEvaluationsLeft = 0;
  /** The crowd time up to which evaluations can be free. */
  private freeUntil = 0;

  /** @param end The crowd time at which the step ends. */
  beginStep(dt: number, end: number, characters: number): void {
    const isLong = (this.isLong = dt > LONG_STEP);
    const min = isLong ? MIN_LONG_STEP_SHARE : MIN_SHARE;
    this.share = this.maxSubsteps = Math.max(Math.floor(CROWD_WORK / (characters + 1)), min) | 0;
    this.left = this.reserve = isLong ? CROWD_WORK : 0;
    this.freeEvaluations = isLong
      ? Math.min(CROWD_FREE_EVALUATIONS / (characters + 1), MAX_FREE_EVALUATIONS) | 0
      : 0;
    this.freeUntil = end - dt + LONG_STEP;
  }

  /** Moves on to the next character, which also gets whatever the others have left of the reserve. */
  beginCharacter(): void {
    this.reserve = Math.max(Math.min(this.reserve, this.left), 0);
    this.left = this.share + this.reserve;
    this.freeEvaluationsLeft = this.freeEvaluations;
  }

  /** Call after an evaluation that only followed a curve, with its crowd time. */
  refundEvaluation(time: number): void {
    if (this.freeEvaluationsLeft-- > 0 && time <= this.freeUntil) this.left += EVALUATION_WORK;
  }

  /** Returns false if the present character has run out of work. */
  spend(work: number): boolean {
    return (this.left -= work) >= 0;
  }
}
