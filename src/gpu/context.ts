import scatterRows from '../../shaders/scatter-rows.wgsl?raw';
import { ClipStore } from './clips/clip-store.js';
import { Kernel } from './kernel.js';
import { GpuMemory } from './memory.js';
import { RowScatter } from './row-scatter.js';
import { ViewBuffer } from './views.js';

/** What all of an engine's crowds share on one device. */
export class GpuContext {
  readonly memory: GpuMemory;
  readonly clips: ClipStore;
  readonly views: ViewBuffer;
  readonly scatter: RowScatter;
  /** The most bytes in one page of a paged buffer. */
  readonly pageBytes: number;
  private readonly kernels = new Map<string, Promise<Kernel>>();

  private constructor(
    readonly device: GPUDevice,
    scatterKernel: Kernel,
    pageBytes: number,
  ) {
    this.memory = new GpuMemory(device);
    this.clips = new ClipStore(this.memory);
    this.views = new ViewBuffer(this.memory);
    this.scatter = new RowScatter(this.memory, scatterKernel);
    this.pageBytes = Math.min(pageBytes, this.memory.deviceBindingBytes);
  }

  static async create(device: GPUDevice, pageBytes = 2 ** 30): Promise<GpuContext> {
    return new GpuContext(device, await Kernel.compile(device, 'uploads', scatterRows), pageBytes);
  }

  /** Compiles each source once, whichever crowd asks. */
  kernel(label: string, source: string): Promise<Kernel> {
    let kernel = this.kernels.get(source);
    if (!kernel) {
      kernel = Kernel.compile(this.device, label, source);
      this.kernels.set(source, kernel);
      kernel.catch(() => this.kernels.delete(source));
    }
    return kernel;
  }
}
