import { GrowingBuffer, grownCapacity } from './growing-buffer.js';
import type { GpuMemory } from './memory.js';

/** A row of GPU memory per character slot, split into pages so that each fits one binding. Rows start as zero. */
export class PagedRows {
  private readonly pages: { rows: number; storage: GrowingBuffer }[] = [];

  /** @param pageRows The same for all of a crowd's tables, so that their pages line up. */
  constructor(
    private readonly memory: GpuMemory,
    private readonly label: string,
    readonly pageRows: number,
  ) {}

  /** Content is kept, but only stays in its rows while `rowBytes` is the same. */
  reserve(rowCount: number, rowBytes: number): void {
    for (let index = 0; index * this.pageRows < rowCount; index++) {
      const page = this.page(index);
      page.rows = grownCapacity(
        page.rows,
        Math.min(rowCount - index * this.pageRows, this.pageRows),
        this.pageRows,
      );
      page.storage.reserve(page.rows * rowBytes);
    }
  }

  /** A page that nothing was reserved in is a stub that can still be bound. */
  buffer(index: number): GPUBuffer {
    return this.page(index).storage.buffer;
  }

  destroy(): void {
    for (const { storage } of this.pages) storage.destroy();
  }

  private page(index: number): { rows: number; storage: GrowingBuffer } {
    while (this.pages.length <= index)
      this.pages.push({ rows: 0, storage: new GrowingBuffer(this.memory, this.label, true) });
    return this.pages[index];
  }
}
