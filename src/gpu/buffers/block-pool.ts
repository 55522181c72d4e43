import type { GpuMemory } from './memory.js';

/** The offset of a binding must be a multiple of this. */
export const BLOCK_ALIGNMENT = 256;

/** A range of a buffer that several crowds share. */
export interface Block {
  readonly buffer: GPUBuffer;
  /** In bytes. */
  readonly offset: number;
  readonly size: number;
}

/**
 * Hands out small blocks of a few large buffers. Each write or clear costs about as much as a dispatch, so what every
 * crowd needs written or cleared in every frame is pooled, and done for many crowds at once.
 */
export class BlockPool {
  private readonly free: Block[] = [];
  private readonly taken = new Set<Block>();
  private readonly retired: Block[] = [];

  constructor(
    private readonly memory: GpuMemory,
    private readonly label: string,
    private readonly usage: number,
    private readonly blockBytes: number,
    private readonly blocksPerBuffer: number,
  ) {}

  /** The block's content is whatever its last user left. */
  take(): Block {
    if (this.free.length === 0) {
      const stride = Math.ceil(this.blockBytes / BLOCK_ALIGNMENT) * BLOCK_ALIGNMENT;
      const buffer = this.memory.create(this.label, stride * this.blocksPerBuffer, this.usage);
      for (let index = this.blocksPerBuffer - 1; index >= 0; index--)
        this.free.push({ buffer, offset: index * stride, size: this.blockBytes });
    }
    // A new object, so that retiring an earlier use of the same range cannot free this one.
    const block = { ...(this.free.pop() as Block) };
    this.taken.add(block);
    return block;
  }

  /** Commands that are not submitted yet may still use the block, so it is reused only after `reuseRetired`. */
  retire(block: Block): void {
    if (this.taken.delete(block)) this.retired.push(block);
  }

  reuseRetired(): void {
    this.free.push(...this.retired.splice(0));
  }
}
