import type { RowTable } from '../../common/row-table.js';
import type { GpuContext } from '../context.js';
import { PagedBuffer } from './paged-buffer.js';

/** Up to this many changed rows are written one by one. */
const MAX_DIRECT_WRITES = 8;
/** From this share of changed words on, one plain copy of the table is cheaper than picking them out. */
const DENSE_SHARE = 0.25;

/** The GPU's copy of a `RowTable`. A table that has no rows takes no memory. */
export class UploadedTable extends PagedBuffer {
  /** The rows that the last upload brought up to date. */
  private currentRows = 0;

  constructor(
    private readonly context: GpuContext,
    label: string,
    private readonly table: RowTable,
    pageRows: number,
  ) {
    super(context.memory, label, pageRows);
  }

  /** Sends the changes. The first `wantedRows` rows then exist on the GPU, as zeros where the table is shorter. */
  update(wantedRows: number): void {
    const { table } = this;
    if (table.capacity === 0 || table.stride === 0) return;
    this.reserve(wantedRows, table.stride * 4);

    const rowCount = Math.min(wantedRows, table.capacity);
    if (rowCount === this.currentRows && table.changedCount + table.changedBelow === 0) return;
    const knownRows = Math.min(this.currentRows, rowCount);
    const isDense = table.changedWords >= rowCount * table.stride * DENSE_SHARE;
    if (isDense || table.changedBelow >= knownRows) this.writeRange(0, rowCount);
    else {
      this.writeRange(0, table.changedBelow);
      this.writeChangedRows(knownRows);
      this.writeRange(knownRows, rowCount);
    }
    this.currentRows = rowCount;
    table.markClean();
  }

  override release(): void {
    super.release();
    this.currentRows = 0;
  }

  private writeChangedRows(end: number): void {
    const { table, pageRows } = this;
    if (table.changedCount > MAX_DIRECT_WRITES) {
      for (let first = 0; first < end; first += pageRows) {
        this.context.scatter.write(
          table,
          first,
          Math.min(first + pageRows, end),
          this.asRows(first / pageRows),
        );
      }
      return;
    }
    for (let i = 0; i < table.changedCount; i++)
      this.writeRange(table.changedRows[i], Math.min(table.changedRows[i] + 1, end));
  }

  private writeRange(first: number, end: number): void {
    const { u32, stride } = this.table;
    const { pageRows } = this;
    for (let row = first; row < end;) {
      const inPage = row % pageRows;
      const count = Math.min(end - row, pageRows - inPage);
      const { buffer } = this.page((row - inPage) / pageRows);
      this.context.memory.write(buffer, inPage * stride * 4, u32, row * stride, count * stride);
      row += count;
    }
  }
}
