// In: a crowd, or one of its characters. Out: its two sections. Saving only reads, so it changes no future.
import type { SavedValues } from '../../common/saved-values.js';
import { FRAME_SIZE } from '../motion/layout.js';
import type { Mover } from '../motion/mover.js';
import { HEAD } from '../record-layout.js';
import { ENTRY } from '../record-store.js';
import type { Simulation } from '../simulation.js';
import { PLACE } from '../transform.js';
import { StateCodec } from './codec.js';
import { toSection, type Section } from './container.js';
import { TABLES, toStoredTime } from './format.js';
import { ClipList, describeClipSets, describeRequest } from './saved-clips.js';
import { writeEvents } from './saved-events.js';
import { writeCrowd } from './saved-ids.js';
import { TableWriter } from './tables.js';
import { writeValues } from './values.js';

function liveSlots(core: Simulation): Uint32Array {
  const slots = new Uint32Array(core.roster.count);
  let count = 0;
  core.forEachSlot((slot) => (slots[count++] = slot));
  return slots;
}

/** Writes the tables that have a row per character, in one pass over the characters. */
class CharacterWriter {
  readonly clips: ClipList;
  /** The rows of the characters that have moved since their last tick. */
  private readonly movedRows: number[] = [];
  private readonly codec: StateCodec;
  /** Where the next row of each table goes. */
  private character: number;
  private evaluation: number;
  private tick: number;
  private untaken: number;

  constructor(
    private readonly core: Simulation,
    private readonly slots: Uint32Array,
    private readonly out: TableWriter,
  ) {
    const { mover } = core;
    this.codec = StateCodec.of(core);
    this.clips = new ClipList((request) => describeRequest(core, request));
    this.character = out.addTable(TABLES.characters, slots.length);
    this.evaluation = out.addTable(TABLES.evaluations, slots.length);
    this.tick = out.addTable(TABLES.ticks, mover ? slots.length : 0);
    this.untaken = out.addTable(TABLES.untakenMotion, mover?.applies === false ? slots.length : 0);
  }

  writeAll(): void {
    const { core, slots, out, clips } = this;
    const { planner, scheduler, walk } = core;
    const { writer, evaluatedState } = this.codec;
    const clipIndex = (request: number): number => clips.indexOf(this.clipSetOf(walk.slot), request);
    const settled = { walk, evaluated: evaluatedState, clipIndex };
    // A pending character is evaluated and ticked afresh before time moves on, so its past no longer matters.
    const pending = { walk, evaluated: walk.state, clipIndex };
    planner.time = core.clock.now;
    for (let row = 0; row < slots.length; row++) {
      const slot = slots[row];
      const { state, blocksEnd } = planner.copyIn(slot);
      for (let i = 0; i < blocksEnd; i++) evaluatedState[i] = state[i];
      planner.runClocks(slot);
      const source = scheduler.isStale(slot) ? pending : settled;
      writer.write(source, out);
      this.writeEvaluation(slot, source.evaluated);
      if (core.mover) this.writeRootMotion(core.mover, row, source === pending);
      this.writeCharacter(slot);
    }
    out.endTable(TABLES.states);
    if (core.mover) this.writeLastTicks(core.mover);
  }

  private clipSetOf(slot: number): number {
    return this.core.records.entries[slot * ENTRY.size + ENTRY.clipSet];
  }

  private writeEvaluation(slot: number, evaluated: Float64Array): void {
    const { numbers } = this.out;
    const order = this.core.scheduler.staleOrder(slot);
    numbers[this.evaluation++] = order;
    numbers[this.evaluation++] = evaluated[HEAD.plannedAt];
    numbers[this.evaluation++] = order > 0 ? 0 : toStoredTime(evaluated[HEAD.span]);
  }

  /** Also leaves the character's present transform in `mover.place`. */
  private writeRootMotion(mover: Mover, row: number, isPending: boolean): void {
    const { numbers } = this.out;
    const { odometer } = mover;
    const { walk, clock, agenda } = this.core;
    const { slot } = walk;
    // A transition that was all but due may have taken a pending character just past the clock.
    odometer.until = isPending ? walk.state[HEAD.plannedAt] : clock.now;
    numbers[this.tick++] = isPending ? odometer.until : odometer.movedAt(slot);
    numbers[this.tick++] = isPending ? 0 : toStoredTime(agenda.ticks.times[slot]);
    const hasMoved = mover.locate(slot) || (!mover.applies && mover.locateUntaken(slot));
    if (hasMoved && !isPending) this.movedRows.push(row);
    for (let i = 0; !mover.applies && i < FRAME_SIZE; i++) numbers[this.untaken++] = mover.motion[i];
  }

  private writeCharacter(slot: number): void {
    const { numbers } = this.out;
    const { mover, places, walk } = this.core;
    const transform = mover ? mover.place : places.rows;
    const first = mover ? 0 : slot * PLACE.size;
    numbers[this.character++] = walk.id;
    numbers[this.character++] = slot;
    numbers[this.character++] = this.clipSetOf(slot);
    for (let i = 0; i < PLACE.size; i++) numbers[this.character++] = transform[first + i];
  }

  private writeLastTicks({ applies, untaken }: Mover): void {
    const { out, slots } = this;
    const [rows, size] = applies ? [this.core.places.rows, PLACE.size] : [untaken, FRAME_SIZE];
    for (const row of this.movedRows) {
      out.add(row);
      out.append(rows, slots[row] * size, size);
    }
    out.endTable(applies ? TABLES.tickedTransforms : TABLES.tickedMotion);
  }
}

/**
 * @param only One character's slot, or undefined for the whole crowd.
 * @returns Sections that last until the crowd is next saved.
 */
export function saveCrowd(
  core: Simulation,
  values: readonly SavedValues[],
  only: number | undefined,
): Section[] {
  const { mover, roster } = core;
  if (only === undefined) core.scheduler.compactStale();
  const slots = only === undefined ? liveSlots(core) : Uint32Array.of(only);
  const codec = StateCodec.of(core);
  const out = new TableWriter(codec.lastNumbers?.deref());
  const crowd = only === undefined ? writeCrowd(core, out) : undefined;
  const characters = new CharacterWriter(core, slots, out);
  characters.writeAll();
  writeValues(values, slots, out);
  const eventKinds = writeEvents(core, only === undefined ? undefined : roster.idBySlot[only], out);
  const description = {
    time: core.clock.now,
    crowd,
    keepsMotion: mover?.applies === false,
    clipSets: describeClipSets(core),
    clips: characters.clips.clips,
    eventKinds,
    tables: out.tables,
  };
  if (codec.lastNumbers?.deref() !== out.numbers) codec.lastNumbers = new WeakRef(out.numbers);
  return [codec.section, toSection(description, out.written)];
}
