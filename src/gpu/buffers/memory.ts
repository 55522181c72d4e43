import { PhalanxError } from '../../common/errors.js';

/** GPUBufferUsage's values. Node's `webgpu` package does not make that a global. */
export const enum USAGE {
  mapRead = 0x1,
  copyFrom = 0x4,
  copyTo = 0x8,
  vertex = 0x20,
  uniform = 0x40,
  storage = 0x80,
  indirect = 0x100,
  queryResolve = 0x200,
}

/** A storage buffer that can be written, cleared, and copied when it grows. */
export const TABLE_USAGE = USAGE.storage | USAGE.copyFrom | USAGE.copyTo;

/** Makes and counts an engine's buffers. */
export class GpuMemory {
  /** In all live buffers. */
  bytes = 0;
  /** Running total of `write`. */
  bytesUploaded = 0;
  /** The largest storage buffer that a shader can see whole. */
  readonly deviceBindingBytes: number;
  /** For failures that no call can throw. WebGPU tells of a failed allocation only later. */
  onError: ((error: PhalanxError) => void) | undefined;
  /** The object that new buffers are made for, and the owners for which an allocation has failed. */
  owner: object | undefined;
  readonly failedOwners = new WeakSet<object>();
  private readonly live = new Set<GPUBuffer>();
  private readonly retired = new Set<GPUBuffer>();
  /** Those made since the last pose. No encoder of the user's can hold them. */
  readonly unposed = new Set<GPUBuffer>();

  constructor(readonly device: GPUDevice) {
    this.deviceBindingBytes = Math.min(
      device.limits.maxStorageBufferBindingSize,
      device.limits.maxBufferSize,
    );
  }

  create(label: string, size: number, usage: number): GPUBuffer {
    const maxSize = usage & USAGE.storage ? this.deviceBindingBytes : this.device.limits.maxBufferSize;
    if (size > maxSize) {
      throw new PhalanxError(
        'limit-exceeded',
        `The ${label} need ${size} bytes, and this device's buffers hold ${maxSize}.`,
      );
    }
    this.device.pushErrorScope('out-of-memory');
    const buffer = this.device.createBuffer({ label: `phalanx ${label}`, size, usage });
    const { owner } = this;
    this.device.popErrorScope().then(
      (cause) => {
        if (cause && owner) this.failedOwners.add(owner);
        if (cause) this.onError?.(outOfMemory(label, size, cause));
      },
      () => undefined,
    );
    this.live.add(buffer);
    this.unposed.add(buffer);
    this.bytes += size;
    return buffer;
  }

  createFilled(
    label: string,
    data: Uint32Array<ArrayBuffer> | Float32Array<ArrayBuffer>,
    usage: number,
  ): GPUBuffer {
    const buffer = this.create(label, data.byteLength, usage | USAGE.copyTo);
    this.write(buffer, 0, data);
    return buffer;
  }

  owns(buffer: GPUBuffer): boolean {
    return this.live.has(buffer);
  }

  /** `first` and `count` are in words. */
  write(
    buffer: GPUBuffer,
    byteOffset: number,
    data: Uint32Array<ArrayBuffer> | Float32Array<ArrayBuffer>,
    first = 0,
    count = data.length,
  ): void {
    this.device.queue.writeBuffer(buffer, byteOffset, data.buffer, data.byteOffset + first * 4, count * 4);
    this.bytesUploaded += count * 4;
  }

  /** For a buffer that commands not yet submitted may still use. It is destroyed when the next pose begins, or sooner. */
  retire(buffer: GPUBuffer | undefined): void {
    if (buffer) this.retired.add(buffer);
  }

  /** @param among Default: all. */
  destroyRetired(among: Iterable<GPUBuffer> = this.retired): void {
    for (const buffer of among) if (this.retired.delete(buffer)) this.destroy(buffer);
  }

  destroy(buffer: GPUBuffer): void {
    this.unposed.delete(buffer);
    if (!this.live.delete(buffer)) return;
    this.bytes -= buffer.size;
    buffer.destroy();
  }

  destroyAll(): void {
    for (const buffer of this.live) this.destroy(buffer);
  }
}

function outOfMemory(label: string, size: number, cause: GPUError): PhalanxError {
  return new PhalanxError(
    'out-of-memory',
    `The GPU has no room for ${Math.ceil(size / 2 ** 20)} MiB of ${label}. Lower maxVisible or despawn characters, then call engine.recover(engine.device).`,
    { cause },
  );
}
