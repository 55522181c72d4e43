import { PhalanxError } from '../../common/errors.js';
import { computeEntryPoint, numberBindings } from '../../wgsl/bindings.js';

/** Buffers by the names that the shader gives them. Others are ignored. */
export type Bindings = Readonly<Record<string, GPUBuffer | undefined>>;

const WORKGROUP_SIZE = 64;
const COMPUTE_STAGE = 0x4;

interface BindGroupNode {
  readonly next: WeakMap<GPUBuffer, BindGroupNode>;
  group?: GPUBindGroup;
}

/** A compute pipeline with buffers bound by name. */
export class Kernel {
  private readonly bindGroups: BindGroupNode = { next: new WeakMap() };

  private constructor(
    private readonly device: GPUDevice,
    private readonly pipeline: GPUComputePipeline,
    private readonly layout: GPUBindGroupLayout,
    private readonly names: readonly string[],
  ) {}

  /** `source` is several files joined. Each numbers its bindings from 0, so they are numbered afresh here. */
  static async compile(device: GPUDevice, label: string, source: string): Promise<Kernel> {
    const { code, bindings } = numberBindings(source);
    const names = bindings.map(({ name }) => name);
    const entries = bindings.map(({ type }, binding) => ({
      binding,
      visibility: COMPUTE_STAGE,
      buffer: { type },
    }));

    device.pushErrorScope('validation');
    const module = device.createShaderModule({ label, code });
    const layout = device.createBindGroupLayout({ label, entries });
    const pipelineLayout = device.createPipelineLayout({ label, bindGroupLayouts: [layout] });
    const [scope, pipeline] = await Promise.allSettled([
      device.popErrorScope(),
      device.createComputePipelineAsync({
        label,
        layout: pipelineLayout,
        compute: { module, entryPoint: computeEntryPoint(code) },
      }),
    ]);
    if (pipeline.status === 'fulfilled') return new Kernel(device, pipeline.value, layout, names);

    const lines = code.split('\n');
    const errors = (await module.getCompilationInfo()).messages
      .filter(({ type }) => type === 'error')
      .map(({ message, lineNum }) => `${message}\n  at: ${lines[lineNum - 1]?.trim()}`);
    const reason =
      errors.join('\n') || (scope.status === 'fulfilled' && scope.value?.message) || String(pipeline.reason);
    throw new PhalanxError('gpu-failed', `The shader for ${label} does not compile: ${reason}`, {
      cause: pipeline.reason,
    });
  }

  dispatch(pass: GPUComputePassEncoder, bindings: Bindings, invocations: number): void {
    if (invocations === 0) return;
    pass.setPipeline(this.pipeline);
    pass.setBindGroup(0, this.bindGroup(bindings));
    pass.dispatchWorkgroups(Math.ceil(invocations / WORKGROUP_SIZE));
  }

  /** Found by the buffers themselves, so a replaced buffer needs no notice, and its groups go with it. */
  private bindGroup(bindings: Bindings): GPUBindGroup {
    let node = this.bindGroups;
    for (const name of this.names) {
      const buffer = bindings[name];
      if (!buffer)
        throw new PhalanxError(
          'gpu-failed',
          `The shader for ${this.pipeline.label} has no buffer for "${name}".`,
        );
      let next = node.next.get(buffer);
      if (!next) node.next.set(buffer, (next = { next: new WeakMap() }));
      node = next;
    }
    return (node.group ??= this.device.createBindGroup({
      layout: this.layout,
      entries: this.names.map((name, binding) => ({
        binding,
        resource: { buffer: bindings[name] as GPUBuffer },
      })),
    }));
  }
}
