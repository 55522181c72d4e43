// Puts a checked snapshot into a crowd. Nothing here can fail.
//
// A snapshot holds each character as of its time, and also as of the character's last evaluation and tick. Replaying
// those gives the same future to the last bit. Where the replay does not lead to the saved present, because the graph
// or a clip has changed, the present is taken instead.
import type { SavedValues } from '../../common/saved-values.js';
import { BASE_SET } from '../clips/clip-bank.js';
import { FRAME_SIZE } from '../motion/layout.js';
import { HEAD } from '../record-layout.js';
import { ENTRY } from '../record-store.js';
import type { Simulation } from '../simulation.js';
import { PLACE } from '../transform.js';
import type { CheckedSnapshot } from './check.js';
import { CHARACTER, EVALUATION, fromStoredTime, TABLES, TICK } from './format.js';
import type { StateTarget } from './read-state.js';
import { Resets, type Reset } from './resets.js';
import { restoreEvents } from './saved-events.js';
import { restoreClock, restoreIds } from './saved-ids.js';
import type { Table } from './tables.js';
import { restoreValues } from './values.js';

/** Allows for the rounding of a character's times, when it is restored at another time than it was saved. */
function isNear(a: number, b: number): boolean {
  return Math.abs(a - b) <= 1e-7 + 1e-14 * Math.abs(a);
}

function isNearRow(values: Float64Array, table: Table, row: number, first: number): boolean {
  for (let i = 0; i < values.length; i++) if (!isNear(values[i], table.get(row, first + i))) return false;
  return true;
}

/** Restores characters into slots that have no rows. */
class CharacterRestorer {
  /** Seconds from the snapshot's clock to the crowd's. */
  private readonly shift: number;
  private readonly target: StateTarget;

  constructor(
    private readonly core: Simulation,
    private readonly saved: CheckedSnapshot,
    private readonly resets: Resets,
  ) {
    this.shift = core.clock.now - saved.description.time;
    this.target = { walk: core.walk, requests: saved.requests, resets: saved.adapts ? resets : undefined };
  }

  /** Returns false if the character is yet to be evaluated. */
  restore(row: number, slot: number): boolean {
    const { core, saved } = this;
    const set = saved.clipSets[saved.characters.get(row, CHARACTER.clipSet)];
    if (set === undefined) this.resets.add('clips', '', core.roster.idBySlot[slot]);
    core.addRows(slot);
    core.bank.hold((core.records.entries[slot * ENTRY.size + ENTRY.clipSet] = set ?? BASE_SET), 1);
    const isPending = saved.evaluations.get(row, EVALUATION.pendingOrder) > 0;
    if (saved.isVersion1 || (saved.canReplay && !isPending)) {
      this.replay(row, slot);
      if (saved.isVersion1 || this.isAtSavedPresent(row, slot)) return true;
      core.agenda.clear(slot);
      core.mover?.add(slot);
    }
    this.takePresent(row, slot);
    return false;
  }

  private readState(row: number, slot: number, isEvaluated: boolean): void {
    const { core, saved } = this;
    const { state } = core.resetState(slot);
    saved.reader.read(saved.states, saved.stateStarts[row], isEvaluated, this.target);
    const evaluatedAt = saved.evaluations.get(row, EVALUATION.evaluatedAt) + this.shift;
    state[HEAD.plannedAt] = isEvaluated ? evaluatedAt : Math.max(evaluatedAt, core.clock.now);
  }

  /** Gives a character its transform and its untaken motion, as of the snapshot. */
  private place(row: number, slot: number): void {
    const { mover, places } = this.core;
    const { characters, untakenMotion } = this.saved;
    characters.copy(row, CHARACTER.transform, PLACE.size, places.rows, slot * PLACE.size);
    if (mover?.applies === false) untakenMotion?.copy(row, 0, FRAME_SIZE, mover.untaken, slot * FRAME_SIZE);
  }

  private replay(row: number, slot: number): void {
    const { mover, places, scheduler, walk } = this.core;
    const { evaluations, ticks, isVersion1 } = this.saved;
    const moved = ticks?.resultRows[row] ?? -1;
    this.place(row, slot);
    if (moved >= 0 && mover?.applies)
      ticks?.results.copy(moved, 1, PLACE.size, places.rows, slot * PLACE.size);
    else if (moved >= 0 && mover) ticks?.results.copy(moved, 1, FRAME_SIZE, mover.untaken, slot * FRAME_SIZE);
    places.publish(slot);
    this.readState(row, slot, true);
    const tickedAt = (ticks?.times.get(row, TICK.tickedAt) ?? 0) + this.shift;
    // Version 1 does not say how long its evaluation holds, so that is made again in full, and its tick with it.
    if (!isVersion1) walk.repeatFor = Math.max(fromStoredTime(evaluations.get(row, EVALUATION.validFor)), 0);
    scheduler.resume(slot, tickedAt);
    walk.repeatFor = undefined;
    if (isVersion1) scheduler.place(slot);
    else if (mover?.applies && ticks)
      mover.resume(slot, fromStoredTime(ticks.times.get(row, TICK.nextTickAt)) + this.shift);
  }

  private isAtSavedPresent(row: number, slot: number): boolean {
    const { planner, clock, mover } = this.core;
    const { reader, characters, untakenMotion } = this.saved;
    planner.time = clock.now;
    const { state } = planner.load(slot);
    for (let i = 0; i < reader.movedLength; i += 2)
      if (!isNear(state[reader.moved[i]], reader.moved[i + 1])) return false;
    if (!mover) return true;
    mover.odometer.until = clock.now;
    if (untakenMotion) {
      mover.locateUntaken(slot);
      return isNearRow(mover.motion, untakenMotion, row, 0);
    }
    mover.locate(slot);
    return isNearRow(mover.place, characters, row, CHARACTER.transform);
  }

  private takePresent(row: number, slot: number): void {
    const { core } = this;
    const { untakenMotion } = this.saved;
    this.place(row, slot);
    core.places.publish(slot);
    const dropsMotion = untakenMotion && core.mover?.applies !== false;
    if (dropsMotion && !isNearRow(new Float64Array(FRAME_SIZE), untakenMotion, row, 0))
      this.resets.add('rootMotion', '', core.roster.idBySlot[slot]);
    this.readState(row, slot, false);
    core.planner.storeState(slot);
  }
}

/** Empties the snapshot's slots. Returns the slot of each of its characters. */
function prepareSlots(core: Simulation, saved: CheckedSnapshot, only: number | undefined): Uint32Array {
  const { description, tables, characters } = saved;
  if (only !== undefined || !description.crowd) {
    core.interrupt(only as number);
    return Uint32Array.of(only as number);
  }
  if (description.crowd.hasReaders) core.scheduler.announcer.beHeard();
  const fresh = restoreIds(core, description.crowd, characters, tables.get(TABLES.freeSlots));
  restoreClock(core, description.time, description.crowd, tables.get(TABLES.viewpoints));
  for (const slot of fresh) for (const listener of core.slotListeners) listener.spawned?.(slot);
  return new Uint32Array(characters.rows).map((_, row) => characters.get(row, CHARACTER.slot));
}

/** @param only The slot that takes one character's snapshot, or undefined for a whole crowd's. */
export function restoreCrowd(
  core: Simulation,
  owners: readonly SavedValues[],
  saved: CheckedSnapshot,
  only: number | undefined,
): Reset[] {
  const { roster, scheduler } = core;
  const resets = new Resets();
  const slots = prepareSlots(core, saved, only);
  restoreEvents(core, saved, only === undefined ? undefined : roster.idBySlot[only]);
  const restorer = new CharacterRestorer(core, saved, resets);
  const pending = [];
  for (let row = 0; row < slots.length; row++) if (!restorer.restore(row, slots[row])) pending.push(row);
  // The order in which characters are evaluated is the order of their events.
  const orderOf = (row: number): number => saved.evaluations.get(row, EVALUATION.pendingOrder);
  for (const row of pending.sort((a, b) => orderOf(a) - orderOf(b))) scheduler.markStale(slots[row]);
  restoreValues(owners, saved.values, slots, roster.idBySlot, resets);
  return resets.list;
}
