// Brings a character's record into the walk, has the graph plan its next stretch of time, and puts it back.
import type { RowTable } from '../common/row-table.js';
import { clockStamp, BLEND_LIST } from '../blend-list/layout.js';
import type { ClipBank } from './clips/clip-bank.js';
import type { SwapFades } from './clips/swap-fades.js';
import type { Clock } from './clock.js';
import type { Program } from './program.js';
import { BLOCK, CLOCK, DISCARDED, HEAD, SPEAKER, TRIGGER } from './record-layout.js';
import { ENTRY, type RecordStore } from './record-store.js';
import type { Roster } from './roster.js';
import type { Voices } from './voices.js';
import { INSTANT, KNOT, type Walk } from './walk.js';

/** A walk is repeated while nodes change course under others that wait on them, up to this many times. */
const MAX_PASSES = 8;
/** Records start with room for a simple plan, so that most never have to move. */
const USUAL_PLAN_LENGTH = SPEAKER.size + CLOCK.size;

export interface PlannerParts {
  readonly program: Program;
  readonly walk: Walk;
  readonly voices: Voices;
  readonly records: RecordStore;
  readonly roster: Roster;
  readonly bank: ClipBank;
  readonly swapFades: SwapFades;
  readonly blendLists: RowTable;
  readonly clock: Clock;
}

export class Planner {
  /** Input: the crowd time to which `load` brings the record. */
  time = 0.5;
  /** Samples left out of blend lists, so far. */
  dropped = 0;
  private readonly triggers: readonly number[];

  constructor(private readonly parts: PlannerParts) {
    const parameters = [...parts.program.parameters.values()];
    this.triggers = parameters.filter(({ kind }) => kind === 'trigger').map(({ index }) => HEAD.size + index);
  }

  /** Points the walk at a character, with no blocks yet. */
  select(slot: number): Walk {
    const { walk, records, roster, bank } = this.parts;
    walk.slot = slot;
    walk.id = roster.idBySlot[slot] | 0;
    walk.clipSet = bank.set(records.entries[slot * ENTRY.size + ENTRY.clipSet]);
    walk.blocksEnd = walk.stateSize;
    walk.isDry = false;
    return walk;
  }

  /** Copies a character's state into the walk, as of its last plan. */
  copyIn(slot: number): Walk {
    const walk = this.select(slot);
    const { heap, entries } = this.parts.records;
    const { state, stateSize } = walk;
    const entry = slot * ENTRY.size;
    const record = this.parts.records.at(slot);
    for (let i = 0; i < stateSize; i++) state[i] = heap[record + i];
    const planLength =
      entries[entry + ENTRY.speakers] + entries[entry + ENTRY.clocks] + entries[entry + ENTRY.travellers];
    walk.blocksEnd += entries[entry + ENTRY.blocks];
    for (let i = stateSize; i < walk.blocksEnd; i++) state[i] = heap[record + planLength + i];
    return walk;
  }

  /** Copies a character's state into the walk, and runs its clocks up to `time`. */
  load(slot: number): Walk {
    this.copyIn(slot);
    return this.runClocks(slot);
  }

  /** Brings the state that `copyIn` gave up to `time`. */
  runClocks(slot: number): Walk {
    const { walk } = this.parts;
    const { heap, entries } = this.parts.records;
    const { state } = walk;
    const span = state[HEAD.span];
    let elapsed = Math.max(this.time - state[HEAD.plannedAt], 0);
    // Adding the span to the time rounded it; the clocks must land just on what was due.
    if (this.time === state[HEAD.plannedAt] + span || Math.abs(elapsed - span) < INSTANT / 16) elapsed = span;
    const first = this.parts.records.at(slot) + walk.stateSize + entries[slot * ENTRY.size + ENTRY.speakers];
    for (let at = first; at < first + entries[slot * ENTRY.size + ENTRY.clocks]; at += CLOCK.size) {
      const address = heap[at + CLOCK.at] | 0;
      if (address < 0) state[-address] += heap[at + CLOCK.rate] * Math.min(elapsed, span);
      else state[address] += heap[at + CLOCK.rate] * elapsed;
    }
    for (let i = 0; elapsed > 0 && i < this.triggers.length; i++)
      if (state[this.triggers[i]] === TRIGGER.lapsing) state[this.triggers[i]] = TRIGGER.clear;
    state[HEAD.plannedAt] = Math.max(this.time, state[HEAD.plannedAt]);
    walk.begin();
    return walk;
  }

  /** Walks the graph once, leaving steps and voices. */
  pass(): void {
    const { walk, voices, program, swapFades } = this.parts;
    const { state } = walk;
    for (let at = walk.stateSize; at < walk.blocksEnd; at += state[at + BLOCK.length] | 0)
      state[at + BLOCK.isKept] = 0;
    voices.clear();
    program.root.play(walk, 0);
    swapFades.play(walk);
  }

  /** Walks the graph until it has settled. */
  walkGraph(): void {
    const { walk } = this.parts;
    const { state } = walk;
    const { triggers } = this;
    walk.knot = KNOT;
    for (let pass = 0; pass < MAX_PASSES; pass++) {
      walk.begin();
      for (let i = 0; i < triggers.length; i++)
        if (state[triggers[i]] === TRIGGER.lapsing) state[triggers[i]] = TRIGGER.fired;
      this.pass();
      for (let i = 0; i < triggers.length; i++) {
        const value = state[triggers[i]];
        if (value === TRIGGER.used) state[triggers[i]] = TRIGGER.clear;
        else if (value === TRIGGER.awaited) state[triggers[i]] = TRIGGER.fired;
        else if (value === TRIGGER.fired && walk.isLive) state[triggers[i]] = TRIGGER.lapsing;
      }
      if (walk.isCurved) walk.dueIn(KNOT);
      if (walk.isUnsettled) walk.knot = KNOT;
      // Curved weights were straightened over a knot. If the plan ends sooner, they must meet their curves there.
      else if (walk.isCurved && walk.span < walk.knot) walk.knot = walk.span;
      else break;
    }
    state[HEAD.span] = Math.max(walk.span, 0);
    for (let at = walk.stateSize; at < walk.blocksEnd; at += state[at + BLOCK.length] | 0)
      if (state[at + BLOCK.isKept] === 0) state[at + BLOCK.owner] = DISCARDED;
  }

  writeBlendList(slot: number): void {
    const { walk, blendLists, clock } = this.parts;
    this.dropped += walk.steps.write(blendLists, slot, walk.layerCount);
    const time = Math.min(walk.state[HEAD.plannedAt], clock.now);
    blendLists.u32[slot * blendLists.stride + BLEND_LIST.stamp] =
      time === clock.now ? clock.stamp : clockStamp(time);
  }

  /** Writes the walk back with no plan. The character must be planned before time moves on. */
  storeState(slot: number): void {
    const { walk, voices } = this.parts;
    voices.clear();
    walk.clocksEnd = 0;
    walk.state[HEAD.span] = Infinity;
    this.store(slot);
  }

  store(slot: number): void {
    const { walk, voices, records } = this.parts;
    if (walk.blocksEnd > walk.stateSize) this.compactBlocks();
    const { state, stateSize, clocks, clocksEnd, blocksEnd } = walk;
    const { speakers, speakersEnd, travellers, travellersEnd } = voices;
    let at = records.fit(
      slot,
      blocksEnd + Math.max(speakersEnd + clocksEnd + travellersEnd, USUAL_PLAN_LENGTH),
    );
    const { heap, entries } = records;
    for (let i = 0; i < stateSize; i++) heap[at++] = state[i];
    for (let i = 0; i < speakersEnd; i++) heap[at++] = speakers[i];
    for (let i = 0; i < clocksEnd; i++) heap[at++] = clocks[i];
    for (let i = 0; i < travellersEnd; i++) heap[at++] = travellers[i];
    for (let i = stateSize; i < blocksEnd; i++) heap[at++] = state[i];
    const entry = slot * ENTRY.size;
    entries[entry + ENTRY.speakers] = speakersEnd;
    entries[entry + ENTRY.clocks] = clocksEnd;
    entries[entry + ENTRY.travellers] = travellersEnd;
    entries[entry + ENTRY.blocks] = blocksEnd - stateSize;
  }

  /** Closes up the discarded blocks, and moves the addresses of the clocks behind them. */
  private compactBlocks(): void {
    const { walk } = this.parts;
    const { state, clocks } = walk;
    for (let at = walk.stateSize; at < walk.blocksEnd;) {
      const length = state[at + BLOCK.length] | 0;
      if (state[at + BLOCK.owner] !== DISCARDED) {
        at += length;
        continue;
      }
      walk.blocksEnd -= length;
      for (let i = at; i < walk.blocksEnd; i++) state[i] = state[i + length];
      for (let clock = CLOCK.at; clock < walk.clocksEnd; clock += CLOCK.size)
        if (Math.abs(clocks[clock]) > at) clocks[clock] -= Math.sign(clocks[clock]) * length;
    }
  }
}
