import frameWgsl from '../../../shaders/common/frame.wgsl?raw';
import type { Bindings } from '../passes/bindings.js';
import { GrowingBuffer, grownRowCapacity } from './growing-buffer.js';
import type { GpuMemory } from './memory.js';
import type { UniformBlock, Uniforms } from './uniform-block.js';

/** A dispatch holds 65,535 workgroups of 64. */
const MAX_PAGE_ROWS = 2 ** 21;

/** How many rows fit in one page. */
export function rowsPerPage(pageBytes: number, rowBytes: number): number {
  return Math.min(Math.max(Math.floor((pageBytes - 16) / rowBytes), 1), MAX_PAGE_ROWS);
}

/** A uniform that holds the shaders' `Page`. */
export function createPageUniform(uniforms: Uniforms, first: number, capacity: number): UniformBlock {
  return uniforms.create(frameWgsl, 'Page').set({ first, capacity });
}

/** Rows of GPU memory, split into pages so that each page fits one binding. Rows start as zero. */
export class PagedBuffer {
  private readonly pages: GrowingBuffer[] = [];
  private readonly rowBindings: Bindings[] = [];
  private capacities: number[] = [];
  /** The arguments of the last `reserve`. */
  private reservedRows = 0;
  private reservedRowBytes = 0;

  constructor(
    private readonly memory: GpuMemory,
    private readonly label: string,
    readonly pageRows: number,
  ) {}

  /** Content is kept, but stays in its rows only while `rowBytes` is the same. */
  reserve(rowCount: number, rowBytes: number): void {
    if (rowCount <= this.reservedRows && rowBytes === this.reservedRowBytes) return;
    const { capacities, pageRows } = this;
    for (let index = 0; index * pageRows < rowCount; index++) {
      capacities[index] = grownRowCapacity(capacities[index] ?? 0, rowCount - index * pageRows, pageRows);
      this.page(index).reserve(capacities[index] * rowBytes);
    }
    this.reservedRows = rowCount;
    this.reservedRowBytes = rowBytes;
  }

  /** A page with nothing reserved can still be bound. */
  page(index: number): GrowingBuffer {
    while (this.pages.length <= index) this.pages.push(new GrowingBuffer(this.memory, this.label, true));
    return this.pages[index];
  }

  /** A page, for the kernel that scatters rows. */
  asRows(index: number): Bindings {
    return (this.rowBindings[index] ??= { rows: this.page(index) });
  }

  release(): void {
    this.capacities = [];
    this.reservedRows = 0;
    for (const page of this.pages) page.release();
  }

  destroy(): void {
    for (const page of this.pages) page.destroy();
  }
}
