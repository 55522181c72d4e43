// In: a crowd's draw lists, and the ranges of indices that it is drawn with.
// Out: for each page, the arguments of the indexed indirect draws of each view, filled on the GPU.
//
// A part that some characters hide is drawn from a list of its wearers, so that it costs the others nothing.
// Neighbouring parts that nobody hides share a draw.
import code from '../../shaders/adapter-support/indirect-draws.wgsl?raw';
import type { CrowdDrawing, DrawList, DrawPage } from '../index.js';
import { MAX_LEVELS, MAX_VIEWS } from './contract-limits.js';
import { BUFFER } from './gpu-flags.js';
import { PartLists } from './part-lists.js';
import { drawsAlike, NOTHING_HIDDEN, planDraws, planParts, type PlannedDraw } from './part-plan.js';
import type { PartRange } from './part-ranges.js';

const ARGUMENT_BYTES = 20;
/** Words in the shader's `Draw`. */
const DRAW_WORDS = 3;
const NO_LIST = 0xffffffff;

/** A crowd, or a selection from one. */
export interface DrawSource {
  readonly count: number;
  readonly drawing: Pick<
    CrowdDrawing,
    'pages' | 'list' | 'viewCount' | 'levelCount' | 'hiddenCounts' | 'wgsl'
  >;
}

/** A page that has characters to draw. */
export interface IndirectPage {
  /** Its `lists` are for `phalanxRecord`: the part lists while there are any, or else the page's own. */
  readonly buffers: DrawPage;
  /** Holds the draws' arguments, at `IndirectDraws.offsets`. */
  readonly indirect: GPUBuffer;
  /** Each list's `recordsAt` for `phalanxRecord`, at `view * MAX_LEVELS + level`. */
  readonly recordsAt: Uint32Array;
}

interface PageState extends IndirectPage {
  buffers: DrawPage;
  /** The page as the crowd gives it, and its draw lists, by view and then by level. */
  source: DrawPage;
  readonly sourceLists: DrawList[];
  /** Made when a part first needs a list. */
  partLists: PartLists | undefined;
  /** The shader's `draws`. */
  readonly table: GPUBuffer;
  /** The value of `layoutCount` that the table was written for. */
  layout: number;
  bindGroup: GPUBindGroup | undefined;
}

const pipelines = new WeakMap<GPUDevice, GPUComputePipeline>();

/** The indirect draws of one crowd on one device. After each pose, call `readPose` and then `encodeAll`. */
export class IndirectDraws {
  private readonly pipeline: GPUComputePipeline;
  /** For each mesh, the number of ranges in the meshes before it. Each range has room for one draw in each view. */
  private readonly firstRanges: number[] = [];
  private readonly rangeCount: number = 0;
  private active: PageState[] = [];
  /** Kept while a page is empty, since a renderer may have recorded draws that it has not yet submitted. */
  private readonly allocated: PageState[] = [];
  private viewCount = 0;
  private levelCount = 0;
  private plan = NOTHING_HIDDEN;
  private drawsByMesh: PlannedDraw[][] = [];
  /** By view and then by mesh. */
  private knownOffsets: (number[][] | undefined)[] = [];
  /** Counts the changes of the views, the levels and the draws. */
  private layoutCount = 0;

  /** @param meshes The ranges in each index buffer that the crowd is drawn with. */
  constructor(
    readonly device: GPUDevice,
    private readonly crowd: DrawSource,
    private readonly meshes: readonly (readonly PartRange[])[],
  ) {
    this.pipeline =
      pipelines.get(device) ??
      device.createComputePipeline({
        label: 'phalanx indirect draws',
        layout: 'auto',
        compute: { module: device.createShaderModule({ code }) },
      });
    pipelines.set(device, this.pipeline);
    for (const ranges of meshes) {
      this.firstRanges.push(this.rangeCount);
      this.rangeCount += ranges.length;
    }
  }

  /** Fills the part lists and the arguments of all these crowds in one compute pass. */
  static encodeAll(encoder: GPUCommandEncoder, crowds: readonly IndirectDraws[]): void {
    if (crowds.length === 0) return;
    const withPartLists = crowds.flatMap((crowd) => (crowd.hasPartLists ? crowd.active : []));
    for (const page of withPartLists) page.partLists?.clear(encoder);
    const pass = encoder.beginComputePass({ label: 'phalanx indirect draws' });
    for (const page of withPartLists) page.partLists?.dispatch(pass, page.source);
    pass.setPipeline(crowds[0].pipeline);
    for (const crowd of crowds) {
      for (const page of crowd.active) {
        pass.setBindGroup(0, (page.bindGroup ??= crowd.createBindGroup(page)));
        pass.dispatchWorkgroups(Math.ceil(crowd.tableLength / 64));
      }
    }
    pass.end();
  }

  /** As of the last `readPose`. Empty for a crowd with no character to draw. */
  get pages(): readonly IndirectPage[] {
    return this.active;
  }

  /** Where the arguments of each of a mesh's draws are in a page's `indirect` buffer, in bytes. As of the last `readPose`. */
  offsets(view: number, mesh: number): readonly number[] {
    this.knownOffsets[view] ??= this.drawsByMesh.map((draws, each) =>
      draws.map((draw) => this.tableIndex(view, each, draw) * ARGUMENT_BYTES),
    );
    return this.knownOffsets[view][mesh] ?? [];
  }

  /** Notes the pages, lists and hidden parts of the last pose. Returns whether any draw differs from the pose before. */
  readPose(): boolean {
    const { allocated } = this;
    const { pages } = this.crowd.drawing;
    this.readLayout(pages);

    let count = 0;
    let hasChanged = false;
    for (const [index, source] of pages.entries()) {
      if (source.maxInstances === 0) continue;
      const page = (allocated[count++] ??= this.createPage(source));
      if (this.readBuffers(page, source)) hasChanged = true;
      if (this.readLists(page, index)) hasChanged = true;
    }
    if (count === this.active.length) return hasChanged;
    this.active = allocated.slice(0, count);
    return true;
  }

  destroy(): void {
    this.active = [];
    for (const { indirect, table, partLists } of this.allocated.splice(0)) {
      for (const part of [indirect, table, partLists]) part?.destroy();
    }
  }

  private get hasPartLists(): boolean {
    return this.plan.listed.length > 0;
  }

  private get tableLength(): number {
    return MAX_VIEWS * Math.max(this.rangeCount, 1);
  }

  private tableIndex(view: number, mesh: number, { range }: PlannedDraw): number {
    return view * this.rangeCount + this.firstRanges[mesh] + range;
  }

  private readLayout(pages: readonly DrawPage[]): void {
    const { viewCount, levelCount, hiddenCounts } = this.crowd.drawing;
    const pageSize = pages.reduce((most, page) => Math.max(most, page.maxInstances), 0);
    if (pageSize === 0) return;
    const room = PartLists.room(this.device, viewCount, pageSize);
    const previous = this.plan;
    this.plan = planParts(hiddenCounts, this.crowd.count, pageSize, room);
    if (viewCount === this.viewCount && levelCount === this.levelCount && drawsAlike(previous, this.plan))
      return;
    this.viewCount = viewCount;
    this.levelCount = levelCount;
    this.drawsByMesh = this.meshes.map((ranges) => planDraws(ranges, this.plan));
    this.knownOffsets = [];
    this.layoutCount++;
  }

  private readBuffers(page: PageState, source: DrawPage): boolean {
    const { palette, previousPalette, lists } = page.buffers;
    page.source = page.buffers = source;
    if (this.hasPartLists) {
      page.partLists ??= new PartLists(this.device, this.crowd.drawing.wgsl);
      const partLists = page.partLists.reserve(
        this.viewCount,
        this.levelCount,
        source.maxInstances,
        this.plan,
      );
      page.buffers = { ...source, lists: partLists };
    }
    const hasOtherLists = lists !== page.buffers.lists;
    if (hasOtherLists) page.bindGroup = undefined;
    return hasOtherLists || palette !== source.palette || previousPalette !== source.previousPalette;
  }

  private readLists(page: PageState, pageIndex: number): boolean {
    const { viewCount, levelCount } = this;
    const { sourceLists } = page;
    let hasMoved = page.layout !== this.layoutCount;
    page.layout = this.layoutCount;
    sourceLists.length = viewCount * levelCount;
    for (let at = 0; at < sourceLists.length; at++) {
      const list = this.crowd.drawing.list(pageIndex, Math.floor(at / levelCount), at % levelCount);
      hasMoved ||= sourceLists[at].countAt !== list.countAt || sourceLists[at].recordsAt !== list.recordsAt;
      sourceLists[at] = list;
    }
    if (hasMoved) this.writeTables(page);
    return hasMoved;
  }

  private writeTables(page: PageState): void {
    const { hasPartLists, levelCount } = this;
    if (hasPartLists) page.partLists?.setLists(page.sourceLists, this.plan);
    const words = new Uint32Array(this.tableLength * DRAW_WORDS).fill(NO_LIST);
    for (let view = 0; view < this.viewCount; view++) {
      const lists = page.sourceLists
        .slice(view * levelCount, (view + 1) * levelCount)
        .map((list, level) => (hasPartLists ? PartLists.locate(view * levelCount + level) : list));
      lists.forEach(({ recordsAt }, level) => (page.recordsAt[view * MAX_LEVELS + level] = recordsAt));
      this.drawsByMesh.forEach((draws, mesh) => {
        for (const draw of draws.filter(({ level }) => level < levelCount)) {
          const countAt = lists[draw.level].countAt + (hasPartLists ? draw.part : 0);
          words.set(
            [draw.indexCount, draw.firstIndex, countAt],
            this.tableIndex(view, mesh, draw) * DRAW_WORDS,
          );
        }
      });
    }
    this.device.queue.writeBuffer(page.table, 0, words);
  }

  private createPage(source: DrawPage): PageState {
    const create = (bytesPerDraw: number, usage: number): GPUBuffer =>
      this.device.createBuffer({
        label: 'phalanx indirect draws',
        size: this.tableLength * bytesPerDraw,
        usage: usage | BUFFER.storage,
      });
    return {
      source,
      sourceLists: [],
      buffers: source,
      indirect: create(ARGUMENT_BYTES, BUFFER.indirect | BUFFER.copyFrom),
      table: create(DRAW_WORDS * 4, BUFFER.copyTo),
      recordsAt: new Uint32Array(MAX_VIEWS * MAX_LEVELS),
      partLists: undefined,
      layout: 0,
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
