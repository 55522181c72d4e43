// Wraps WebGPU in the page, so that a sample of all compute dispatches is kept with their buffers' contents.
// It knows nothing of Phalanx: any kernel that a test dispatches is recorded.
import type { Binding, Dispatch, Kernel } from './recording.js';

/** Dispatches that bind more than this are left out, since size adds time and no new code paths. */
const MAX_BYTES = 2 ** 19;

type BufferEntry = GPUBufferBinding & { binding: number };
type Workgroups = [number, number?, number?] | { indirect: GPUBuffer; offset: number };

const codes = new WeakMap<GPUShaderModule, string>();
const kernels = new WeakMap<GPUComputePipeline, Kernel>();
const groupEntries = new WeakMap<GPUBindGroup, GPUBindGroupEntry[]>();
const devices = new WeakMap<GPUCommandEncoder, GPUDevice>();
/** Since the last `takeDispatches`: how often each kernel ran, and the samples that wait to be read back. */
const runCounts = new Map<Kernel, number>();
const samples: { dispatch: Omit<Dispatch, 'test' | 'before' | 'after'>; staging: GPUBuffer }[] = [];

const { createBuffer, createShaderModule, createComputePipeline, createComputePipelineAsync } =
  GPUDevice.prototype;
const { createBindGroup, createCommandEncoder } = GPUDevice.prototype;
const { beginComputePass } = GPUCommandEncoder.prototype;

function remember<K extends object, V>(map: WeakMap<K, V>, key: K, value: V): K {
  map.set(key, value);
  return key;
}

function kernelOf({ label = '', compute }: GPUComputePipelineDescriptor): Kernel {
  const { module, entryPoint, constants } = compute;
  return { label, code: codes.get(module) as string, entryPoint, constants };
}

GPUDevice.prototype.createBuffer = function (descriptor) {
  const copyable = descriptor.usage & GPUBufferUsage.MAP_READ ? 0 : GPUBufferUsage.COPY_SRC;
  return createBuffer.call(this, { ...descriptor, usage: descriptor.usage | copyable });
};
GPUDevice.prototype.createShaderModule = function (descriptor) {
  return remember(codes, createShaderModule.call(this, descriptor), descriptor.code);
};
GPUDevice.prototype.createComputePipeline = function (descriptor) {
  return remember(kernels, createComputePipeline.call(this, descriptor), kernelOf(descriptor));
};
GPUDevice.prototype.createComputePipelineAsync = async function (descriptor) {
  return remember(kernels, await createComputePipelineAsync.call(this, descriptor), kernelOf(descriptor));
};
GPUDevice.prototype.createBindGroup = function (descriptor) {
  return remember(groupEntries, createBindGroup.call(this, descriptor), [...descriptor.entries]);
};
GPUDevice.prototype.createCommandEncoder = function (descriptor) {
  return remember(devices, createCommandEncoder.call(this, descriptor), this);
};
GPUCommandEncoder.prototype.beginComputePass = function (descriptor) {
  return new SplitPass(this, descriptor) as unknown as GPUComputePassEncoder;
};

/** Replaces a compute pass. Each dispatch gets a real pass of its own, so that copies can go between them. */
class SplitPass {
  private pipeline!: GPUComputePipeline;
  private readonly groups: GPUBindGroup[] = [];

  constructor(
    private readonly encoder: GPUCommandEncoder,
    private readonly descriptor: GPUComputePassDescriptor | undefined,
  ) {}

  setPipeline(pipeline: GPUComputePipeline): void {
    this.pipeline = pipeline;
  }

  setBindGroup(index: number, group: GPUBindGroup, dynamicOffsets?: unknown): void {
    if (dynamicOffsets) throw new Error('tools/naga/recorder.ts does not record dynamic offsets yet.');
    this.groups[index] = group;
  }

  dispatchWorkgroups(...counts: [number, number?, number?]): void {
    this.dispatch(counts);
  }

  dispatchWorkgroupsIndirect(indirect: GPUBuffer, offset: number): void {
    this.dispatch({ indirect, offset });
  }

  end(): void {}

  private dispatch(workgroups: Workgroups): void {
    const kernel = kernels.get(this.pipeline) as Kernel;
    const buffers: GPUBuffer[] = [];
    const indexOf = (buffer: GPUBuffer): number =>
      buffers.includes(buffer) ? buffers.indexOf(buffer) : buffers.push(buffer) - 1;
    const dispatch = {
      kernel,
      groups: this.groups.map((group) =>
        bufferEntries(group).map((entry): Binding => ({ ...entry, buffer: indexOf(entry.buffer) })),
      ),
      workgroups: Array.isArray(workgroups)
        ? workgroups
        : { buffer: indexOf(workgroups.indirect), offset: workgroups.offset },
      bufferSizes: buffers.map(({ size }) => size),
    };
    const size = dispatch.bufferSizes.reduce((sum, each) => sum + each, 0);
    if (size > MAX_BYTES || !isSampled(kernel)) return this.run(workgroups);

    const usage = GPUBufferUsage.MAP_READ | GPUBufferUsage.COPY_DST;
    const staging = createBuffer.call(devices.get(this.encoder), { size: size * 2, usage });
    this.copy(buffers, staging, 0);
    this.run(workgroups);
    this.copy(buffers, staging, size);
    samples.push({ dispatch, staging });
  }

  private run(workgroups: Workgroups): void {
    const pass = beginComputePass.call(this.encoder, this.descriptor);
    pass.setPipeline(this.pipeline);
    this.groups.forEach((group, index) => pass.setBindGroup(index, group));
    if (Array.isArray(workgroups)) pass.dispatchWorkgroups(...workgroups);
    else pass.dispatchWorkgroupsIndirect(workgroups.indirect, workgroups.offset);
    pass.end();
  }

  private copy(buffers: readonly GPUBuffer[], staging: GPUBuffer, offset: number): void {
    for (const buffer of buffers) {
      this.encoder.copyBufferToBuffer(buffer, 0, staging, offset, buffer.size);
      offset += buffer.size;
    }
  }
}

function bufferEntries(group: GPUBindGroup): BufferEntry[] {
  return (groupEntries.get(group) as GPUBindGroupEntry[]).map(({ binding, resource }) => {
    if (resource instanceof GPUBuffer) return { binding, buffer: resource };
    if ('buffer' in resource) return { binding, ...resource };
    throw new Error('tools/naga/recorder.ts does not record textures yet.');
  });
}

/** A kernel's 1st, 3rd, 9th, 27th... run in a test, so that both fresh and settled state are seen. */
function isSampled(kernel: Kernel): boolean {
  const count = (runCounts.get(kernel) ?? 0) + 1;
  runCounts.set(kernel, count);
  return /^10*$/.test(count.toString(3));
}

/** The samples since the last call, less those whose device was lost or whose commands were never submitted. */
export async function takeDispatches(test: string): Promise<Dispatch[]> {
  runCounts.clear();
  const reads = samples.splice(0).map(async ({ dispatch, staging }) => {
    await staging.mapAsync(GPUMapMode.READ);
    const bytes = new Uint8Array(staging.getMappedRange().slice(0));
    staging.destroy();
    const half = bytes.length / 2;
    return { ...dispatch, test, before: bytes.subarray(0, half), after: bytes.subarray(half) };
  });
  return (await Promise.allSettled(reads)).flatMap((read) =>
    read.status === 'fulfilled' && read.value.before.some(Boolean) ? [read.value] : [],
  );
}
