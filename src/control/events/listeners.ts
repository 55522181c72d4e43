import { checkChoice, invalidArgument } from '../../common/check.js';
import type { Roster } from '../roster.js';
import { EVENT_TYPES, type CrowdEvent, type CrowdEventType, type EventLog } from './event-log.js';

export type CrowdListener = (event: CrowdEvent) => void;

interface Subscription {
  readonly type: CrowdEventType;
  readonly name: string | undefined;
  readonly listener: CrowdListener;
  isRemoved: boolean;
}

export class Listeners {
  isCalling = false;
  private failure: { error: unknown } | undefined;
  /** Replaced and never changed, so that listeners may come and go while they are being called. */
  private subscriptions: readonly Subscription[] = [];

  /** Returns a function that removes the listener. */
  add(type: CrowdEventType, name: string | undefined, listener: CrowdListener): () => void {
    checkChoice('on', 'the type', type, EVENT_TYPES);
    if (typeof listener !== 'function') throw invalidArgument('on', 'the listener', 'a function', listener);
    const subscription = { type, name, listener, isRemoved: false };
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

  /** A listener that throws does not keep events from the others. Call `rethrow` afterwards. */
  call(log: EventLog, first: number, roster: Roster): void {
    const { subscriptions } = this;
    if (subscriptions.length === 0) return;
    this.isCalling = true;
    for (let i = first; i < log.count; i++) {
      let event: CrowdEvent | undefined;
      for (const { type, name, listener, isRemoved } of subscriptions) {
        if (isRemoved || type !== log.type(i) || (name !== undefined && name !== log.name(i))) continue;
        if (roster.find(log.id(i)) < 0) break;
        try {
          listener((event ??= log.get(i)));
        } catch (error) {
          this.failure ??= { error };
        }
      }
    }
    this.isCalling = false;
  }

  /** Throws the first error that a listener has thrown since the last time. */
  rethrow(): void {
    const { failure } = this;
    this.failure = undefined;
    if (failure) throw failure.error;
  }
}
