// What a snapshot holds. Plans are left out: each follows from its character's state, and is made again.
import * as v from 'valibot';
import type { ClipLibrary } from '../../assets/clip-library.js';
import type { RowTable } from '../../common/row-table.js';
import { EVENT_TYPES } from '../events/event-log.js';
import { FRAME_SIZE } from '../motion/layout.js';
import { ID_RANGE, MOST_CHARACTERS } from '../roster.js';
import type { Simulation } from '../simulation.js';
import { PLACE } from '../transform.js';
import { hashText } from './container.js';

/** Per-character rows of another part of the engine, to be saved with the controller's. A zero row is a new character's. */
export interface SnapshotTable {
  readonly name: string;
  readonly table: RowTable;
  /** The widest that its rows can become. */
  readonly mostWords: number;
}

/** Offsets in a character's doubles. Its state and blocks follow, and then its row of each table, a word to a double. */
export const SAVED = {
  slot: 0,
  id: 1,
  /** Index into the description's `sets`. */
  clipSet: 2,
  blocksLength: 3,
  movedAt: 4,
  untaken: 5,
  place: 5 + FRAME_SIZE,
  size: 5 + FRAME_SIZE + PLACE.size,
} as const;

// eslint-disable-next-line @typescript-eslint/explicit-function-return-type -- `Description` is inferred from it.
export function descriptionSchema() {
  const whole = (most: number): v.GenericSchema<number> =>
    v.pipe(v.number(), v.integer(), v.minValue(0), v.maxValue(most));
  const within = (least: number, most: number): v.GenericSchema<number> =>
    v.pipe(v.number(), v.minValue(least), v.maxValue(most));
  const time = within(0, 1e15);
  return v.object({
    /** Of the graph and the options that shape a character's state. */
    fingerprint: v.number(),
    time,
    /** Present for a whole crowd, whose doubles start with its free slots. */
    crowd: v.optional(
      v.object({
        carry: within(-1, 1),
        spareTime: within(-1, 60),
        spawns: whole(2 ** 53),
        lastId: whole(ID_RANGE - 1),
        slotCount: whole(MOST_CHARACTERS),
        keyBits: whole(23),
      }),
    ),
    count: whole(MOST_CHARACTERS),
    /** Without a graph: by the numbers in the characters' states, a clip's name and its options. */
    cues: v.array(v.tuple([whole(2 ** 30), v.string(), v.looseObject({})])),
    /** By set: its library's fingerprint. */
    sets: v.array(v.number()),
    tables: v.array(v.tuple([v.string(), whole(1 << 20)])),
    /** Raised by commands since the last update. `moment` tells a clip's events of one name apart. */
    events: v.array(
      v.object({
        type: v.picklist(EVENT_TYPES),
        id: whole(ID_RANGE - 1),
        name: v.string(),
        clip: v.string(),
        moment: v.number(),
        weight: v.number(),
        time,
      }),
    ),
  });
}

export type Description = v.InferOutput<ReturnType<typeof descriptionSchema>>;

export function fingerprintOf({ program, rootMotion }: Simulation): number {
  return hashText(JSON.stringify([program.text, program.stateSize, rootMotion?.settings.apply === false]));
}

export function libraryFingerprint(library: ClipLibrary): number {
  const clips = [...library.entries()].map(([key, clip]) => [
    key,
    clip.name,
    clip.duration,
    clip.tracks.length,
  ]);
  return hashText(JSON.stringify([library.skeleton.name, clips]));
}
