import { BASE_SET, REST_REQUEST } from '../clips/clip-bank.js';
import { eventKind } from '../events/event-log.js';
import { grown } from '../grow.js';
import { FRAME_SIZE } from '../motion/layout.js';
import { forEachCue } from '../player.js';
import { HEAD } from '../record-layout.js';
import { ENTRY } from '../record-store.js';
import type { Simulation } from '../simulation.js';
import { PLACE } from '../transform.js';
import { checkSnapshot, loadSaved, type CheckedSnapshot } from './check.js';
import { libraryFingerprint, SAVED, type Description, type SnapshotTable } from './format.js';

/** For each of the snapshot's clip sets, one here with the same clips, or else the crowd's own. */
function matchSets({ bank }: Simulation, saved: readonly number[]): number[] {
  const own = bank.sets.map((set, index) =>
    set && index !== BASE_SET ? libraryFingerprint(set.library) : NaN,
  );
  return saved.map((fingerprint, index) => {
    if (index === BASE_SET) return BASE_SET;
    return own[index] === fingerprint ? index : Math.max(own.indexOf(fingerprint), BASE_SET);
  });
}

function restoreRows(
  slot: number,
  ownTables: readonly SnapshotTable[],
  saved: CheckedSnapshot,
  start: number,
): void {
  for (const { table } of ownTables) {
    if (slot >= table.capacity) continue;
    table.u32.fill(0, slot * table.stride, (slot + 1) * table.stride);
    table.touch(slot);
  }
  let at = start;
  saved.tables.forEach(({ table }, index) => {
    const stride = saved.description.tables[index][1];
    table.reserve(slot + 1);
    table.widen(stride);
    for (let word = 0; word < stride; word++) table.u32[slot * table.stride + word] = saved.numbers[at++];
    table.touch(slot);
  });
}

/** Returns where the character's rows of other tables start. */
function restoreCharacter(
  core: Simulation,
  slot: number,
  saved: CheckedSnapshot,
  start: number,
  set: number,
): number {
  const { numbers, requests } = saved;
  const { mover, places, records } = core;
  const shift = core.clock.now - saved.description.time;
  core.addRows(slot);
  core.bank.hold((records.entries[slot * ENTRY.size + ENTRY.clipSet] = set), 1);
  records.entries[slot * ENTRY.size + ENTRY.isStale] = 0;
  for (let i = 0; i < PLACE.size; i++) places.rows[slot * PLACE.size + i] = numbers[start + SAVED.place + i];
  for (let i = 0; mover?.applies === false && i < FRAME_SIZE; i++)
    mover.untaken[slot * FRAME_SIZE + i] = numbers[start + SAVED.untaken + i];
  places.publish(slot);

  const walk = core.planner.select(slot);
  const { state } = walk;
  loadSaved(walk, numbers, start);
  const end = start + SAVED.size + walk.blocksEnd;
  state[HEAD.plannedAt] += shift;
  if (core.player)
    forEachCue(state, walk.blocksEnd, (at) => (state[at] = requests.get(state[at]) ?? REST_REQUEST));
  core.scheduler.resume(slot, numbers[start + SAVED.movedAt] + shift);
  return end;
}

/** Makes the crowd's ids and clock those of the snapshot, with empty rows. Returns the slots that are new. */
function restoreRoster(core: Simulation, { description, numbers, starts }: CheckedSnapshot): number[] {
  const { roster, clock } = core;
  const crowd = description.crowd as NonNullable<typeof description.crowd>;
  // The GPU's rows never become fewer.
  const slotCount = Math.max(crowd.slotCount, roster.slotCount);
  const ids = grown(new Uint32Array(0), slotCount);
  for (const start of starts) ids[numbers[start + SAVED.slot]] = numbers[start + SAVED.id];
  core.forEachSlot((slot) => roster.idBySlot[slot] !== ids[slot] && core.despawn(slot));
  core.forEachSlot((slot) => {
    core.player?.clipEnded(slot, 'interrupted');
    core.removeRows(slot);
  });
  for (let slot = roster.slotCount; slot < slotCount; slot++) {
    core.addRows(slot);
    core.removeRows(slot);
  }
  const fresh = starts.map((start) => numbers[start + SAVED.slot]).filter((slot) => !roster.idBySlot[slot]);

  const extra = slotCount - crowd.slotCount;
  const savedFree = numbers.subarray(0, crowd.slotCount - description.count);
  roster.freeSlots = Uint32Array.from({ length: extra + savedFree.length }, (_, i) =>
    i < extra ? slotCount - 1 - i : savedFree[i - extra],
  );
  Object.assign(roster, { idBySlot: ids, slotCount, count: description.count, lastId: crowd.lastId });
  roster.reindex(2 ** crowd.keyBits);
  clock.set(description.time, crowd.carry);
  core.scheduler.announcer.beginUpdate();
  if (core.fixedSteps) core.fixedSteps.spareTime = crowd.spareTime;
  core.spawns = crowd.spawns;
  return fresh;
}

/** The snapshot's events go before any that the restored characters have just raised, by moving on at once. */
function restoreEvents(
  { log, bank, clock }: Simulation,
  description: Description,
  id: number | undefined,
): void {
  const saved = description.events.map(({ type, name, clip, moment, ...event }) => {
    const take = bank.takes.find(
      (candidate) => candidate.name === clip && candidate.moments[moment]?.name === name,
    );
    return {
      kind: eventKind(type, name, clip, take?.moments[moment].payload),
      id: id ?? event.id,
      time: event.time + clock.now - description.time,
      weight: event.weight,
    };
  });
  const raised = log.waiting(id);
  log.discardWaiting(id);
  for (const event of [...saved, ...raised]) {
    log.nextTime = event.time;
    log.nextWeight = event.weight;
    log.add(event.kind, event.id);
  }
}

/** @param only The slot that takes one character's snapshot, or undefined for a whole crowd's. */
export function restoreSnapshot(
  core: Simulation,
  ownTables: readonly SnapshotTable[],
  snapshot: Uint8Array | ArrayBuffer,
  only: number | undefined,
): void {
  const saved = checkSnapshot(core, ownTables, snapshot, only !== undefined);
  const { description, numbers } = saved;
  const { log, roster } = core;
  const sets = matchSets(core, description.sets);
  const fresh = only === undefined ? restoreRoster(core, saved) : [];
  if (only !== undefined) {
    core.player?.clipEnded(only, 'interrupted');
    core.removeRows(only);
  }
  const id = only === undefined ? undefined : roster.idBySlot[only];
  log.discardWaiting(id);
  for (const slot of fresh) for (const listener of core.slotListeners) listener.spawned(slot);
  for (const start of saved.starts) {
    const slot = only ?? numbers[start + SAVED.slot];
    const rowsStart = restoreCharacter(
      core,
      slot,
      saved,
      start,
      sets[numbers[start + SAVED.clipSet]] ?? BASE_SET,
    );
    restoreRows(slot, ownTables, saved, rowsStart);
  }
  restoreEvents(core, description, id);
}
