import { cached } from '../../common/cached.js';
import { structMembers } from '../../wgsl/structs.js';
import { BLOCK_ALIGNMENT, BlockPool, type Block } from './block-pool.js';
import { USAGE, type GpuMemory } from './memory.js';

const BLOCKS_PER_BUFFER = 64;

/** The CPU's copy of one buffer of the pool, and the range of its words that has changed. */
interface Staging {
  readonly buffer: GPUBuffer;
  readonly words: Uint32Array<ArrayBuffer>;
  readonly floats: Float32Array;
  changedFirst: number;
  changedEnd: number;
}

type Fields = ReadonlyMap<string, { readonly word: number; readonly isFloat: boolean }>;

/** An engine's small uniforms. Changes are uploaded together, before the next submission. */
export class Uniforms {
  readonly blocks: BlockPool;
  private readonly stagings = new Map<GPUBuffer, Staging>();
  private readonly fieldsByStruct = new Map<string, Fields>();

  constructor(private readonly memory: GpuMemory) {
    const usage = USAGE.uniform | USAGE.copyTo;
    this.blocks = new BlockPool(memory, 'uniforms', usage, BLOCK_ALIGNMENT, BLOCKS_PER_BUFFER);
  }

  /** Makes a uniform, all zeros, for a WGSL struct of up to 64 u32 and f32 fields. The struct's text gives the layout. */
  create(source: string, struct: string): UniformBlock {
    const fields = cached(this.fieldsByStruct, struct, () => {
      const members = structMembers(source, struct) ?? [];
      return new Map(members.map(({ name, type }, word) => [name, { word, isFloat: type === 'f32' }]));
    });
    const block = this.blocks.take();
    const { buffer } = block;
    const staging = cached(this.stagings, buffer, () => {
      const words = new Uint32Array(buffer.size / 4);
      return { buffer, words, floats: new Float32Array(words.buffer), changedFirst: Infinity, changedEnd: 0 };
    });
    return new UniformBlock(this.blocks, block, staging, fields);
  }

  upload(): void {
    for (const staging of this.stagings.values()) {
      const { buffer, words, changedFirst, changedEnd } = staging;
      if (changedEnd > 0)
        this.memory.write(buffer, changedFirst * 4, words, changedFirst, changedEnd - changedFirst);
      staging.changedFirst = Infinity;
      staging.changedEnd = 0;
    }
  }
}

/** One uniform struct. Made by `Uniforms.create`. */
export class UniformBlock implements Block {
  readonly buffer: GPUBuffer;
  readonly offset: number;
  readonly size: number;

  constructor(
    private readonly pool: BlockPool,
    private readonly block: Block,
    private readonly staging: Staging,
    private readonly fields: Fields,
  ) {
    this.buffer = block.buffer;
    this.offset = block.offset;
    this.size = block.size;
    staging.words.fill(0, this.offset / 4, (this.offset + this.size) / 4);
    this.set({});
  }

  set(values: Readonly<Record<string, number>>): this {
    const { staging, fields } = this;
    const first = this.offset / 4;
    for (const name in values) {
      const field = fields.get(name);
      if (!field) throw new Error(`A uniform has no field "${name}".`);
      if (field.isFloat) staging.floats[first + field.word] = values[name];
      else staging.words[first + field.word] = values[name];
    }
    staging.changedFirst = Math.min(staging.changedFirst, first);
    staging.changedEnd = Math.max(staging.changedEnd, first + fields.size);
    return this;
  }

  /** Sets every field from another uniform of the same struct. */
  copy({ staging, offset, size }: UniformBlock): this {
    this.staging.words.set(staging.words.subarray(offset / 4, (offset + size) / 4), this.offset / 4);
    return this.set({});
  }

  destroy(): void {
    this.pool.retire(this.block);
  }
}
