// A section's doubles are tables, one after another. Its JSON names each table and each of its fields.
import { grown } from '../../common/grow.js';
import { damaged } from './container.js';

/** From here on a number rounds to infinity as a 32-bit float. No call accepts such a number, so no snapshot holds it. */
const MAX_NUMBER = 2 ** 128 - 2 ** 103;

export interface TableHeading {
  readonly name: string;
  /** For a table of per-character values: what sort of thing `name` names. */
  readonly kind?: string;
  readonly fields: readonly string[];
  /** Names that its rows refer to by index. */
  readonly choices?: readonly string[];
}

export interface TableInfo extends TableHeading {
  readonly rows: number;
}

export class TableWriter {
  readonly tables: TableInfo[] = [];
  length = 0;
  private tableStart = 0;

  /** @param numbers Write at `length`, after `reserve`, which may replace the array. */
  constructor(public numbers: Float64Array = new Float64Array(0)) {}

  get written(): Float64Array {
    return this.numbers.subarray(0, this.length);
  }

  /** Makes room for `count` more numbers. */
  reserve(count: number): Float64Array {
    if (this.length + count > this.numbers.length)
      this.numbers = grown(this.numbers, 2 * (this.length + count));
    return this.numbers;
  }

  /** Appends `count` of `values`, from `first` on. */
  append(values: ArrayLike<number>, first = 0, count = values.length): void {
    const numbers = this.reserve(count);
    for (let i = 0; i < count; i++) numbers[this.length + i] = values[first + i];
    this.length += count;
  }

  add(value: number): void {
    this.reserve(1)[this.length++] = value;
  }

  /** Adds a table for the caller to fill. Returns where it starts in `numbers`. */
  addTable(heading: TableHeading, rows: number): number {
    const start = this.length;
    this.reserve(rows * heading.fields.length);
    this.length += rows * heading.fields.length;
    this.endTable(heading);
    return start;
  }

  /** Makes a table of all that was written since the last one. An empty table is left out. */
  endTable({ name, kind, fields, choices }: TableHeading): void {
    const rows = (this.length - this.tableStart) / fields.length;
    if (rows > 0) this.tables.push({ name, kind, fields, choices, rows });
    this.tableStart = this.length;
  }
}

/** A stored table, with its fields in the order in which the reader asked for them. */
export class Table {
  readonly rows: number;
  private readonly width: number;
  private readonly offsets: readonly number[];

  constructor(
    readonly info: TableInfo,
    readonly numbers: Float64Array,
    fields: readonly string[] = info.fields,
  ) {
    this.rows = info.rows;
    this.width = info.fields.length;
    this.offsets = fields.map((field, i) => (info.fields[i] === field ? i : info.fields.indexOf(field)));
    const missing = this.offsets.indexOf(-1);
    if (missing >= 0) throw damaged(`its table "${info.name}" lacks "${fields[missing]}"`);
  }

  get(row: number, field: number): number {
    return this.numbers[row * this.width + this.offsets[field]];
  }

  /** Whether the fields of a row, from `first` on, are near to some values. */
  isNear(row: number, first: number, values: Float64Array): boolean {
    for (let i = 0; i < values.length; i++) if (!isNear(values[i], this.get(row, first + i))) return false;
    return true;
  }

  /** Copies `count` fields of a row, from `first` on, to `out` at `at`. */
  copy(row: number, first: number, count: number, out: Float64Array, at: number): void {
    const { numbers, offsets } = this;
    const start = row * this.width;
    for (let i = 0; i < count; i++) out[at + i] = numbers[start + offsets[first + i]];
  }
}

/** The tables of one section. Tables and fields that the reader does not know are ignored. */
export class Tables {
  readonly all: readonly Table[];

  constructor(infos: readonly TableInfo[], numbers: Float64Array) {
    let at = 0;
    this.all = infos.map(
      (info) => new Table(info, numbers.subarray(at, (at += info.rows * info.fields.length))),
    );
    if (at !== numbers.length) throw damaged('its length is wrong');
    for (let i = 0; i < numbers.length; i++)
      if (!(Math.abs(numbers[i]) < MAX_NUMBER)) throw damaged('a number is out of range');
  }

  /** A table that is missing has no rows. If `rows` is given, a table of another length is refused. */
  get({ name, fields }: TableHeading, rows?: number): Table {
    const table = this.all.find(({ info }) => info.name === name && info.kind === undefined);
    if (rows !== undefined && rows !== (table?.rows ?? 0))
      throw damaged(`its table "${name}" has the wrong length`);
    return new Table(table?.info ?? { name, fields, rows: 0 }, table?.numbers ?? new Float64Array(0), fields);
  }
}

/** Allows for the rounding of a character's times, when it is restored at another crowd time than it was saved at. */
export function isNear(a: number, b: number): boolean {
  return Math.abs(a - b) <= 1e-7 + 1e-14 * Math.abs(a);
}

/** Whether a stored number is a whole number from 0 to `count` - 1. */
export function isIndex(value: number, count: number): boolean {
  return Number.isInteger(value) && value >= 0 && value < count;
}
