import type { GpuMemory } from '../buffers/memory.js';
import { createPageUniform, PagedBuffer, rowsPerPage } from '../buffers/paged-buffer.js';
import type { UniformBlock, Uniforms } from '../buffers/uniform-block.js';
import type { Bindings } from '../passes/bindings.js';
import { SOCKET_BYTES } from './layout.js';

/** The sockets of all of an engine's attachments. Parents write them in each pose, and then children read them. */
export class SocketTable {
  /** Per page in use: `sockets` and `socketPage`. */
  pages: readonly Bindings[] = [];
  private readonly buffer: PagedBuffer;
  private readonly pageUniforms: UniformBlock[] = [];

  constructor(
    private readonly memory: GpuMemory,
    private readonly uniforms: Uniforms,
    pageBytes: number,
  ) {
    this.buffer = new PagedBuffer(memory, 'sockets', rowsPerPage(pageBytes, SOCKET_BYTES));
  }

  get isOutOfMemory(): boolean {
    return this.memory.failedOwners.has(this);
  }

  /** Makes room for `count` sockets. 0 frees the memory. */
  resize(count: number): void {
    const { memory, buffer, uniforms, pageUniforms } = this;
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
