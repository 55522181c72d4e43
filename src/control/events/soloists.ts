// Most characters that wake do so only for a footstep of a steady loop. Such a speaker is copied to one cache
// line of its own, and fires from there, so that the character's record is not read at all.
import { replanTime } from '../agenda.js';
import { grown } from '../grow.js';
import { HEAD, SPEAKER } from '../record-layout.js';
import { ENTRY } from '../record-store.js';
import type { SchedulerParts } from '../scheduler.js';

/** A row starts as a `SPEAKER` does, up to its weight. */
const ROW = {
  plannedAt: 6,
  /** The crowd time at which the character needs anything else. Minus infinity if it is no soloist. */
  quietUntil: 7,
  size: 8,
} as const;

/** Per cycle and per second. Busier clips are left to the announcer, which bounds a step's work. */
const MAX_MOMENTS = 1024;

export class Soloists {
  rows = new Float64Array(0);
  /** Keeps reads from being optimised away. */
  prefetched = 0.5;

  constructor(private readonly parts: SchedulerParts) {}

  /** Call when a character's plan is replaced. */
  forget(slot: number): void {
    this.rows = grown(this.rows, (slot + 1) * ROW.size);
    this.rows[slot * ROW.size + ROW.quietUntil] = -Infinity;
  }

  /** Takes over a character's first speaker, if that is a loop whose weight holds still. */
  enlist(slot: number): void {
    const { records, bank, walk } = this.parts;
    const { heap } = records;
    const { rows } = this;
    const head = records.at(slot);
    const first = head + walk.stateSize;
    const end = first + records.entries[slot * ENTRY.size + ENTRY.speakers];
    if (end === first || heap[first + SPEAKER.slope] !== 0 || heap[first + SPEAKER.isEnding] !== 0) return;
    const { loops, moments } = bank.takes[heap[first + SPEAKER.take] | 0];
    if (!loops || moments.length * Math.max(Math.abs(heap[first + SPEAKER.rate]), 1) > MAX_MOMENTS) return;
    const row = slot * ROW.size;
    for (let i = 0; i <= SPEAKER.weight; i++) rows[row + i] = heap[first + i];
    rows[row + ROW.plannedAt] = heap[head + HEAD.plannedAt];
    let quietUntil = replanTime(slot, heap, head);
    for (let at = first + SPEAKER.size; at < end; at += SPEAKER.size)
      quietUntil = Math.min(quietUntil, heap[at + SPEAKER.nextAt]);
    rows[row + ROW.quietUntil] = quietUntil;
  }

  /** Hands a character's speaker back to its record, if it was taken. */
  dismiss(slot: number): void {
    const { records, walk } = this.parts;
    const { rows } = this;
    const row = slot * ROW.size;
    if (rows[row + ROW.quietUntil] === -Infinity) return;
    rows[row + ROW.quietUntil] = -Infinity;
    const first = records.at(slot) + walk.stateSize;
    records.heap[first + SPEAKER.nextAt] = rows[row + SPEAKER.nextAt];
    records.heap[first + SPEAKER.cursor] = rows[row + SPEAKER.cursor];
  }

  /** Copies to `others` those of the woken, from `first` to before `end`, that need more. Returns how many. */
  listOthers(first: number, end: number, others: Int32Array): number {
    const { rows } = this;
    const { due, horizon } = this.parts.agenda.busy;
    let count = 0;
    // The first loop only reads, so that the processor waits for all the rows at once.
    let sum = 0;
    for (let i = first; i < end; i++) sum += rows[due[i] * ROW.size];
    this.prefetched = sum;
    for (let i = first; i < end; i++)
      if (rows[due[i] * ROW.size + ROW.quietUntil] <= horizon) others[count++] = due[i];
    return count;
  }

  /**
   * Fires the events up to now of the woken from `first` on, and stops at `end` or at the slot `other`. The
   * arithmetic is the announcer's, to the last bit. Returns where it stopped.
   */
  speak(first: number, end: number, other: number): number {
    const { bank, clock, roster, log, agenda } = this.parts;
    const { rows } = this;
    const { takes } = bank;
    const { idBySlot } = roster;
    const { due, times } = agenda.busy;
    const { now } = clock;
    let i = first;
    for (; i < end && due[i] !== other; i++) {
      const slot = due[i];
      const row = slot * ROW.size;
      const { moments, momentPhases, slack } = takes[rows[row + SPEAKER.take] | 0];
      const rate = rows[row + SPEAKER.rate];
      const way = rate > 0 ? 1 : -1;
      let nextAt = rows[row + SPEAKER.nextAt];
      let cursor = rows[row + SPEAKER.cursor] | 0;
      let index = (cursor - Math.floor(cursor / moments.length) * moments.length) | 0;
      while (nextAt <= now) {
        log.nextTime = Math.min(nextAt + slack / Math.abs(rate), now);
        log.nextWeight = rows[row + SPEAKER.weight];
        log.add(moments[index], idBySlot[slot] | 0);
        cursor += way;
        const cycle = Math.floor(cursor / moments.length);
        index = (cursor - cycle * moments.length) | 0;
        const phase = cycle + momentPhases[index] - way * slack;
        nextAt = rows[row + ROW.plannedAt] + (phase - rows[row + SPEAKER.phase]) / rate;
      }
      rows[row + SPEAKER.nextAt] = nextAt;
      rows[row + SPEAKER.cursor] = cursor;
      times[slot] = Math.min(nextAt, rows[row + ROW.quietUntil]);
    }
    return i;
  }
}
