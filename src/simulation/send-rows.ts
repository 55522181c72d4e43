import type { RowTable } from '../common/row-table.js';
import type { PagedBuffer } from '../gpu/buffers/paged-buffer.js';
import type { GpuContext } from '../gpu/context.js';

/** An upload of more words than this needs staging buffers that are worth freeing. */
const LARGE_UPLOAD_WORDS = 2 ** 13;

/** The tables whose last upload was large. */
const hadLargeUpload = /* @__PURE__ */ new WeakSet<PagedBuffer>();

/**
 * Sends a table's changes row by row. A copy of the whole table would undo the GPU's steps since its last report.
 * Call it with every upload, since it frees the staging buffers of a large upload at the next small one.
 */
export function sendRows({ scatter }: GpuContext, rows: RowTable, table: PagedBuffer): void {
  if (rows.changedWords > LARGE_UPLOAD_WORDS) hadLargeUpload.add(table);
  else if (hadLargeUpload.delete(table)) {
    scatter.submit();
    for (const { changes } of scatter.stagings) changes.release();
  }
  if (rows.changedCount === 0) return;
  const { pageRows } = table;
  let end = 0;
  for (let i = 0; i < rows.changedCount; i++) end = Math.max(end, rows.changedRows[i] + 1);
  table.reserve(end, rows.stride * 4);
  for (let first = 0; first < end; first += pageRows)
    scatter.write(rows, first, first + pageRows, table.asRows(first / pageRows));
  rows.markClean();
}
