// A far page's palette is an ordinary palette page of shared poses, and then a header for each character slot of a range.
// Its previous palette has the last pose's poses and headers in the same places, and then a copy of this pose's poses.
import { headerLength } from '../bake/rig/record-addresses.js';
import { paletteBytes } from '../bake/rig/record-layout.js';
import { GrowingBuffer, grownRowCapacity } from '../gpu/buffers/growing-buffer.js';
import type { UniformBlock } from '../gpu/buffers/uniform-block.js';
import type { CrowdGpu } from '../gpu/crowd-gpu.js';
import type { Bindings } from '../gpu/passes/bindings.js';
import type { Commands } from '../gpu/passes/commands.js';
import type { Kernel } from '../gpu/passes/kernel.js';
import { DrawLists } from '../gpu/pose/draw-lists.js';
import type { FarPage } from '../gpu/pose/far-field.js';
import { FAR_PAGE_WGSL } from './far-shaders.js';

/** How many headers fit in one page, beside that many poses. */
function headersPerPage({ context, data, headerColumns }: CrowdGpu, poseCapacity: number): number {
  const poseBytes = paletteBytes(data.layout, poseCapacity) * (data.settings.keepsPrevious ? 2 : 1);
  return Math.floor((context.pageBytes - poseBytes) / (headerLength(data.layout, headerColumns) * 16));
}

export class FarPalettePage implements FarPage {
  first = 0;
  slotCount = 0;
  firstRecord = 0;
  recordStep = 0;
  readonly records: GrowingBuffer;
  readonly lists: DrawLists;
  previous: GrowingBuffer | undefined = undefined;
  /** For the kernels that fill the page. */
  readonly bindings: Bindings;
  /** For the kernels that copy from it, and for those that copy from it to its previous palette. */
  readonly asSource: Bindings;
  toPrevious: Bindings | undefined = undefined;
  private readonly uniform: UniformBlock;
  /** Headers allocated so far. */
  private capacity = 0;

  constructor(private readonly gpu: CrowdGpu) {
    const { memory, uniforms } = gpu.context;
    this.uniform = uniforms.create(FAR_PAGE_WGSL, 'FarPage');
    this.records = new GrowingBuffer(memory, 'far palette', true);
    this.lists = new DrawLists(memory);
    this.bindings = { farPage: this.uniform, palette: this.records };
    this.asSource = { farPage: this.uniform, sourceRecords: this.records };
  }

  /** Lays the page out for one pose: it has the slots from `first` on, up to `end` or as many as it holds. */
  reserve(first: number, end: number, poseCapacity: number): void {
    const { data, context, headerColumns } = this.gpu;
    const { layout, settings } = data;
    const maxSlots = headersPerPage(this.gpu, poseCapacity);
    const poseBytes = paletteBytes(layout, poseCapacity);
    this.uniform.set({
      lastFirst: this.first,
      lastSlotCount: this.slotCount,
      lastFirstRecord: this.firstRecord,
      lastRecordStep: this.recordStep,
    });
    this.first = first;
    this.slotCount = Math.min(end - first, maxSlots);
    this.firstRecord = poseBytes / 16 + layout.outfitLength;
    this.recordStep = headerLength(layout, headerColumns);
    this.capacity = Math.min(grownRowCapacity(this.capacity, this.slotCount), maxSlots);

    const bytes = poseBytes + this.capacity * this.recordStep * 16;
    const { slotCount, firstRecord, recordStep } = this;
    this.uniform.set({ first, slotCount, firstRecord, recordStep, presentPosesAt: bytes / 16 });
    this.records.reserve(bytes);
    if (settings.keepsPrevious && !this.previous) {
      this.previous = new GrowingBuffer(context.memory, 'previous far palette');
      this.toPrevious = { ...this.asSource, palette: this.previous };
    }
    this.previous?.reserve(bytes + poseBytes);
  }

  /** Runs a kernel of shaders/far/each-far.wgsl. */
  dispatch(commands: Commands, label: string, kernel: Kernel, bindings: Bindings): void {
    const { pages, pageRows } = this.gpu.store;
    const end = Math.ceil((this.first + this.slotCount) / pageRows);
    for (const page of pages.slice(Math.floor(this.first / pageRows), end))
      commands.dispatch(label, kernel, page.rowCount, page.bindings, bindings);
  }

  destroy(): void {
    for (const part of [this.uniform, this.records, this.lists, this.previous]) part?.destroy();
  }
}
