import { PhalanxError } from '../../common/errors.js';
import { computeEntryPoint, numberBindings } from '../../wgsl/bindings.js';
import type { Binding, Bindings } from './bindings.js';

/** Invocations per workgroup, in every kernel. */
export const WORKGROUP_SIZE = 64;
const COMPUTE_STAGE = 0x4;

/** The bind group that one `Bindings` object last gave, and the buffers that its entries held then. */
interface LastUse {
  readonly group: GPUBindGroup;
  readonly entries: readonly Binding[];
  readonly buffers: readonly GPUBuffer[];
}

/** All that a pipeline is made from. */
interface Program {
  readonly code: string;
  /** Of its buffers, by binding. */
  readonly names: readonly string[];
  readonly layout: GPUBindGroupLayout;
  readonly descriptor: GPUComputePipelineDescriptor;
}

/**
 * A compute pipeline with buffers bound by name. It asks nothing of the device until `compile`, or else until its first
 * dispatch, for which the GPU then waits.
 */
export class Kernel {
  private readonly lastUses = new WeakMap<Bindings, LastUse>();
  private program: Program | undefined = undefined;
  private compiled: GPUComputePipeline | undefined = undefined;
  private compiling: Promise<Kernel> | undefined = undefined;

  /** `source` is several files joined. Each numbers its bindings from 0, so they are numbered afresh. */
  constructor(
    private readonly device: GPUDevice,
    readonly label: string,
    private readonly source: string,
  ) {}

  get pipeline(): GPUComputePipeline {
    return (this.compiled ??= this.device.createComputePipeline(this.describe().descriptor));
  }

  /** Makes the pipeline in the background. Only this way does an error quote the shader's line. */
  compile(): Promise<Kernel> {
    return (this.compiling ??= this.createPipeline().catch((error) => {
      this.compiling = this.program = undefined;
      throw error;
    }));
  }

  /** Makes a new group only for a new `bindings` object, or when one of its buffers has been replaced. */
  bindGroup(bindings: Bindings): GPUBindGroup {
    const last = this.lastUses.get(bindings);
    if (last && isCurrent(last)) return last.group;
    const { names, layout } = this.describe();
    const buffers = names.map((name) => this.findBuffer(name, bindings));
    const entries = names.map((name) => bindings[name]);
    const group = this.device.createBindGroup({
      layout,
      entries: entries.map(({ offset, size }, binding) => ({
        binding,
        resource: { buffer: buffers[binding], offset, size },
      })),
    });
    this.lastUses.set(bindings, { group, entries, buffers });
    return group;
  }

  private describe(): Program {
    return (this.program ??= createProgram(this.device, this.label, this.source));
  }

  private async createPipeline(): Promise<Kernel> {
    if (this.compiled) return this;
    const { device } = this;
    device.pushErrorScope('validation');
    const { code, descriptor } = this.describe();
    const [scope, pipeline] = await Promise.allSettled([
      device.popErrorScope(),
      device.createComputePipelineAsync(descriptor),
    ]);
    if (pipeline.status === 'fulfilled') {
      this.compiled ??= pipeline.value;
      return this;
    }

    const lines = code.split('\n');
    const errors = (await descriptor.compute.module.getCompilationInfo()).messages
      .filter(({ type }) => type === 'error')
      .map(({ message, lineNum }) => `${message}\n  at: ${lines[lineNum - 1]?.trim()}`);
    const reason =
      errors.join('\n') || (scope.status === 'fulfilled' && scope.value?.message) || String(pipeline.reason);
    throw new PhalanxError('gpu-failed', `The shader for ${this.label} does not compile: ${reason}`, {
      cause: pipeline.reason,
    });
  }

  private findBuffer(name: string, bindings: Bindings): GPUBuffer {
    const buffer = bindings[name]?.buffer;
    if (buffer) return buffer;
    throw new PhalanxError('gpu-failed', `The shader for ${this.label} has no buffer for "${name}".`);
  }
}

function createProgram(device: GPUDevice, label: string, source: string): Program {
  const { code, bindings } = numberBindings(source);
  const entries = bindings.map(({ type }, binding) => ({
    binding,
    visibility: COMPUTE_STAGE,
    buffer: { type },
  }));
  const layout = device.createBindGroupLayout({ label, entries });
  const descriptor = {
    label,
    layout: device.createPipelineLayout({ label, bindGroupLayouts: [layout] }),
    compute: { module: device.createShaderModule({ label, code }), entryPoint: computeEntryPoint(code) },
  };
  return { code, names: bindings.map(({ name }) => name), layout, descriptor };
}

function isCurrent({ entries, buffers }: LastUse): boolean {
  for (let i = 0; i < entries.length; i++) if (entries[i].buffer !== buffers[i]) return false;
  return true;
}
