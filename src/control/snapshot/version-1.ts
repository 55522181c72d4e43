// In: a snapshot of version 1. Out: the same in the form of the present version.
//
// Version 1 is each character's record as it lay in memory, so only the graph that wrote it can say what its numbers
// mean. All the offsets here and in version-1-graph.ts are that version's own, and never change.
import * as v from 'valibot';
import type { SavedValue, SavedValues } from '../../common/saved-values.js';
import type { Program } from '../../graph/runtime/program.js';
import { fieldWithRole, type StateGroup, type StatePart } from '../../graph/runtime/state-layout.js';
import { ID_RANGE, MAX_CHARACTERS } from '../characters/id-table.js';
import type { GraphCode } from '../controller-code.js';
import { StateCodec } from './codec.js';
import { damaged, hashText, jsonOf, mismatch, type Section } from './container.js';
import {
  CROWD_SCHEMA,
  EVENT_KIND_SCHEMA,
  parseStored,
  TABLES,
  TIME_SCHEMA,
  wholeNumber,
  type SavedCrowd,
} from './format.js';
import { ClipList } from './saved-clips.js';
import { describeLayout } from './state-schema.js';
import { isIndex, Tables, TableWriter, type TableHeading } from './tables.js';
import { version1Player, type Version1Layout } from './version-1-layout.js';

/** The kind of a table that holds version 1's rows of words. */
export const VERSION_1_ROWS = 'version 1 rows';

/** A character's doubles. Its state and its blocks follow, and then its row of each table, a word to a double. */
const RECORD = {
  slot: 0,
  id: 1,
  clipSet: 2,
  blocksLength: 3,
  movedAt: 4,
  untaken: 5,
  place: 9,
  state: 17,
} as const;
const BLOCK = { length: 0, owner: 1, input: 2, share: 3, isAudible: 4, content: 6 } as const;
const QUEUED = -1;

const DESCRIPTION_SCHEMA = v.object({
  fingerprint: v.number(),
  time: TIME_SCHEMA,
  /** Present for a whole crowd, whose doubles start with its free slots. */
  crowd: v.optional(CROWD_SCHEMA),
  count: wholeNumber(MAX_CHARACTERS),
  /** By the numbers in the characters' states: a clip's name and its options. */
  cues: v.array(v.tuple([wholeNumber(2 ** 30), v.string(), v.looseObject({})])),
  sets: v.array(v.number()),
  /** Each table's name, and the words in its rows. */
  tables: v.array(v.tuple([v.string(), wholeNumber(1 << 20)])),
  events: v.array(
    v.object({
      ...EVENT_KIND_SCHEMA.entries,
      id: wholeNumber(ID_RANGE - 1),
      weight: v.number(),
      time: TIME_SCHEMA,
    }),
  ),
});

/** Writes the state in one record as state-schema.ts lays it out. */
function writeState(record: Float64Array, v1: Version1Layout, clips: ClipList, out: TableWriter): void {
  const blocksEnd = RECORD.state + v1.stateSize + record[RECORD.blocksLength];
  const blocks: number[] = [];
  for (let at = RECORD.state + v1.stateSize; at < blocksEnd; at += record[at + BLOCK.length]) {
    if (!Number.isInteger(record[at + BLOCK.length]) || record[at + BLOCK.length] < BLOCK.content)
      throw damaged('a fade is impossible');
    blocks.push(at);
  }
  /** By owner. It grows while it is iterated, since copies hold fades of their own. */
  const fades = new Map<number, { number: number; part: StatePart }>();
  const writeGroup = (group: StateGroup | undefined, base: number): number => {
    if (!group) throw damaged("a character's state is impossible");
    out.add(group.index);
    for (const part of group.parts) {
      for (const { at, role } of part.fields) {
        const value = record[base + at];
        if (role === 'fade' && value > 0 && !fades.has(value))
          fades.set(value, { number: fades.size + 1, part });
        if (role === 'clip') out.add(clips.indexOf(record[RECORD.clipSet], value));
        else out.add(role === 'fade' ? (fades.get(value)?.number ?? 0) : value);
      }
    }
    const inputs = group.parts.flatMap((part) => {
      const kept = (part.inputs ?? []).filter(({ lifetime }) => lifetime === 'kept');
      const current = fieldWithRole(part, 'current');
      return current ? [...new Set([...kept, part.inputs?.[record[base + current.at]]])] : kept;
    });
    return inputs.reduce((count, input) => count + writeGroup(input, base), 1);
  };
  /** Writes a count, and then what `write` counts. */
  const writeCounted = (write: () => number): void => {
    const at = out.length;
    out.add(0);
    const count = write();
    out.numbers[at] = count;
  };
  const writeCopies = (
    owner: number,
    fade: number,
    groupOf: (input: number) => StateGroup | undefined,
  ): number => {
    const owned = blocks.filter((block) => record[block + BLOCK.owner] === owner);
    for (const block of owned) {
      const group = groupOf(record[block + BLOCK.input]);
      out.append([fade, record[block + BLOCK.share], record[block + BLOCK.isAudible]]);
      writeCounted(() => writeGroup(group, block + BLOCK.content - (v1.starts.get(group) ?? 0)));
    }
    return owned.length;
  };
  writeCounted(() => writeGroup(v1.layout.groups[0], RECORD.state));
  writeCounted(() => {
    let count = 0;
    for (const [owner, { number, part }] of fades)
      count += writeCopies(owner, number, (input) => part.inputs?.[input]);
    return (
      count + writeCopies(QUEUED, 0, () => v1.layout.groups.find(({ lifetime }) => lifetime === 'queued'))
    );
  });
}

/** @param rowWords In all the tables together. */
function splitRecords(
  numbers: Float64Array,
  count: number,
  stateSize: number,
  rowWords: number,
): Float64Array[] {
  const records = [];
  let at = 0;
  while (records.length < count) {
    const blocksLength = numbers[at + RECORD.blocksLength];
    if (!isIndex(blocksLength, numbers.length)) throw damaged('it is cut short');
    records.push(numbers.subarray(at, (at += RECORD.state + stateSize + blocksLength + rowWords)));
  }
  if (at !== numbers.length) throw damaged('its length is wrong');
  return records;
}

export function migrateVersion1(
  section: Section,
  program: Program,
  code: GraphCode | undefined,
  keepsMotion: boolean,
): SavedCrowd {
  const { fingerprint, time, crowd, count, cues, sets, tables, events } = parseStored(
    DESCRIPTION_SCHEMA,
    jsonOf(section),
  );
  const v1 = program.graph && code ? code.version1Graph(program.graph) : version1Player();
  if (fingerprint !== hashText(JSON.stringify([v1.text, v1.stateSize, keepsMotion]))) {
    throw mismatch(
      'the snapshot is of a crowd with another graph, or another `rootMotion.apply`. It has version 1, which cannot ' +
        'be adapted: restore it into a crowd with its own graph, and save that.',
    );
  }
  const freeCount = crowd ? crowd.slotCount - count : 0;
  if (freeCount < 0 || freeCount > section.numbers.length) throw damaged('its ids do not fit together');
  const rowWords = tables.reduce((sum, [, words]) => sum + words, 0);
  const records = splitRecords(section.numbers.subarray(freeCount), count, v1.stateSize, rowWords);

  const out = new TableWriter();
  const addTable = (heading: TableHeading, write: (record: Float64Array, row: number) => void): void => {
    records.forEach(write);
    out.endTable(heading);
  };
  out.append(section.numbers, 0, freeCount);
  out.endTable(TABLES.freeSlots);
  addTable(TABLES.characters, (record) => {
    out.append([record[RECORD.id], record[RECORD.slot], record[RECORD.clipSet]]);
    out.append(record, RECORD.place, 8);
  });
  addTable(TABLES.evaluations, (record) => out.append([0, record[RECORD.state], 0]));
  addTable(TABLES.ticks, (record) => out.append([record[RECORD.movedAt], 0]));
  if (keepsMotion) addTable(TABLES.untakenMotion, (record) => out.append(record, RECORD.untaken, 4));
  const cueByRequest = new Map(cues.map(([request, name, options]) => [request, { name, options }]));
  const clips = new ClipList((request) => cueByRequest.get(request));
  addTable(TABLES.states, (record) => writeState(record, v1, clips, out));
  let wordsLeft = rowWords;
  for (const [name, words] of records.length > 0 ? tables : []) {
    const fields = ['character', ...Array.from({ length: words }, (_, word) => String(word))];
    addTable({ kind: VERSION_1_ROWS, name, fields }, (record, row) => {
      out.add(row);
      out.append(record, record.length - wordsLeft, words);
    });
    wordsLeft -= words;
  }
  events.forEach((event, kind) => out.append([kind, event.id, event.time, event.weight]));
  out.endTable(TABLES.events);

  return {
    description: {
      time,
      crowd,
      keepsMotion,
      clipSets: sets,
      clips: clips.clips,
      eventKinds: events,
      tables: [],
    },
    schema: describeLayout(v1.layout, StateCodec.of(program).schema.graph),
    tables: new Tables(out.tables, out.written),
    isVersion1: true,
  };
}

/** What takes a table of version 1's rows. Undefined if the crowd has no table of that name and width. */
export function version1Value(
  owners: readonly SavedValues[],
  name: string,
  words: number,
): SavedValue | undefined {
  const found = owners.map((owner) => owner.version1Table(name)).find((each) => each !== undefined);
  if (!found || words > found.maxWords) return undefined;
  const { table } = found;
  return {
    ...{ kind: VERSION_1_ROWS, name, fields: [], read: () => false },
    write(slot, numbers) {
      table.widen(words);
      const row = table.edit(slot);
      table.u32.set(numbers, row);
    },
  };
}
