import { MAX_BLEND_LIST_AGE } from '../blend-list/layout.js';
import { grown } from '../common/grow.js';
import type { RowTable } from '../common/row-table.js';
import { HEAD } from '../graph/runtime/character-state.js';
import {
  CURVE_INTERVAL,
  NORMAL_RUN,
  type EvaluationContext,
  type EvaluationMode,
} from '../graph/runtime/evaluation-context.js';
import type { Evaluator } from './evaluator.js';
import type { EventDispatcher } from './events/event-dispatcher.js';
import type { RootMotionAccumulator } from './motion/root-motion-accumulator.js';
import type { Reweigher } from './reweigh/reweigher.js';
import type { Clock } from './time/clock.js';
import { DirtyQueue } from './time/dirty-queue.js';
import { DUE_TOLERANCE, stagger, TimerQueue } from './time/timer-queue.js';
import { EVALUATION_WORK, type WorkBudget } from './time/work-budget.js';

export interface ControllerCounts {
  /** Characters on which any time was spent. */
  ticked: number;
  /** Evaluations of the graph. */
  evaluated: number;
  /** Samples left out of blend lists. */
  dropped: number;
}

export function emptyCounts(): ControllerCounts {
  return { ticked: 0, evaluated: 0, dropped: 0 };
}

/** Seconds until a blend list is rewritten anyway. It varies, so that a crowd is not refreshed all in one frame. */
function refreshInterval(slot: number): number {
  return MAX_BLEND_LIST_AGE * (0.4 + 0.55 * stagger(slot));
}

/**
 * Decides when each character is evaluated, and hands each result to the GPU, the event dispatcher and root motion.
 *
 * A character is evaluated when a command has made it dirty, or when its last evaluation expires. It is evaluated at the
 * very time of the expiry and not at the end of the step, so that no result depends on the size of the steps. In
 * between, the character sleeps. It wakes only to fire events.
 */
export class Scheduler {
  readonly dirty = new DirtyQueue();
  /** Of the update that is under way, or the next. */
  counts = emptyCounts();
  /** Undefined unless the graph has a blend that can be reweighed. */
  reweigher: Reweigher | undefined = undefined;
  /** By slot: the crowd time of the next evaluation. */
  evaluationDeadlines = new Float64Array(0);
  /** The earlier of a character's next evaluation and its next event. */
  private readonly timers = new TimerQueue();

  constructor(
    private readonly evaluator: Evaluator,
    private readonly dispatcher: EventDispatcher,
    private readonly rootMotion: RootMotionAccumulator | undefined,
    private readonly blendLists: RowTable,
    private readonly clock: Clock,
    private readonly budget: WorkBudget,
  ) {}

  add(slot: number): void {
    this.evaluationDeadlines = grown(this.evaluationDeadlines, slot + 1);
    this.evaluationDeadlines[slot] = Infinity;
    this.timers.add(slot);
    this.dirty.addSlot(slot);
    this.evaluator.states.add(slot);
    this.dispatcher.cursors.add(slot);
  }

  remove(slot: number): void {
    this.dispatcher.keepUnobservedEvents(slot);
    this.dispatcher.cursors.free(slot);
    this.evaluator.states.free(slot);
    this.dirty.delete(slot);
    this.timers.set(slot, Infinity);
  }

  /** Loads a character's state as of now, for a command to change and pass to `storeEdited`. */
  loadForEdit(slot: number): EvaluationContext {
    this.dispatcher.keepUnobservedEvents(slot);
    return this.carryForward(slot, this.clock.now);
  }

  /** Stores a changed state. The character is evaluated before time moves on. */
  storeEdited(context: EvaluationContext): void {
    this.storeUnevaluated(context);
    this.dirty.add(context.slot);
  }

  /** Stores a state that stands still, with no ramps and no event cursors. The caller must add it to the dirty queue. */
  storeUnevaluated(context: EvaluationContext): void {
    context.rampsEnd = 0;
    context.state[HEAD.validFor] = Infinity;
    this.store(context);
    this.dispatcher.cursors.resize(context.slot, 0);
  }

  /** Evaluates every character that a command has changed. */
  evaluateDirty(): void {
    this.reweigher?.evaluateDirty();
    for (let slot = this.dirty.shift(); slot >= 0; slot = this.dirty.shift()) this.evaluateNow(slot);
  }

  evaluateIfDirty(slot: number): void {
    if (this.dirty.delete(slot)) this.evaluateNow(slot);
  }

  /** Brings the characters whose deadline has passed up to the clock, in the order of their slots. */
  wakeDue(): void {
    const { dispatcher, budget, rootMotion } = this;
    const { now } = this.clock;
    const due = this.timers.listDue(now);
    const reweighed = budget.isLong ? undefined : this.reweigher?.reweighExpired(due);
    for (let i = 0; i < due.length; i++) {
      const slot = due[i];
      const evaluations = reweighed?.[i] ?? 0;
      budget.beginCharacter();
      if (evaluations > 0 || this.evaluationDeadlines[slot] <= now + DUE_TOLERANCE)
        this.catchUp(slot, evaluations);
      else if (!dispatcher.dispatch(slot, now)) this.skipToNow(slot, false);
      this.sleep(slot);
    }
    // A character that is also due a tick of root motion is counted with the ticks.
    this.counts.ticked += due.length - (rootMotion?.countDueAmong(due) ?? 0);
  }

  /** Completes the last update's events, and wakes characters for their events from now on. */
  observeEvents(liveSlots: Uint32Array): void {
    this.dispatcher.observe(liveSlots);
    for (const slot of liveSlots) this.sleep(slot);
  }

  /**
   * Evaluates a restored state as of its own time, and skips the events from then until now.
   *
   * @param movedAt The crowd time up to which the character's transform includes its root motion.
   */
  resume(context: EvaluationContext, mode: EvaluationMode, movedAt: number): void {
    this.evaluate(context, mode, movedAt);
    this.dispatcher.skip(context.slot, this.clock.now);
    this.sleep(context.slot);
  }

  evaluateNow(slot: number): void {
    const context = this.loadForEdit(slot);
    this.evaluate(context, NORMAL_RUN, context.state[HEAD.evaluatedAt]);
    this.rootMotion?.tickIfMoving(slot);
    this.sleep(slot);
  }

  /** Counts an evaluation at a crowd time, and schedules the next. */
  setEvaluated(slot: number, time: number, validFor: number): void {
    this.evaluationDeadlines[slot] = time + Math.min(validFor, refreshInterval(slot));
    this.counts.evaluated++;
  }

  /** The character wakes for its next evaluation, or at the crowd time of its next event if that is earlier. */
  sleepUntil(slot: number, eventAt: number): void {
    this.timers.set(slot, Math.min(this.evaluationDeadlines[slot], eventAt));
  }

  /**
   * Fires a character's events and evaluates it at each expiry, in order of time, up to now.
   *
   * @param reweighings How often it has been reweighed in this step.
   */
  private catchUp(slot: number, reweighings: number): void {
    const { evaluator, dispatcher, budget } = this;
    const { now } = this.clock;
    budget.spend(reweighings * EVALUATION_WORK);
    for (let evaluations = reweighings; ; evaluations++) {
      const evaluatedAt = evaluator.read(slot, HEAD.evaluatedAt);
      const expiresAt = evaluatedAt + evaluator.read(slot, HEAD.validFor);
      const hasExpired = expiresAt <= now + DUE_TOLERANCE;
      const time = hasExpired ? expiresAt : now;
      dispatcher.dispatch(slot, time);
      if (!budget.spend(hasExpired ? EVALUATION_WORK : 0)) return this.skipToNow(slot, hasExpired);
      if (!hasExpired && evaluatedAt + refreshInterval(slot) > now) {
        if (evaluations > 0) this.rootMotion?.tickIfMoving(slot);
        return;
      }
      const eventsBefore = dispatcher.log.length;
      this.evaluateAt(slot, time);
      const isOnCurve = hasExpired && expiresAt - evaluatedAt <= CURVE_INTERVAL + DUE_TOLERANCE;
      if (isOnCurve && dispatcher.log.length === eventsBefore) budget.refundEvaluation(expiresAt);
    }
  }

  /** For a character that has used up its budget. */
  private skipToNow(slot: number, hasExpired: boolean): void {
    const { dispatcher } = this;
    const dropped = dispatcher.dropEvents(slot, dispatcher.log);
    // A skipped evaluation counts as a dropped event too, since it might have raised some.
    dispatcher.log.dropped += Math.max(dropped, Number(hasExpired));
    this.evaluateAt(slot, this.clock.now);
    this.rootMotion?.tickIfMoving(slot);
  }

  private evaluateAt(slot: number, time: number): void {
    const context = this.carryForward(slot, time);
    this.evaluate(context, NORMAL_RUN, context.state[HEAD.evaluatedAt]);
  }

  /** Loads a character's state as of a time, and adds up its root motion until then. */
  private carryForward(slot: number, time: number): EvaluationContext {
    const context = this.evaluator.load(slot, time);
    this.rootMotion?.accumulate(slot, context.state[HEAD.evaluatedAt]);
    return context;
  }

  private evaluate(context: EvaluationContext, mode: EvaluationMode, movedAt: number): void {
    const { slot, state } = context;
    this.evaluator.evaluate(context, mode);
    this.store(context);
    const stamp = this.clock.stampAt(state[HEAD.evaluatedAt]);
    this.counts.dropped += context.blendList.write(this.blendLists, slot, stamp);
    this.dispatcher.start(context);
    this.rootMotion?.start(context, movedAt);
    this.setEvaluated(slot, state[HEAD.evaluatedAt], state[HEAD.validFor]);
  }

  private store(context: EvaluationContext): void {
    this.evaluator.store(context);
    this.reweigher?.forgetRoute(context.slot);
  }

  private sleep(slot: number): void {
    this.sleepUntil(slot, this.dispatcher.nextEventAt(slot));
  }
}
