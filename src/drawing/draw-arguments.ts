import code from '../../shaders/render/draw-arguments.wgsl?raw';
import type { CrowdDrawing } from '../crowd/index.js';
import type { CrowdGeometry } from './crowd-geometry.js';
import { BUFFER } from './gpu-flags.js';

const MAX_VIEWS = 16;
const ARGUMENT_BYTES = 20;
const NO_LIST = 0xffffffff;

const pipelines = new WeakMap<GPUDevice, GPUComputePipeline>();

/**
 * The arguments of an indexed indirect draw for each page, view and batch, copied from the draw lists on the GPU.
 * First index, base vertex and first instance are 0. It belongs to one device: make another after a loss.
 */
export class DrawArguments {
  private readonly pipeline: GPUComputePipeline;
  private readonly table: GPUBuffer;
  private readonly drawCount: number;
  private readonly pages: { buffer: GPUBuffer; lists?: GPUBuffer; group?: GPUBindGroup }[] = [];
  private tableIsFor = { viewCount: 0, levelCount: 0 };

  constructor(
    readonly device: GPUDevice,
    private readonly drawing: CrowdDrawing,
    private readonly geometry: CrowdGeometry,
  ) {
    this.pipeline =
      pipelines.get(device) ??
      device.createComputePipeline({
        label: 'phalanx draw arguments',
        layout: 'auto',
        compute: { module: device.createShaderModule({ code }) },
      });
    pipelines.set(device, this.pipeline);
    this.drawCount = MAX_VIEWS * Math.max(geometry.batches.length, 1);
    this.table = this.createBuffer(this.drawCount * 8, BUFFER.copyTo);
  }

  /** A page's arguments. The buffer is never replaced, and draws nothing before the first `update`. */
  buffer(page: number): GPUBuffer {
    while (this.pages.length <= page)
      this.pages.push({
        buffer: this.createBuffer(this.drawCount * ARGUMENT_BYTES, BUFFER.indirect | BUFFER.copyFrom),
      });
    return this.pages[page].buffer;
  }

  /** Where in a page's buffer, in bytes. `batch` counts through `geometry.batches`. */
  offset(view: number, batch: number): number {
    return (view * this.geometry.batches.length + batch) * ARGUMENT_BYTES;
  }

  /** Call between the pose and the draws. Without an encoder it submits its own. */
  update(encoder?: GPUCommandEncoder): void {
    const { device, drawing } = this;
    const { pages } = drawing;
    if (drawing.device !== device || pages.length === 0) return;
    this.writeTable();
    const commands = encoder ?? device.createCommandEncoder();
    const pass = commands.beginComputePass({ label: 'phalanx draw arguments' });
    pass.setPipeline(this.pipeline);
    pages.forEach(({ lists }, index) => {
      pass.setBindGroup(0, this.bindGroup(index, lists));
      pass.dispatchWorkgroups(Math.ceil(this.drawCount / 64));
    });
    pass.end();
    if (!encoder) device.queue.submit([commands.finish()]);
  }

  destroy(): void {
    this.table.destroy();
    for (const { buffer } of this.pages.splice(0)) buffer.destroy();
  }

  private writeTable(): void {
    const { viewCount, levelCount } = this.drawing;
    if (viewCount === this.tableIsFor.viewCount && levelCount === this.tableIsFor.levelCount) return;
    this.tableIsFor = { viewCount, levelCount };
    const { batches } = this.geometry;
    const words = new Uint32Array(this.drawCount * 2);
    for (let view = 0; view < MAX_VIEWS; view++) {
      batches.forEach(({ indices, level }, batch) => {
        const countAt =
          view < viewCount && level < levelCount ? this.drawing.list(0, view, level).countAt : NO_LIST;
        words.set([indices.length, countAt], (view * batches.length + batch) * 2);
      });
    }
    this.device.queue.writeBuffer(this.table, 0, words);
  }

  private bindGroup(index: number, lists: GPUBuffer): GPUBindGroup {
    const buffers = [this.table, lists, this.buffer(index)];
    const page = this.pages[index];
    if (page.lists !== lists) page.group = undefined;
    page.lists = lists;
    return (page.group ??= this.device.createBindGroup({
      layout: this.pipeline.getBindGroupLayout(0),
      entries: buffers.map((buffer, binding) => ({ binding, resource: { buffer } })),
    }));
  }

  private createBuffer(size: number, usage: number): GPUBuffer {
    return this.device.createBuffer({ label: 'phalanx draw arguments', size, usage: usage | BUFFER.storage });
  }
}
