import { grown } from '../../common/grow.js';
import type { RowTable } from '../../common/row-table.js';
import type { RootNode } from '../../graph/nodes/root-node.js';
import { HEAD } from '../../graph/runtime/character-state.js';
import type { Controller } from '../controller.js';
import { runRamps } from '../evaluator.js';
import { DUE_TOLERANCE } from '../time/timer-queue.js';
import { Batch, BATCH_SIZE } from './batch.js';
import { BlendPasses } from './blend-passes.js';
import { storeResults } from './outputs.js';
import { findRoutes, type Route } from './routes.js';

/** Fewer characters than this are not worth a batch, so a small crowd never allocates one. */
const MIN_BATCH = 16;
const NO_GROUP = -1;

/** Undefined if the graph has nothing to reweigh. */
export function createReweigher(
  controller: Controller,
  root: RootNode,
  blendLists: RowTable,
): Reweigher | undefined {
  const routes = findRoutes(controller.program);
  return routes.length > 0 ? new Reweigher(controller, root, blendLists, routes) : undefined;
}

/**
 * A shortcut past `Evaluator`, for characters that play one blend of clips and have no transition due. They need only new
 * weights and rates. That is the usual result of a new blend parameter, and of each interval of smoothing.
 *
 * It works on batches of stored states in place. The result has the same bits as a full evaluation, and raises no event.
 * So nothing depends on which characters it takes, and any that it refuses are evaluated in full.
 */
export class Reweigher {
  /** How many evaluations it has saved. */
  count = 0;
  private batch: Batch | undefined = undefined;
  /** By slot: one more than the index of the character's route, or 0 if that is not known. */
  private routeBySlot = new Int32Array(0);
  /** By route. */
  private readonly passes: BlendPasses[] = [];
  /** The candidates for a batch: their slots, the crowd times of their evaluations, and 1 for each that was reweighed. */
  private readonly slots = new Int32Array(BATCH_SIZE);
  private readonly times = new Float64Array(BATCH_SIZE);
  private readonly isDone = new Uint8Array(BATCH_SIZE);
  /** A number for each candidate's route and clip set, or `NO_GROUP`. */
  private readonly groups = new Int32Array(BATCH_SIZE);
  private readonly dueIndices = new Int32Array(BATCH_SIZE);
  private isDueDone = new Uint8Array(0);

  constructor(
    private readonly controller: Controller,
    private readonly root: RootNode,
    private readonly blendLists: RowTable,
    private readonly routes: readonly Route[],
  ) {}

  /** Call when a character's state is stored, since its nodes may have changed. */
  forgetRoute(slot: number): void {
    if (slot < this.routeBySlot.length) this.routeBySlot[slot] = 0;
  }

  /** Evaluates the dirty characters, but for the last few. */
  evaluateDirty(): void {
    const { slots, times, isDone } = this;
    const { scheduler, dispatcher, rootMotion, clock } = this.controller;
    while (scheduler.dirty.maxLength >= MIN_BATCH) {
      let count = 0;
      while (count < BATCH_SIZE && (slots[count] = scheduler.dirty.shift()) >= 0) count++;
      for (let i = 0; i < count && !dispatcher.isObserved; i++) dispatcher.keepUnobservedEvents(slots[i]);
      times.fill(clock.now);
      this.reweigh(count);
      for (let i = 0; i < count; i++) {
        if (isDone[i] === 0) scheduler.evaluateNow(slots[i]);
        else rootMotion?.tickIfMoving(slots[i]);
      }
    }
  }

  /**
   * Reweighs due characters at their first expiry, unless an event comes before it. The caller must still catch them up.
   *
   * @returns By index in `due`, 1 for each that was reweighed. Undefined if none was.
   */
  reweighExpired(due: Int32Array): Uint8Array | undefined {
    if (due.length < MIN_BATCH) return undefined;
    const { slots, times, isDone, dueIndices } = this;
    const { evaluator, dispatcher, scheduler, clock } = this.controller;
    const horizon = clock.now + DUE_TOLERANCE;
    const isDueDone = (this.isDueDone = grown(this.isDueDone, due.length)).fill(0, 0, due.length);
    for (let index = 0; index < due.length;) {
      let count = 0;
      for (; index < due.length && count < BATCH_SIZE; index++) {
        const slot = due[index];
        if (scheduler.evaluationDeadlines[slot] > horizon) continue;
        // Most expiries are those of fades, which have a block.
        if (evaluator.read(slot, HEAD.length) !== evaluator.program.stateSize) continue;
        const expiresAt = evaluator.read(slot, HEAD.evaluatedAt) + evaluator.read(slot, HEAD.validFor);
        if (expiresAt > horizon || dispatcher.hasEventBy(slot, expiresAt)) continue;
        slots[count] = slot;
        times[count] = expiresAt;
        dueIndices[count++] = index;
      }
      this.reweigh(count);
      for (let i = 0; i < count; i++) isDueDone[dueIndices[i]] = isDone[i];
    }
    return isDueDone;
  }

  /** Fills `isDone` for the first candidates. */
  private reweigh(count: number): void {
    const { controller, routes, groups, isDone } = this;
    isDone.fill(0);
    this.findGroups(count);
    for (let first = 0; first < count; first++) {
      const group = groups[first];
      if (group === NO_GROUP) continue;
      const route = group % routes.length;
      const batch = (this.batch ??= new Batch());
      const passes = (this.passes[route] ??= new BlendPasses(
        routes[route],
        batch,
        controller,
        this.blendLists,
      ));
      const clips = controller.bank.setOf(this.slots[first]);
      this.gather(batch, first, count);
      if (!passes.useClips(clips)) continue;
      this.load(batch);
      passes.run(clips);
      storeResults(batch, passes, controller, this.blendLists);
      for (let row = 0; row < batch.count; row++) {
        if (batch.isRefused[row] === 1) continue;
        isDone[batch.candidates[row]] = 1;
        this.count++;
      }
    }
  }

  private findGroups(count: number): void {
    const { slots, groups, routes } = this;
    const { bank, evaluator } = this.controller;
    const { states, swapFades } = evaluator;
    const { numbers } = states;
    const { observer } = this.root;
    const routeBySlot = (this.routeBySlot = grown(this.routeBySlot, this.controller.ids.slotCount));
    for (let i = 0; i < count; i++) {
      const slot = slots[i];
      const head = states.start(slot);
      const route = (routeBySlot[slot] ||= this.findRoute(numbers, head) + 1) - 1;
      const isTaken =
        route >= 0 && routes[route].isOpen(numbers, head) && !swapFades.has(slot) && !observer?.watches(slot);
      groups[i] = isTaken ? bank.setIndexOf(slot) * routes.length + route : NO_GROUP;
    }
  }

  /** An index into `routes`, or -1. A character with a block has no route. */
  private findRoute(state: Float64Array, head: number): number {
    const { routes } = this;
    if (state[head + HEAD.length] !== this.controller.program.stateSize) return -1;
    for (let route = 0; route < routes.length; route++)
      if (routes[route].isCurrent(state, head)) return route;
    return -1;
  }

  /** Moves the candidates of one group into the batch. */
  private gather(batch: Batch, first: number, count: number): void {
    const { groups } = this;
    const group = groups[first];
    let row = 0;
    for (let i = first; i < count; i++) {
      if (groups[i] !== group) continue;
      groups[i] = NO_GROUP;
      batch.candidates[row++] = i;
    }
    batch.begin(row);
  }

  /** Carries the batch's states forward to their times. */
  private load(batch: Batch): void {
    const { states, program } = this.controller.evaluator;
    const { candidates, slots, heads, rampsEnds, rampsLimits, count } = batch;
    const state = (batch.state = states.numbers);
    for (let row = 0; row < count; row++) {
      const slot = (slots[row] = this.slots[candidates[row]]);
      const head = (heads[row] = states.start(slot));
      runRamps(state, head, state, head + program.stateSize, states.end(slot), this.times[candidates[row]]);
      rampsEnds[row] = head + program.stateSize;
      rampsLimits[row] = states.limit(slot);
    }
  }
}
