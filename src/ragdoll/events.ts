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
  private readonly waiting = new Set<RagdollEvent>();

  /** @param liesStill Whether a character that fell asleep has not been woken, stopped or written since. */
  constructor(
    private readonly crowd: Crowd,
    private readonly liesStill: (slot: number) => boolean,
  ) {}

  add(type: RagdollEventType, slot: number): void {
    const { crowd } = this;
    this.waiting.add({ type, crowd, id: crowd.controller.idOf(slot) });
  }

  /** The characters whose event of this type the listeners have yet to get. */
  waitingIds(type: RagdollEventType): Set<number> {
    return new Set([...this.waiting].filter((event) => event.type === type).map(({ id }) => id));
  }

  /** Drops these characters' events, and those of characters that are gone, whose ids a restore may bring back. */
  drop(slots: Uint32Array): void {
    if (this.waiting.size === 0) return;
    const dropped = new Set(slots).add(-1);
    for (const event of this.waiting)
      if (dropped.has(this.crowd.controller.ids.find(event.id))) this.waiting.delete(event);
  }

  /** Returns a listener's first error. */
  callListeners(): ListenerFailure | undefined {
    // A listener may restore the crowd, which drops the rest.
    const failures = [...this.waiting].map((event) =>
      this.waiting.delete(event) && this.holds(event) ? this.listeners.call(event) : undefined,
    );
    return failures.find(Boolean);
  }

  /** A pose arrives between two updates, so the game may have respawned its character before the event is due. */
  private holds({ type, id }: RagdollEvent): boolean {
    return type !== 'asleep' || this.liesStill(this.crowd.controller.ids.find(id));
  }
}
