import type { StateTable } from '../buffers/character-store.js';
import { rowsPerPage } from '../buffers/paged-buffer.js';
import { UploadedTable } from '../buffers/uploaded-table.js';
import type { HierarchyData } from '../crowd-data.js';
import type { CrowdGpu } from '../crowd-gpu.js';
import type { Commands } from '../passes/commands.js';
import { joinBindings, type Bindings } from '../passes/bindings.js';
import type { PoseTarget } from '../pose/pose-target.js';
import { SOCKET_SOURCE } from './layout.js';
import { ParentPoses } from './parent-poses.js';
import type { SocketTable } from './socket-table.js';

const PARENT_IDENTITY_BYTES = 4;

/** One crowd's part in attachments. As a parent it writes sockets, and as a child it reads them. */
export class AttachmentKernels {
  private readonly hierarchy: HierarchyData;
  private readonly socketSources: UploadedTable;
  private readonly sourcePages: Bindings[] = [];
  private readonly parentIdentities: StateTable;

  constructor(
    private readonly gpu: CrowdGpu,
    private readonly sockets: SocketTable,
  ) {
    const { context, store, data } = gpu;
    this.hierarchy = data.attachments.hierarchy as HierarchyData;
    const pageRows = rowsPerPage(context.pageBytes, SOCKET_SOURCE.words * 4);
    this.socketSources = new UploadedTable(context, 'socket sources', this.hierarchy.socketSources, pageRows);
    this.parentIdentities = store.addState({ label: 'parent identities', binding: 'parentIdentities' }, 0);
  }

  /** Call before the store's update. */
  upload(): void {
    this.socketSources.update(this.hierarchy.socketSources.capacity);
    if (this.gpu.data.attachments.hasParents) this.parentIdentities.rowBytes = PARENT_IDENTITY_BYTES;
  }

  /**
   * After the pose kernel: gives each child its parent's visibility and the world transform of its joint.
   * By default, for the parents that have a pose of their own.
   */
  writeSockets(
    commands: Commands,
    kernel = this.sockets.kernels.writeSockets,
    batches: readonly { readonly bindings: Bindings }[] = this.gpu.target.batches,
  ): void {
    const { data } = this.gpu;
    const { pages } = this.sockets;
    const { pageRows } = this.socketSources;
    const count = data.attachments.socketSourceCount;
    for (let first = 0; first < count; first += pageRows) {
      const index = first / pageRows;
      const sources = (this.sourcePages[index] ??= { socketSources: this.socketSources.page(index) });
      const rowCount = Math.min(count - first, pageRows);
      for (const { bindings } of batches)
        for (const sockets of pages)
          commands.dispatch('place', kernel, rowCount, joinBindings(bindings, sockets), sources);
    }
  }

  /** Before culling: an attached character is visible where its parent is. */
  inheritVisibility(commands: Commands): void {
    const { kernels, pages } = this.sockets;
    for (const { rowCount, bindings } of this.gpu.store.pages)
      for (const sockets of pages)
        commands.dispatch('cull', kernels.inheritVisibility, rowCount, bindings, sockets);
  }

  /** After the record headers: takes attached characters from their sockets' space to world space. */
  inheritTransforms(commands: Commands, target: PoseTarget, socketPages: readonly Bindings[]): void {
    for (const sockets of socketPages)
      target.dispatch(commands, 'place', this.sockets.kernels.inheritTransform, sockets);
  }

  /** For one readback pose of the crowd, which destroys them. */
  createParentPoses(target: PoseTarget): ParentPoses {
    return new ParentPoses(this.gpu, this.hierarchy, target, this.sockets.kernels.writeSockets);
  }

  release(): void {
    this.socketSources.release();
  }

  destroy(): void {
    this.socketSources.destroy();
  }
}
