// In: a crowd's draw lists, and the ranges of indices that it is drawn with.
// Out: for each page, the arguments of an indexed indirect draw per view and range, filled on the GPU.
import code from '../../shaders/adapter-support/indirect-draws.wgsl?raw';
import type { CrowdDrawing, DrawPage } from '../index.js';
import { BUFFER } from './gpu-flags.js';

/** The drawing contract's limits. */
export const MAX_VIEWS = 16;
export const MAX_LEVELS = 8;

const ARGUMENT_BYTES = 20;
/** Words in the shader's `Draw`. */
const DRAW_WORDS = 3;
const NO_LIST = 0xffffffff;

/** The indices that one draw covers, and the mesh LOD whose characters are its instances. */
export interface IndexRange {
  readonly level: number;
  readonly firstIndex: number;
  readonly indexCount: number;
}

/** A page that has characters to draw. */
export interface IndirectPage {
  readonly buffers: DrawPage;
  /** Holds the draws' arguments, at `IndirectDraws.offset`. */
  readonly indirect: GPUBuffer;
  /** Each list's `recordsAt`, at `view * MAX_LEVELS + level`. */
  readonly recordsAt: Uint32Array;
}

interface PageState extends IndirectPage {
  buffers: DrawPage;
  /** Each list's `countAt`, laid out like `recordsAt`. */
  readonly countAt: Uint32Array;
  /** The shader's `draws`. */
  readonly table: GPUBuffer;
  bindGroup: GPUBindGroup | undefined;
}

const pipelines = new WeakMap<GPUDevice, GPUComputePipeline>();

/** The indirect draws of one crowd on one device. After each pose, call `readPose` and then `encodeAll`. */
export class IndirectDraws {
  private readonly pipeline: GPUComputePipeline;
  private readonly drawCount: number;
  private active: PageState[] = [];
  /** Kept while a page is empty, since a renderer may have recorded draws that it has not yet submitted. */
  private readonly allocated: PageState[] = [];
  private viewCount = 0;
  private levelCount = 0;

  constructor(
    readonly device: GPUDevice,
    private readonly drawing: CrowdDrawing,
    private readonly ranges: readonly IndexRange[],
  ) {
    this.pipeline =
      pipelines.get(device) ??
      device.createComputePipeline({
        label: 'phalanx indirect draws',
        layout: 'auto',
        compute: { module: device.createShaderModule({ code }) },
      });
    pipelines.set(device, this.pipeline);
    this.drawCount = MAX_VIEWS * Math.max(ranges.length, 1);
  }

  /** Fills the arguments of all these crowds in one compute pass. */
  static encodeAll(encoder: GPUCommandEncoder, crowds: readonly IndirectDraws[]): void {
    if (crowds.length === 0) return;
    const pass = encoder.beginComputePass({ label: 'phalanx indirect draws' });
    pass.setPipeline(crowds[0].pipeline);
    for (const crowd of crowds) {
      for (const page of crowd.active) {
        pass.setBindGroup(0, (page.bindGroup ??= crowd.createBindGroup(page)));
        pass.dispatchWorkgroups(Math.ceil(crowd.drawCount / 64));
      }
    }
    pass.end();
  }

  /** As of the last `readPose`. Empty for a crowd with no character to draw. */
  get pages(): readonly IndirectPage[] {
    return this.active;
  }

  /** Where a draw's arguments are in a page's `indirect` buffer, in bytes. */
  offset(view: number, range: number): number {
    return (view * this.ranges.length + range) * ARGUMENT_BYTES;
  }

  /** Notes the pages and lists of the last pose. Returns whether any differs from the pose before. */
  readPose(): boolean {
    const { drawing, allocated } = this;
    const { viewCount, levelCount } = drawing;
    if (viewCount !== this.viewCount || levelCount !== this.levelCount)
      for (const { countAt } of allocated) countAt.fill(NO_LIST);
    this.viewCount = viewCount;
    this.levelCount = levelCount;

    let count = 0;
    let hasChanged = false;
    for (const [index, buffers] of drawing.pages.entries()) {
      if (buffers.maxInstances === 0) continue;
      const page = (allocated[count++] ??= this.createPage(buffers));
      if (this.readBuffers(page, buffers)) hasChanged = true;
      if (this.readLists(page, index)) hasChanged = true;
    }
    if (count === this.active.length) return hasChanged;
    this.active = allocated.slice(0, count);
    return true;
  }

  destroy(): void {
    this.active = [];
    for (const { indirect, table } of this.allocated.splice(0)) {
      indirect.destroy();
      table.destroy();
    }
  }

  private readBuffers(page: PageState, buffers: DrawPage): boolean {
    const { palette, previousPalette, lists } = page.buffers;
    page.buffers = buffers;
    if (lists !== buffers.lists) page.bindGroup = undefined;
    return (
      lists !== buffers.lists || palette !== buffers.palette || previousPalette !== buffers.previousPalette
    );
  }

  private readLists(page: PageState, pageIndex: number): boolean {
    let hasMoved = false;
    for (let view = 0; view < this.viewCount; view++) {
      for (let level = 0; level < this.levelCount; level++) {
        const { countAt, recordsAt } = this.drawing.list(pageIndex, view, level);
        const at = view * MAX_LEVELS + level;
        hasMoved ||= page.countAt[at] !== countAt || page.recordsAt[at] !== recordsAt;
        page.countAt[at] = countAt;
        page.recordsAt[at] = recordsAt;
      }
    }
    if (hasMoved) this.uploadTable(page);
    return hasMoved;
  }

  private uploadTable({ table, countAt }: PageState): void {
    const words = new Uint32Array(this.drawCount * DRAW_WORDS);
    let at = 0;
    for (let view = 0; view < MAX_VIEWS; view++) {
      for (const { indexCount, firstIndex, level } of this.ranges) {
        words[at++] = indexCount;
        words[at++] = firstIndex;
        words[at++] = countAt[view * MAX_LEVELS + level];
      }
    }
    this.device.queue.writeBuffer(table, 0, words);
  }

  private createPage(buffers: DrawPage): PageState {
    const create = (bytesPerDraw: number, usage: number): GPUBuffer =>
      this.device.createBuffer({
        label: 'phalanx indirect draws',
        size: this.drawCount * bytesPerDraw,
        usage: usage | BUFFER.storage,
      });
    return {
      buffers,
      indirect: create(ARGUMENT_BYTES, BUFFER.indirect | BUFFER.copyFrom),
      table: create(DRAW_WORDS * 4, BUFFER.copyTo),
      recordsAt: new Uint32Array(MAX_VIEWS * MAX_LEVELS),
      countAt: new Uint32Array(MAX_VIEWS * MAX_LEVELS).fill(NO_LIST),
      bindGroup: undefined,
    };
  }

  private createBindGroup({ table, buffers, indirect }: PageState): GPUBindGroup {
    return this.device.createBindGroup({
      layout: this.pipeline.getBindGroupLayout(0),
      entries: [table, buffers.lists, indirect].map((buffer, binding) => ({ binding, resource: { buffer } })),
    });
  }
}
