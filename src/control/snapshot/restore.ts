// Puts a checked snapshot into a crowd. Nothing after the check can fail.
//
// A snapshot holds each character as of the snapshot's time, and also as of the character's last evaluation and tick.
// Replaying those gives the same future to the last bit. If the replay does not lead to the saved present, because the
// graph or a clip has changed, the saved present is taken instead.
import {
  NORMAL_RUN,
  type EvaluationContext,
  type EvaluationMode,
} from '../../graph/runtime/evaluation-context.js';
import { MOTION_SIZE } from '../../root-motion/motion-size.js';
import { TRANSFORM_ROW } from '../characters/transform-table.js';
import { BASE_SET } from '../clips/clip-bank.js';
import type { Controller } from '../controller.js';
import { checkSnapshot, type CheckedSnapshot } from './check.js';
import { CHARACTER, EVALUATION, fromStoredTime, TABLES } from './format.js';
import { openSnapshot } from './open.js';
import { checkRestoreOptions, Resets, type Reset, type RestoreOptions } from './resets.js';
import { restoreEvents } from './saved-events.js';
import { restoreClock, restoreIds } from './saved-ids.js';
import { restoreValues } from './values.js';

const NO_MOTION = new Float64Array(MOTION_SIZE);

/** Restores characters into slots whose rows have been removed. A `row` is a character's row in the snapshot. */
class CharacterRestorer {
  /** Seconds from the snapshot's clock to the crowd's. */
  private readonly shift: number;

  constructor(
    private readonly controller: Controller,
    private readonly saved: CheckedSnapshot,
    private readonly resets: Resets,
  ) {
    this.shift = controller.clock.now - saved.description.time;
  }

  /** Returns false if the character has yet to be evaluated. */
  restore(row: number, slot: number): boolean {
    const { controller, saved } = this;
    const set = saved.clipSets[saved.characters.get(row, CHARACTER.clipSet)];
    if (set === undefined) this.resets.add('clips', '', controller.idOf(slot));
    controller.addRows(slot);
    controller.bank.assign(slot, set ?? BASE_SET);
    if (saved.isVersion1) {
      // Version 1 has no present, and does not say how long its evaluation holds. So that evaluation is made anew.
      this.evaluateSaved(row, slot, NORMAL_RUN);
      controller.rootMotion?.tickIfMoving(slot);
      return true;
    }
    const wasDirty = saved.evaluations.get(row, EVALUATION.pendingOrder) > 0;
    if (saved.canReplay && !wasDirty && this.replay(row, slot)) return true;
    this.takePresent(row, slot);
    return false;
  }

  /** Returns whether the replay has led to the saved present. */
  private replay(row: number, slot: number): boolean {
    const { evaluator, clock } = this.controller;
    const { evaluations, motion, reader } = this.saved;
    const repeatFor = Math.max(fromStoredTime(evaluations.get(row, EVALUATION.validFor)), 0);
    this.evaluateSaved(row, slot, { isDry: false, repeatFor });
    motion?.resumeTicks(row, slot, this.shift);
    const { state } = evaluator.load(slot, clock.now);
    return reader.isAtSavedPresent(state) && (motion?.isAtSavedPresent(row, slot, clock.now) ?? true);
  }

  private evaluateSaved(row: number, slot: number, mode: EvaluationMode): void {
    this.restoreTransform(row, slot);
    const tickedAt = (this.saved.motion?.rewind(row, slot) ?? 0) + this.shift;
    this.controller.transforms.publish(slot);
    this.controller.scheduler.resume(this.readState(row, slot, true), mode, tickedAt);
  }

  private takePresent(row: number, slot: number): void {
    const { rootMotion, transforms, scheduler } = this.controller;
    rootMotion?.reset(slot);
    this.restoreTransform(row, slot);
    transforms.publish(slot);
    if (rootMotion?.applies !== false && this.saved.untakenMotion?.isNear(row, 0, NO_MOTION) === false)
      this.resets.add('rootMotion', '', this.controller.idOf(slot));
    scheduler.storeUnevaluated(this.readState(row, slot, false));
  }

  private restoreTransform(row: number, slot: number): void {
    const { rows } = this.controller.transforms;
    this.controller.transformCommands.otherOwner?.release(slot);
    this.saved.characters.copy(row, CHARACTER.transform, TRANSFORM_ROW.size, rows, slot * TRANSFORM_ROW.size);
    this.saved.motion?.restorePresent(row, slot);
  }

  /** @param isEvaluated Whether to read the state as of the last evaluation, or else as of the snapshot. */
  private readState(row: number, slot: number, isEvaluated: boolean): EvaluationContext {
    const { evaluator, clock } = this.controller;
    const { evaluations, reader, states: numbers, stateStarts, requests, adapts } = this.saved;
    const evaluatedAt = evaluations.get(row, EVALUATION.evaluatedAt) + this.shift;
    const context = evaluator.loadNew(slot, isEvaluated ? evaluatedAt : Math.max(evaluatedAt, clock.now));
    const resets = adapts ? this.resets : undefined;
    reader.read(stateStarts[row], { numbers, isEvaluated, context, requests, resets });
    return context;
  }
}

/** Removes the rows of the snapshot's slots. Returns the slot of each of the snapshot's characters. */
function prepareSlots(controller: Controller, saved: CheckedSnapshot, only: number | undefined): Uint32Array {
  const { description, tables, characters } = saved;
  if (only !== undefined || !description.crowd) {
    controller.removeRows(only as number, 'interrupted');
    return Uint32Array.of(only as number);
  }
  if (description.crowd.hasReaders) controller.events();
  const spawned = restoreIds(controller, description.crowd, characters, tables.get(TABLES.freeSlots));
  restoreClock(controller, description.time, description.crowd, tables.get(TABLES.viewpoints));
  for (const slot of spawned) for (const listener of controller.slotListeners) listener.spawned?.(slot);
  return new Uint32Array(characters.rows).map((_, row) => characters.get(row, CHARACTER.slot));
}

/** @param only The slot that takes one character's snapshot, or undefined for a whole crowd's. */
export function restoreCrowd(controller: Controller, saved: CheckedSnapshot, only?: number): Reset[] {
  const { ids, scheduler } = controller;
  const resets = new Resets();
  const slots = prepareSlots(controller, saved, only);
  restoreEvents(controller, saved, only === undefined ? undefined : ids.idBySlot[only]);
  const restorer = new CharacterRestorer(controller, saved, resets);
  const dirtyRows = [];
  for (let row = 0; row < slots.length; row++) if (!restorer.restore(row, slots[row])) dirtyRows.push(row);
  const orderOf = (row: number): number => saved.evaluations.get(row, EVALUATION.pendingOrder);
  for (const row of dirtyRows.sort((a, b) => orderOf(a) - orderOf(b))) scheduler.dirty.add(slots[row]);
  controller.transformCommands.onMove?.(slots);
  controller.timeCommands.holds.whileRestoring(slots, () =>
    restoreValues(controller.savedValues, saved.values, slots, ids.idBySlot, resets),
  );
  // A stored ground speed is exact enough only for the conditions of the graph that stored it.
  if (!saved.canReplay) controller.mover.watchSpeeds?.(slots);
  return resets.list;
}

/** `crowd.restore`, whose second argument is an id or the options. */
export function restoreSnapshot(
  controller: Controller,
  snapshot: Uint8Array | ArrayBuffer,
  second: number | RestoreOptions | undefined,
  third: RestoreOptions | undefined,
): Reset[] {
  controller.checkLive('restore');
  const hasId = typeof second !== 'object' || second === null || 'length' in second;
  const adapts = checkRestoreOptions(hasId ? third : second);
  const slot = hasId && second !== undefined ? controller.slotOf(second as number, 'restore') : undefined;
  const saved = openSnapshot(controller, snapshot);
  const checked = checkSnapshot(controller, saved, adapts, slot !== undefined);
  return restoreCrowd(controller, checked, slot);
}
