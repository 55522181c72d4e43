import type { RowTable } from '../../common/row-table.js';
import type { GpuContext } from '../context.js';
import type { Binding, Bindings } from '../passes/bindings.js';
import { createPageUniform, PagedBuffer } from './paged-buffer.js';
import type { UniformBlock } from './uniform-block.js';
import { UploadedTable } from './uploaded-table.js';

/** The same range of slots in every table of a store. */
export interface CharacterPage {
  readonly index: number;
  /** Slots in use. */
  rowCount: number;
  /** `characterPage`, the store's shared bindings, and every table that has a name. */
  readonly bindings: Bindings;
}

/** How a table is known. */
export interface TableName {
  /** For GPU debuggers and error messages. */
  readonly label: string;
  /** Its name in the shaders. Without one, the caller binds the table itself. */
  readonly binding?: string;
}

/** State that only the GPU writes. It starts as zeros, again after a lost device, and no snapshot holds it. */
export class StateTable extends PagedBuffer {
  /** 0 while the table is not needed. */
  rowBytes = 0;

  update(rowCount: number): void {
    if (this.rowBytes > 0) this.reserve(rowCount, this.rowBytes);
  }
}

/**
 * All that the GPU holds for each character of a crowd. Every table has a row per slot, so a row outlives culling.
 * The store sizes the tables, cuts them into the same pages, and frees them when the crowd is empty.
 */
export class CharacterStore {
  /** The pages in use. */
  pages: readonly CharacterPage[] = [];
  private readonly tables = new Map<UploadedTable | StateTable, TableName>();
  private readonly uniforms: UniformBlock[] = [];

  /** @param shared Added to the bindings of every page. */
  constructor(
    private readonly context: GpuContext,
    readonly pageRows: number,
    private readonly shared: Bindings,
  ) {}

  /** Adds a table that the CPU writes. */
  addUploaded(name: TableName, source: RowTable): UploadedTable {
    return this.add(name, new UploadedTable(this.context, name.label, source, this.pageRows));
  }

  /** Adds a table that kernels write. */
  addState(name: TableName, rowBytes: number): StateTable {
    const table = new StateTable(this.context.memory, name.label, this.pageRows);
    table.rowBytes = rowBytes;
    return this.add(name, table);
  }

  remove(table: UploadedTable | StateTable): void {
    this.tables.delete(table);
    table.destroy();
  }

  /** Makes room for `rowCount` slots, and uploads what the CPU has changed. */
  update(rowCount: number): void {
    const { pageRows } = this;
    for (const table of this.tables.keys()) table.update(rowCount);
    const length = Math.ceil(rowCount / pageRows);
    if (length !== this.pages.length)
      this.pages = Array.from({ length }, (_, index) => this.createPage(index));
    for (const page of this.pages) page.rowCount = Math.min(rowCount - page.index * pageRows, pageRows);
  }

  release(): void {
    for (const table of this.tables.keys()) table.release();
    this.pages = [];
  }

  destroy(): void {
    for (const part of [...this.uniforms, ...this.tables.keys()]) part.destroy();
  }

  /** Adds a table with the same `pageRows`. */
  add<Table extends UploadedTable | StateTable>(name: TableName, table: Table): Table {
    this.tables.set(table, name);
    this.pages = this.pages.map(({ index, rowCount }) => ({ ...this.createPage(index), rowCount }));
    return table;
  }

  private createPage(index: number): CharacterPage {
    const { pageRows } = this;
    this.uniforms[index] ??= createPageUniform(this.context.uniforms, index * pageRows, pageRows);
    const bindings: Record<string, Binding> = { ...this.shared, characterPage: this.uniforms[index] };
    for (const [table, { binding }] of this.tables) if (binding) bindings[binding] = table.page(index);
    return { index, rowCount: 0, bindings };
  }
}
