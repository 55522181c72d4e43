import { checkChoice, invalidArgument } from '../../common/check.js';
import type { CrowdEventType } from '../../graph/runtime/event-kind.js';
import type { IdTable } from '../characters/id-table.js';
import type { Clock } from '../time/clock.js';
import { EVENT_TYPES, type CrowdEvent, type EventLog } from './event-log.js';

export type CrowdListener = (event: CrowdEvent) => void;

/** Holds what a listener threw, since that may be any value. */
export interface ListenerFailure {
  readonly error: unknown;
}

interface Subscription {
  readonly type: CrowdEventType;
  readonly name: string | undefined;
  readonly listener: CrowdListener;
  /** Counts up across all crowds. */
  readonly order: number;
  isRemoved: boolean;
}

/** An event that some listener is waiting for. */
interface Delivery {
  readonly event: CrowdEvent;
  /** Whole microseconds from the end of the step, so that crowds with different clocks can be compared. */
  readonly time: number;
  readonly subscriptions: readonly Subscription[];
  readonly owner: Listeners;
  /** The owner's `generation` when the event was collected. */
  readonly generation: number;
}

let subscriptionsMade = 0;

function accepts(subscription: Subscription, type: CrowdEventType, name: string): boolean {
  return subscription.type === type && (subscription.name ?? name) === name && !subscription.isRemoved;
}

/** One crowd's event listeners. */
export class Listeners {
  /** Replaced and never changed, so that listeners may come and go while they are being called. */
  private subscriptions: readonly Subscription[] = [];
  /** The first event in the log that has not been collected. */
  private nextEvent = 0;
  /** Counts the calls of `dropUndelivered`. */
  private generation = 0;

  constructor(
    private readonly log: EventLog,
    private readonly ids: IdTable,
    private readonly clock: Clock,
  ) {}

  /** Returns a function that removes the listener. */
  add(type: CrowdEventType, name: string | undefined, listener: CrowdListener): () => void {
    checkChoice('on', 'the type', type, EVENT_TYPES);
    if (typeof listener !== 'function') throw invalidArgument('on', 'the listener', 'a function', listener);
    const subscription = { type, name, listener, order: subscriptionsMade++, isRemoved: false };
    this.subscriptions = [...this.subscriptions, subscription];
    return () => {
      subscription.isRemoved = true;
      this.subscriptions = this.subscriptions.filter((other) => other !== subscription);
    };
  }

  clear(): void {
    for (const subscription of this.subscriptions) subscription.isRemoved = true;
    this.subscriptions = [];
  }

  beginUpdate(): void {
    this.nextEvent = 0;
  }

  /** No listener is called for any event so far, even one that has been collected. */
  dropUndelivered(): void {
    this.nextEvent = this.log.count;
    this.generation++;
  }

  /** False once the event has been dropped, or its character despawned. */
  isCurrent({ event, generation }: Delivery): boolean {
    return generation === this.generation && this.ids.find(event.id) >= 0;
  }

  /** Appends the events since the last call that have a listener. */
  collect(deliveries: Delivery[]): void {
    const { log, subscriptions, nextEvent, generation } = this;
    this.nextEvent = log.count;
    if (subscriptions.length === 0) return;
    // Rounding must not swap two events of one character.
    const latestById = new Map<number, number>();
    for (let i = nextEvent; i < log.count; i++) {
      if (!this.hasListener(log.type(i), log.name(i))) continue;
      const event = log.get(i);
      const rounded = Math.round((event.time - this.clock.now) * 1e6);
      const time = Math.max(rounded, latestById.get(event.id) ?? rounded);
      latestById.set(event.id, time);
      deliveries.push({ event, time, subscriptions, owner: this, generation });
    }
  }

  private hasListener(type: CrowdEventType, name: string): boolean {
    for (const subscription of this.subscriptions) if (accepts(subscription, type, name)) return true;
    return false;
  }
}

/**
 * Calls the listeners of crowds that have just stepped, in order of the events' times. At equal times the crowd with
 * the oldest listener goes first. A listener that throws does not keep events from the others.
 */
export function callListeners(crowds: readonly { listeners: Listeners }[]): ListenerFailure | undefined {
  const deliveries: Delivery[] = [];
  for (const { listeners } of crowds) listeners.collect(deliveries);
  deliveries.sort((a, b) => a.time - b.time || a.subscriptions[0].order - b.subscriptions[0].order);
  let failure: ListenerFailure | undefined;
  for (const delivery of deliveries) {
    const { event, subscriptions, owner } = delivery;
    for (const subscription of subscriptions) {
      if (!accepts(subscription, event.type, event.name) || !owner.isCurrent(delivery)) continue;
      const { listener } = subscription;
      try {
        listener(event);
      } catch (error) {
        failure ??= { error };
      }
    }
  }
  return failure;
}
