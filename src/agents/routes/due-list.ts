import { GrowingBuffer, grownCapacity } from '../../gpu/buffers/growing-buffer.js';
import { USAGE } from '../../gpu/buffers/memory.js';
import type { GpuContext } from '../../gpu/context.js';
import type { Bindings } from '../../gpu/passes/bindings.js';

/** The list's two counts take as much as an entry. */
const ENTRY_BYTES = 8;
const INDIRECT_USAGE = 0x100;

/** The buffers of shaders/agents/routes/due-list.wgsl. One page of one crowd uses them at a time. */
export class DueList {
  readonly bindings: Bindings;
  /** The size of an indirect dispatch with an invocation for each entry. */
  readonly workgroups: GPUBuffer;
  private readonly list: GrowingBuffer;

  constructor(private readonly context: GpuContext) {
    this.list = new GrowingBuffer(context.memory, 'due agents');
    this.workgroups = context.memory.create('due workgroups', 16, USAGE.storage | INDIRECT_USAGE);
    this.bindings = { dueList: this.list, dueWorkgroups: { buffer: this.workgroups } };
  }

  reserve(rows: number): void {
    this.list.reserve(grownCapacity(this.list.buffer.size, (rows + 1) * ENTRY_BYTES));
  }

  destroy(): void {
    this.list.destroy();
    this.context.memory.retire(this.workgroups);
  }
}
