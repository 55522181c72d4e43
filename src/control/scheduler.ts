// Moves a crowd through time. A character is planned when a command has changed it or its plan runs out, at
// that very time and not at the end of the step, so that nothing depends on the size of the steps.
import type { RowTable } from '../common/row-table.js';
import { BUNCH_BITS, recipeLife, TIMES, type Agenda } from './agenda.js';
import type { ClipBank } from './clips/clip-bank.js';
import type { Clock } from './clock.js';
import { Announcer } from './events/announcer.js';
import type { EventLog } from './events/event-log.js';
import { grown } from './grow.js';
import type { Mover } from './motion/mover.js';
import { GAIT } from './motion/layout.js';
import type { Places } from './motion/places.js';
import type { TickRate } from './motion/tick-rate.js';
import type { Planner } from './planner.js';
import { PREFETCH_BATCH, Prefetcher } from './prefetcher.js';
import { HEAD, SPEAKER } from './record-layout.js';
import { ENTRY, type RecordStore } from './record-store.js';
import type { Roster } from './roster.js';
import type { Voices } from './voices.js';
import type { Walk } from './walk.js';

/** Seconds. Sixty steps of 1/60 may fall just short of 1, and what is due at 1 must not wait for the next. */
const DUE_TOLERANCE = 1e-6;

/**
 * How many events one character may have in one step, before it skips to the step's end: a share of `crowd`,
 * but at least `usual`, or in a step of over `longStep` seconds, `afterLongStep`. A plan counts as `plan` events.
 */
const WORK = { crowd: 1 << 20, usual: 1 << 14, afterLongStep: 16, longStep: 4, plan: 16 } as const;

export interface SchedulerParts {
  readonly agenda: Agenda;
  readonly clock: Clock;
  readonly planner: Planner;
  readonly walk: Walk;
  readonly voices: Voices;
  readonly records: RecordStore;
  readonly roster: Roster;
  readonly bank: ClipBank;
  readonly log: EventLog;
  readonly places: Places;
  readonly recipes: RowTable;
  readonly tickRate: TickRate;
  /** Undefined without root motion. */
  readonly mover: Mover | undefined;
}

export class Scheduler {
  /** So far. */
  ticked = 0;
  planned = 0;
  readonly announcer: Announcer;
  private stale = new Uint32Array(0);
  private staleCount = 0;
  private lastMoved = 0;
  private woken = new Uint32Array(0);
  private readonly prefetcher: Prefetcher;

  constructor(private readonly parts: SchedulerParts) {
    this.announcer = new Announcer(parts);
    this.prefetcher = new Prefetcher(parts);
  }

  /** Has a character planned before time next moves on. */
  markStale(slot: number): void {
    const { entries } = this.parts.records;
    if (entries[slot * ENTRY.size + ENTRY.isStale] === 1) return;
    entries[slot * ENTRY.size + ENTRY.isStale] = 1;
    // A slot that is planned early stays listed, so the list could grow without an update to empty it.
    if (this.staleCount > 2 * this.parts.roster.slotCount + 16) this.relist();
    else {
      this.stale = grown(this.stale, this.staleCount + 1);
      this.stale[this.staleCount++] = slot;
    }
  }

  isStale(slot: number): boolean {
    return this.parts.records.entries[slot * ENTRY.size + ENTRY.isStale] === 1;
  }

  /** Plans every character that a command has changed. */
  flush(): void {
    for (let i = 0; i < this.staleCount; i++) {
      if (i % PREFETCH_BATCH === 0) this.prefetcher.fetch(this.stale, i, this.staleCount, true);
      this.flushOne(this.stale[i]);
    }
    this.staleCount = 0;
  }

  flushOne(slot: number): void {
    const { records, roster, planner, clock } = this.parts;
    if (!this.isStale(slot)) return;
    records.entries[slot * ENTRY.size + ENTRY.isStale] = 0;
    if (roster.idBySlot[slot] === 0) return;
    this.announcer.settle(slot);
    planner.time = clock.now;
    this.replan(slot);
    this.place(slot);
  }

  /** Call after the clock has moved on by `dt`. */
  run(dt: number): void {
    const { agenda, clock, roster, mover } = this.parts;
    const least = dt > WORK.longStep ? WORK.afterLongStep : WORK.usual;
    this.announcer.allowance = Math.max(Math.floor(WORK.crowd / (roster.count + 1)), least) | 0;
    if (mover) mover.odometer.mostSubsteps = this.announcer.allowance;
    const count = this.sweep();
    const { woken } = this;
    const { times } = agenda;
    const horizon = clock.now + DUE_TOLERANCE;
    for (let i = 0; i < count; i++) {
      if (i % PREFETCH_BATCH === 0) this.prefetcher.fetch(woken, i, count, false);
      const slot = woken[i];
      const isReplanned = times[slot * TIMES.size + TIMES.busy] <= horizon && this.catchUp(slot);
      if (mover?.applies && (isReplanned || times[slot * TIMES.size + TIMES.tick] <= horizon))
        this.tick(slot, mover);
      agenda.update(slot);
    }
    this.ticked += count;
  }

  /** Tells the GPU where a character is, after a plan or a move by the game. */
  place(slot: number): void {
    const { mover, agenda } = this.parts;
    if (mover?.applies) this.tick(slot, mover);
    agenda.update(slot);
  }

  /** Plans the state in the walk as of its own time, then passes over what lies between then and now. */
  resume(slot: number, movedAt: number): void {
    const { mover } = this.parts;
    if (mover) mover.odometer.until = movedAt;
    this.plan(slot);
    this.announcer.skipToNow(slot);
    this.place(slot);
  }

  /** Ticks those that need nothing else, and lists the others that wake. Returns how many it listed. */
  private sweep(): number {
    const { agenda, clock, roster, mover, places, tickRate } = this.parts;
    const { wakes, bunchWakes } = agenda;
    const { slotCount } = roster;
    const woken = (this.woken = grown(this.woken, slotCount));
    const horizon = clock.now + DUE_TOLERANCE;
    const isFullRate = mover !== undefined && (tickRate.viewpoints.length === 0 || tickRate.longest === 0);
    if (isFullRate) mover.odometer.until = clock.now;
    if (this.lastMoved * 2 > slotCount) places.table.touchBelow(slotCount);
    let moved = 0;
    let count = 0;
    for (let bunch = 0; bunch << BUNCH_BITS < slotCount; bunch++) {
      if (bunchWakes[bunch] > horizon) continue;
      const end = Math.min((bunch + 1) << BUNCH_BITS, slotCount);
      let earliest = Infinity;
      for (let slot = bunch << BUNCH_BITS; slot < end; slot++) {
        const wake = wakes[slot];
        if (wake > horizon) earliest = wake < earliest ? wake : earliest;
        else if (isFullRate && -wake > horizon) {
          mover.tickAgain(slot);
          earliest = wake;
          moved++;
        } else woken[count++] = slot;
      }
      bunchWakes[bunch] = earliest;
    }
    this.lastMoved = moved;
    this.ticked += moved;
    return count;
  }

  private tick(slot: number, mover: Mover): void {
    // One that has been standing, and still is, is where the GPU has it.
    const isAtRest = this.parts.agenda.times[slot * TIMES.size + TIMES.tick] === Infinity;
    if (!isAtRest || mover.odometer.gait(slot) !== GAIT.still) mover.tick(slot);
  }

  private relist(): void {
    this.staleCount = 0;
    for (let slot = 0; slot < this.parts.roster.slotCount; slot++)
      if (this.isStale(slot)) this.stale[this.staleCount++] = slot;
  }

  /** Fires a character's events and makes its plans up to now, in order. Returns whether it made a plan. */
  private catchUp(slot: number): boolean {
    const { planner, clock, log } = this.parts;
    const { announcer } = this;
    const { times } = this.parts.agenda;
    const at = slot * TIMES.size;
    let isReplanned = false;
    announcer.workLeft = announcer.allowance;
    for (;;) {
      const isDue = times[at + TIMES.due] <= clock.now + DUE_TOLERANCE;
      announcer.until = planner.time = isDue ? times[at + TIMES.due] : clock.now;
      announcer.speak(slot);
      const isSpent = announcer.workLeft < 0 || (isDue && (announcer.workLeft -= WORK.plan) < 0);
      if (isSpent) {
        planner.time = clock.now;
        log.dropped += Math.max(announcer.skipToNow(slot), 1);
      } else if (!isDue && times[at + TIMES.refresh] > clock.now) return isReplanned;
      this.replan(slot);
      if (isSpent) return true;
      isReplanned = true;
    }
  }

  /** Ends a character's plan at `planner.time`, and makes the next. */
  private replan(slot: number): void {
    const { planner, mover, walk } = this.parts;
    planner.load(slot);
    if (mover) {
      mover.odometer.until = walk.state[HEAD.plannedAt];
      mover.catchUp(slot);
    }
    this.plan(slot);
  }

  private plan(slot: number): void {
    const { planner, mover, walk, voices } = this.parts;
    const { times } = this.parts.agenda;
    const { state } = walk;
    planner.walkGraph();
    planner.writeRecipe(slot);
    const row = slot * TIMES.size;
    if (mover) {
      mover.odometer.follow(slot, voices, state);
      if (mover.applies && mover.odometer.gait(slot) !== GAIT.still) times[row + TIMES.tick] = -Infinity;
    }
    planner.store(slot);
    let busy = (times[row + TIMES.due] = state[HEAD.plannedAt] + state[HEAD.span]);
    busy = Math.min(busy, (times[row + TIMES.refresh] = state[HEAD.plannedAt] + recipeLife(slot)));
    for (let at = 0; this.announcer.isHeard && at < voices.speakersEnd; at += SPEAKER.size)
      busy = Math.min(busy, voices.speakers[at + SPEAKER.nextAt]);
    times[row + TIMES.busy] = busy;
    this.planned++;
  }
}
