import { BlockPool, type Block } from '../buffers/block-pool.js';
import { grownCapacity } from '../buffers/growing-buffer.js';
import { TABLE_USAGE, USAGE, type GpuMemory } from '../buffers/memory.js';
import type { Binding } from '../passes/bindings.js';

export const BUCKET_COUNT = 1024;
/** Of the shaders' `CullCounters`, up to its marks. */
export const CULL_COUNTER_WORDS = 6 + BUCKET_COUNT;
const POOLED_BYTES = 8192;
const COUNTERS_PER_BUFFER = 16;
const LABEL = 'cull counters';
const COUNTER_USAGE = TABLE_USAGE | USAGE.uniform;

export function createCounterPool(memory: GpuMemory): BlockPool {
  return new BlockPool(memory, LABEL, COUNTER_USAGE, POOLED_BYTES, COUNTERS_PER_BUFFER);
}

/** What one crowd's culling counts into. Small crowds share buffers, so that one clear serves many of them. */
export class CullCounters implements Block {
  buffer: GPUBuffer;
  offset: number;
  size: number;
  /** The first word, to bind as `visibleCount`. */
  readonly head: Binding;
  private readonly pooled: Block;

  constructor(
    private readonly memory: GpuMemory,
    private readonly pool: BlockPool,
  ) {
    this.pooled = pool.take();
    ({ buffer: this.buffer, offset: this.offset, size: this.size } = this.pooled);
    this.head = { ...this.pooled };
  }

  reserve(markWords: number): void {
    const bytes = (CULL_COUNTER_WORDS + markWords) * 4;
    if (bytes <= this.size) return;
    const size = Math.ceil(grownCapacity(this.size, bytes) / 4) * 4;
    this.moveTo({ buffer: this.memory.create(LABEL, size, COUNTER_USAGE), offset: 0, size });
  }

  release(): void {
    this.moveTo(this.pooled);
  }

  destroy(): void {
    this.release();
    this.pool.retire(this.pooled);
  }

  private moveTo(block: Block): void {
    if (this.buffer !== this.pooled.buffer) this.memory.retire(this.buffer);
    Object.assign(this, block);
    Object.assign(this.head, block, { size: POOLED_BYTES });
  }
}
