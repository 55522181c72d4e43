import { USAGE, type GpuMemory } from '../gpu/buffers/memory.js';
import type { Commands } from '../gpu/passes/commands.js';

/** GPUMapMode.READ. */
const MAP_READ = 0x1;
/** Only a stall puts more than this on their way at once. */
const MAX_KEPT = 3;

/** A copy of a GPU buffer, in mapped memory. */
export interface Mapped {
  /** Losing the device empties it. */
  readonly words: Uint32Array;
  /** Call when `words` has been read. */
  unmap(): void;
}

/** Reads a buffer back in every frame. Unlike the engine's `Channel`, it reuses its buffers, and does not copy what they hold. */
export class Readbacks {
  /** Those that are not on their way. */
  private readonly free: GPUBuffer[] = [];
  /** Of the buffers that are worth keeping. */
  private size = 0;

  constructor(private readonly memory: GpuMemory) {}

  /** Records a copy of a buffer's first bytes. The promise is rejected if the device is lost. */
  async read(commands: Commands, source: GPUBuffer, bytes = source.size): Promise<Mapped> {
    if (source.size !== this.size) this.release();
    this.size = source.size;
    const buffer = this.free.pop() ?? this.memory.create('readback', this.size, USAGE.mapRead | USAGE.copyTo);
    commands.encoder.copyBufferToBuffer(source, 0, buffer, 0, bytes);
    await new Promise((resolve) =>
      commands.afterSubmit.push(() => resolve(buffer.mapAsync(MAP_READ, 0, bytes))),
    );
    return { words: new Uint32Array(buffer.getMappedRange(0, bytes)), unmap: () => this.reuse(buffer) };
  }

  /** Frees the buffers. Those that are on their way are freed when they have been read. */
  release(): void {
    this.size = 0;
    for (const buffer of this.free.splice(0)) this.memory.destroy(buffer);
  }

  private reuse(buffer: GPUBuffer): void {
    buffer.unmap();
    if (buffer.size === this.size && this.free.length < MAX_KEPT) this.free.push(buffer);
    else this.memory.destroy(buffer);
  }
}
