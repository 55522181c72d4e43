import { BUFFER } from '../adapter-support/gpu-flags.js';

/** Makes buffers and textures, and destroys them together. */
export class Resources {
  private readonly owned: { destroy(): void }[] = [];

  constructor(readonly device: GPUDevice) {}

  /** @param content Its size in bytes, or what it is to hold. */
  buffer(label: string, content: number | ArrayBufferView<ArrayBuffer>, usage: number): GPUBuffer {
    const size = typeof content === 'number' ? content : content.byteLength;
    const buffer = this.device.createBuffer({
      label: `phalanx ${label}`,
      size,
      usage: usage | BUFFER.copyTo,
    });
    if (typeof content !== 'number') this.device.queue.writeBuffer(buffer, 0, content);
    return this.own(buffer);
  }

  texture(label: string, descriptor: GPUTextureDescriptor): GPUTexture {
    return this.own(this.device.createTexture({ label: `phalanx ${label}`, ...descriptor }));
  }

  own<T extends { destroy(): void }>(resource: T): T {
    this.owned.push(resource);
    return resource;
  }

  /** Bindings are numbered in order. */
  bindGroup(layout: GPUBindGroupLayout, resources: readonly GPUBindingResource[]): GPUBindGroup {
    return this.device.createBindGroup({
      layout,
      entries: resources.map((resource, binding) => ({ binding, resource })),
    });
  }

  /** Destroys all that was made so far. More can be made afterwards. */
  destroy(): void {
    for (const resource of this.owned.splice(0)) resource.destroy();
  }
}
