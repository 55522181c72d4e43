import type { ModifierBuffers } from '../../modifiers/stack/define-modifier.js';
import { DATA } from '../../modifiers/stack/stack-data.js';
import type { StackEntry } from '../../modifiers/stack/stack.js';
import { GrowingBuffer } from '../buffers/growing-buffer.js';
import type { Bindings, Kernel } from '../passes/kernel.js';
import { USAGE } from '../buffers/memory.js';
import { MirroredTable } from '../buffers/uploaded-table.js';
import { PagedRows } from '../buffers/paged-buffer.js';
import type { PassRecorder } from '../pass-recorder.js';
import type { Job, StageHost } from './gpu-stack.js';
import { createDataBuffer } from './stack-shaders.js';

const NO_BUFFERS: readonly ModifierBuffers[] = [{}];

/** One modifier's kernel, with the buffers that are its alone. */
export class ModifierPass {
  private readonly data: GPUBuffer;
  private readonly inputs: MirroredTable;
  private readonly state: PagedRows;
  private readonly noTargets: GrowingBuffer;
  /** The modifier's own typed arrays, by binding name. */
  private readonly arrays = new Map<string, { array: object; buffer: GPUBuffer }>();
  private version = -1;

  constructor(
    private readonly host: StageHost,
    private readonly entry: StackEntry,
    private readonly kernel: Kernel,
  ) {
    const { context, pageRows } = host;
    this.data = createDataBuffer(context.memory, entry.data);
    this.inputs = new MirroredTable(context, 'modifier inputs', entry.rows.table, pageRows);
    this.state = new PagedRows(context.memory, 'modifier state', pageRows);
    this.noTargets = new GrowingBuffer(context.memory, 'no targets');
  }

  upload(slotCount: number): void {
    const { entry } = this;
    const { device, memory } = this.host.context;
    const { program, rows, data, targetBuffer } = entry;
    rows.expire();
    if (rows.table.stride > 0) this.inputs.upload(slotCount);
    if (program.stateStride > 0) this.state.reserve(slotCount, program.stateStride * 16);
    // A buffer dies with its device.
    if (targetBuffer && (targetBuffer.device ??= device) !== device)
      entry.setTargetBuffer(undefined, () => undefined);

    const inputStride = rows.table.stride / 4;
    if (this.version === entry.version && data[DATA.strides * 4] === inputStride) return;
    this.version = entry.version;
    data[DATA.strides * 4] = inputStride;
    memory.write(this.data, 0, data, 0, program.inputsAt * 4);
  }

  /** @param shared The job's buffers and the stack's. */
  encode(passes: PassRecorder, job: Job, shared: Bindings): void {
    const { program, targetBuffer } = this.entry;
    const bindings = {
      ...shared,
      stackData: this.data,
      stackInputs: this.inputs.buffer(job.characterPage),
      stackState: this.state.buffer(job.characterPage),
      stackTargets: targetBuffer?.buffer ?? this.noTargets.buffer,
    };
    const { device, memory } = this.host.context;
    for (const given of [program.setup.buffers?.(device) ?? NO_BUFFERS].flat()) {
      const own = this.onDevice(given);
      passes.bindsUserBuffer ||= [bindings.stackTargets, ...Object.values(own)].some(
        (buffer) => buffer && !memory.owns(buffer),
      );
      this.kernel.dispatch(
        passes.pass(program.modifier.name),
        program.userWgsl.bindings<GPUBuffer | undefined>(bindings, own),
        job.slots,
      );
    }
  }

  destroy(): void {
    const { memory } = this.host.context;
    for (const part of [this.inputs, this.state, this.noTargets]) part.destroy();
    for (const { buffer } of this.arrays.values()) memory.retire(buffer);
    memory.retire(this.data);
  }

  private onDevice(own: ModifierBuffers): Bindings {
    const { memory } = this.host.context;
    const upload = (name: string, array: Float32Array<ArrayBuffer> | Uint32Array<ArrayBuffer>): GPUBuffer => {
      const known = this.arrays.get(name);
      if (known?.array === array) return known.buffer;
      memory.retire(known?.buffer);
      const usage = USAGE.storage | USAGE.uniform | USAGE.copyTo;
      const buffer = memory.create(name, Math.max(Math.ceil(array.length / 4), 1) * 16, usage);
      memory.write(buffer, 0, array);
      this.arrays.set(name, { array, buffer });
      return buffer;
    };
    return Object.fromEntries(
      Object.entries(own).map(([name, value]) => [
        name,
        ArrayBuffer.isView(value) ? upload(name, value) : value,
      ]),
    );
  }
}
