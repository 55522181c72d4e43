// Everything that could make a restore fail is found here, before anything changes.
import type { Controller } from '../controller.js';
import { StateCodec } from './codec.js';
import { damaged, mismatch } from './container.js';
import { CHARACTER, checkTimes, checkTransforms, EVALUATION, TABLES, type SavedCrowd } from './format.js';
import type { StateReader } from './read-state.js';
import { findClipSets, requireClips } from './saved-clips.js';
import { checkEvents } from './saved-events.js';
import { checkIds } from './saved-ids.js';
import type { SavedMotion } from './saved-motion.js';
import type { Table } from './tables.js';
import { checkValues, type ValueSource } from './values.js';

/** A snapshot that one crowd can restore without fail. */
export interface CheckedSnapshot extends SavedCrowd {
  readonly adapts: boolean;
  /** Whether each character's last evaluation and tick can be repeated in this crowd. */
  readonly canReplay: boolean;
  readonly characters: Table;
  readonly evaluations: Table;
  readonly untakenMotion: Table | undefined;
  /** Undefined if the crowd has no root motion. */
  readonly motion: SavedMotion | undefined;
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

function checkStates(reader: StateReader, states: Float64Array, count: number): Uint32Array {
  const starts = new Uint32Array(count);
  let at = 0;
  for (let row = 0; row < count; row++) at = reader.check(states, (starts[row] = at));
  if (at !== states.length) throw damaged('its length is wrong');
  return starts;
}

export function checkSnapshot(
  { program, rootMotion, code, bank, playedClips, savedValues }: Controller,
  saved: SavedCrowd,
  adapts: boolean,
  isOneCharacter = false,
): CheckedSnapshot {
  const { description, tables, schema } = saved;
  const { crowd, keepsMotion, time } = description;
  const codec = StateCodec.of(program);
  const isSameGraph = (schema ?? codec.schema).graph === codec.schema.graph;
  const fits = isSameGraph && keepsMotion === (rootMotion?.applies === false);
  if (!fits && !adapts) {
    throw mismatch(
      'the snapshot is of a crowd with another graph, or another `rootMotion.apply`. ' +
        'To restore it by name, pass { adapt: true }.',
    );
  }
  if (isOneCharacter && crowd) throw mismatch('the snapshot is of a whole crowd, so give no id.');
  if (!isOneCharacter && !crowd) throw mismatch('the snapshot is of one character, so give an id.');

  const characters = tables.get(TABLES.characters);
  const count = characters.rows;
  if (crowd) checkIds(crowd, characters, tables.get(TABLES.freeSlots));
  else if (count !== 1) throw damaged('its length is wrong');
  checkTransforms(characters, CHARACTER.transform);
  const evaluations = tables.get(TABLES.evaluations, count);
  checkTimes(evaluations, EVALUATION.evaluatedAt, time);
  const untakenMotion = keepsMotion ? tables.get(TABLES.untakenMotion, count) : undefined;
  const motion = rootMotion && new code.motion!.SavedMotion(rootMotion, saved, characters, untakenMotion);
  const reader = codec.reader(schema, code.graph);
  const states = tables.get(TABLES.states).numbers;
  const clipSets = findClipSets(bank, description.clipSets);
  return {
    ...saved,
    adapts,
    characters,
    evaluations,
    untakenMotion,
    motion,
    reader,
    states,
    clipSets,
    canReplay: fits && (motion === undefined || motion.ticks !== undefined),
    stateStarts: checkStates(reader, states, count),
    events: checkEvents(saved),
    values: checkValues(savedValues, tables, count, adapts),
    requests: requireClips(playedClips, bank, description, clipSets, adapts),
  };
}
