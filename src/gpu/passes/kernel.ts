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

/** A compute pipeline with buffers bound by name. */
export class Kernel {
  private readonly lastUses = new WeakMap<Bindings, LastUse>();

  private constructor(
    private readonly device: GPUDevice,
    readonly pipeline: GPUComputePipeline,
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

  /** Makes a new group only for a new `bindings` object, or when one of its buffers has been replaced. */
  bindGroup(bindings: Bindings): GPUBindGroup {
    const last = this.lastUses.get(bindings);
    if (last && isCurrent(last)) return last.group;
    const buffers = this.names.map((name) => this.findBuffer(name, bindings));
    const entries = this.names.map((name) => bindings[name]);
    const group = this.device.createBindGroup({
      layout: this.layout,
      entries: entries.map(({ offset, size }, binding) => ({
        binding,
        resource: { buffer: buffers[binding], offset, size },
      })),
    });
    this.lastUses.set(bindings, { group, entries, buffers });
    return group;
  }

  private findBuffer(name: string, bindings: Bindings): GPUBuffer {
    const buffer = bindings[name]?.buffer;
    if (buffer) return buffer;
    throw new PhalanxError(
      'gpu-failed',
      `The shader for ${this.pipeline.label} has no buffer for "${name}".`,
    );
  }
}

function isCurrent({ entries, buffers }: LastUse): boolean {
  for (let i = 0; i < entries.length; i++) if (entries[i].buffer !== buffers[i]) return false;
  return true;
}
