// Bounds the time that one step can take. Work is counted in events.

/** What one plan counts as. */
export const PLAN_WORK = 16;

/** Shared equally among a crowd's characters. A long step has as much again in reserve, for whoever needs more. */
const CROWD_WORK = 1 << 20;
/** Seconds. */
const LONG_STEP = 4;
const MIN_SHARE = 1 << 14;
/** In a long step: enough to fade into a clip, play it and fade into the next, in a crowd of any size. */
const MIN_LONG_STEP_SHARE = 4 * PLAN_WORK + 16;
/**
 * A curved fade or a smoothed parameter needs 30 plans a second, and raises no event. So in the first `LONG_STEP` seconds
 * of a long step, this many such plans are free. They are shared equally too.
 */
const CROWD_FREE_PLANS = 1 << 21;
const MAX_FREE_PLANS = MIN_SHARE / PLAN_WORK;

export function isLongStep(dt: number): boolean {
  return dt > LONG_STEP;
}

/** How much work each character may do in the present step. Past it, the character skips to the step's end. */
export class WorkBudget {
  /** What each character is sure to get. */
  share = MIN_SHARE;
  /** What the present character has left. Below 0, it has run out. */
  left = 0;
  private reserve = 0;
  /** For each character, and what the present one has left. */
  private freePlans = 0;
  private freePlansLeft = 0;
  /** Crowd time. */
  private freeUntil = 0.5;

  /** @param end The crowd time at which the step ends. */
  beginStep(dt: number, end: number, characters: number): void {
    const least = isLongStep(dt) ? MIN_LONG_STEP_SHARE : MIN_SHARE;
    this.share = Math.max(Math.floor(CROWD_WORK / (characters + 1)), least) | 0;
    this.left = this.reserve = isLongStep(dt) ? CROWD_WORK : 0;
    this.freePlans = isLongStep(dt) ? Math.min(CROWD_FREE_PLANS / (characters + 1), MAX_FREE_PLANS) | 0 : 0;
    this.freeUntil = end - dt + LONG_STEP;
  }

  /** Moves on to the next character, who also gets whatever the others have left of the reserve. */
  beginCharacter(): void {
    this.reserve = Math.max(Math.min(this.reserve, this.left), 0);
    this.left = this.share + this.reserve;
    this.freePlansLeft = this.freePlans;
  }

  /** Call after a plan that only followed a curve, and was due at this crowd time. */
  refundPlan(dueAt: number): void {
    if (this.freePlansLeft-- > 0 && dueAt <= this.freeUntil) this.left += PLAN_WORK;
  }

  /** Returns false if the character has run out. */
  spend(work: number): boolean {
    return (this.left -= work) >= 0;
  }
}
