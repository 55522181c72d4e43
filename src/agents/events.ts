import type { Crowd, Member } from '../crowd/crowd.js';
import { EventListeners } from '../simulation/event-listeners.js';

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

/** One group's event listeners. A listener that despawns a character of an event keeps the event from the others. */
export function createAgentListeners(): EventListeners<AgentEvent | EnemyEvent> {
  return new EventListeners<AgentEvent | EnemyEvent>(
    EVENT_TYPES,
    (event) => event.crowd.has(event.id) && (!('enemy' in event) || event.enemy.crowd.has(event.enemy.id)),
  );
}
