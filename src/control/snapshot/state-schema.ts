// A state layout as snapshots store it: the names, without the offsets. By it, a character's state is stored as:
//
//   state   its live groups as a list; the number of copies; the copies
//   copy    the number of its fade, or 0 if it is queued; its share of the fade; 1 if its events fire; its drift and
//           its slowdown; its groups as a list
//   list    the number of entries; the entries, the top group first
//   entry   the group's index; then the fields of each of the group's parts
//
// A copy is an input that is fading out, or a queued clip. It follows the list that holds its fade's number.
import * as v from 'valibot';
import type { StateField, StateLayout } from '../../graph/runtime/state-layout.js';
import { damaged, jsonOf, type Section } from './container.js';
import { parseStored, wholeNumber } from './format.js';

/** A field that moves is stored twice: as of the snapshot, and with this suffix as of the last evaluation. */
export const EVALUATED = '@evaluated';

export const enum COPY {
  fade = 0,
  share = 1,
  firesEvents = 2,
  drift = 3,
  slowdown = 4,
  size = 5,
}

const index = wholeNumber(2 ** 30);

const PART_SCHEMA = v.object({
  kind: v.string(),
  name: v.string(),
  id: v.optional(v.string()),
  path: v.optional(v.string()),
  /** A name, or a name and an index into `choices`. */
  fields: v.array(v.union([v.string(), v.tuple([v.string(), index])])),
  /** Groups. */
  inputs: v.optional(v.array(index)),
});

const STATE_SCHEMA = v.object({
  /** A hash of the graph without its ids and layout. */
  graph: v.number(),
  /** How many numbers come before a copy's groups. In older snapshots, the drift and the slowdown are missing. */
  copySize: v.optional(v.pipe(index, v.minValue(COPY.drift)), COPY.drift),
  /** Lists of names, and of groups by index. */
  choices: v.array(v.array(v.union([v.string(), index]))),
  groups: v.pipe(
    v.array(
      v.object({
        name: v.string(),
        id: v.optional(v.string()),
        statePath: v.string(),
        parts: v.array(PART_SCHEMA),
      }),
    ),
    v.minLength(1),
  ),
});

export type StateSchema = v.InferOutput<typeof STATE_SCHEMA>;
export type SavedPart = v.InferOutput<typeof PART_SCHEMA>;

/** @param graph The hash of the graph. */
export function describeLayout({ groups }: StateLayout, graph: number): StateSchema {
  const choices: StateSchema['choices'] = [];
  const indexByList = new Map<StateField['choices'], number>();
  const describeField = (field: StateField): SavedPart['fields'] => {
    const names = field.moves ? [field.name, field.name + EVALUATED] : [field.name];
    if (!field.choices) return names;
    if (!indexByList.has(field.choices)) {
      indexByList.set(field.choices, choices.length);
      choices.push(field.choices.map((choice) => (typeof choice === 'string' ? choice : choice.index)));
    }
    return names.map((name) => [name, indexByList.get(field.choices) as number]);
  };
  return {
    graph,
    copySize: COPY.size,
    choices,
    groups: groups.map(({ name, id, statePath, parts }) => ({
      ...{ name, id, statePath },
      parts: parts.map(({ kind, name, id, path, fields, inputs }) => ({
        ...{ kind, name, id, path },
        fields: fields.flatMap(describeField),
        inputs: inputs?.map((input) => input.index),
      })),
    })),
  };
}

export function parseStateSchema(section: Section): StateSchema {
  const schema = parseStored(STATE_SCHEMA, jsonOf(section));
  const { groups, choices } = schema;
  const isGroup = (choice: string | number): boolean => typeof choice === 'string' || choice < groups.length;
  const isSound = ({ fields, inputs = [] }: SavedPart): boolean =>
    inputs.every(isGroup) && fields.every((field) => typeof field === 'string' || field[1] < choices.length);
  if (choices.every((list) => list.every(isGroup)) && groups.every(({ parts }) => parts.every(isSound)))
    return schema;
  throw damaged('its state schema does not fit together');
}
