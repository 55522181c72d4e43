import scatterRows from '../../shaders/scatter-rows.wgsl?raw';
import type { SocketTable } from './attach/socket-table.js';
import type { BlockPool } from './buffers/block-pool.js';
import { GpuMemory } from './buffers/memory.js';
import { RowScatter } from './buffers/row-scatter.js';
import { Uniforms } from './buffers/uniform-block.js';
import { ClipStores } from './clips/clip-store.js';
import { Kernel } from './passes/kernel.js';
import { createCounterPool } from './pose/cull-counters.js';
import { Channel } from './readback/channel.js';
import { ViewBuffer } from './views.js';

/** What all of an engine's crowds share on one device. */
export class GpuContext {
  readonly memory: GpuMemory;
  readonly uniforms: Uniforms;
  readonly cullCounters: BlockPool;
  readonly channel: Channel;
  readonly clips: ClipStores;
  readonly views: ViewBuffer;
  /** Undefined until the engine's second crowd. */
  sockets: SocketTable | undefined;
  readonly scatter: RowScatter;
  /** The size limit of one page of a paged buffer. */
  readonly pageBytes: number;

  private constructor(
    readonly device: GPUDevice,
    scatterKernel: Kernel,
    pageBytes: number,
  ) {
    this.memory = new GpuMemory(device);
    this.pageBytes = Math.min(pageBytes, this.memory.deviceBindingBytes);
    this.uniforms = new Uniforms(this.memory);
    this.cullCounters = createCounterPool(this.memory);
    this.channel = new Channel(this.memory);
    this.clips = new ClipStores(this.memory);
    this.views = new ViewBuffer(this.memory);
    this.scatter = new RowScatter(this.memory, scatterKernel);
  }

  static async create(device: GPUDevice, pageBytes = 2 ** 30): Promise<GpuContext> {
    return new GpuContext(device, await sharedKernel(device, 'uploads', scatterRows).compile(), pageBytes);
  }

  /** Call when a pose begins. Any encoder of the pose before has been submitted by then. */
  freeRetired(): void {
    this.memory.destroyRetired();
    this.uniforms.blocks.reuseRetired();
    this.cullCounters.reuseRetired();
  }

  kernel(label: string, source: string): Promise<Kernel> {
    return this.kernelOnDemand(label, source).compile();
  }

  /** For a kernel that many crowds never run. */
  kernelOnDemand(label: string, source: string): Kernel {
    return sharedKernel(this.device, label, source);
  }
}

const kernelsByDevice = new WeakMap<GPUDevice, Map<string, Kernel>>();

/** Compiles each source once for a device, whichever engine or crowd asks. */
function sharedKernel(device: GPUDevice, label: string, source: string): Kernel {
  const kernels = kernelsByDevice.get(device) ?? new Map<string, Kernel>();
  kernelsByDevice.set(device, kernels);
  const kernel = kernels.get(source) ?? new Kernel(device, label, source);
  kernels.set(source, kernel);
  return kernel;
}
