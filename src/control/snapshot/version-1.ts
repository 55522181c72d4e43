// In: a snapshot of version 1. Out: the same in the form of the present version.
//
// Version 1 is each character's record as it lay in memory, so only the graph that wrote it can say what its numbers
// mean. All the offsets here and in version-1-graph.ts are that version's own, and never change.
import * as v from 'valibot';
import type { SavedValue, SavedValues } from '../../common/saved-values.js';
import { QUEUED } from '../../graph/runtime/character-state.js';
import type { Program } from '../../graph/runtime/program.js';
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
import { version1Player } from './version-1-layout.js';
import { StateWriter, type StateSource } from './write-state.js';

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
const BLOCK = { length: 0, owner: 1, input: 2, share: 3, firesEvents: 4, size: 6 } as const;
const QUEUED_OWNER = -1;

const DESCRIPTION_SCHEMA = v.object({
  fingerprint: v.number(),
  time: TIME_SCHEMA,
  /** Present for a whole crowd, whose doubles start with its free slots. */
  crowd: v.optional(CROWD_SCHEMA),
  count: wholeNumber(MAX_CHARACTERS),
  /** By the numbers in the characters' states: a clip's name and its options. */
  cues: v.array(v.tuple([wholeNumber(2 ** 30), v.string(), v.record(v.string(), v.unknown())])),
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

/** A record's state and blocks, in the form that a `StateWriter` reads. */
function stateOf(record: Float64Array, stateSize: number, clips: ClipList): StateSource {
  const state = record.subarray(RECORD.state);
  const blocks: number[] = [];
  for (let at = stateSize; at < stateSize + record[RECORD.blocksLength]; at += state[at + BLOCK.length]) {
    if (!Number.isInteger(state[at + BLOCK.length]) || state[at + BLOCK.length] < BLOCK.size)
      throw damaged('a fade is impossible');
    blocks.push(at);
  }
  const blocksOf = (owner: number): number[] =>
    blocks.filter((block) => state[block + BLOCK.owner] === (owner === QUEUED ? QUEUED_OWNER : owner));
  return {
    context: { state, slot: record[RECORD.slot], blocksOf },
    evaluated: state,
    evaluatedStart: 0,
    clipIndex: (_, request) => clips.indexOf(record[RECORD.clipSet], request),
  };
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
  const writer = new StateWriter(v1.layout, BLOCK, (group) => v1.starts.get(group) ?? 0);
  addTable(TABLES.states, (record) => writer.write(stateOf(record, v1.stateSize, clips), out));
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
