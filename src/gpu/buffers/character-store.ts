import type { RowTable } from '../../common/row-table.js';
import type { GpuContext } from '../context.js';
import type { Bindings } from '../passes/kernel.js';
import { MirroredTable } from './uploaded-table.js';
import { PagedRows } from './paged-buffer.js';
import { createPageUniform } from '../pose/palette-page.js';
import type { UniformBlock } from './uniform-block.js';

/** The shaders' `Sighting`. */
const SIGHTING_BYTES = 16;

/** What the GPU holds for every character, seen or not, in pages of the same slots. */
export class CharacterPages {
  /** Slots on the GPU since the last upload. */
  slotCount = 0;
  private readonly uniforms: UniformBlock[] = [];
  private readonly mirrors: (readonly [name: string, mirror: MirroredTable, table: RowTable])[];
  private readonly sightings: PagedRows;

  /** @param tables By their names in the shaders. One that has no rows takes no memory. */
  constructor(
    private readonly context: GpuContext,
    tables: Readonly<Record<string, RowTable>>,
    readonly pageRows: number,
  ) {
    this.mirrors = Object.entries(tables).map(([name, table]) => [
      name,
      new MirroredTable(context, name, table, pageRows),
      table,
    ]);
    this.sightings = new PagedRows(context.memory, 'sightings', pageRows);
  }

  get count(): number {
    return this.uniforms.length;
  }

  upload(slotCount: number): void {
    this.slotCount = slotCount;
    for (const [, mirror, table] of this.mirrors) if (table.capacity > 0) mirror.upload(slotCount);
    this.sightings.reserve(slotCount, SIGHTING_BYTES);
    while (this.count * this.pageRows < slotCount) {
      this.uniforms.push(createPageUniform(this.context.memory, this.count * this.pageRows, this.pageRows));
    }
  }

  /** Slots in use in one page. */
  rows(page: number): number {
    return Math.min(this.slotCount - page * this.pageRows, this.pageRows);
  }

  bindings(page: number): Bindings {
    const bindings: Record<string, GPUBuffer> = {
      characterPage: this.uniforms[page].buffer,
      sightings: this.sightings.buffer(page),
    };
    for (const [name, mirror] of this.mirrors) bindings[name] = mirror.buffer(page);
    return bindings;
  }

  destroy(): void {
    for (const part of [...this.uniforms, ...this.mirrors.map(([, mirror]) => mirror), this.sightings])
      part.destroy();
  }
}
