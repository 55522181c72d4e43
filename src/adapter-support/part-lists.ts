// In: a page's draw lists and a `PartPlan`. Out: a buffer to bind in place of those lists, which also has a list of
// each part's wearers. shaders/adapter-support/part-lists.wgsl fills it, and describes its layout.
import code from '../../shaders/adapter-support/part-lists.wgsl?raw';
import type { DrawList, DrawPage } from '../index.js';
import { MAX_HIDABLE_PARTS, MAX_LEVELS, MAX_VIEWS } from './contract-limits.js';
import { BUFFER, STAGE } from './gpu-flags.js';
import type { PartPlan } from './part-plan.js';

const LABEL = 'phalanx part lists';
const MAX_LISTS = MAX_VIEWS * MAX_LEVELS;
const WORKGROUP_SIZE = 64;
const RUN_LENGTH = 32;
const MASKS_PER_CHUNK = 32;
const COLUMNS = MAX_HIDABLE_PARTS + 1;
const ROW_WORDS = COLUMNS * 2;
/** Words in the shader's `Job`. */
const JOB = { parts: 3, lists: 3 + MAX_HIDABLE_PARTS, words: 3 + MAX_HIDABLE_PARTS + MAX_LISTS * 2 } as const;
/** `phalanxByPart` in record.wgsl. */
const BY_PART = 2 ** 30;

interface Kernels extends Record<'mark' | 'place' | 'fill', GPUComputePipeline> {
  readonly layout: GPUBindGroupLayout;
}

const kernelsByDevice = new WeakMap<GPUDevice, Kernels>();

/** The part lists of one page. Lists are numbered in the order in which `setLists` got them. */
export class PartLists {
  private readonly kernels: Kernels;
  private readonly job: GPUBuffer;
  private tallies: GPUBuffer | undefined = undefined;
  private lists: GPUBuffer | undefined = undefined;
  private bound: { page: DrawPage; group: GPUBindGroup } | undefined = undefined;
  private listCount = 0;
  private runCount = 0;
  /** The listed parts, and the copy. */
  private columnCount = 0;

  /** @param contractWgsl `drawing.wgsl`. */
  constructor(
    private readonly device: GPUDevice,
    contractWgsl: string,
  ) {
    this.kernels = kernelsByDevice.get(device) ?? createKernels(device, contractWgsl);
    kernelsByDevice.set(device, this.kernels);
    this.job = this.createBuffer(JOB.words);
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
    // Each list may end with a run that is not full.
    const maxRuns = viewCount * (Math.floor(pageSize / RUN_LENGTH) + levelCount);
    const runCount = Math.ceil((maxRuns + 1) / WORKGROUP_SIZE) * WORKGROUP_SIZE;
    if (runCount !== this.runCount) this.device.queue.writeBuffer(this.job, 0, Uint32Array.of(runCount));
    this.runCount = runCount;
    this.columnCount = plan.listed.length + 1;
    this.tallies = this.grow(this.tallies, this.chunkCount * (3 + MASKS_PER_CHUNK));
    const words = viewCount * (levelCount * ROW_WORDS + pageSize + plan.maxRecords);
    return (this.lists = this.grow(this.lists, words));
  }

  setLists(lists: readonly DrawList[], { listed }: PartPlan): void {
    const words = new Uint32Array(JOB.words);
    words.set([this.runCount, lists.length, listed.length]);
    words.set(listed, JOB.parts);
    lists.forEach(({ countAt, recordsAt }, list) => words.set([countAt, recordsAt], JOB.lists + list * 2));
    this.device.queue.writeBuffer(this.job, 0, words);
    this.listCount = lists.length;
  }

  /** Call before the pass that `dispatch` gets. */
  clear(encoder: GPUCommandEncoder): void {
    encoder.clearBuffer(this.tallies as GPUBuffer, 0, this.chunkCount * 2 * 4);
  }

  dispatch(pass: GPUComputePassEncoder, page: DrawPage): void {
    const { mark, place, fill } = this.kernels;
    const { runCount, columnCount } = this;
    pass.setBindGroup(0, this.bindGroup(page));
    pass.setPipeline(mark);
    pass.dispatchWorkgroups(runCount / WORKGROUP_SIZE, columnCount);
    pass.setPipeline(place);
    pass.dispatchWorkgroups(Math.ceil((this.chunkCount + this.listCount * columnCount) / WORKGROUP_SIZE));
    pass.setPipeline(fill);
    pass.dispatchWorkgroups(runCount / WORKGROUP_SIZE, columnCount);
  }

  destroy(): void {
    for (const buffer of [this.job, this.tallies, this.lists]) buffer?.destroy();
  }

  private get chunkCount(): number {
    return (this.columnCount * this.runCount) / MASKS_PER_CHUNK;
  }

  private grow(old: GPUBuffer | undefined, words: number): GPUBuffer {
    if (old && old.size >= words * 4) return old;
    // A renderer may have recorded commands with the old buffer, which it submits at the end of this task.
    if (old) queueMicrotask(() => old.destroy());
    this.bound = undefined;
    return this.createBuffer(Math.min(Math.ceil(words * 1.5), maxWords(this.device)));
  }

  private bindGroup(page: DrawPage): GPUBindGroup {
    const { bound } = this;
    if (bound?.page.palette === page.palette && bound.page.lists === page.lists) return bound.group;
    const buffers = [this.job, page.palette, page.lists, this.tallies, this.lists] as GPUBuffer[];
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
  const [mark, place, fill] = ['mark', 'place', 'fill'].map((entryPoint) =>
    device.createComputePipeline({ label: LABEL, layout: pipelineLayout, compute: { module, entryPoint } }),
  );
  return { layout, mark, place, fill };
}
