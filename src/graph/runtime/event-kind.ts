/**
 * - 'event': playback crossed one of a clip's own events.
 * - 'started', 'looped', 'finished': a clip began, wrapped or reversed, or reached its end.
 * - 'entered', 'left': a state.
 */
export type CrowdEventType = 'event' | 'started' | 'looped' | 'finished' | 'entered' | 'left';

/** What all occurrences of one event have in common. See `CrowdEvent` for the fields. */
export interface EventKind {
  readonly type: CrowdEventType;
  readonly name: string;
  readonly clip: string;
  readonly payload: unknown;
  /** If given, says for which characters the event is dropped at present. */
  readonly isMuted?: (id: number) => boolean;
}

/** Receives the events that an evaluation raises. */
export interface EventSink {
  add(kind: EventKind, id: number, time: number, weight: number): void;
}

export function eventKind(type: CrowdEventType, name: string, clip = '', payload?: unknown): EventKind {
  return { type, name, clip, payload, isMuted: undefined };
}
