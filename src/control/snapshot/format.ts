// What a crowd's snapshot holds: a section with its state schema, then one with this description and these tables.
// docs/snapshots.md describes the format. Stored names and their meanings never change.
import * as v from 'valibot';
import type { ClipLibrary } from '../../assets/clip-library.js';
import { ID_RANGE, MAX_CHARACTERS } from '../characters/id-table.js';
import { TRANSFORM_ROW } from '../characters/transform-table.js';
import { EVENT_TYPES } from '../events/event-log.js';
import { MAX_STEP } from '../time/clock.js';
import { damaged, hashText } from './container.js';
import type { StateSchema } from './state-schema.js';
import type { Table, Tables } from './tables.js';

const TRANSFORM_FIELDS = ['x', 'y', 'z', 'scale', 'qx', 'qy', 'qz', 'qw'];
const MOTION_FIELDS = ['x', 'y', 'z', 'yaw'];

/** The first five have a row per character, in one order. */
export const TABLES = {
  /** `clipSet` is an index into the description's `clipSets`. */
  characters: { name: 'characters', fields: ['id', 'slot', 'clipSet', ...TRANSFORM_FIELDS] },
  /** With `rootMotion.apply` off: the motion that the game has not taken, in the character's own space. */
  untakenMotion: { name: 'untakenMotion', fields: MOTION_FIELDS },
  /**
   * When the graph was last evaluated, and for how many seconds the result holds. `pendingOrder` is 0, or for a
   * character with commands that are yet to be evaluated, its position in the dirty queue from 1.
   */
  evaluations: { name: 'evaluations', fields: ['pendingOrder', 'evaluatedAt', 'validFor'] },
  /** When root motion was last applied, and when it next will be. */
  ticks: { name: 'ticks', fields: ['tickedAt', 'nextTickAt'] },
  /** The characters' states, one after another. See state-schema.ts. */
  states: { name: 'states', fields: ['value'] },
  /** For characters that have moved since their last tick, by row: the transform or the untaken motion that it left. */
  tickedTransforms: { name: 'tickedTransforms', fields: ['character', ...TRANSFORM_FIELDS] },
  tickedMotion: { name: 'tickedMotion', fields: ['character', ...MOTION_FIELDS] },
  /** The last is used next. */
  freeSlots: { name: 'freeSlots', fields: ['slot'] },
  /** The cameras that the tick rate was last given. */
  viewpoints: { name: 'viewpoints', fields: ['x', 'y', 'z'] },
  /** Raised by commands since the last update. `kind` is an index into the description's `eventKinds`. */
  events: { name: 'events', fields: ['kind', 'id', 'time', 'weight'] },
} as const;

export const enum CHARACTER {
  id = 0,
  slot = 1,
  clipSet = 2,
  transform = 3,
}
export const enum EVALUATION {
  pendingOrder = 0,
  evaluatedAt = 1,
  validFor = 2,
}
export const enum TICK {
  tickedAt = 0,
  nextTickAt = 1,
}
export const enum EVENT {
  kind = 0,
  id = 1,
  time = 2,
  weight = 3,
}

/** Seconds. It stands for an infinite time. */
const FOREVER = 1e29;

export function toStoredTime(seconds: number): number {
  return Math.min(Math.max(seconds, -FOREVER), FOREVER);
}

export function fromStoredTime(seconds: number): number {
  return Math.abs(seconds) < FOREVER ? seconds : seconds * Infinity;
}

export function wholeNumber(max: number): v.GenericSchema<number> {
  return v.pipe(v.number(), v.integer(), v.minValue(0), v.maxValue(max));
}

function numberWithin(min: number, max: number): v.GenericSchema<number> {
  return v.pipe(v.number(), v.minValue(min), v.maxValue(max));
}

export const TIME_SCHEMA = numberWithin(0, 1e15);

export const TABLES_SCHEMA = v.array(
  v.object({
    name: v.string(),
    kind: v.optional(v.string()),
    fields: v.pipe(v.array(v.string()), v.minLength(1)),
    choices: v.optional(v.array(v.string())),
    rows: wholeNumber(2 ** 32),
  }),
);

/** What only a whole crowd's snapshot has: its clock, and what decides its next ids. */
export const CROWD_SCHEMA = v.object({
  /** Seconds that rounding has taken off the clock. */
  carry: numberWithin(-1, 1),
  /** With a fixed step: seconds not yet taken. */
  spareTime: numberWithin(-1, 2 * MAX_STEP),
  spawns: wholeNumber(2 ** 53),
  lastId: wholeNumber(ID_RANGE - 1),
  slotCount: wholeNumber(MAX_CHARACTERS),
  /** No two live ids share this many low bits, and new ids keep it so. */
  keyBits: wholeNumber(23),
  /** Whether its events were being read. The first reading lists characters in another order than later ones. */
  hasReaders: v.optional(v.boolean()),
  /** The most steps in which root motion is integrated at once. */
  maxSubsteps: v.optional(wholeNumber(2 ** 20)),
});

export const EVENT_KIND_SCHEMA = v.object({
  type: v.picklist(EVENT_TYPES),
  name: v.string(),
  clip: v.string(),
  /** Where its payload is: the clip set, and which of the clip's events of this name it is. */
  source: v.optional(v.tuple([v.number(), v.number()])),
  /** What version 1 has instead: the index of the event key in its clip instance. */
  moment: v.optional(v.number()),
});

export const DESCRIPTION_SCHEMA = v.object({
  time: TIME_SCHEMA,
  crowd: v.optional(CROWD_SCHEMA),
  /** Whether root motion is left for the game to take. */
  keepsMotion: v.boolean(),
  /** Each library's fingerprint. The first stands for the crowd's own, whatever it holds. */
  clipSets: v.array(v.number()),
  /** The clips that commands have named, each with `play`'s options and the set that it comes from. */
  clips: v.array(
    v.object({
      name: v.string(),
      options: v.record(v.string(), v.unknown()),
      /** For a clip that was fired in an additive layer. */
      reference: v.optional(
        v.union([
          v.picklist(['rest', 'firstFrame']),
          v.object({ clip: v.string(), time: v.optional(TIME_SCHEMA) }),
        ]),
      ),
      clipSet: v.number(),
    }),
  ),
  eventKinds: v.array(EVENT_KIND_SCHEMA),
  tables: TABLES_SCHEMA,
});

export type Description = v.InferOutput<typeof DESCRIPTION_SCHEMA>;

/** One crowd's or one character's snapshot, of any version, in the form of the present one. */
export interface SavedCrowd {
  readonly description: Description;
  /** Undefined if it is the restoring crowd's own. */
  readonly schema: StateSchema | undefined;
  readonly tables: Tables;
  /** Version 1 holds each character only as of its last evaluation, and not as of the snapshot's time. */
  readonly isVersion1: boolean;
}

export function parseStored<Output>(schema: v.GenericSchema<unknown, Output>, json: unknown): Output {
  const parsed = v.safeParse(schema, json, { abortEarly: true });
  if (parsed.success) return parsed.output;
  throw damaged(`its ${v.getDotPath(parsed.issues[0]) ?? 'description'} is wrong`);
}

/** Seconds. Every character is evaluated and ticked more often than this. */
const MAX_AGE = 1024;

export function checkTimes(table: Table, field: number, now: number): void {
  for (let row = 0; row < table.rows; row++) {
    const age = now - table.get(row, field);
    if (age < -1e-3 || age > MAX_AGE) throw damaged(`the time of character ${row} is impossible`);
  }
}

/** @param first The field at which each row's `TRANSFORM_ROW` starts. */
export function checkTransforms(table: Table, first: number): void {
  const q = first + TRANSFORM_ROW.rotation;
  for (let row = 0; row < table.rows; row++) {
    let squaredLength = 0;
    for (let i = q; i < q + 4; i++) squaredLength += table.get(row, i) ** 2;
    if (Math.abs(squaredLength - 1) > 2e-3 || table.get(row, first + TRANSFORM_ROW.scale) <= 0)
      throw damaged(`the transform of character ${row} is impossible`);
  }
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
