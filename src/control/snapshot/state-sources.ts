// In: a snapshot's state schema and a crowd's layout. Out: for each of the crowd's fields, the saved number that fills it.
import type { StateField, StateGroup, StateLayout, StatePart } from '../../graph/runtime/state-layout.js';
import type { StateMatch } from './match-state.js';
import { EVALUATED, type SavedPart, type StateSchema } from './state-schema.js';

export interface FieldSource extends Pick<StateField, 'at' | 'role'> {
  /** Where it lies in its group's entry: as of the snapshot, and as of the last evaluation. */
  readonly column: number;
  readonly evaluatedColumn: number;
  readonly min: number;
  readonly max: number;
  /** For a field with choices: the crowd's value for each saved one, or -1. */
  readonly values: Int32Array | undefined;
  /** The saved choices. */
  readonly choices: readonly (string | number)[];
}

export interface PartSource {
  readonly saved: SavedPart;
  /** The index of the saved group that holds it. */
  readonly group: number;
  readonly fields: readonly FieldSource[];
}

export interface StateSources {
  /** A part of the crowd's that is missing here starts afresh. */
  readonly byPart: ReadonlyMap<StatePart, PartSource>;
  /** By saved group: the crowd's group, and the numbers in an entry. */
  readonly groups: readonly (StateGroup | undefined)[];
  readonly entryLengths: readonly number[];
}

const nameOf = (field: SavedPart['fields'][number]): string => (typeof field === 'string' ? field : field[0]);

/** @param own `layout`, described. */
export function findSources(
  saved: StateSchema,
  own: StateSchema,
  layout: StateLayout,
  match: StateMatch,
): StateSources {
  const groups = saved.groups.map(
    (_, index) => layout.groups[match.groups.get(index) ?? -1] as StateGroup | undefined,
  );
  const partByDescription = new Map(
    own.groups.flatMap(({ parts }, group) =>
      parts.map((part, i) => [part, layout.groups[group].parts[i]] as const),
    ),
  );

  /** A saved field without choices, such as a number that is now a boolean, is taken as an index. */
  const mapChoices = (
    { choices }: StateField,
    savedChoices?: readonly (string | number)[],
  ): Int32Array | undefined => {
    if (!choices) return undefined;
    const indexByChoice = new Map<unknown, number>(choices.map((choice, index) => [choice, index]));
    const find = (choice: string | number): number =>
      indexByChoice.get(typeof choice === 'string' ? choice : groups[choice]) ?? -1;
    return Int32Array.from(savedChoices?.map(find) ?? choices.keys());
  };
  const fieldSources = (part: StatePart, savedPart: SavedPart, firstColumn: number): FieldSource[] => {
    const names = savedPart.fields.map(nameOf);
    return part.fields.flatMap((field) => {
      const [index, evaluatedIndex] = [names.indexOf(field.name), names.indexOf(field.name + EVALUATED)];
      if (index < 0) return [];
      const savedField = savedPart.fields[index];
      const choices = typeof savedField === 'string' ? undefined : saved.choices[savedField[1]];
      const [min, max] = field.range ?? [-Infinity, Infinity];
      return {
        at: field.at,
        role: field.role,
        min,
        max,
        column: firstColumn + index,
        evaluatedColumn: firstColumn + (evaluatedIndex < 0 ? index : evaluatedIndex),
        values: mapChoices(field, choices),
        choices: choices ?? [],
      };
    });
  };

  const byPart = new Map<StatePart, PartSource>();
  const entryLengths = saved.groups.map(({ parts }, group) => {
    let column = 1;
    for (const savedPart of parts) {
      const part = partByDescription.get(match.parts.get(savedPart) as SavedPart);
      const fields = part ? fieldSources(part, savedPart, column) : [];
      if (part && fields.length > 0) byPart.set(part, { saved: savedPart, group, fields });
      column += savedPart.fields.length;
    }
    return column;
  });
  return { byPart, groups, entryLengths };
}
