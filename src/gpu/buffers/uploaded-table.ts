import type { RowTable } from '../../common/row-table.js';
import type { GpuContext } from '../context.js';
import { PagedRows } from './paged-buffer.js';

/** Up to this many changed rows are written one by one. */
const MAX_DIRECT_WRITES = 8;
/** From this share of changed words on, one plain copy of the table is cheaper than picking them out. */
const DENSE_SHARE = 0.25;

/** The GPU's copy of a `RowTable`. */
export class MirroredTable {
  private readonly pages: PagedRows;
  private isFilled = false;

  constructor(
    private readonly context: GpuContext,
    label: string,
    private readonly table: RowTable,
    pageRows: number,
  ) {
    this.pages = new PagedRows(context.memory, label, pageRows);
  }

  buffer(page: number): GPUBuffer {
    return this.pages.buffer(page);
  }

  /** Sends the changes. The first `slotCount` rows then exist on the GPU, as zeros where the table is shorter. */
  upload(slotCount: number): void {
    const { table } = this;
    // Not before now: while a crowd is being rebuilt, its old copy still takes the changes.
    if (!this.isFilled) table.touchBelow(table.capacity);
    this.isFilled = true;
    const { changedRows, changedCount } = table;
    const rowCount = Math.min(slotCount, table.capacity);
    this.pages.reserve(slotCount, table.stride * 4);

    const whole =
      table.changedWords >= rowCount * table.stride * DENSE_SHARE
        ? rowCount
        : Math.min(table.changedBelow, rowCount);
    if (changedCount > 0 || table.changedBelow > 0) this.writeRange(0, whole);
    if (whole < rowCount && changedCount > MAX_DIRECT_WRITES) {
      for (let page = 0; page * this.pages.pageRows < rowCount; page++) {
        const first = page * this.pages.pageRows;
        this.context.scatter.write(
          table,
          first,
          Math.min(first + this.pages.pageRows, rowCount),
          this.buffer(page),
        );
      }
    } else if (whole < rowCount) {
      for (let i = 0; i < changedCount; i++) this.writeRange(changedRows[i], changedRows[i] + 1);
    }
    table.markClean();
  }

  destroy(): void {
    this.pages.destroy();
  }

  private writeRange(first: number, end: number): void {
    const { u32, stride } = this.table;
    const { pageRows } = this.pages;
    for (let row = first; row < end;) {
      const inPage = row % pageRows;
      const count = Math.min(end - row, pageRows - inPage);
      this.context.memory.write(
        this.buffer((row - inPage) / pageRows),
        inPage * stride * 4,
        u32,
        row * stride,
        count * stride,
      );
      row += count;
    }
  }
}
