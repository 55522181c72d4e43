// Moves a crowd through time. A character is planned when a command has changed it or its plan runs out, at
// that very time and not at the end of the step, so that nothing depends on the size of the steps.
import type { RowTable } from '../common/row-table.js';
import { blendListLife, replanTime, type Agenda } from './agenda.js';
import type { ClipBank } from './clips/clip-bank.js';
import type { Clock } from './clock.js';
import { Announcer } from './events/announcer.js';
import type { EventLog } from './events/event-log.js';
import { Soloists } from './events/soloists.js';
import { grown } from './grow.js';
import type { Mover } from './motion/mover.js';
import type { Places } from './motion/places.js';
import type { TickRate } from './motion/tick-rate.js';
import type { Planner } from './planner.js';
import { PREFETCH_BATCH, Prefetcher } from './prefetcher.js';
import { HEAD, SPEAKER } from './record-layout.js';
import { ENTRY, type RecordStore } from './record-store.js';
import type { Roster } from './roster.js';
import type { Voices } from './voices.js';
import { KNOT, type Walk } from './walk.js';
import { isLongStep, PLAN_WORK, WorkBudget } from './work-budget.js';

/** Seconds. Sixty steps of 1/60 may fall just short of 1, and what is due at 1 must not wait for the next. */
const DUE_TOLERANCE = 1e-6;

/** The woken are taken this many at a time, so that their rows stay in the nearest cache. */
const STRETCH = 256;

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
  readonly blendLists: RowTable;
  readonly tickRate: TickRate;
  /** Undefined without root motion. */
  readonly mover: Mover | undefined;
}

export class Scheduler {
  /** So far. */
  ticked = 0;
  planned = 0;
  readonly announcer: Announcer;
  private readonly budget = new WorkBudget();
  private stale = new Int32Array(0);
  private staleCount = 0;
  /** Of a stretch of the woken: those that need more than a soloist's events, and then -1. */
  private readonly others = new Int32Array(STRETCH + 1);
  private readonly soloists: Soloists;
  private readonly prefetcher: Prefetcher;

  constructor(private readonly parts: SchedulerParts) {
    this.announcer = new Announcer(parts, this.budget);
    this.soloists = new Soloists(parts);
    this.prefetcher = new Prefetcher(parts, this.soloists);
  }

  /** Has a character planned before time next moves on. */
  markStale(slot: number): void {
    if (this.isStale(slot)) return;
    // A slot that is planned early leaves a gap, so the list could grow without an update to empty it.
    if (this.staleCount > 2 * this.parts.roster.slotCount + 16) this.compactStale();
    this.stale = grown(this.stale, this.staleCount + 1);
    this.listStale(slot);
  }

  clearStale(slot: number): void {
    this.parts.records.entries[slot * ENTRY.size + ENTRY.staleOrder] = 0;
  }

  isStale(slot: number): boolean {
    return this.staleOrder(slot) > 0;
  }

  /** Stale characters are planned in this order. 0 for any other. */
  staleOrder(slot: number): number {
    return this.parts.records.entries[slot * ENTRY.size + ENTRY.staleOrder];
  }

  /** Closes the gaps in the order. */
  compactStale(): void {
    const { stale, staleCount } = this;
    this.staleCount = 0;
    for (let i = 0; i < staleCount; i++) if (this.staleOrder(stale[i]) === i + 1) this.listStale(stale[i]);
  }

  /** Plans every character that a command has changed. */
  flush(): void {
    const { stale } = this;
    for (let i = 0; i < this.staleCount; i++) {
      if (i % PREFETCH_BATCH === 0) this.prefetcher.forPlans(stale, i, this.staleCount);
      if (this.staleOrder(stale[i]) === i + 1) this.flushOne(stale[i]);
    }
    this.staleCount = 0;
  }

  flushOne(slot: number): void {
    const { planner, clock } = this.parts;
    if (!this.isStale(slot)) return;
    this.clearStale(slot);
    this.announcer.settle(slot);
    planner.time = clock.now;
    this.replan(slot);
    this.place(slot);
    this.sleep(slot);
  }

  /** Call after the clock has moved on by `dt`. */
  run(dt: number): void {
    const { agenda, clock, roster, mover } = this.parts;
    const isLong = isLongStep(dt);
    this.budget.beginStep(dt, clock.now, roster.count);
    if (mover) mover.odometer.mostSubsteps = this.budget.share;
    agenda.busy.horizon = agenda.ticks.horizon = clock.now + DUE_TOLERANCE;
    const count = agenda.busy.list(roster.slotCount);
    const { due } = agenda.busy;
    for (let i = 0; isLong && i < count; i++) this.soloists.dismiss(due[i]);
    for (let first = 0; first < count; first += STRETCH)
      this.wakeAll(first, Math.min(first + STRETCH, count));
    this.ticked += count;
    if (!mover?.applies) return;
    for (let i = 0; i < count; i++) this.ticked -= +agenda.ticks.isDue(due[i]);
    this.tickAll(mover);
  }

  /** Tells the GPU where a character is, after a plan or a move by the game. */
  place(slot: number): void {
    const { mover } = this.parts;
    if (mover?.applies) mover.restart(slot);
  }

  /** Plans the state in the walk as of its own time, then passes over what lies between then and now. */
  resume(slot: number, movedAt: number): void {
    const { mover } = this.parts;
    if (mover) mover.odometer.until = movedAt;
    this.plan(slot);
    this.announcer.skipToNow(slot);
    this.sleep(slot);
  }

  /** In the order of their slots, so that the order of events does not depend on who is a soloist. */
  private wakeAll(first: number, end: number): void {
    const { soloists, others } = this;
    const otherCount = soloists.listOthers(first, end, others);
    others[otherCount] = -1;
    let next = soloists.speak(first, end, others[0]);
    for (let i = 0; i < otherCount; i++) {
      if (i % PREFETCH_BATCH === 0) this.prefetcher.forPlans(others, i, otherCount);
      const slot = others[i];
      soloists.dismiss(slot);
      if (this.catchUp(slot)) this.place(slot);
      this.sleep(slot);
      next = soloists.speak(next + 1, end, others[i + 1]);
    }
  }

  private sleep(slot: number): void {
    if (this.announcer.isHeard) this.soloists.enlist(slot);
    this.parts.agenda.busy.note(slot);
  }

  private tickAll(mover: Mover): void {
    const { agenda, roster, tickRate } = this.parts;
    const count = agenda.ticks.list(roster.slotCount);
    const { due } = agenda.ticks;
    this.ticked += count;
    if (tickRate.viewpoints.length === 0 || tickRate.longest === 0) return mover.tickAtFullRate(due, count);
    for (let i = 0; i < count; i++) {
      if (i % PREFETCH_BATCH === 0) this.prefetcher.forTicks(due, i, count);
      mover.tick(due[i]);
    }
  }

  private listStale(slot: number): void {
    this.stale[this.staleCount++] = slot;
    this.parts.records.entries[slot * ENTRY.size + ENTRY.staleOrder] = this.staleCount;
  }

  /** Fires a character's events and makes its plans up to now, in order. Returns whether it made a plan. */
  private catchUp(slot: number): boolean {
    const { planner, clock, log, records } = this.parts;
    const { announcer, budget } = this;
    let isReplanned = false;
    budget.beginCharacter();
    for (;;) {
      const plannedAt = records.heap[records.at(slot) + HEAD.plannedAt];
      const dueAt = plannedAt + records.heap[records.at(slot) + HEAD.span];
      const isDue = dueAt <= clock.now + DUE_TOLERANCE;
      announcer.until = planner.time = isDue ? dueAt : clock.now;
      announcer.speak(slot);
      const isSpent = !budget.spend(isDue ? PLAN_WORK : 0);
      if (isSpent) {
        planner.time = clock.now;
        // A transition that is skipped counts too, since nobody knows what events it would have led to.
        log.dropped += Math.max(announcer.dropToNow(slot), Number(isDue));
      } else if (!isDue && plannedAt + blendListLife(slot) > clock.now) return isReplanned;
      const eventsBefore = log.length;
      this.replan(slot);
      if (isSpent) return true;
      const isOnCurve = isDue && dueAt - plannedAt <= KNOT + DUE_TOLERANCE && log.length === eventsBefore;
      if (isOnCurve) budget.refundPlan(dueAt);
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
    const { planner, mover, walk, voices, agenda } = this.parts;
    const { state } = walk;
    planner.walkGraph();
    planner.writeBlendList(slot);
    mover?.follow(slot, voices, state);
    planner.store(slot);
    this.soloists.forget(slot);
    let busy = replanTime(slot, state, 0);
    for (let at = 0; this.announcer.isHeard && at < voices.speakersEnd; at += SPEAKER.size)
      busy = Math.min(busy, voices.speakers[at + SPEAKER.nextAt]);
    agenda.busy.times[slot] = busy;
    this.planned++;
  }
}
