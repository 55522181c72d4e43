import type { RowTable } from '../common/row-table.js';
import type { StateTable } from '../gpu/buffers/character-store.js';
import type { GpuContext } from '../gpu/context.js';

/** Sends a table's changes row by row. A copy of the whole table would undo the GPU's steps since its last report. */
export function sendRows({ scatter }: GpuContext, rows: RowTable, table: StateTable): void {
  if (rows.changedCount === 0) return;
  const { pageRows } = table;
  table.update(rows.capacity);
  for (let first = 0; first < rows.capacity; first += pageRows)
    scatter.write(rows, first, first + pageRows, table.asRows(first / pageRows));
  rows.markClean();
}
