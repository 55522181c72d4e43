// Fires the events of characters' clips. Until somebody asks for events, nobody is woken for one: a speaker
// can tell at any time what it crossed in the last update, so that is worked out only if it is wanted.
import { replanTime } from '../agenda.js';
import type { Take } from '../clips/take.js';
import { HEAD, SPEAKER } from '../record-layout.js';
import { ENTRY } from '../record-store.js';
import type { SchedulerParts } from '../scheduler.js';
import type { WorkBudget } from '../work-budget.js';
import { EventLog } from './event-log.js';
import { aimAtEnd, aimSpeaker, isCutOff, momentOf, timeSpeaker } from './speakers.js';

export class Announcer {
  /** Whether anybody has asked for events. It never goes back. */
  isHeard = false;
  /** Input of `speak`: the crowd time up to which to fire. */
  until = 0.5;
  private updateStart = 0.5;
  /** Events of the last update that were worked out after it, as their plans were about to be lost. */
  private readonly late = new EventLog();

  constructor(
    private readonly parts: SchedulerParts,
    private readonly budget: WorkBudget,
  ) {
    this.updateStart = 0;
  }

  beginUpdate(): void {
    this.updateStart = this.parts.clock.now;
    if (this.isHeard) return;
    this.late.publish();
    this.late.beginUpdate();
  }

  /** Completes the last update's events, and wakes characters for theirs from now on. */
  beHeard(): void {
    if (this.isHeard) return;
    const { roster, agenda, log } = this.parts;
    const slots = Array.from({ length: roster.slotCount }, (_, slot) => slot).filter(
      (slot) => roster.idBySlot[slot] !== 0,
    );
    for (const slot of slots) this.settle(slot);
    log.showAlso(this.late);
    this.isHeard = true;
    for (const slot of slots) {
      this.skipToNow(slot);
      agenda.busy.note(slot);
    }
  }

  /** Call between updates, before a character's plan is replaced. */
  settle(slot: number): void {
    if (this.isHeard) return;
    this.until = this.parts.clock.now;
    this.budget.beginCharacter();
    this.speak(slot, this.late);
    if (this.budget.left < 0) this.late.dropped += this.dropToNow(slot, this.late);
  }

  /**
   * For a character that has run out of work: passes over its events up to now, except the 'finished' of each clip that
   * has ended, since games wait for those. Returns how many it passed over.
   */
  dropToNow(slot: number, log: EventLog = this.parts.log): number {
    const { records, bank, walk, clock } = this.parts;
    const { heap } = records;
    const head = records.at(slot);
    const first = head + walk.stateSize;
    const end = first + records.entries[slot * ENTRY.size + ENTRY.speakers];
    const takeAt = (at: number): Take => bank.takes[heap[at + SPEAKER.take] | 0];
    const unfinished: number[] = [];
    for (let at = first; at < end; at += SPEAKER.size)
      if (heap[at + SPEAKER.nextAt] < Infinity) unfinished.push(at);
    const skipped = this.skipToNow(slot);
    const ended = unfinished.filter((at) => !takeAt(at).loops && heap[at + SPEAKER.nextAt] === Infinity);
    for (const at of ended) aimAtEnd(heap, at, takeAt(at), head);
    this.until = clock.now;
    this.speak(slot, log, true);
    return skipped - ended.length;
  }

  /** Passes over a character's events up to now. Returns how many there were. */
  skipToNow(slot: number): number {
    this.until = this.parts.clock.now;
    const skipped = this.skip(slot);
    this.until = -Infinity;
    this.speak(slot);
    return skipped;
  }

  /**
   * Fires the events up to `until`, in order, and notes when the character is next busy.
   *
   * @param isFree Whether they are fired whatever the budget.
   */
  speak(slot: number, log: EventLog = this.parts.log, isFree = false): void {
    const { records, bank, walk, clock, roster } = this.parts;
    const { heap } = records;
    const { times } = this.parts.agenda.busy;
    const { until } = this;
    if (!this.isHeard) {
      this.until = this.updateStart;
      this.skip(slot);
    }
    const head = records.at(slot);
    const first = head + walk.stateSize;
    const end = first + records.entries[slot * ENTRY.size + ENTRY.speakers];
    times[slot] = replanTime(slot, heap, head);
    while (end > first) {
      let next = first;
      for (let at = first + SPEAKER.size; at < end; at += SPEAKER.size)
        if (heap[at + SPEAKER.nextAt] < heap[next + SPEAKER.nextAt]) next = at;
      const nextAt = heap[next + SPEAKER.nextAt];
      if (nextAt > until || !(isFree || this.budget.spend(1))) {
        if (this.isHeard && nextAt < times[slot]) times[slot] = nextAt;
        return;
      }
      const take = bank.takes[heap[next + SPEAKER.take] | 0];
      const rate = heap[next + SPEAKER.rate];
      if (!isCutOff(heap, next, take, head)) {
        log.nextTime = Math.min(nextAt + take.slack / Math.abs(rate), until, clock.now);
        const elapsed = log.nextTime - heap[head + HEAD.plannedAt];
        log.nextWeight = heap[next + SPEAKER.weight] + heap[next + SPEAKER.slope] * elapsed;
        log.add(take.moments[momentOf(heap, next, take)], roster.idBySlot[slot] | 0);
      }
      heap[next + SPEAKER.cursor] += rate > 0 ? 1 : -1;
      timeSpeaker(heap, next, take, heap, head);
    }
  }

  /** Passes over the events up to `until`. Returns how many there were. */
  private skip(slot: number): number {
    const { records, bank, walk } = this.parts;
    const { heap } = records;
    const head = records.at(slot);
    const first = head + walk.stateSize;
    let skipped = 0;
    for (
      let at = first;
      at < first + records.entries[slot * ENTRY.size + ENTRY.speakers];
      at += SPEAKER.size
    ) {
      if (heap[at + SPEAKER.nextAt] > this.until) continue;
      const cursor = heap[at + SPEAKER.cursor];
      heap[at + SPEAKER.nextAt] = this.until;
      aimSpeaker(heap, at, bank.takes[heap[at + SPEAKER.take] | 0], heap, head);
      skipped += Math.abs(heap[at + SPEAKER.cursor] - cursor);
    }
    return skipped;
  }
}
