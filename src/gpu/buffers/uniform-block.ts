import { USAGE, type GpuMemory } from './memory.js';

/** A uniform buffer for a WGSL struct of u32 and f32 fields. The struct's own text gives the layout. */
export class UniformBlock {
  readonly buffer: GPUBuffer;
  private readonly fields = new Map<string, { word: number; view: Uint32Array | Float32Array }>();
  private readonly words: Uint32Array<ArrayBuffer>;

  constructor(
    private readonly memory: GpuMemory,
    source: string,
    struct: string,
  ) {
    const body = source
      .replace(/\/\/.*/g, '')
      .split(new RegExp(`struct ${struct} ?{`))[1]
      .split('}')[0];
    const fields = [...body.matchAll(/(\w+): ?([uf])32\b/g)];
    this.words = new Uint32Array(Math.ceil(fields.length / 4) * 4);
    const floats = new Float32Array(this.words.buffer);
    fields.forEach(([, name, type], word) =>
      this.fields.set(name, { word, view: type === 'f' ? floats : this.words }),
    );
    this.buffer = memory.create(struct, this.words.byteLength, USAGE.uniform | USAGE.copyTo);
  }

  /** Sets fields on the CPU. */
  set(values: Readonly<Record<string, number>>): this {
    for (const name in values) {
      const field = this.fields.get(name);
      if (!field) throw new Error(`${this.buffer.label} has no field "${name}".`);
      field.view[field.word] = values[name];
    }
    return this;
  }

  copy(other: UniformBlock): this {
    this.words.set(other.words);
    return this;
  }

  upload(): this {
    this.memory.write(this.buffer, 0, this.words);
    return this;
  }

  destroy(): void {
    this.memory.retire(this.buffer);
  }
}
