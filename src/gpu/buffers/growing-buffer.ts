import { TABLE_USAGE, type GpuMemory } from './memory.js';

/** Enough to bind as an array of any of our structs. */
const MIN_BYTES = 64;

/** A storage buffer that is replaced by a larger one when asked to hold more. */
export class GrowingBuffer {
  buffer: GPUBuffer;

  /** @param keepsContent Whether the content moves to the new buffer. New bytes are zero. */
  constructor(
    private readonly memory: GpuMemory,
    private readonly label: string,
    private readonly keepsContent = false,
  ) {
    this.buffer = memory.create(label, MIN_BYTES, TABLE_USAGE);
  }

  reserve(bytes: number): void {
    const old = this.buffer;
    if (bytes <= old.size) return;
    this.buffer = this.memory.create(this.label, Math.ceil(bytes / 16) * 16, TABLE_USAGE);
    if (this.keepsContent) {
      const { device } = this.memory;
      const encoder = device.createCommandEncoder();
      encoder.copyBufferToBuffer(old, 0, this.buffer, 0, old.size);
      device.queue.submit([encoder.finish()]);
    }
    this.memory.retire(old);
  }

  destroy(): void {
    this.memory.retire(this.buffer);
  }
}

/** A capacity of at least `wanted`. It grows by a quarter or more, so that growing costs constant time per row. */
export function grownCapacity(capacity: number, wanted: number, most: number): number {
  return wanted <= capacity ? capacity : Math.min(Math.max(wanted, Math.ceil(capacity * 1.25)), most);
}
