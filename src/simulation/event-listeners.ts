import { checkChoice, invalidArgument } from '../common/check.js';
import type { ListenerFailure } from '../control/events/listeners.js';

interface Subscription<Event extends { readonly type: string }> {
  readonly type: Event['type'];
  readonly listener: (event: Event) => void;
}

/** The game's listeners for the events of a simulation. */
export class EventListeners<Event extends { readonly type: string }> {
  private readonly subscriptions = new Set<Subscription<Event>>();

  /** @param isCurrent False for an event that no further listener should get, such as one whose character is gone. */
  constructor(
    private readonly types: readonly Event['type'][],
    private readonly isCurrent: (event: Event) => boolean,
  ) {}

  /** Returns a function that removes the listener. */
  add(type: Event['type'], listener: (event: Event) => void): () => void {
    checkChoice('on', 'the type', type, this.types);
    if (typeof listener !== 'function') throw invalidArgument('on', 'the listener', 'a function', listener);
    const subscription = { type, listener };
    this.subscriptions.add(subscription);
    return () => void this.subscriptions.delete(subscription);
  }

  has(type: Event['type']): boolean {
    return [...this.subscriptions].some((subscription) => subscription.type === type);
  }

  clear(): void {
    this.subscriptions.clear();
  }

  /** A listener that throws does not keep the event from the others. Returns the first error. */
  call(event: Event): ListenerFailure | undefined {
    let failure: ListenerFailure | undefined;
    for (const subscription of [...this.subscriptions]) {
      const { type, listener } = subscription;
      if (type !== event.type || !this.subscriptions.has(subscription) || !this.isCurrent(event)) continue;
      try {
        listener(event);
      } catch (error) {
        failure ??= { error };
      }
    }
    return failure;
  }
}
