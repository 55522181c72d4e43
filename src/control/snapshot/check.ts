// Everything that could make a restore fail is found here, before anything changes.
import * as v from 'valibot';
import { PhalanxError } from '../../common/errors.js';
import { GRAPH_LIMITS } from '../../graph/limits.js';
import { MOST_RECIPE_AGE } from '../../recipe/layout.js';
import { isIndex } from '../nodes/node.js';
import { BLOCK, HEAD, TRIGGER } from '../record-layout.js';
import { ID_RANGE } from '../roster.js';
import type { Simulation } from '../simulation.js';
import { PLACE } from '../transform.js';
import type { Walk } from '../walk.js';
import { damaged, unpack } from './container.js';
import { descriptionSchema, fingerprintOf, SAVED, type Description, type SnapshotTable } from './format.js';

/** No number in a character's state comes near this, and none below it overflows a 32-bit float. */
const LARGEST = 1e30;

export interface CheckedSnapshot {
  readonly description: Description;
  readonly numbers: Float64Array;
  /** Where each character's doubles start. */
  readonly starts: readonly number[];
  /** The crowd's tables, in the order of the description's. */
  readonly tables: readonly SnapshotTable[];
  /** Without a graph: this crowd's request for each of the snapshot's. */
  readonly requests: ReadonlyMap<number, number>;
}

function mismatch(why: string): PhalanxError {
  return new PhalanxError('invalid-argument', `restore: ${why} Nothing was changed.`);
}

/** Copies a saved character's state and blocks into the walk. */
export function loadSaved(walk: Walk, numbers: Float64Array, start: number): void {
  walk.blocksEnd = walk.stateSize + numbers[start + SAVED.blocksLength];
  for (let i = 0; i < walk.blocksEnd; i++) walk.state[i] = numbers[start + SAVED.size + i];
}

function isPlace(numbers: Float64Array, at: number): boolean {
  const q = at + PLACE.rotation;
  const length = Math.hypot(numbers[q], numbers[q + 1], numbers[q + 2], numbers[q + 3]);
  return Math.abs(length - 1) < 1e-3 && numbers[at + PLACE.scale] > 0;
}

function isState(core: Simulation, description: Description, movedAt: number): boolean {
  const { walk, program } = core;
  const { state } = walk;
  const isRecent = (time: number): boolean =>
    time > description.time - 2 * MOST_RECIPE_AGE && time < description.time + 1e-3;
  let at = walk.stateSize;
  for (; at < walk.blocksEnd; at += state[at + BLOCK.length]) {
    if (!Number.isInteger(state[at + BLOCK.length]) || state[at + BLOCK.length] < BLOCK.size) return false;
    state[at + BLOCK.isKept] = 0;
  }
  for (const { kind, index } of program.parameters.values()) {
    const value = state[HEAD.size + index];
    const choices = kind === 'trigger' ? TRIGGER.lapsing + 1 : 2;
    if (kind === 'number' ? Math.abs(value) > GRAPH_LIMITS.number : !isIndex(value, choices)) return false;
  }
  return (
    at === walk.blocksEnd &&
    isRecent(state[HEAD.plannedAt]) &&
    isRecent(movedAt) &&
    Math.abs(state[HEAD.speed]) <= GRAPH_LIMITS.number &&
    isIndex(state[HEAD.isActive], 2) &&
    isIndex(state[HEAD.fades], 2 ** 30) &&
    program.root.isValid(walk, 0)
  );
}

function checkRoster({ crowd, count }: Description, numbers: Float64Array, starts: readonly number[]): void {
  if (!crowd) return;
  const keyCount = 2 ** crowd.keyBits;
  const isSlotTaken = new Uint8Array(crowd.slotCount);
  const isKeyTaken = new Uint8Array(keyCount);
  const take = (taken: Uint8Array, index: number): boolean =>
    isIndex(index, taken.length) && taken[index]++ === 0;
  const isSound =
    keyCount >= Math.max(count * 2, 32) &&
    numbers.subarray(0, crowd.slotCount - count).every((slot) => take(isSlotTaken, slot)) &&
    starts.every((start) => {
      const id = numbers[start + SAVED.id];
      return (
        take(isSlotTaken, numbers[start + SAVED.slot]) &&
        id > 0 &&
        isIndex(id, ID_RANGE) &&
        take(isKeyTaken, id % keyCount)
      );
    });
  if (!isSound) throw damaged('its ids do not fit together');
}

function matchRequests({ player, bank }: Simulation, { cues }: Description): Map<number, number> {
  const requests = new Map<number, number>();
  for (const [index, name, options] of player ? cues : []) {
    if (!bank.sets.some((set) => set?.library.has(name))) bank.library.get(name, 'restore');
    requests.set(index, player?.request('restore', name, options) ?? 0);
  }
  return requests;
}

export function checkSnapshot(
  core: Simulation,
  ownTables: readonly SnapshotTable[],
  snapshot: Uint8Array | ArrayBuffer,
  isOneCharacter: boolean,
): CheckedSnapshot {
  const { description: data, numbers } = unpack(snapshot);
  const parsed = v.safeParse(descriptionSchema(), data, { abortEarly: true });
  if (!parsed.success) throw damaged(`its ${v.getDotPath(parsed.issues[0]) ?? 'description'} is wrong`);
  const description = parsed.output;
  const { crowd, count } = description;
  if (description.fingerprint !== fingerprintOf(core))
    throw mismatch('the snapshot is of a crowd with another graph, or another `rootMotion.apply`.');
  if (isOneCharacter !== !crowd)
    throw mismatch(
      crowd
        ? 'the snapshot is of a whole crowd, so give no id.'
        : 'the snapshot is of one character, so give an id.',
    );
  const tables = description.tables.map(([name, stride]) => {
    const own = ownTables.find((table) => table.name === name);
    if (own && stride <= own.mostWords) return own;
    throw mismatch(`the snapshot has inputs for "${name}", which this crowd lacks or has in another form.`);
  });

  const { walk } = core;
  const words = description.tables.reduce((sum, [, stride]) => sum + stride, 0);
  const starts: number[] = [];
  let at = crowd ? crowd.slotCount - count : 0;
  if (at < 0 || (!crowd && count !== 1) || !numbers.every((value) => Math.abs(value) < LARGEST))
    throw damaged('a number is out of range');
  while (starts.length < count) {
    const blocksLength = numbers[at + SAVED.blocksLength];
    const end = at + SAVED.size + walk.stateSize + blocksLength + words;
    if (!isIndex(blocksLength, walk.state.length - walk.stateSize + 1) || end > numbers.length)
      throw damaged('it is cut short');
    loadSaved(walk, numbers, at);
    if (!isPlace(numbers, at + SAVED.place) || !isState(core, description, numbers[at + SAVED.movedAt]))
      throw damaged(`the state of character ${starts.length} is impossible`);
    starts.push(at);
    at = end;
  }
  if (at !== numbers.length) throw damaged('its length is wrong');
  checkRoster(description, numbers, starts);
  return { description, numbers, starts, tables, requests: matchRequests(core, description) };
}
