// The interface through which a feature outside the controller saves its per-character values in snapshots, by name.
import type { RowTable } from './row-table.js';

/** One value that each character may have set. Its kind, name and fields are stored, and must not change. */
export interface SavedValue {
  readonly kind: string;
  readonly name: string;
  readonly fields: readonly string[];
  /** If given, the first field is an index into these names. */
  readonly choices?: readonly string[];
  /** If given, the value is unset wherever these words of a table are 0, so a save can skip it quickly. */
  readonly storage?: { readonly table: RowTable; readonly words: readonly number[] };
  /** Writes the fields to `out` at `at`. Returns false if the character has the default, which is not saved. */
  read(slot: number, out: Float64Array, at: number): boolean;
  /** Restores the fields. The numbers are finite, but may be out of range. Must not throw. */
  write(slot: number, numbers: Float64Array): void;
}

/** All the values of one feature in one crowd. */
export interface SavedValues {
  /** False while every character has the defaults. */
  isInUse(): boolean;
  values(): readonly SavedValue[];
  /** Gives a character the defaults. */
  clear(slot: number): void;
  /** Called once these characters' values have all been written. */
  restored?(slots: Uint32Array): void;
  /**
   * Version 1 stored whole rows, as words, under a table's name. Gives the table that takes such rows as they are, and
   * their greatest width. A change to that table's layout needs a conversion here.
   */
  version1Table(name: string): { table: RowTable; maxWords: number } | undefined;
}

/**
 * A value that is some floats in a table's rows, all 0 by default.
 *
 * @param words By field: the float's offset in a row.
 * @param bias The value that a stored 0 means.
 */
export function floatValue(
  kind: string,
  name: string,
  table: RowTable,
  words: Readonly<Record<string, number>>,
  bias = 0,
): SavedValue {
  const offsets = Object.values(words);
  return {
    kind,
    name,
    fields: Object.keys(words),
    storage: { table, words: offsets },
    read(slot, out, at) {
      const { f32, stride, capacity } = table;
      let isSet = false;
      for (let i = 0; slot < capacity && i < offsets.length; i++) {
        isSet ||= f32[slot * stride + offsets[i]] !== 0;
        out[at + i] = f32[slot * stride + offsets[i]] + bias;
      }
      return isSet;
    },
    write(slot, numbers) {
      const row = table.edit(slot);
      for (let i = 0; i < offsets.length; i++) table.f32[row + offsets[i]] = numbers[i] - bias;
    },
  };
}
