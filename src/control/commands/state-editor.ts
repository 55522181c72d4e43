import type { Ids } from '../../common/ids.js';
import type { Node } from '../../graph/nodes/node.js';
import { DRY_RUN, NORMAL_RUN, type EvaluationContext } from '../../graph/runtime/evaluation-context.js';
import type { Addressed } from '../../graph/runtime/program.js';
import type { IdTable } from '../characters/id-table.js';
import type { Evaluator } from '../evaluator.js';
import type { Scheduler } from '../scheduler.js';
import type { Clock } from '../time/clock.js';

/** What a command does to one character's state. `index` is the character's position in the command's ids. */
export type StateChange = (context: EvaluationContext, index: number) => void;

/**
 * How commands read and change characters' states. A change only marks the character dirty, so many commands
 * usually cost one evaluation. A context that a method returns is overwritten by the next call.
 */
export class StateEditor {
  constructor(
    readonly ids: IdTable,
    readonly evaluator: Evaluator,
    readonly scheduler: Scheduler,
    readonly clock: Clock,
  ) {}

  /** A copy of a character's state as of now, after all commands so far and the transitions that they set off. */
  view(slot: number): EvaluationContext {
    this.scheduler.evaluateIfDirty(slot);
    return this.evaluator.load(slot, this.clock.now);
  }

  /** Sets one number of a character's head or parameters. The ramps do not depend on those, so nothing is loaded. */
  setNumber(slot: number, offset: number, value: number): void {
    if (this.evaluator.read(slot, offset) === value) return;
    this.evaluator.write(slot, offset, value);
    this.scheduler.dirty.add(slot);
  }

  edit(slots: ArrayLike<number>, change: StateChange): void {
    for (let i = 0; i < slots.length; i++) {
      const context = this.scheduler.loadForEdit(slots[i]);
      change(context, i);
      this.scheduler.storeEdited(context);
    }
  }

  /**
   * Like `edit`, but first takes the transitions that earlier commands have made due. Otherwise entering a state could
   * reset the node that this command changes.
   */
  editAfterTransitions(slots: ArrayLike<number>, change: StateChange): void {
    // Without a graph, commands act at once and leave no transition pending.
    const hasGraph = this.evaluator.program.graph !== undefined;
    this.edit(slots, (context, index) => {
      if (hasGraph && this.scheduler.dirty.has(context.slot)) {
        this.evaluator.evaluate(context, DRY_RUN);
        context.begin(NORMAL_RUN);
      }
      change(context, index);
    });
  }

  /** Runs a command on one node of the graph. */
  editNode(target: Addressed<Node>, ids: Ids, operation: string, change: StateChange): void {
    this.editSlots(target, this.ids.slotsOf(ids, operation), change);
  }

  /** `editNode`, for ids that have been checked. */
  editSlots(target: Addressed<Node>, slots: ArrayLike<number>, change: StateChange): void {
    if (target.enclosingStates.length > 0) this.editAfterTransitions(slots, change);
    else this.edit(slots, change);
  }
}
