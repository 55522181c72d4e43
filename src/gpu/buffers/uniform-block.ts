import { cached } from '../../common/cached.js';
import { structMembers } from '../../wgsl/structs.js';
import { BLOCK_ALIGNMENT, BlockPool, type Block } from './block-pool.js';
import { USAGE, type GpuMemory } from './memory.js';

const BLOCKS_PER_BUFFER = 64;

/** The CPU's copy of one buffer of the pool, and the range of its words that has changed. */
interface Staging {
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
    const block = this.blocks.take();
    const staging = cached(this.stagings, block.buffer, () => createStaging(block.buffer.size));
    return new UniformBlock(this.blocks, block, staging, this.fieldsOf(source, struct));
  }

  /** Like `create`, but the values stay on the CPU until they are copied to a uniform. */
  createValues(source: string, struct: string): UniformValues {
    return new UniformValues(0, createStaging(BLOCK_ALIGNMENT), this.fieldsOf(source, struct));
  }

  upload(): void {
    for (const [buffer, staging] of this.stagings) {
      const { words, changedFirst, changedEnd } = staging;
      if (changedEnd > 0)
        this.memory.write(buffer, changedFirst * 4, words, changedFirst, changedEnd - changedFirst);
      staging.changedFirst = Infinity;
      staging.changedEnd = 0;
    }
  }

  private fieldsOf(source: string, struct: string): Fields {
    return cached(this.fieldsByStruct, struct, () => {
      const members = structMembers(source, struct) ?? [];
      return new Map(members.map(({ name, type }, word) => [name, { word, isFloat: type === 'f32' }]));
    });
  }
}

function createStaging(bytes: number): Staging {
  const words = new Uint32Array(bytes / 4);
  return { words, floats: new Float32Array(words.buffer), changedFirst: Infinity, changedEnd: 0 };
}

/** The fields of one struct. */
export class UniformValues {
  /** @param first The struct's first word in `staging`. */
  constructor(
    private readonly first: number,
    private readonly staging: Staging,
    private readonly fields: Fields,
  ) {
    staging.words.fill(0, first, first + fields.size);
    this.markChanged();
  }

  set(values: Readonly<Record<string, number>>): this {
    const { first, staging, fields } = this;
    for (const name in values) {
      const field = fields.get(name);
      if (!field) throw new Error(`A uniform has no field "${name}".`);
      const at = first + field.word;
      const old = staging.words[at];
      if (field.isFloat) staging.floats[at] = values[name];
      else staging.words[at] = values[name];
      if (staging.words[at] !== old) this.markChanged();
    }
    return this;
  }

  /** Sets every field from other values of the same struct. */
  copy({ first, staging, fields }: UniformValues): this {
    for (let word = 0; word < fields.size; word++)
      this.staging.words[this.first + word] = staging.words[first + word];
    return this.markChanged();
  }

  private markChanged(): this {
    const { first, staging, fields } = this;
    staging.changedFirst = Math.min(staging.changedFirst, first);
    staging.changedEnd = Math.max(staging.changedEnd, first + fields.size);
    return this;
  }
}

/** One uniform struct that kernels can bind. */
export class UniformBlock extends UniformValues implements Block {
  readonly buffer: GPUBuffer;
  readonly offset: number;
  readonly size: number;

  constructor(
    private readonly pool: BlockPool,
    private readonly block: Block,
    staging: Staging,
    fields: Fields,
  ) {
    super(block.offset / 4, staging, fields);
    this.buffer = block.buffer;
    this.offset = block.offset;
    this.size = block.size;
  }

  destroy(): void {
    this.pool.retire(this.block);
  }
}
