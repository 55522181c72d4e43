import { TABLE_USAGE, type GpuMemory } from './memory.js';

/** Enough to bind as an array of any of our structs. */
const MIN_BYTES = 128;

/** A storage buffer that is replaced by a larger one when asked to hold more. */
export class GrowingBuffer {
  buffer: GPUBuffer;
  private hasContent = false;

  /** @param keepsContent Whether the content moves to the new buffer. New bytes are zero. */
  constructor(
    readonly memory: GpuMemory,
    readonly label: string,
    private readonly keepsContent = false,
  ) {
    this.buffer = memory.create(label, MIN_BYTES, TABLE_USAGE);
  }

  reserve(bytes: number): void {
    const old = this.buffer;
    if (bytes > old.size) {
      this.replace(Math.ceil(bytes / 16) * 16);
      if (this.keepsContent && this.hasContent) this.copyFrom(old);
    }
    this.hasContent ||= bytes > 0;
  }

  /** Frees the memory. What remains is a small buffer of zeros, which can still be bound. */
  release(): void {
    if (this.hasContent) this.replace(MIN_BYTES);
    this.hasContent = false;
  }

  destroy(): void {
    this.memory.retire(this.buffer);
  }

  private replace(bytes: number): void {
    const old = this.buffer;
    this.buffer = this.memory.create(this.label, bytes, TABLE_USAGE);
    this.memory.retire(old);
  }

  private copyFrom(old: GPUBuffer): void {
    const { device } = this.memory;
    const encoder = device.createCommandEncoder();
    encoder.copyBufferToBuffer(old, 0, this.buffer, 0, old.size);
    device.queue.submit([encoder.finish()]);
  }
}

/** A capacity of at least `wanted`. It grows by a quarter or more, so that growing costs constant time per row. */
export function grownCapacity(capacity: number, wanted: number, max = Infinity): number {
  return wanted <= capacity ? capacity : Math.min(Math.max(wanted, Math.ceil(capacity * 1.25)), max);
}

/** `grownCapacity` for a table with a row per character. A large one grows by less: by 3% at a million rows. */
export function grownRowCapacity(capacity: number, wanted: number, max = Infinity): number {
  return grownCapacity(
    capacity,
    wanted,
    Math.min(Math.max(wanted, capacity + 2 ** 14 + (capacity >> 6)), max),
  );
}
