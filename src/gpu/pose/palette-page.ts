import frameWgsl from '../../../shaders/common/frame.wgsl?raw';
import { GrowingBuffer, grownCapacity } from '../buffers/growing-buffer.js';
import type { Bindings } from '../passes/kernel.js';
import type { GpuMemory } from '../buffers/memory.js';
import { UniformBlock } from '../buffers/uniform-block.js';
import { MAX_VIEWS } from '../views.js';

export const MAX_LEVELS = 8;
/** A draw list per view and mesh LOD. Their counts fill the first words of the list buffer. */
export const MAX_LISTS = MAX_VIEWS * MAX_LEVELS;

/** A uniform that holds the shaders' `Page`. */
export function createPageUniform(memory: GpuMemory, first: number, capacity: number): UniformBlock {
  return new UniformBlock(memory, frameWgsl, 'Page').set({ first, capacity }).upload();
}

/** The records of as many posed characters as one binding holds, and the lists that say which to draw. */
export class PalettePage {
  /** Slots allocated so far. */
  capacity = 0;
  /** Slots that the current pose may fill. */
  slots = 0;
  readonly uniform: UniformBlock;
  readonly records: GrowingBuffer;
  readonly lists: GrowingBuffer;
  /** The last pose's records, in this pose's order. Only where motion vectors are wanted. */
  previous: GrowingBuffer | undefined;

  constructor(
    private readonly memory: GpuMemory,
    private readonly first: number,
    private readonly mostSlots: number,
    private readonly recordBytes: number,
  ) {
    this.uniform = createPageUniform(memory, first, 0);
    this.records = new GrowingBuffer(memory, 'palette', true);
    this.lists = new GrowingBuffer(memory, 'draw lists');
  }

  /** @param posedCount Over all pages. */
  reserve(posedCount: number, listCount: number, keepsPrevious = false): void {
    this.slots = Math.min(Math.max(posedCount - this.first, 0), this.mostSlots);
    const capacity = grownCapacity(this.capacity, this.slots, this.mostSlots);
    if (capacity !== this.capacity) this.uniform.set({ capacity }).upload();
    this.capacity = capacity;
    this.records.reserve(capacity * this.recordBytes);
    this.lists.reserve((MAX_LISTS + Math.max(listCount * capacity, 1)) * 4);
    if (keepsPrevious)
      (this.previous ??= new GrowingBuffer(this.memory, 'previous palette')).reserve(
        capacity * this.recordBytes,
      );
  }

  get bindings(): Bindings {
    return { palettePage: this.uniform.buffer, palette: this.records.buffer, drawLists: this.lists.buffer };
  }

  destroy(): void {
    for (const part of [this.uniform, this.records, this.lists, this.previous]) part?.destroy();
  }
}
