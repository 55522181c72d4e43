// Everything that could make a restore fail is found here, before anything changes.
import type { SavedValues } from '../../common/saved-values.js';
import type { Simulation } from '../simulation.js';
import { PLACE } from '../transform.js';
import { StateCodec } from './codec.js';
import { damaged, mismatch } from './container.js';
import { CHARACTER, EVALUATION, TABLES, TICK, type SavedCrowd } from './format.js';
import type { StateReader } from './read-state.js';
import { findClipSets, requireClips } from './saved-clips.js';
import { checkEvents } from './saved-events.js';
import { checkIds } from './saved-ids.js';
import type { Table, TableHeading } from './tables.js';
import { checkValues, type ValueSource } from './values.js';

/** Seconds. Every character is evaluated and ticked more often than this. */
const MAX_AGE = 1024;

/** How each character stood at its last tick of root motion. */
interface SavedTicks {
  readonly times: Table;
  /** Its transform, or with `rootMotion.apply` off, its untaken motion. */
  readonly results: Table;
  /** By character: its row in `results`, or -1 if it has not moved since. */
  readonly resultRows: Int32Array;
}

/** A snapshot that one crowd can restore without fail. */
export interface CheckedSnapshot extends SavedCrowd {
  readonly adapts: boolean;
  /** Whether each character's last evaluation and tick can be repeated here. */
  readonly canReplay: boolean;
  readonly characters: Table;
  readonly evaluations: Table;
  /** Undefined without root motion. */
  readonly ticks: SavedTicks | undefined;
  readonly untakenMotion: Table | undefined;
  readonly events: Table;
  readonly values: readonly ValueSource[];
  readonly reader: StateReader;
  readonly states: Float64Array;
  /** Where each character starts in `states`. */
  readonly stateStarts: Uint32Array;
  /** See `findClipSets` and `requireClips`. */
  readonly clipSets: readonly (number | undefined)[];
  readonly requests: readonly (number | string)[];
}

function checkTransforms(table: Table, first: number): void {
  const q = first + PLACE.rotation;
  for (let row = 0; row < table.rows; row++) {
    let squaredLength = 0;
    for (let i = q; i < q + 4; i++) squaredLength += table.get(row, i) ** 2;
    if (Math.abs(squaredLength - 1) > 2e-3 || table.get(row, first + PLACE.scale) <= 0)
      throw damaged(`the transform of character ${row} is impossible`);
  }
}

function checkTimes(table: Table, field: number, now: number): void {
  for (let row = 0; row < table.rows; row++) {
    const age = now - table.get(row, field);
    if (age < -1e-3 || age > MAX_AGE) throw damaged(`the time of character ${row} is impossible`);
  }
}

function checkTicks({ tables, description }: SavedCrowd, times: Table): SavedTicks {
  checkTimes(times, TICK.tickedAt, description.time);
  const results = tables.get(description.keepsMotion ? TABLES.tickedMotion : TABLES.tickedTransforms);
  if (!description.keepsMotion) checkTransforms(results, 1);
  const resultRows = new Int32Array(times.rows).fill(-1);
  for (let row = 0; row < results.rows; row++) resultRows[results.get(row, 0)] = row;
  return { times, results, resultRows };
}

function checkStates(reader: StateReader, states: Float64Array, count: number): Uint32Array {
  const starts = new Uint32Array(count);
  let at = 0;
  for (let row = 0; row < count; row++) at = reader.check(states, (starts[row] = at));
  if (at !== states.length) throw damaged('its length is wrong');
  return starts;
}

/** Returns whether the snapshot is of the crowd's own graph and `rootMotion.apply`. */
function checkFit(core: Simulation, saved: SavedCrowd, isOneCharacter: boolean, adapts: boolean): boolean {
  const { description, schema } = saved;
  const own = StateCodec.of(core).schema;
  const isSame =
    (schema ?? own).graph === own.graph && description.keepsMotion === (core.mover?.applies === false);
  if (!isSame && !adapts) {
    throw mismatch(
      'the snapshot is of a crowd with another graph, or another `rootMotion.apply`. ' +
        'To restore it by name, pass { adapt: true }.',
    );
  }
  if (isOneCharacter && description.crowd) throw mismatch('the snapshot is of a whole crowd, so give no id.');
  if (!isOneCharacter && !description.crowd)
    throw mismatch('the snapshot is of one character, so give an id.');
  return isSame;
}

export function checkSnapshot(
  core: Simulation,
  owners: readonly SavedValues[],
  saved: SavedCrowd,
  { isOneCharacter, adapts }: { isOneCharacter: boolean; adapts: boolean },
): CheckedSnapshot {
  const { description, tables } = saved;
  const { crowd, keepsMotion, time } = description;
  const isSame = checkFit(core, saved, isOneCharacter, adapts);
  const characters = tables.get(TABLES.characters);
  const count = characters.rows;
  const perCharacter = (heading: TableHeading): Table => {
    const table = tables.get(heading);
    if (table.rows !== count) throw damaged(`its table "${heading.name}" has the wrong length`);
    return table;
  };
  if (crowd) checkIds(crowd, characters, tables.get(TABLES.freeSlots));
  else if (count !== 1) throw damaged('its length is wrong');
  checkTransforms(characters, CHARACTER.transform);
  const evaluations = perCharacter(TABLES.evaluations);
  checkTimes(evaluations, EVALUATION.evaluatedAt, time);
  const ticks = tables.get(TABLES.ticks).rows > 0 ? checkTicks(saved, perCharacter(TABLES.ticks)) : undefined;
  const reader = StateCodec.of(core).reader(saved.schema);
  const states = tables.get(TABLES.states).numbers;
  const clipSets = findClipSets(core, description.clipSets);
  return {
    ...saved,
    ...{ adapts, characters, evaluations, ticks, reader, states, clipSets },
    canReplay: isSame && (core.mover === undefined || ticks !== undefined),
    untakenMotion: keepsMotion ? perCharacter(TABLES.untakenMotion) : undefined,
    stateStarts: checkStates(reader, states, count),
    events: checkEvents(saved),
    values: checkValues(owners, tables, count, adapts),
    requests: requireClips(core, description, clipSets, adapts),
  };
}
