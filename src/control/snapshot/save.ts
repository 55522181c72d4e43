// In: a crowd, or one of its characters. Out: its two sections. Saving only reads, so it changes no future.
import type { SavedValues } from '../../common/saved-values.js';
import type { Mover } from '../motion/mover.js';
import { HEAD } from '../record-layout.js';
import { ENTRY } from '../record-store.js';
import type { Simulation } from '../simulation.js';
import { PLACE } from '../transform.js';
import { StateCodec } from './codec.js';
import { toSection, type Section } from './container.js';
import { TABLES, toStoredTime, type Description } from './format.js';
import { ClipList, describeClipSets, describeRequest } from './saved-clips.js';
import { writeEvents } from './saved-events.js';
import { writeCrowd } from './saved-ids.js';
import { TableWriter } from './tables.js';
import { writeValues } from './values.js';

/** About the numbers that a character takes besides its state. */
const NUMBERS_PER_CHARACTER = 32;

function liveSlots(core: Simulation): Uint32Array {
  const slots = new Uint32Array(core.roster.count);
  let count = 0;
  core.forEachSlot((slot) => (slots[count++] = slot));
  return slots;
}

function clipSetOf({ records }: Simulation, slot: number): number {
  return records.entries[slot * ENTRY.size + ENTRY.clipSet];
}

/** The time that a character is saved as of. A transition that was all but due may have taken it just past the clock. */
function savedTime(core: Simulation, slot: number): number {
  const { now } = core.clock;
  return core.scheduler.isStale(slot) ? Math.max(core.peek(slot, HEAD.plannedAt), now) : now;
}

/** @param time The crowd time up to which root motion counts. */
function writeTransform({ mover, places }: Simulation, slot: number, time: number, out: TableWriter): void {
  if (!mover?.applies) return out.append(places.rows, slot * PLACE.size, PLACE.size);
  mover.odometer.until = time;
  mover.locate(slot);
  out.append(mover.place);
}

function writeUntakenMotion(mover: Mover, slot: number, time: number, out: TableWriter): void {
  mover.odometer.until = time;
  out.append(mover.untakenSoFar(slot));
}

function writeCharacters(core: Simulation, slots: Uint32Array, out: TableWriter): void {
  for (const slot of slots) {
    out.add(core.roster.idBySlot[slot]);
    out.add(slot);
    out.add(clipSetOf(core, slot));
    writeTransform(core, slot, savedTime(core, slot), out);
  }
  out.endTable(TABLES.characters);
}

function writeEvaluations(core: Simulation, slots: Uint32Array, out: TableWriter): void {
  const { scheduler } = core;
  for (const slot of slots) {
    const isPending = scheduler.isStale(slot);
    out.add(scheduler.staleOrder(slot));
    out.add(isPending ? savedTime(core, slot) : core.peek(slot, HEAD.plannedAt));
    out.add(isPending ? 0 : toStoredTime(core.peek(slot, HEAD.span)));
  }
  out.endTable(TABLES.evaluations);
}

function writeRootMotion(core: Simulation, mover: Mover, slots: Uint32Array, out: TableWriter): void {
  const { scheduler, agenda } = core;
  // A pending character is ticked when it is evaluated, so its last tick and its next no longer matter.
  const tickedAt = (slot: number): number =>
    scheduler.isStale(slot) ? savedTime(core, slot) : mover.odometer.movedAt(slot);
  for (const slot of slots) {
    out.add(tickedAt(slot));
    out.add(scheduler.isStale(slot) ? 0 : toStoredTime(agenda.ticks.times[slot]));
  }
  out.endTable(TABLES.ticks);
  if (mover.applies) {
    for (const slot of slots) writeTransform(core, slot, tickedAt(slot), out);
    return out.endTable(TABLES.tickedTransforms);
  }
  for (const slot of slots) writeUntakenMotion(mover, slot, tickedAt(slot), out);
  out.endTable(TABLES.tickedMotion);
  for (const slot of slots) writeUntakenMotion(mover, slot, savedTime(core, slot), out);
  out.endTable(TABLES.untakenMotion);
}

function writeStates(core: Simulation, slots: Uint32Array, out: TableWriter): Description['clips'] {
  const { planner, walk, clock, scheduler } = core;
  const { writer, evaluatedState: evaluated } = StateCodec.of(core);
  const list = new ClipList((request) => describeRequest(core, request));
  const clipIndex = (request: number): number => list.indexOf(clipSetOf(core, walk.slot), request);
  const [settled, pending] = [evaluated, walk.state].map((state) => ({ walk, evaluated: state, clipIndex }));
  planner.time = clock.now;
  for (const slot of slots) {
    const { state, blocksEnd } = planner.copyIn(slot);
    for (let i = 0; i < blocksEnd; i++) evaluated[i] = state[i];
    planner.runClocks(slot);
    // A pending character is evaluated afresh before time moves on, so its last evaluation no longer matters.
    writer.write(scheduler.isStale(slot) ? pending : settled, out);
  }
  out.endTable(TABLES.states);
  return list.clips;
}

/** @param only One character's slot, or undefined for the whole crowd. */
export function saveCrowd(
  core: Simulation,
  values: readonly SavedValues[],
  only: number | undefined,
): Section[] {
  const { mover, program, roster } = core;
  if (only === undefined) core.scheduler.compactStale();
  const slots = only === undefined ? liveSlots(core) : Uint32Array.of(only);
  const out = new TableWriter(slots.length * (NUMBERS_PER_CHARACTER + 2 * program.stateSize));
  const crowd = only === undefined ? writeCrowd(core, out) : undefined;
  writeCharacters(core, slots, out);
  writeEvaluations(core, slots, out);
  if (mover) writeRootMotion(core, mover, slots, out);
  const clips = writeStates(core, slots, out);
  writeValues(values, slots, out);
  const eventKinds = writeEvents(core, only === undefined ? undefined : roster.idBySlot[only], out);
  const description = {
    time: core.clock.now,
    crowd,
    keepsMotion: mover?.applies === false,
    clipSets: describeClipSets(core),
    clips,
    eventKinds,
    tables: out.tables,
  };
  return [StateCodec.of(core).section, toSection(description, out.written)];
}
