// A whole crowd's snapshot brings back its ids, its slots and its clock, so that later spawns repeat too.
import { grown } from '../grow.js';
import { ID_RANGE } from '../roster.js';
import type { Simulation } from '../simulation.js';
import { damaged } from './container.js';
import { CHARACTER, TABLES, type Description } from './format.js';
import { isIndex, type Table, type TableWriter } from './tables.js';

export type CrowdDescription = NonNullable<Description['crowd']>;

export function writeCrowd(core: Simulation, out: TableWriter): CrowdDescription {
  const { roster, clock, spawns, fixedSteps, mover, tickRate } = core;
  const { slotCount, lastId } = roster;
  out.append(roster.freeSlots, 0, slotCount - roster.count);
  out.endTable(TABLES.freeSlots);
  if (mover) out.append(tickRate.viewpoints);
  out.endTable(TABLES.viewpoints);
  return {
    ...{ carry: clock.carry, spareTime: fixedSteps?.lag ?? 0, spawns, lastId, slotCount },
    keyBits: Math.log2(roster.slotByKey.length),
    hasReaders: core.scheduler.announcer.isHeard,
    maxSubsteps: mover?.odometer.mostSubsteps,
  };
}

export function checkIds(
  { keyBits, slotCount }: CrowdDescription,
  characters: Table,
  freeSlots: Table,
): void {
  const keyCount = 2 ** keyBits;
  let isSound =
    keyCount >= Math.max(characters.rows * 2, 32) && characters.rows + freeSlots.rows === slotCount;
  const isSlotTaken = new Uint8Array(isSound ? slotCount : 0);
  const isKeyTaken = new Uint8Array(keyCount);
  const take = (taken: Uint8Array, index: number): boolean =>
    isIndex(index, taken.length) && taken[index]++ === 0;
  for (let row = 0; row < freeSlots.rows; row++) isSound &&= take(isSlotTaken, freeSlots.get(row, 0));
  for (let row = 0; row < characters.rows; row++) {
    const id = characters.get(row, CHARACTER.id);
    isSound &&= take(isSlotTaken, characters.get(row, CHARACTER.slot));
    isSound &&= id > 0 && isIndex(id, ID_RANGE) && take(isKeyTaken, id % keyCount);
  }
  if (!isSound) throw damaged('its ids do not fit together');
}

/** Despawns whoever is not in the snapshot, and leaves the snapshot's characters without rows. Returns the slots that are new. */
export function restoreIds(
  core: Simulation,
  crowd: CrowdDescription,
  characters: Table,
  freeSlots: Table,
): number[] {
  const { roster } = core;
  // The GPU's rows never become fewer.
  const slotCount = Math.max(crowd.slotCount, roster.slotCount);
  const ids = grown(new Uint32Array(0), slotCount);
  for (let row = 0; row < characters.rows; row++)
    ids[characters.get(row, CHARACTER.slot)] = characters.get(row, CHARACTER.id);
  core.forEachSlot((slot) => roster.idBySlot[slot] !== ids[slot] && core.despawn(slot));
  core.forEachSlot((slot) => core.interrupt(slot));
  for (let slot = roster.slotCount; slot < slotCount; slot++) {
    if (ids[slot] !== 0) continue;
    core.addRows(slot);
    core.removeRows(slot);
  }
  const fresh = [];
  for (let slot = 0; slot < slotCount; slot++)
    if (ids[slot] !== 0 && !roster.idBySlot[slot]) fresh.push(slot);

  // Slots past the snapshot's are used last, and in the order in which new ones would be.
  const extra = slotCount - crowd.slotCount;
  roster.freeSlots = new Uint32Array(extra + freeSlots.rows).map((_, i) =>
    i < extra ? slotCount - 1 - i : freeSlots.get(i - extra, 0),
  );
  Object.assign(roster, { idBySlot: ids, slotCount, count: characters.rows, lastId: crowd.lastId });
  roster.reindex(2 ** crowd.keyBits);
  core.spawns = crowd.spawns;
  return fresh;
}

export function restoreClock(
  core: Simulation,
  time: number,
  crowd: CrowdDescription,
  viewpoints: Table,
): void {
  const { clock, scheduler, fixedSteps, listeners, mover, tickRate } = core;
  clock.set(time, crowd.carry);
  scheduler.announcer.beginUpdate();
  // If a listener restores, the rest of the update belongs to the future that it has just abandoned.
  fixedSteps?.reset(crowd.spareTime);
  listeners.dropUndelivered();
  if (!mover || crowd.maxSubsteps === undefined) return;
  mover.odometer.mostSubsteps = crowd.maxSubsteps;
  tickRate.viewpoints = new Float64Array(viewpoints.rows * 3);
  for (let row = 0; row < viewpoints.rows; row++) viewpoints.copy(row, 0, 3, tickRate.viewpoints, row * 3);
}
