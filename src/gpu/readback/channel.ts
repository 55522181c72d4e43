import { PhalanxError } from '../../common/errors.js';
import { USAGE, type GpuMemory } from '../buffers/memory.js';
import type { Commands } from '../passes/commands.js';

/** GPUMapMode.READ. */
const MAP_READ = 0x1;

/** The one way from the GPU back to the CPU. No frame waits for it: only `sync` does. */
export class Channel {
  private readonly pending = new Set<Promise<unknown>>();

  constructor(private readonly memory: GpuMemory) {}

  /** Records a copy of `size` bytes of a buffer. They arrive some time after `commands` is submitted. */
  read(commands: Commands, buffer: GPUBuffer, size: number, offset = 0): Promise<ArrayBuffer> {
    const staging = this.memory.create('readback', size, USAGE.mapRead | USAGE.copyTo);
    commands.encoder.copyBufferToBuffer(buffer, offset, staging, 0, size);
    const bytes = new Promise<ArrayBuffer>((resolve) =>
      commands.afterSubmit.push(() => resolve(this.map(staging))),
    );
    const forget = (): void => void this.pending.delete(bytes);
    this.pending.add(bytes);
    bytes.then(forget, forget);
    return bytes;
  }

  /** Waits until the GPU has done all work submitted so far, and every read so far has arrived or failed. */
  async sync(): Promise<void> {
    await Promise.allSettled([this.memory.device.queue.onSubmittedWorkDone(), ...this.pending]);
  }

  private async map(staging: GPUBuffer): Promise<ArrayBuffer> {
    try {
      await staging.mapAsync(MAP_READ);
      return staging.getMappedRange().slice(0);
    } catch (cause) {
      throw new PhalanxError(
        'gpu-failed',
        'A readback was cut short: the engine was destroyed or its device lost.',
        { cause },
      );
    } finally {
      this.memory.destroy(staging);
    }
  }
}
