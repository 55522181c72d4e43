import { checkInteger } from '../../common/check.js';
import { grown } from '../../common/grow.js';
import type { CrowdEventType, EventKind, EventSink } from '../../graph/runtime/event-kind.js';

export const EVENT_TYPES: readonly CrowdEventType[] = [
  'event',
  'started',
  'looped',
  'finished',
  'entered',
  'left',
];

export interface CrowdEvent {
  readonly type: CrowdEventType;
  /** The character. */
  readonly id: number;
  /** The event's name, the clip's, or the state's path. */
  readonly name: string;
  /** The clip's name in the library; '' for a state. */
  readonly clip: string;
  readonly payload: unknown;
  /** The clip's weight in the pose at that moment; 1 for a state. */
  readonly weight: number;
  /** When it happened, on the clock of `crowd.time`. */
  readonly time: number;
}

/**
 * The events of the last update. Each character's are in order of time. Reading by index allocates nothing;
 * iterating makes an object for each.
 *
 * @example
 * const { events } = crowd;
 * for (let i = 0; i < events.count; i++) if (events.name(i) === 'footstep') playStep(events.id(i));
 */
export interface CrowdEvents extends Iterable<CrowdEvent> {
  readonly count: number;
  /** Events left out of the last update, because its step was too long to hold them all. */
  readonly dropped: number;
  type(index: number): CrowdEventType;
  /** The character may have been despawned since. */
  id(index: number): number;
  name(index: number): string;
  clip(index: number): string;
  payload(index: number): unknown;
  weight(index: number): number;
  time(index: number): number;
  /** All of one event, as a new object. */
  get(index: number): CrowdEvent;
}

/** Past this many events, only 'finished' is kept. */
const MAX_EVENTS = 1 << 22;
/** A log that one long step made longer than this shrinks again. */
const MAX_KEPT_LENGTH = 1 << 16;
/** The numbers of one event in `entries`. */
export const enum ENTRY {
  id = 0,
  time = 1,
  weight = 2,
  size = 3,
}

/** A crowd's events, in the order in which they were raised. The game sees the first `count`, which are published. */
export class EventLog implements CrowdEvents, EventSink {
  count = 0;
  dropped = 0;
  /** The events from `count` up to this were raised since the last update. They are published with the next. */
  length = 0;
  /** By event, published or not. */
  kinds: EventKind[] = [];
  entries = new Float64Array(0);

  add(kind: EventKind, id: number, time: number, weight: number): void {
    if (kind.isMuted?.(id)) return;
    if (this.length >= MAX_EVENTS && kind.type !== 'finished') {
      this.dropped++;
      return;
    }
    const at = this.length * ENTRY.size;
    if (at + ENTRY.size > this.entries.length) this.entries = grown(this.entries, at + ENTRY.size);
    this.kinds[this.length++] = kind;
    this.entries[at + ENTRY.id] = id;
    this.entries[at + ENTRY.time] = time;
    this.entries[at + ENTRY.weight] = weight;
  }

  /** Forgets the published events. */
  beginUpdate(): void {
    const { count, length, kinds } = this;
    for (let i = count; i < length; i++) kinds[i - count] = kinds[i];
    this.entries.copyWithin(0, count * ENTRY.size, length * ENTRY.size);
    this.length -= count;
    this.count = this.dropped = 0;
    if (kinds.length > MAX_KEPT_LENGTH && kinds.length > length * 8) {
      kinds.length = this.length;
      this.entries = this.entries.slice(0, this.length * ENTRY.size);
    }
  }

  publish(): void {
    this.count = this.length;
  }

  /** Moves all of another log's events to the end of this log's published events. */
  insertPublished(other: EventLog): void {
    const { count, length } = this;
    const publishedEnd = count * ENTRY.size;
    this.kinds = [
      ...this.kinds.slice(0, count),
      ...other.kinds.slice(0, other.length),
      ...this.kinds.slice(count, length),
    ];
    this.entries = grown(this.entries, this.kinds.length * ENTRY.size);
    this.entries.copyWithin(publishedEnd + other.length * ENTRY.size, publishedEnd, length * ENTRY.size);
    this.entries.set(other.entries.subarray(0, other.length * ENTRY.size), publishedEnd);
    this.count += other.length;
    this.length += other.length;
    this.dropped += other.dropped;
    other.length = other.dropped = 0;
  }

  /** Visits the events that are not published yet: one character's, or everyone's. */
  forEachWaiting(
    only: number | undefined,
    visit: (kind: EventKind, id: number, time: number, weight: number) => void,
  ): void {
    const { entries, kinds } = this;
    for (let i = this.count, at = i * ENTRY.size; i < this.length; i++, at += ENTRY.size) {
      const id = entries[at + ENTRY.id];
      if (only === undefined || id === only)
        visit(kinds[i], id, entries[at + ENTRY.time], entries[at + ENTRY.weight]);
    }
  }

  /** Forgets the events that are not published yet: one character's, or everyone's. */
  discardWaiting(id?: number): void {
    let kept = this.count;
    for (let i = kept; id !== undefined && i < this.length; i++) {
      if (this.entries[i * ENTRY.size + ENTRY.id] === id) continue;
      if (kept < i) this.entries.copyWithin(kept * ENTRY.size, i * ENTRY.size, (i + 1) * ENTRY.size);
      this.kinds[kept++] = this.kinds[i];
    }
    this.length = kept;
  }

  type(index: number): CrowdEventType {
    return this.kinds[this.checked(index)].type;
  }

  id(index: number): number {
    return this.entries[this.checked(index) * ENTRY.size + ENTRY.id] | 0;
  }

  name(index: number): string {
    return this.kinds[this.checked(index)].name;
  }

  clip(index: number): string {
    return this.kinds[this.checked(index)].clip;
  }

  payload(index: number): unknown {
    return this.kinds[this.checked(index)].payload;
  }

  weight(index: number): number {
    return this.entries[this.checked(index) * ENTRY.size + ENTRY.weight];
  }

  time(index: number): number {
    return this.entries[this.checked(index) * ENTRY.size + ENTRY.time];
  }

  get(index: number): CrowdEvent {
    const { type, name, clip, payload } = this.kinds[this.checked(index)];
    return {
      type,
      id: this.id(index),
      name,
      clip,
      payload,
      weight: this.weight(index),
      time: this.time(index),
    };
  }

  *[Symbol.iterator](): Iterator<CrowdEvent> {
    for (let i = 0; i < this.count; i++) yield this.get(i);
  }

  private checked(index: number): number {
    return index >>> 0 === index && index < this.count
      ? index
      : checkInteger('events', 'the index', index, 0, this.count - 1);
  }
}
