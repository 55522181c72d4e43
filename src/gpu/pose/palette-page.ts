import { paletteBytes, type RecordLayout } from '../../bake/rig/record-layout.js';
import { GrowingBuffer, grownCapacity } from '../buffers/growing-buffer.js';
import { createPageUniform } from '../buffers/paged-buffer.js';
import type { UniformBlock } from '../buffers/uniform-block.js';
import type { GpuContext } from '../context.js';
import type { Bindings } from '../passes/bindings.js';
import { DrawLists, NO_LISTS, type ListShape } from './draw-lists.js';

/** The records of as many posed characters as one binding holds, and the lists that say which to draw. */
export class PalettePage {
  /** Palette slots allocated so far. */
  capacity = 0;
  /** Palette slots that the current pose may fill. */
  slotCount = 0;
  /** Of those, the pinned slots that no character has. */
  gapCount = 0;
  readonly uniform: UniformBlock;
  readonly records: GrowingBuffer;
  readonly lists: DrawLists;
  /** The last pose's records, in this pose's order. Only where motion vectors are wanted. */
  previous: GrowingBuffer | undefined;
  /** For the kernels that fill the page. */
  readonly bindings: Bindings;
  /** For copy-records.wgsl: to copy from the page, to its records, and to its previous records. */
  readonly asSource: Bindings;
  readonly asDestination: Bindings;
  asPreviousDestination: Bindings | undefined;

  constructor(
    private readonly context: GpuContext,
    private readonly first: number,
    private readonly maxSlots: number,
    private readonly layout: RecordLayout,
  ) {
    const { memory, uniforms } = context;
    this.uniform = createPageUniform(uniforms, first, 0);
    this.records = new GrowingBuffer(memory, 'palette', true);
    this.lists = new DrawLists(memory);
    this.bindings = { palettePage: this.uniform, palette: this.records, drawLists: this.lists };
    this.asSource = { sourcePage: this.uniform, sourceRecords: this.records };
    this.asDestination = { palettePage: this.uniform, palette: this.records };
  }

  /** @param posedCount Over all pages. */
  reserve(posedCount: number, lists: ListShape, keepsPrevious: boolean): void {
    this.slotCount = Math.min(Math.max(posedCount - this.first, 0), this.maxSlots);
    const capacity = grownCapacity(this.capacity, this.slotCount, this.maxSlots);
    if (capacity !== this.capacity) this.uniform.set({ capacity });
    this.capacity = capacity;
    this.records.reserve(paletteBytes(this.layout, capacity));
    this.lists.arrange(lists, capacity);
    if (keepsPrevious && !this.previous) {
      this.previous = new GrowingBuffer(this.context.memory, 'previous palette', true);
      this.asPreviousDestination = { palettePage: this.uniform, palette: this.previous };
    }
    this.previous?.reserve(paletteBytes(this.layout, capacity));
  }

  /** Frees the records. The page stays, with empty draw lists, since a renderer may go on reading it. */
  release(): void {
    for (const buffer of [this.records, this.lists, this.previous]) buffer?.release();
    this.capacity = this.gapCount = 0;
    this.uniform.set({ capacity: 0 });
    this.reserve(0, NO_LISTS, false);
  }

  destroy(): void {
    for (const part of [this.uniform, this.records, this.lists, this.previous]) part?.destroy();
  }
}
