import { cached } from '../../common/cached.js';
import { structMembers } from '../../wgsl/structs.js';
import { USAGE, type GpuMemory } from './memory.js';

type Fields = ReadonlyMap<string, { readonly word: number; readonly isFloat: boolean }>;

/** By the struct's name. Blocks share these, so that a frame of many crowds finds them in the processor's cache. */
const fieldsByStruct = new Map<string, Fields>();

function parseFields(source: string, struct: string): Fields {
  const members = structMembers(source, struct) ?? [];
  return new Map(members.map(({ name, type }, word) => [name, { word, isFloat: type === 'f32' }]));
}

/** A uniform buffer for a WGSL struct of u32 and f32 fields. The struct's own text gives the layout. */
export class UniformBlock {
  readonly buffer: GPUBuffer;
  private readonly fields: Fields;
  private readonly words: Uint32Array<ArrayBuffer>;
  private readonly floats: Float32Array;
  private hasChanged = true;

  constructor(
    private readonly memory: GpuMemory,
    source: string,
    struct: string,
  ) {
    this.fields = cached(fieldsByStruct, struct, () => parseFields(source, struct));
    this.words = new Uint32Array(Math.ceil(this.fields.size / 4) * 4);
    this.floats = new Float32Array(this.words.buffer);
    this.buffer = memory.create(struct, this.words.byteLength, USAGE.uniform | USAGE.copyTo);
  }

  /** Sets fields on the CPU. */
  set(values: Readonly<Record<string, number>>): this {
    for (const name in values) {
      const field = this.fields.get(name);
      if (!field) throw new Error(`${this.buffer.label} has no field "${name}".`);
      if (field.isFloat) this.floats[field.word] = values[name];
      else this.words[field.word] = values[name];
    }
    this.hasChanged = true;
    return this;
  }

  copy(other: UniformBlock): this {
    this.words.set(other.words);
    this.hasChanged = true;
    return this;
  }

  upload(): this {
    if (this.hasChanged) this.memory.write(this.buffer, 0, this.words);
    this.hasChanged = false;
    return this;
  }

  destroy(): void {
    this.memory.retire(this.buffer);
  }
}
