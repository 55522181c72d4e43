import scanWgsl from '../../../shaders/adapter-support/list-scan.wgsl?raw';
import type { CrowdDrawing, DrawPage } from '../../index.js';
import { ScratchBuffer } from './scratch-buffer.js';

const WORKGROUP_SIZE = 128;

/** An entry point in WGSL that builds on list-scan.wgsl and `drawing.wgsl`. */
export interface ScanKernel {
  readonly label: string;
  readonly code: string;
  readonly entryPoint: string;
}

const pipelinesByDevice = new WeakMap<GPUDevice, Map<ScanKernel, GPUComputePipeline>>();

/** Runs kernels that visit every instance in the draw lists of a crowd's last pose. */
export class ListScan {
  /** For each page, the shader's `lists`. */
  private readonly tables: ScratchBuffer[] = [];

  constructor(
    private readonly device: GPUDevice,
    private readonly drawing: CrowdDrawing,
  ) {}

  /** The lists in each page. They are numbered by view, and then by level. */
  get listCount(): number {
    return this.drawing.viewCount * this.drawing.levelCount;
  }

  /** The workgroups that visit each of a page's lists. */
  static groupsPerList(page: DrawPage): number {
    return Math.ceil(page.maxInstances / WORKGROUP_SIZE);
  }

  /** @param steps Each kernel in turn, with its own bindings, which follow those of list-scan.wgsl. */
  dispatch(
    pass: GPUComputePassEncoder,
    page: DrawPage,
    pageIndex: number,
    steps: readonly (readonly [ScanKernel, ...GPUBufferBinding[]])[],
  ): void {
    const inputs = [this.writeTable(pageIndex), { buffer: page.lists }, { buffer: page.palette }];
    for (const [kernel, ...bindings] of steps) {
      const pipeline = this.pipelineOf(kernel);
      const entries = [...inputs, ...bindings].map((resource, binding) => ({ binding, resource }));
      pass.setPipeline(pipeline);
      pass.setBindGroup(0, this.device.createBindGroup({ layout: pipeline.getBindGroupLayout(0), entries }));
      pass.dispatchWorkgroups(ListScan.groupsPerList(page), this.listCount);
    }
  }

  destroy(): void {
    for (const table of this.tables) table.destroy();
  }

  private writeTable(page: number): GPUBufferBinding {
    const { drawing, listCount } = this;
    const { levelCount } = drawing;
    const words = new Uint32Array(listCount * 2);
    for (let list = 0; list < listCount; list++) {
      const { countAt, recordsAt } = drawing.list(page, Math.floor(list / levelCount), list % levelCount);
      words.set([countAt, recordsAt], list * 2);
    }
    while (this.tables.length <= page) this.tables.push(new ScratchBuffer(this.device, 'phalanx list scan'));
    return this.tables[page].write(words.buffer);
  }

  private pipelineOf(kernel: ScanKernel): GPUComputePipeline {
    const { device } = this;
    const pipelines = pipelinesByDevice.get(device) ?? new Map<ScanKernel, GPUComputePipeline>();
    pipelinesByDevice.set(device, pipelines);
    if (!pipelines.has(kernel)) {
      const { label, code, entryPoint } = kernel;
      const module = device.createShaderModule({ label, code: scanWgsl + code + this.drawing.wgsl });
      pipelines.set(
        kernel,
        device.createComputePipeline({ label, layout: 'auto', compute: { module, entryPoint } }),
      );
    }
    return pipelines.get(kernel) as GPUComputePipeline;
  }
}
