import { checkChoice, invalidArgument } from '../common/check.js';
import type { ListenerFailure } from '../control/events/listeners.js';
import type { Crowd, Member } from '../crowd/crowd.js';

/** Something that has happened to an agent. */
export interface AgentEvent {
  readonly type: AgentEventType;
  readonly crowd: Crowd;
  readonly id: number;
}

/** An enemy has come within a character's `reach`. */
export interface EnemyEvent extends AgentEvent {
  readonly type: 'enemy';
  readonly enemy: Member;
}

/**
 * `'arrived'`: it has reached its goal. `'blocked'`: it has come as close as it can, or its target is gone. `'enemy'`: an
 * enemy has come within its reach.
 */
export type AgentEventType = 'arrived' | 'blocked' | 'enemy';

export type AgentListener = (event: AgentEvent) => void;

const EVENT_TYPES: readonly AgentEventType[] = ['arrived', 'blocked', 'enemy'];

interface Subscription {
  readonly type: AgentEventType;
  readonly listener: AgentListener;
}

/** One group's event listeners. */
export class AgentListeners {
  private readonly subscriptions = new Set<Subscription>();

  /** Returns a function that removes the listener. */
  add(type: AgentEventType, listener: AgentListener): () => void {
    checkChoice('on', 'the type', type, EVENT_TYPES);
    if (typeof listener !== 'function') throw invalidArgument('on', 'the listener', 'a function', listener);
    const subscription = { type, listener };
    this.subscriptions.add(subscription);
    return () => void this.subscriptions.delete(subscription);
  }

  has(type: AgentEventType): boolean {
    return [...this.subscriptions].some((subscription) => subscription.type === type);
  }

  clear(): void {
    this.subscriptions.clear();
  }

  /** A listener that throws does not keep the event from the others. One that despawns a character of the event does. */
  call(event: AgentEvent | EnemyEvent): ListenerFailure | undefined {
    let failure: ListenerFailure | undefined;
    for (const subscription of [...this.subscriptions]) {
      const { type, listener } = subscription;
      if (type !== event.type || !this.subscriptions.has(subscription) || !event.crowd.has(event.id))
        continue;
      if ('enemy' in event && !event.enemy.crowd.has(event.enemy.id)) break;
      try {
        listener(event);
      } catch (error) {
        failure ??= { error };
      }
    }
    return failure;
  }
}
