// Per-character values outside the graph, such as a tint or a modifier's target. Each is a table of its own, with a
// row for every character that has it set: the character's row in `characters`, then the value's fields.
import { cached } from '../../common/cached.js';
import type { RowTable } from '../../common/row-table.js';
import type { SavedValue, SavedValues } from '../../common/saved-values.js';
import { damaged, mismatch } from './container.js';
import type { ResetKind, Resets } from './resets.js';
import { isIndex, type Table, type Tables, type TableWriter } from './tables.js';
import { VERSION_1_ROWS, version1Value } from './version-1.js';

const CHARACTER_FIELD = 'character';
/** The kinds of value that `adapt` reports by that name when the crowd has no place for them. */
const RESET_KINDS: readonly ResetKind[] = ['modifier', 'curve', 'part', 'outfit', 'node', 'agent'];

/** A stored table, and the crowd's value that it fills. */
export interface ValueSource {
  readonly table: Table;
  /** Undefined if the crowd has no such value. */
  readonly value: SavedValue | undefined;
  /** For a value with choices: the crowd's index for each stored one, or -1. */
  readonly choices: readonly number[] | undefined;
}

/** By word of a row: not 0 if that word is set in any of the slots. */
function usedWords({ u32, stride, capacity }: RowTable, slots: Uint32Array): Uint32Array {
  const used = new Uint32Array(stride);
  for (const slot of slots) {
    if (slot >= capacity) continue;
    for (let word = 0; word < stride; word++) used[word] |= u32[slot * stride + word];
  }
  return used;
}

export function writeValues(owners: readonly SavedValues[], slots: Uint32Array, out: TableWriter): void {
  const usedByTable = new Map<RowTable, Uint32Array>();
  const isUsed = ({ table, words }: NonNullable<SavedValue['storage']>): boolean => {
    const used = cached(usedByTable, table, () => usedWords(table, slots));
    return words.some((word) => used[word] > 0);
  };
  for (const value of owners.flatMap((owner) => (owner.isInUse() ? owner.values() : []))) {
    if (value.storage && !isUsed(value.storage)) continue;
    const width = 1 + value.fields.length;
    for (let row = 0; row < slots.length; row++) {
      const numbers = out.reserve(width);
      numbers[out.length] = row;
      if (value.read(slots[row], numbers, out.length + 1)) out.length += width;
    }
    out.endTable({ ...value, fields: [CHARACTER_FIELD, ...value.fields] });
  }
}

/** Finds the crowd's value for each table. Unless `adapts`, one that the crowd lacks is refused. */
export function checkValues(
  owners: readonly SavedValues[],
  tables: Tables,
  characterCount: number,
  adapts: boolean,
): ValueSource[] {
  const stored = tables.all.filter(({ info }) => info.kind !== undefined);
  const own = stored.length > 0 ? owners.flatMap((owner) => owner.values()) : [];
  const ownByKey = new Map(own.map((value) => [keyOf(value.kind, value.name, value.fields), value]));
  return stored.map((table) => {
    const { kind, name, fields, choices: storedChoices } = table.info;
    const value =
      kind === VERSION_1_ROWS
        ? version1Value(owners, name, fields.length - 1)
        : ownByKey.get(keyOf(kind, name, fields.slice(1)));
    const choices =
      value?.choices && (storedChoices ?? []).map((choice) => value.choices?.indexOf(choice) ?? -1);
    for (let row = 0; row < table.rows; row++) {
      if (
        !isIndex(table.get(row, 0), characterCount) ||
        (choices && !isIndex(table.get(row, 1), choices.length))
      )
        throw damaged(`its values for "${name}" are impossible`);
      if (value && choices?.[table.get(row, 1)] !== -1) continue;
      if (kind === VERSION_1_ROWS)
        throw mismatch(
          `the snapshot has inputs for "${name}", which this crowd lacks or has in another form.`,
        );
      if (adapts) continue;
      throw mismatch(
        `the snapshot has inputs for the ${kind} "${name}", which this crowd lacks or has in another form. ` +
          'To leave them out, pass { adapt: true }.',
      );
    }
    return { table, value, choices };
  });
}

/** @param slots By row in `characters`. */
export function restoreValues(
  owners: readonly SavedValues[],
  sources: readonly ValueSource[],
  slots: Uint32Array,
  idBySlot: Uint32Array,
  resets: Resets,
): void {
  for (const owner of owners) if (owner.isInUse()) for (const slot of slots) owner.clear(slot);
  for (const { table, value, choices } of sources) {
    const { kind, name, fields } = table.info;
    const numbers = new Float64Array(fields.length - 1);
    for (let row = 0; row < table.rows; row++) {
      const slot = slots[table.get(row, 0)];
      table.copy(row, 1, numbers.length, numbers, 0);
      if (choices) numbers[0] = choices[numbers[0]];
      if (value && !(choices && numbers[0] < 0)) value.write(slot, numbers);
      else resets.add(RESET_KINDS.find((each) => each === kind) ?? 'morph', name, idBySlot[slot]);
    }
  }
  for (const owner of owners) owner.restored?.(slots);
}

function keyOf(kind: string | undefined, name: string, fields: readonly string[]): string {
  return `${kind} ${fields.join()} ${name}`;
}
