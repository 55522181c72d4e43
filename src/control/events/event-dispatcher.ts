import { HEAD } from '../../graph/runtime/character-state.js';
import type { ClipInstance } from '../../graph/runtime/clip-instance.js';
import { keyBit, PLAYING_CLIP } from '../../graph/runtime/clip-time.js';
import type { EvaluationContext } from '../../graph/runtime/evaluation-context.js';
import type { IdTable } from '../characters/id-table.js';
import { RowHeap } from '../characters/row-heap.js';
import type { Clock } from '../time/clock.js';
import type { WorkBudget } from '../time/work-budget.js';
import { CURSOR, cursorKeyIndex, opensCycle, seekCursor, setCursorKey } from './event-cursor.js';
import { EventLog } from './event-log.js';

/** Seconds. An event this near the time at which its loop is left belongs to the next cycle. */
const ENDING_TOLERANCE = 1e-5;

/**
 * Fires the events of the characters' clips. In: the event sources of each evaluation. Out: events in the log.
 *
 * Until the game first reads events, no character is woken for an event. A cursor can tell at any time which keys it
 * crossed in the last update, so that is worked out only when the cursor is about to be replaced, or the game asks.
 */
export class EventDispatcher {
  /** Whether the game has ever read events or added a listener. */
  isObserved = false;
  /** A row of `CURSOR`s per slot. It is apart from the character's state, so that a footstep reads little memory. */
  readonly cursors = new RowHeap();
  /** The crowd time at which the last update began. */
  updateStart = 0;
  /** Before the first reading: those events of the last update that were worked out after it. */
  private readonly unobserved = new EventLog();

  constructor(
    readonly log: EventLog,
    private readonly instances: readonly ClipInstance[],
    private readonly ids: IdTable,
    private readonly clock: Clock,
    private readonly budget: WorkBudget,
  ) {}

  beginUpdate(): void {
    this.updateStart = this.clock.now;
    if (this.isObserved) return;
    this.unobserved.publish();
    this.unobserved.beginUpdate();
  }

  /** Replaces a character's cursors with one for each event source of its new evaluation. */
  start({ slot, state, eventSources }: EvaluationContext): void {
    let at = this.cursors.resize(slot, eventSources.count * CURSOR.size);
    const cursors = this.cursors.numbers;
    const startedAt = state[HEAD.evaluatedAt];
    for (let i = 0; i < eventSources.count; i++, at += CURSOR.size) {
      const source = eventSources.items[i];
      source.writeTo(cursors, at);
      cursors[at + CURSOR.startedAt] = startedAt;
      cursors[at + CURSOR.silentKeys] = source.silentKeys;
      cursors[at + CURSOR.leftAt] = source.isEnding
        ? startedAt + state[HEAD.validFor] - ENDING_TOLERANCE
        : Infinity;
      seekCursor(cursors, at, this.instances[source.instance], startedAt);
    }
  }

  /** The crowd time at which a character must wake for an event. */
  nextEventAt(slot: number): number {
    const at = this.isObserved ? this.nextCursor(slot) : -1;
    return at < 0 ? Infinity : this.cursors.numbers[at + CURSOR.nextAt];
  }

  /** Whether a character's cursors have an event left up to a crowd time. */
  hasEventBy(slot: number, time: number): boolean {
    const { numbers } = this.cursors;
    for (let at = this.cursors.start(slot), end = this.cursors.end(slot); at < end; at += CURSOR.size)
      if (numbers[at + CURSOR.nextAt] <= time) return true;
    return false;
  }

  /** Fires a character's events up to a crowd time, in order. Returns false if its work budget ran out first. */
  dispatch(slot: number, until: number, log = this.log): boolean {
    if (!this.isObserved) this.skip(slot, this.updateStart);
    for (;;) {
      const at = this.nextCursor(slot);
      if (at < 0 || this.cursors.numbers[at + CURSOR.nextAt] > until) return true;
      if (!this.budget.spend(1)) return false;
      this.fire(slot, at, until, log);
    }
  }

  /** Moves a character's cursors on to a crowd time without firing. Returns how many events that skips. */
  skip(slot: number, until: number): number {
    const cursors = this.cursors.numbers;
    let skipped = 0;
    for (let at = this.cursors.start(slot); at < this.cursors.end(slot); at += CURSOR.size) {
      if (cursors[at + CURSOR.nextAt] > until) continue;
      const key = cursors[at + CURSOR.key];
      seekCursor(cursors, at, this.instanceAt(at), until);
      skipped += Math.abs(cursors[at + CURSOR.key] - key);
    }
    return skipped;
  }

  /**
   * For a character that has used up its budget: skips its events up to now, except the 'finished' of each clip that has
   * ended, since games wait for that. Returns how many events were dropped.
   */
  dropEvents(slot: number, log: EventLog): number {
    const cursors = this.cursors.numbers;
    const { now } = this.clock;
    const unfinished = [];
    for (let at = this.cursors.start(slot); at < this.cursors.end(slot); at += CURSOR.size)
      if (!this.instanceAt(at).loops && cursors[at + CURSOR.nextAt] < Infinity) unfinished.push(at);
    const skipped = this.skip(slot, now);
    const ended = unfinished.filter((at) => cursors[at + CURSOR.nextAt] === Infinity);
    for (const at of ended) {
      const instance = this.instanceAt(at);
      setCursorKey(
        cursors,
        at,
        instance,
        cursors[at + PLAYING_CLIP.rate] > 0 ? instance.eventKeys.length - 1 : 0,
      );
    }
    ended.sort((a, b) => cursors[a + CURSOR.nextAt] - cursors[b + CURSOR.nextAt]);
    for (const at of ended) this.fire(slot, at, now, log);
    return skipped - ended.length;
  }

  /** Call between updates, before a character's cursors are replaced. The game may yet read the last update's events. */
  keepUnobservedEvents(slot: number): void {
    if (this.isObserved || !this.hasEventBy(slot, this.clock.now)) return;
    const { unobserved } = this;
    this.budget.beginCharacter();
    if (!this.dispatch(slot, this.clock.now, unobserved))
      unobserved.dropped += this.dropEvents(slot, unobserved);
  }

  /** Adds to the log the events of the last update for which no character was woken. */
  observe(liveSlots: Uint32Array): void {
    for (const slot of liveSlots) this.keepUnobservedEvents(slot);
    this.log.insertPublished(this.unobserved);
    this.isObserved = true;
  }

  private instanceAt(cursor: number): ClipInstance {
    return this.instances[this.cursors.numbers[cursor + PLAYING_CLIP.instance] | 0];
  }

  /** The offset of the character's cursor whose event comes first, or -1 if it has no cursor. */
  private nextCursor(slot: number): number {
    const cursors = this.cursors.numbers;
    const end = this.cursors.end(slot);
    let next = this.cursors.start(slot);
    if (next === end) return -1;
    for (let at = next + CURSOR.size; at < end; at += CURSOR.size)
      if (cursors[at + CURSOR.nextAt] < cursors[next + CURSOR.nextAt]) next = at;
    return next;
  }

  /** Fires the event at a cursor, and moves the cursor on. */
  private fire(slot: number, at: number, until: number, log: EventLog): void {
    const cursors = this.cursors.numbers;
    const instance = this.instanceAt(at);
    const rate = cursors[at + PLAYING_CLIP.rate];
    const index = cursorKeyIndex(cursors, at, instance);
    const crossedAt = cursors[at + CURSOR.nextAt] + instance.tolerance / Math.abs(rate);
    const isSilent = (cursors[at + CURSOR.silentKeys] & keyBit(index)) !== 0;
    if (!isSilent && (crossedAt <= cursors[at + CURSOR.leftAt] || !opensCycle(instance, index, rate < 0))) {
      const time = Math.min(crossedAt, until, this.clock.now);
      const weight =
        cursors[at + PLAYING_CLIP.weight] +
        cursors[at + PLAYING_CLIP.slope] * (time - cursors[at + CURSOR.startedAt]);
      log.add(instance.eventKeys[index], this.ids.idBySlot[slot] | 0, time, weight);
    }
    setCursorKey(cursors, at, instance, cursors[at + CURSOR.key] + (rate > 0 ? 1 : -1));
  }
}
