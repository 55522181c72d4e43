import type { ListenerFailure } from '../control/events/listeners.js';
import type { Crowd } from '../crowd/crowd.js';
import { EventListeners } from '../simulation/event-listeners.js';

/** `'asleep'`: a fallen character has come to rest. `'up'`: it has got up, and is no ragdoll any more. */
export type RagdollEventType = 'asleep' | 'up';

export interface RagdollEvent {
  readonly type: RagdollEventType;
  readonly crowd: Crowd;
  readonly id: number;
}

export type RagdollListener = (event: RagdollEvent) => void;

/** Keeps a crowd's ragdoll events until the next update, or `engine.sync`, calls the listeners. */
export class RagdollEvents {
  readonly listeners = new EventListeners<RagdollEvent>(
    ['asleep', 'up'],
    ({ crowd, id }) => !crowd.poser.isDestroyed && crowd.has(id),
  );
  private waiting: RagdollEvent[] = [];

  constructor(private readonly crowd: Crowd) {}

  add(type: RagdollEventType, slot: number): void {
    const { crowd } = this;
    this.waiting.push({ type, crowd, id: crowd.controller.idOf(slot) });
  }

  /** Returns a listener's first error. */
  callListeners(): ListenerFailure | undefined {
    const events = this.waiting;
    this.waiting = [];
    return events.map((event) => this.listeners.call(event)).find(Boolean);
  }
}
