import type { CrowdGpu } from '../gpu/crowd-gpu.js';
import { joinBindings } from '../gpu/passes/bindings.js';
import type { Commands } from '../gpu/passes/commands.js';
import type { ListShape } from '../gpu/pose/draw-lists.js';
import { MIN_SHARING_COUNT, type FarField } from '../gpu/pose/far-field.js';
import { FarLists, farListShape } from './far-lists.js';
import { FarPalettePage } from './far-page.js';
import { farKernels, farSocketKernels, type FarKernels, type FarSocketKernels } from './far-shaders.js';
import type { OwnPoses } from './own-poses.js';
import { PaletteDemand } from './palette-demand.js';
import { fittingRate, maxSharedPoses, PoseTable } from './pose-table.js';
import { PreviousPoses } from './previous-poses.js';

const NO_PAGES: readonly FarPalettePage[] = [];

/** The far field of one crowd on one device. It holds memory only from the first pose that shares. */
export class FarGpu implements FarField {
  readonly cullKernels: FarKernels;
  pages = NO_PAGES;
  /** Those in use, and any that an earlier pose needed. */
  private readonly allPages: FarPalettePage[] = [];
  private readonly lists: FarLists;
  private demand: PaletteDemand;
  private sharing: { readonly table: PoseTable; readonly previous: PreviousPoses } | undefined = undefined;
  private socketKernels: FarSocketKernels | undefined = undefined;

  constructor(
    private readonly gpu: CrowdGpu,
    private readonly ownPoses: OwnPoses,
  ) {
    this.cullKernels = farKernels(gpu.context);
    this.lists = new FarLists(gpu, this.cullKernels.farLists);
    this.demand = new PaletteDemand(gpu);
    gpu.store.addUploaded({ label: 'own poses', binding: 'ownPoses' }, ownPoses.table);
  }

  preparePose(maxPosed: number, liveCount: number): number | undefined {
    const { gpu, allPages } = this;
    const sharingCount = liveCount - this.ownPoses.count;
    const canShare =
      gpu.data.settings.minOwnPoseSize > 0 &&
      sharingCount >= MIN_SHARING_COUNT &&
      fittingRate(gpu, Math.min(maxSharedPoses(gpu), sharingCount)) > 0;
    this.pages = NO_PAGES;
    if (!canShare || this.sharing?.table.maxCapacity !== maxSharedPoses(gpu)) this.release();
    if (gpu.context.views.count === 0) this.demand.skipPose();
    // A program may pose with and without views in turn, so the memory stays.
    if (!canShare || gpu.context.views.count === 0) return undefined;

    const { table } = (this.sharing ??= this.createSharing());
    table.prepare(sharingCount);
    let count = 0;
    for (let first = 0; first < gpu.slotEnd; first += allPages[count++].slotCount)
      (allPages[count] ??= new FarPalettePage(gpu)).reserve(first, gpu.slotEnd, table.capacity);
    for (const page of allPages.splice(count)) page.destroy();
    this.pages = allPages;
    this.lists.arrange(allPages);
    return this.demand.prepare(maxPosed, this.ownPoses.count);
  }

  listShape(): ListShape {
    return farListShape(this.gpu);
  }

  encodeAfterCull(commands: Commands): void {
    this.lists.encode(commands, this.pages);
    this.demand.read(commands);
    for (const page of this.pages)
      if (page.toPrevious) this.sharing?.previous.keepFromNear(commands, page, page.toPrevious);
  }

  encodeAfterPose(commands: Commands): void {
    if (!this.sharing) return;
    const { table, previous } = this.sharing;
    const { pages, cullKernels: kernels } = this;
    for (const page of pages) if (page.toPrevious) previous.keepFromFar(commands, page, page.toPrevious);
    table.findPoses(commands);
    for (const page of pages) {
      table.pose(commands, page.bindings);
      page.dispatch(commands, 'place', kernels.writeFarHeaders, joinBindings(table.bindings, page.bindings));
      this.encodeAttachments(commands, page);
      if (page.toPrevious) previous.fillNew(commands, page, page.toPrevious);
    }
  }

  release(): void {
    for (const page of this.allPages.splice(0)) page.destroy();
    if (this.sharing) this.demand = new PaletteDemand(this.gpu);
    this.sharing?.table.destroy();
    this.sharing = undefined;
    this.pages = NO_PAGES;
  }

  destroy(): void {
    this.release();
    this.lists.destroy();
  }

  private createSharing(): FarGpu['sharing'] & object {
    const table = new PoseTable(this.gpu, this.cullKernels);
    return { table, previous: new PreviousPoses(this.gpu, this.cullKernels, table) };
  }

  /** Takes the page's children to world space, and writes the sockets of its parents. */
  private encodeAttachments(commands: Commands, page: FarPalettePage): void {
    const { context, data, rig, store } = this.gpu;
    const { hasParents, socketSourceCount } = data.attachments;
    if (!hasParents && socketSourceCount === 0) return;
    const kernels = (this.socketKernels ??= farSocketKernels(context));
    for (const sockets of hasParents ? (context.sockets?.pages ?? []) : [])
      page.dispatch(commands, 'place', kernels.inheritFarTransforms, joinBindings(page.bindings, sockets));
    const bindings = joinBindings(rig.bindings, page.bindings);
    const batches = store.pages.map((each) => ({ bindings: joinBindings(each.bindings, bindings) }));
    this.gpu.attachments.writeSockets(commands, kernels.writeFarSockets, batches);
  }
}
