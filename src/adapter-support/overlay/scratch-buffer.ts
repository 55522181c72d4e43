import { BUFFER } from '../gpu-flags.js';

/** A storage buffer whose content is written anew for each pose, so that growing it copies nothing. */
export class ScratchBuffer {
  private buffer: GPUBuffer | undefined = undefined;

  constructor(
    private readonly device: GPUDevice,
    private readonly label: string,
  ) {}

  /** Returns the buffer, which is replaced if it is too small. It is never larger than one binding. */
  reserve(bytes: number): GPUBuffer {
    const { device, label } = this;
    const maxBytes = Math.min(device.limits.maxStorageBufferBindingSize, device.limits.maxBufferSize);
    if (this.buffer && this.buffer.size >= Math.min(bytes, maxBytes)) return this.buffer;
    this.destroy();
    const size = Math.min(2 ** Math.ceil(Math.log2(Math.max(bytes, 16))), maxBytes);
    const usage = BUFFER.storage | BUFFER.copyTo | BUFFER.copyFrom;
    return (this.buffer = device.createBuffer({ label, size, usage }));
  }

  /** Returns a binding of exactly the data. */
  write(data: ArrayBuffer): GPUBufferBinding {
    const buffer = this.reserve(data.byteLength);
    this.device.queue.writeBuffer(buffer, 0, data);
    return { buffer, size: data.byteLength };
  }

  destroy(): void {
    const { buffer } = this;
    this.buffer = undefined;
    // A renderer may have recorded draws with the buffer, which it submits at the end of this task.
    if (buffer) queueMicrotask(() => buffer.destroy());
  }
}
