import { HEADER_COLUMN } from '../../bake/rig/record-layout.js';
import { RowTable } from '../../common/row-table.js';

/** Words in a row of the CPU's table of appearances. The outfit's length depends on the character. */
export const APPEARANCE = { tintLessOne: 0, userData: 4, hiddenParts: 8, outfit: 12 } as const;

/** In a header's order: each column's bit, and its first word in the CPU's row. */
const COLUMNS = [
  [HEADER_COLUMN.tint, APPEARANCE.tintLessOne],
  [HEADER_COLUMN.hiddenParts, APPEARANCE.hiddenParts],
  [HEADER_COLUMN.userData, APPEARANCE.userData],
];

/**
 * In: a crowd's appearances. Out: the rows that write-header.wgsl reads, which have only the columns in use.
 * A column is in use once any character has had something other than the default in it.
 */
export class AppearanceRows {
  readonly table = new RowTable(0);
  /** Bits of `HEADER_COLUMN`. */
  columns = 0;
  /** For each word of a row, the word of the source's row that it holds. */
  private words: number[] = [];
  private isNew = true;

  constructor(private readonly source: RowTable) {}

  /** Takes over the source's changes. */
  update(): void {
    const { source, table } = this;
    if (source.capacity === 0) return;
    const known = this.columns;
    if (this.isNew) source.touchBelow(source.capacity);
    this.forEachChangedRow(this.noteColumns);
    if (this.isNew || this.columns !== known) this.layOut();
    table.reserve(source.capacity);
    table.touchBelow(source.changedBelow);
    this.forEachChangedRow(this.copyRow);
    source.markClean();
    this.isNew = false;
  }

  private forEachChangedRow(visit: (row: number) => void): void {
    const { changedBelow, changedRows, changedCount } = this.source;
    for (let row = 0; row < changedBelow; row++) visit(row);
    for (let i = 0; i < changedCount; i++) visit(changedRows[i]);
  }

  private readonly noteColumns = (row: number): void => {
    const { u32, stride } = this.source;
    for (let i = 0; i < COLUMNS.length; i++) {
      const at = row * stride + COLUMNS[i][1];
      if (u32[at] | u32[at + 1] | u32[at + 2] | u32[at + 3]) this.columns |= COLUMNS[i][0];
    }
  };

  private layOut(): void {
    const { source } = this;
    this.words = COLUMNS.flatMap(([bit, at]) => (this.columns & bit ? [at, at + 1, at + 2, at + 3] : []));
    for (let word = APPEARANCE.outfit; word < source.stride; word++) this.words.push(word);
    this.table.widen(this.words.length);
    source.touchBelow(source.capacity);
  }

  private readonly copyRow = (row: number): void => {
    const { source, table, words } = this;
    for (let i = 0; i < words.length; i++)
      table.u32[row * words.length + i] = source.u32[row * source.stride + words[i]];
    table.touch(row);
  };
}
