// In: a page's draw lists and a `PartPlan`. Out: a buffer to bind in place of those lists, which also has a list of
// each part's wearers. shaders/adapter-support/part-lists.wgsl fills it, and describes its layout.
import code from '../../shaders/adapter-support/part-lists.wgsl?raw';
import type { DrawList, DrawPage } from '../index.js';
import { MAX_HIDABLE_PARTS, MAX_LEVELS, MAX_VIEWS } from './contract-limits.js';
import { BUFFER, STAGE } from './gpu-flags.js';
import type { PartPlan } from './part-plan.js';

const LABEL = 'phalanx part lists';
const MAX_LISTS = MAX_VIEWS * MAX_LEVELS;
const WORKGROUP_SIZE = 128;
const COLUMNS = MAX_HIDABLE_PARTS + 1;
const ROW_WORDS = COLUMNS * 2;
/** Words in the shader's `Job`. */
const JOB = { parts: 2, lists: 2 + MAX_HIDABLE_PARTS, words: 2 + MAX_HIDABLE_PARTS + MAX_LISTS * 2 } as const;
/** `phalanxByPart` in record.wgsl. */
const BY_PART = 2 ** 30;

interface Kernels extends Record<'count' | 'place' | 'fill', GPUComputePipeline> {
  readonly layout: GPUBindGroupLayout;
}

const kernelsByDevice = new WeakMap<GPUDevice, Kernels>();

/** The part lists of one page. Lists are numbered in the order in which `setLists` got them. */
export class PartLists {
  private readonly kernels: Kernels;
  private readonly job: GPUBuffer;
  private readonly tallies: GPUBuffer;
  private lists: GPUBuffer | undefined = undefined;
  private bound: { page: DrawPage; group: GPUBindGroup } | undefined = undefined;
  private listCount = 0;

  /** @param contractWgsl `drawing.wgsl`. */
  constructor(
    private readonly device: GPUDevice,
    contractWgsl: string,
  ) {
    this.kernels = kernelsByDevice.get(device) ?? createKernels(device, contractWgsl);
    kernelsByDevice.set(device, this.kernels);
    this.job = this.createBuffer(JOB.words);
    this.tallies = this.createBuffer(MAX_LISTS * MAX_HIDABLE_PARTS);
  }

  /** How many records of parts fit in one binding for each view, beside the table and the copies of the draw lists. */
  static room(device: GPUDevice, viewCount: number, pageSize: number): number {
    return Math.floor((maxWords(device) - MAX_LISTS * ROW_WORDS) / viewCount) - pageSize;
  }

  /** A list's `recordsAt` for `phalanxRecord`, and the word that counts part 0's wearers. The other parts' counts follow. */
  static locate(list: number): DrawList {
    return { recordsAt: BY_PART + list * ROW_WORDS, countAt: list * ROW_WORDS + COLUMNS };
  }

  /** Returns the buffer, which is replaced if it is too small. A character is in one list of each view at most. */
  reserve(viewCount: number, levelCount: number, pageSize: number, plan: PartPlan): GPUBuffer {
    const words = viewCount * (levelCount * ROW_WORDS + pageSize + plan.maxRecords);
    const old = this.lists;
    if (old && old.size >= words * 4) return old;
    // A renderer may have recorded draws with the old buffer, which it submits at the end of this task.
    if (old) queueMicrotask(() => old.destroy());
    this.bound = undefined;
    return (this.lists = this.createBuffer(Math.min(Math.ceil(words * 1.5), maxWords(this.device))));
  }

  setLists(lists: readonly DrawList[], { listed }: PartPlan): void {
    const words = new Uint32Array(JOB.words);
    words.set([lists.length, listed.length]);
    words.set(listed, JOB.parts);
    lists.forEach(({ countAt, recordsAt }, list) => words.set([countAt, recordsAt], JOB.lists + list * 2));
    this.device.queue.writeBuffer(this.job, 0, words);
    this.listCount = lists.length;
  }

  /** Call before the pass that `dispatch` gets. */
  clear(encoder: GPUCommandEncoder): void {
    encoder.clearBuffer(this.tallies, 0, this.listCount * MAX_HIDABLE_PARTS * 4);
  }

  dispatch(pass: GPUComputePassEncoder, page: DrawPage): void {
    const { count, place, fill } = this.kernels;
    const groupsPerList = Math.ceil(page.maxInstances / WORKGROUP_SIZE);
    pass.setBindGroup(0, this.bindGroup(page));
    pass.setPipeline(count);
    pass.dispatchWorkgroups(groupsPerList, this.listCount);
    pass.setPipeline(place);
    pass.dispatchWorkgroups(1);
    pass.setPipeline(fill);
    pass.dispatchWorkgroups(groupsPerList, this.listCount);
  }

  destroy(): void {
    for (const buffer of [this.job, this.tallies, this.lists]) buffer?.destroy();
  }

  private bindGroup(page: DrawPage): GPUBindGroup {
    const { bound } = this;
    if (bound?.page.palette === page.palette && bound.page.lists === page.lists) return bound.group;
    const buffers = [this.job, page.palette, page.lists, this.tallies, this.lists as GPUBuffer];
    const group = this.device.createBindGroup({
      layout: this.kernels.layout,
      entries: buffers.map((buffer, binding) => ({ binding, resource: { buffer } })),
    });
    this.bound = { page, group };
    return group;
  }

  private createBuffer(words: number): GPUBuffer {
    const usage = BUFFER.storage | BUFFER.copyTo | BUFFER.copyFrom;
    return this.device.createBuffer({ label: LABEL, size: words * 4, usage });
  }
}

function maxWords({ limits }: GPUDevice): number {
  return Math.floor(Math.min(limits.maxStorageBufferBindingSize, limits.maxBufferSize) / 4);
}

function createKernels(device: GPUDevice, contractWgsl: string): Kernels {
  const types = [
    'read-only-storage',
    'read-only-storage',
    'read-only-storage',
    'storage',
    'storage',
  ] as const;
  const layout = device.createBindGroupLayout({
    entries: types.map((type, binding) => ({ binding, visibility: STAGE.compute, buffer: { type } })),
  });
  const module = device.createShaderModule({ label: LABEL, code: code + contractWgsl });
  const pipelineLayout = device.createPipelineLayout({ bindGroupLayouts: [layout] });
  const [count, place, fill] = ['count', 'place', 'fill'].map((entryPoint) =>
    device.createComputePipeline({ label: LABEL, layout: pipelineLayout, compute: { module, entryPoint } }),
  );
  return { layout, count, place, fill };
}
