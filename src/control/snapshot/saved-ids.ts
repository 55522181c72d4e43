// A whole crowd's snapshot brings back its ids, its slots and its clock, so that later spawns repeat too.
import { grown } from '../../common/grow.js';
import { ID_RANGE } from '../characters/id-table.js';
import type { Controller } from '../controller.js';
import { damaged } from './container.js';
import { CHARACTER, TABLES, type Description } from './format.js';
import { isIndex, type Table, type TableWriter } from './tables.js';

export type CrowdDescription = NonNullable<Description['crowd']>;

export function writeCrowd(controller: Controller, out: TableWriter): CrowdDescription {
  const { ids, clock, fixedSteps, rootMotion, tickRate, dispatcher, budget } = controller;
  const { slotCount, lastId, spawns } = ids;
  out.append(ids.freeSlots, 0, slotCount - ids.count);
  out.endTable(TABLES.freeSlots);
  if (rootMotion) out.append(tickRate.viewpoints);
  out.endTable(TABLES.viewpoints);
  return {
    carry: clock.carry,
    spareTime: fixedSteps?.lag ?? 0,
    spawns,
    lastId,
    slotCount,
    keyBits: Math.log2(ids.slotByKey.length),
    hasReaders: dispatcher.isObserved,
    maxSubsteps: rootMotion && budget.maxSubsteps,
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

/** Despawns the characters that the snapshot lacks, and removes the rows of the rest. Returns the slots that are new. */
export function restoreIds(
  controller: Controller,
  crowd: CrowdDescription,
  characters: Table,
  freeSlots: Table,
): number[] {
  const { ids } = controller;
  // The GPU's rows never become fewer.
  const slotCount = Math.max(crowd.slotCount, ids.slotCount);
  const idBySlot = grown(new Uint32Array(0), slotCount);
  for (let row = 0; row < characters.rows; row++)
    idBySlot[characters.get(row, CHARACTER.slot)] = characters.get(row, CHARACTER.id);
  for (const slot of ids.liveSlots())
    if (ids.idBySlot[slot] !== 0 && ids.idBySlot[slot] !== idBySlot[slot]) controller.despawnSlot(slot);
  for (const slot of ids.liveSlots()) controller.removeRows(slot, 'interrupted');
  const spawned = [];
  for (let slot = 0; slot < slotCount; slot++) {
    if (idBySlot[slot] !== 0 && !ids.idBySlot[slot]) spawned.push(slot);
    if (idBySlot[slot] !== 0 || slot < ids.slotCount) continue;
    controller.addRows(slot);
    controller.removeRows(slot, 'despawned');
  }

  // Slots past the snapshot's are used last, and in the order in which new slots would be.
  const extra = slotCount - crowd.slotCount;
  ids.freeSlots = new Uint32Array(extra + freeSlots.rows).map((_, i) =>
    i < extra ? slotCount - 1 - i : freeSlots.get(i - extra, 0),
  );
  Object.assign(ids, {
    idBySlot,
    slotCount,
    count: characters.rows,
    lastId: crowd.lastId,
    spawns: crowd.spawns,
  });
  ids.rehash(2 ** crowd.keyBits);
  return spawned;
}

export function restoreClock(
  { clock, dispatcher, fixedSteps, listeners, rootMotion, budget, tickRate }: Controller,
  time: number,
  crowd: CrowdDescription,
  viewpoints: Table,
): void {
  clock.set(time, crowd.carry);
  dispatcher.beginUpdate();
  // If a listener restores, the rest of the update belongs to the future that the listener has just abandoned.
  fixedSteps?.reset(crowd.spareTime);
  listeners.dropUndelivered();
  if (!rootMotion || crowd.maxSubsteps === undefined) return;
  budget.maxSubsteps = crowd.maxSubsteps;
  tickRate.viewpoints = new Float64Array(viewpoints.rows * 3);
  for (let row = 0; row < viewpoints.rows; row++) viewpoints.copy(row, 0, 3, tickRate.viewpoints, row * 3);
}
