// In: a crowd's draw lists and a selection. Out: pages whose lists hold only the selected characters.
import code from '../../../shaders/adapter-support/filter-lists.wgsl?raw';
import type { Crowd, CrowdDrawing, DrawList, DrawPage } from '../../index.js';
import { MAX_LEVELS, MAX_VIEWS } from '../contract-limits.js';
import type { DrawSource } from '../indirect-draws.js';
import { ListScan, type ScanKernel } from './list-scan.js';
import { ScratchBuffer } from './scratch-buffer.js';
import type { Selection } from './selection.js';

const LABEL = 'phalanx filtered lists';
const COUNT: ScanKernel = { label: LABEL, code, entryPoint: 'count' };
const FILL: ScanKernel = { label: LABEL, code, entryPoint: 'fill' };
/** The words before the records in the shader's `FilteredLists`. */
const MAX_LISTS = MAX_VIEWS * MAX_LEVELS;

/** Stands in for a crowd's `drawing` where its lists are read. While everyone is selected it gives the crowd's own. */
export class FilteredLists {
  /** As of the last `update`. */
  pages: DrawPage[] = [];
  private readonly drawing: CrowdDrawing;
  private isFiltered = false;
  private readonly scan: ListScan;
  private readonly bits: ScratchBuffer;
  private readonly groupCounts: ScratchBuffer;
  /** For each page. */
  private readonly outputs: ScratchBuffer[] = [];
  private uploaded: { version: number; bits: GPUBufferBinding } | undefined = undefined;

  /** @param hiddenCounts Empty for meshes that are not the character's parts. */
  constructor(
    private readonly device: GPUDevice,
    private readonly crowd: Crowd,
    private readonly selection: Selection,
    readonly hiddenCounts: readonly number[],
  ) {
    this.drawing = crowd.drawing;
    this.scan = new ListScan(device, crowd.drawing);
    this.bits = new ScratchBuffer(device, LABEL);
    this.groupCounts = new ScratchBuffer(device, LABEL);
  }

  get wgsl(): string {
    return this.drawing.wgsl;
  }

  get viewCount(): number {
    return this.drawing.viewCount;
  }

  get levelCount(): number {
    return this.drawing.levelCount;
  }

  /** For `IndirectDraws`. */
  asDrawSource(): DrawSource {
    const { crowd } = this;
    return {
      drawing: this,
      get count() {
        return crowd.count;
      },
    };
  }

  list(page: number, view = 0, level = 0): DrawList {
    if (!this.isFiltered) return this.drawing.list(page, view, level);
    const list = view * this.levelCount + level;
    const capacity = Math.floor((this.pages[page].lists.size / 4 - MAX_LISTS) / this.scan.listCount);
    return { countAt: list, recordsAt: MAX_LISTS + list * capacity };
  }

  /** Records the compute pass that filters the lists of the last pose. */
  update(encoder: GPUCommandEncoder): void {
    this.selection.dropDespawned();
    const { size } = this.selection;
    this.isFiltered = size < Infinity;
    this.pages = size > 0 ? this.drawing.pages : [];
    if (!this.isFiltered || this.pages.length === 0) return;

    const { listCount } = this.scan;
    const bits = this.uploadSelection();
    const groupsPerList = Math.max(...this.pages.map(ListScan.groupsPerList));
    const groupCounts = { buffer: this.groupCounts.reserve(listCount * groupsPerList * 4) };
    const pass = encoder.beginComputePass({ label: LABEL });
    this.pages = this.pages.map((page, index) => {
      const output = (this.outputs[index] ??= new ScratchBuffer(this.device, LABEL));
      if (page.maxInstances === 0) return page;
      const maxInstances = Math.min(page.maxInstances, size);
      const lists = output.reserve((MAX_LISTS + listCount * maxInstances) * 4);
      this.scan.dispatch(pass, page, index, [
        [COUNT, bits, groupCounts],
        [FILL, bits, groupCounts, { buffer: lists }],
      ]);
      return { ...page, lists, maxInstances };
    });
    pass.end();
  }

  destroy(): void {
    for (const part of [this.scan, this.bits, this.groupCounts, ...this.outputs]) part.destroy();
  }

  private uploadSelection(): GPUBufferBinding {
    const { version } = this.selection;
    if (this.uploaded?.version !== version)
      this.uploaded = { version, bits: this.bits.write(this.selection.toBits().buffer) };
    return this.uploaded.bits;
  }
}
