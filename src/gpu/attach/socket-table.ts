import { createPageUniform, PagedBuffer, rowsPerPage } from '../buffers/paged-buffer.js';
import type { UniformBlock } from '../buffers/uniform-block.js';
import type { GpuContext } from '../context.js';
import type { CrowdGpu } from '../crowd-gpu.js';
import type { Bindings } from '../passes/bindings.js';
import { AttachmentKernels } from './attachment-kernels.js';
import { SOCKET_BYTES } from './layout.js';
import { compileSocketKernels, socketSources, type SocketKernels, type SocketSources } from './shaders.js';

/** Gives a context its `sockets`, unless it has them. */
export async function addSocketTable(context: GpuContext): Promise<void> {
  if (context.sockets) return;
  const kernels = await compileSocketKernels(context);
  // `recover` builds all crowds at once.
  context.sockets ??= new SocketTable(context, kernels);
}

/** The sockets of all of an engine's attachments. Parents write them in each pose, and then children read them. */
export class SocketTable {
  /** Per page in use: `sockets` and `socketPage`. */
  pages: readonly Bindings[] = [];
  readonly sources: SocketSources = socketSources();
  private readonly buffer: PagedBuffer;
  private readonly pageUniforms: UniformBlock[] = [];

  constructor(
    private readonly context: GpuContext,
    readonly kernels: SocketKernels,
  ) {
    this.buffer = new PagedBuffer(context.memory, 'sockets', rowsPerPage(context.pageBytes, SOCKET_BYTES));
  }

  get isOutOfMemory(): boolean {
    return this.context.memory.failedOwners.has(this);
  }

  addCrowd(gpu: CrowdGpu): AttachmentKernels {
    return new AttachmentKernels(gpu, this);
  }

  /** Makes room for `count` sockets. 0 frees the memory. */
  resize(count: number): void {
    const { buffer, pageUniforms } = this;
    const { memory, uniforms } = this.context;
    memory.owner = this;
    if (count > 0) buffer.reserve(count, SOCKET_BYTES);
    else if (this.pages.length > 0) buffer.release();
    const length = Math.ceil(count / buffer.pageRows);
    if (length !== this.pages.length) {
      this.pages = Array.from({ length }, (_, index) => ({
        sockets: buffer.page(index),
        socketPage: (pageUniforms[index] ??= createPageUniform(
          uniforms,
          index * buffer.pageRows,
          buffer.pageRows,
        )),
      }));
    }
    memory.owner = undefined;
  }
}
