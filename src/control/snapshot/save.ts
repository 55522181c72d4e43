import { FRAME_SIZE } from '../motion/layout.js';
import { forEachCue } from '../player.js';
import { HEAD } from '../record-layout.js';
import { ENTRY } from '../record-store.js';
import type { Simulation } from '../simulation.js';
import { PLACE } from '../transform.js';
import { pack } from './container.js';
import { fingerprintOf, libraryFingerprint, SAVED, type Description, type SnapshotTable } from './format.js';

function cuesOf(core: Simulation, slots: readonly number[]): Description['cues'] {
  const used = new Set<number>();
  for (const slot of core.player ? slots : []) {
    const { state, blocksEnd } = core.planner.copyIn(slot);
    forEachCue(state, blocksEnd, (at) => used.add(state[at]));
  }
  return [...used].flatMap((index): Description['cues'] => {
    const request = core.bank.requests[index];
    if (!request || !core.bank.sets.some((set) => set?.library.has(request.name))) return [];
    const { name, loop, section, velocity, keepsRoot } = request;
    return [[index, name, { loop, section, velocity, rootMotion: !keepsRoot }]];
  });
}

function waitingEvents({ log, bank }: Simulation, id: number | undefined): Description['events'] {
  return log.waiting(id).map(({ kind, ...event }) => {
    const take = bank.takes.find(({ moments }) => moments.includes(kind));
    return {
      ...event,
      type: kind.type,
      name: kind.name,
      clip: kind.clip,
      moment: take?.moments.indexOf(kind) ?? -1,
    };
  });
}

/** Returns where the character's doubles end. */
function saveCharacter(
  core: Simulation,
  slot: number,
  tables: readonly SnapshotTable[],
  out: Float64Array,
  start: number,
): number {
  const { mover, places } = core;
  const { state, stateSize, blocksEnd } = core.planner.copyIn(slot);
  out[start + SAVED.slot] = slot;
  out[start + SAVED.id] = core.roster.idBySlot[slot];
  out[start + SAVED.clipSet] = core.records.entries[slot * ENTRY.size + ENTRY.clipSet];
  out[start + SAVED.blocksLength] = blocksEnd - stateSize;
  out[start + SAVED.movedAt] = mover ? mover.odometer.movedAt(slot) : state[HEAD.plannedAt];
  for (let i = 0; mover?.applies === false && i < FRAME_SIZE; i++)
    out[start + SAVED.untaken + i] = mover.untaken[slot * FRAME_SIZE + i];
  for (let i = 0; i < PLACE.size; i++) out[start + SAVED.place + i] = places.rows[slot * PLACE.size + i];
  state[HEAD.span] = 0;
  let at = start + SAVED.size;
  for (let i = 0; i < blocksEnd; i++) out[at++] = state[i];
  for (const { table } of tables)
    for (let word = 0; word < table.stride; word++)
      out[at++] = slot < table.capacity ? table.u32[slot * table.stride + word] : 0;
  return at;
}

/** @param only One character's slot, or undefined for the whole crowd. */
export function saveSnapshot(
  core: Simulation,
  allTables: readonly SnapshotTable[],
  only: number | undefined,
): Uint8Array<ArrayBuffer> {
  const { roster, clock, records, scheduler } = core;
  const slots = only === undefined ? [] : [only];
  if (only === undefined) core.forEachSlot((slot) => slots.push(slot));
  for (const slot of slots) {
    scheduler.flushOne(slot);
    // A restored character ticks at once. So does this one, so that both round alike from here on.
    scheduler.place(slot);
  }
  const tables = allTables.filter(({ table }) => table.capacity > 0);
  const { slotCount, lastId } = roster;
  const freeSlots = roster.freeSlots.subarray(0, only === undefined ? slotCount - roster.count : 0);
  const { spawns } = core;
  const spareTime = core.fixedSteps?.spareTime ?? 0;
  const keyBits = Math.log2(roster.slotByKey.length);
  const description: Description = {
    fingerprint: fingerprintOf(core),
    time: clock.now,
    crowd:
      only === undefined ? { carry: clock.carry, spareTime, spawns, lastId, slotCount, keyBits } : undefined,
    count: slots.length,
    cues: cuesOf(core, slots),
    sets: core.bank.sets.map((set) => (set ? libraryFingerprint(set.library) : -1)),
    tables: tables.map(({ name, table }) => [name, table.stride]),
    events: waitingEvents(core, only === undefined ? undefined : roster.idBySlot[only]),
  };
  const fixedLength = tables.reduce(
    (sum, { table }) => sum + table.stride,
    SAVED.size + core.program.stateSize,
  );
  const length = slots.reduce(
    (sum, slot) => sum + fixedLength + records.entries[slot * ENTRY.size + ENTRY.blocks],
    freeSlots.length,
  );
  return pack(description, length, (numbers) => {
    numbers.set(freeSlots);
    slots.reduce((at, slot) => saveCharacter(core, slot, tables, numbers, at), freeSlots.length);
  });
}
