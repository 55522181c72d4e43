import { cached } from '../../common/cached.js';
import type { ModifierBuffers } from '../../modifiers/stack/define-modifier.js';
import type { Bindings } from '../passes/bindings.js';
import { USAGE, type GpuMemory } from './memory.js';

/** The buffers that a modifier or a ground supplies for its own shader. Typed arrays are uploaded once each. */
export class OwnBuffers {
  private readonly arrays = new Map<string, { array: object; buffer: GPUBuffer }>();
  /** By binding name. They are refilled before each dispatch. */
  private readonly holders: Record<string, { buffer: GPUBuffer | undefined }> = Object.create(null);
  private bindingsByShared = new WeakMap<Bindings, Bindings>();

  constructor(private readonly memory: GpuMemory) {}

  /** Returns whether any of the buffers is one that Phalanx did not make. */
  fill(given: ModifierBuffers): boolean {
    const { holders } = this;
    let hasUserBuffer = false;
    for (const name in holders) holders[name].buffer = undefined;
    for (const [name, value] of Object.entries(given)) {
      const buffer = ArrayBuffer.isView(value) ? this.uploadArray(name, value) : value;
      hasUserBuffer ||= !this.memory.owns(buffer);
      if (!holders[name]) this.bindingsByShared = new WeakMap();
      (holders[name] ??= { buffer }).buffer = buffer;
    }
    return hasUserBuffer;
  }

  /** All that a kernel binds. `join` is called once for each `shared`, and again when `fill` meets a new name. */
  bindingsFor(shared: Bindings, join: (own: Bindings) => Bindings): Bindings {
    return cached(this.bindingsByShared, shared, () => join(this.holders));
  }

  destroy(): void {
    for (const { buffer } of this.arrays.values()) this.memory.retire(buffer);
  }

  private uploadArray(name: string, array: Float32Array<ArrayBuffer> | Uint32Array<ArrayBuffer>): GPUBuffer {
    const { memory } = this;
    const known = this.arrays.get(name);
    if (known?.array === array) return known.buffer;
    memory.retire(known?.buffer);
    const usage = USAGE.storage | USAGE.uniform | USAGE.copyTo;
    const buffer = memory.create(name, Math.max(Math.ceil(array.length / 4), 1) * 16, usage);
    memory.write(buffer, 0, array);
    this.arrays.set(name, { array, buffer });
    return buffer;
  }
}
