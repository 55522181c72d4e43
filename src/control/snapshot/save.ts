// In: a crowd, or one of its characters. Out: its two sections. Saving only reads, so it changes no future.
import { HEAD } from '../../graph/runtime/character-state.js';
import { TRANSFORM_ROW } from '../characters/transform-table.js';
import type { Controller } from '../controller.js';
import { StateCodec } from './codec.js';
import { pack, toSection, type Section } from './container.js';
import { TABLES, toStoredTime, type Description } from './format.js';
import { ClipList, describeClipSets, describeRequest } from './saved-clips.js';
import { writeEvents } from './saved-events.js';
import { writeCrowd } from './saved-ids.js';
import { TableWriter } from './tables.js';
import { writeValues } from './values.js';

/** The characters that are being saved, by their row in the snapshot. */
export interface SavedRows {
  readonly slots: Uint32Array;
  /** The character's position in the dirty queue, or 0. A dirty character's past no longer matters, and is not saved. */
  readonly dirtyPositions: Uint32Array;
  /** The crowd time as of which the character is saved. */
  readonly times: Float64Array;
}

function listRows({ scheduler, evaluator, clock: { now } }: Controller, slots: Uint32Array): SavedRows {
  const dirtyPositions = new Uint32Array(slots.length);
  const times = new Float64Array(slots.length).fill(now);
  for (let row = 0; row < slots.length; row++) {
    dirtyPositions[row] = scheduler.dirty.position(slots[row]);
    // A transition that was all but due may have taken a character just past the clock.
    if (dirtyPositions[row] > 0) times[row] = Math.max(now, evaluator.read(slots[row], HEAD.evaluatedAt));
  }
  return { slots, dirtyPositions, times };
}

function writeCharacters(controller: Controller, { slots, times }: SavedRows, out: TableWriter): void {
  const { transformCommands, bank, ids } = controller;
  let at = out.addTable(TABLES.characters, slots.length);
  const { numbers } = out;
  for (let row = 0; row < slots.length; row++) {
    const slot = slots[row];
    const transform = transformCommands.rowAt(slot, times[row]);
    numbers[at++] = ids.idBySlot[slot];
    numbers[at++] = slot;
    numbers[at++] = bank.setIndexOf(slot);
    for (let i = 0; i < TRANSFORM_ROW.size; i++) numbers[at++] = transform[i];
  }
}

/** Writes the tables of evaluations and of states. Returns the clips that the states refer to. */
function writeStates(controller: Controller, rows: SavedRows, out: TableWriter): Description['clips'] {
  const { evaluator, bank, clock } = controller;
  const { slots, dirtyPositions } = rows;
  const { states, program } = evaluator;
  const { writer } = StateCodec.of(program);
  const clips = new ClipList((request) => describeRequest(bank, request));
  const clipIndex = (slot: number, request: number): number => clips.indexOf(bank.setIndexOf(slot), request);
  let at = out.addTable(TABLES.evaluations, slots.length);
  for (let row = 0; row < slots.length; row++) {
    const context = evaluator.load(slots[row], clock.now);
    const isDirty = dirtyPositions[row] > 0;
    const evaluated = isDirty ? context.state : states.numbers;
    const evaluatedStart = isDirty ? 0 : states.start(slots[row]);
    out.numbers[at++] = dirtyPositions[row];
    out.numbers[at++] = evaluated[evaluatedStart + HEAD.evaluatedAt];
    out.numbers[at++] = isDirty ? 0 : toStoredTime(context.state[HEAD.validFor]);
    writer.write({ context, evaluated, evaluatedStart, clipIndex }, out);
  }
  out.endTable(TABLES.states);
  return clips.clips;
}

/**
 * @param only One character's slot, or undefined for the whole crowd.
 * @returns Sections that are valid until the crowd is next saved.
 */
export function saveCrowd(controller: Controller, only?: number): Section[] {
  const { ids, clock, bank, rootMotion, code } = controller;
  if (only === undefined) controller.scheduler.dirty.compact();
  const rows = listRows(controller, only === undefined ? ids.liveSlots() : Uint32Array.of(only));
  const codec = StateCodec.of(controller.program);
  const out = new TableWriter(codec.lastNumbers?.deref());
  const crowd = only === undefined ? writeCrowd(controller, out) : undefined;
  writeCharacters(controller, rows, out);
  const clips = writeStates(controller, rows, out);
  if (rootMotion) code.motion?.writeMotion(rootMotion, rows, out);
  writeValues(controller.savedValues, rows.slots, out);
  const eventKinds = writeEvents(controller, out, only === undefined ? undefined : ids.idBySlot[only]);
  const description = {
    time: clock.now,
    crowd,
    keepsMotion: rootMotion?.applies === false,
    clipSets: describeClipSets(bank),
    clips,
    eventKinds,
    tables: out.tables,
  };
  if (codec.lastNumbers?.deref() !== out.numbers) codec.lastNumbers = new WeakRef(out.numbers);
  return [codec.section, toSection(description, out.written)];
}

/** `crowd.snapshot`. */
export function takeSnapshot(controller: Controller, id: number | undefined): Uint8Array<ArrayBuffer> {
  controller.checkLive('snapshot');
  return pack(saveCrowd(controller, id === undefined ? id : controller.slotOf(id, 'snapshot')));
}
