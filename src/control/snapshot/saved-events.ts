// The events that commands have raised since the last update, which a snapshot carries to the next.
import type { ClipEvent } from '../../assets/clip.js';
import { cached } from '../../common/cached.js';
import { eventKind, type EventKind } from '../../graph/runtime/event-kind.js';
import { BASE_SET, type ClipSet } from '../clips/clip-bank.js';
import type { Controller } from '../controller.js';
import type { CheckedSnapshot } from './check.js';
import { damaged } from './container.js';
import { EVENT, TABLES, type Description, type SavedCrowd } from './format.js';
import { isIndex, type Table, type TableWriter } from './tables.js';

type SavedKinds = Description['eventKinds'];

function eventsLike(set: ClipSet | undefined, { clip, name }: Omit<EventKind, 'payload'>): ClipEvent[] {
  return set?.library.has(clip) ? set.library.get(clip).events.filter((event) => event.name === name) : [];
}

/** @param only One character's id, or undefined for everyone. */
export function writeEvents({ log, bank }: Controller, out: TableWriter, only?: number): SavedKinds {
  const indexByKind = new Map<EventKind, number>();
  log.forEachWaiting(only, (kind, id, time, weight) =>
    out.append([cached(indexByKind, kind, () => indexByKind.size), id, time, weight]),
  );
  out.endTable(TABLES.events);
  return Array.from(indexByKind.keys(), (kind) => {
    const { type, name, clip, payload } = kind;
    for (const [index, set] of payload === undefined ? [] : bank.sets.entries()) {
      const occurrence = eventsLike(set, kind).findIndex((event) => event.payload === payload);
      if (occurrence >= 0) return { type, name, clip, source: [index, occurrence] };
    }
    return { type, name, clip };
  });
}

export function checkEvents({ tables, description }: SavedCrowd): Table {
  const events = tables.get(TABLES.events);
  for (let row = 0; row < events.rows; row++)
    if (!isIndex(events.get(row, EVENT.kind), description.eventKinds.length))
      throw damaged('an event is impossible');
  return events;
}

/** Replaces the waiting events of one character, or with no id, of everyone. */
export function restoreEvents({ log, bank, clock }: Controller, saved: CheckedSnapshot, only?: number): void {
  const { description, events, clipSets } = saved;
  // Payloads are the game's own objects, so they are found again in the clips.
  const kinds = description.eventKinds.map(({ source, moment = -1, ...kind }) => {
    const { type, name, clip } = kind;
    const event = source
      ? eventsLike(bank.sets[clipSets[source[0]] ?? BASE_SET], kind)[source[1]]
      : bank.instances.find((each) => each.name === clip && each.eventKeys[moment]?.name === name)?.eventKeys[
          moment
        ];
    return eventKind(type, name, clip, event?.payload);
  });
  const shift = clock.now - description.time;
  log.discardWaiting(only);
  for (let row = 0; row < events.rows; row++) {
    const [kind, id] = [kinds[events.get(row, EVENT.kind)], only ?? events.get(row, EVENT.id)];
    log.add(kind, id, events.get(row, EVENT.time) + shift, events.get(row, EVENT.weight));
  }
}
