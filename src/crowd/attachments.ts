import { RowTable } from '../common/row-table.js';
import type { Controller } from '../control/controller.js';
import { ATTACHMENT } from '../gpu/attach/layout.js';
import type { AttachmentData } from '../gpu/crowd-data.js';
import type { CrowdGpu } from '../gpu/crowd-gpu.js';
import type { Crowd } from './crowd.js';
import type { Hierarchy, Socket } from './hierarchy.js';

/** Which of a crowd's characters are hidden or have a parent. Every crowd has this, and `Hierarchy` has the rest. */
export class Attachments implements AttachmentData {
  readonly table = new RowTable(ATTACHMENT.words);
  readonly socketJoints = new Set<number>();
  /** Undefined until the crowd is first given to `attach`, as the child or the parent. */
  hierarchy: Hierarchy | undefined = undefined;
  hiddenCount = 0;
  isDestroyed = false;

  constructor(
    readonly crowd: Crowd,
    readonly controller: Controller,
  ) {
    controller.watchSlots({ despawned: (slot) => this.forget(slot) });
  }

  get gpu(): CrowdGpu | undefined {
    return this.crowd.poser.gpu;
  }

  get hasParents(): boolean {
    return this.hierarchy?.hasParents ?? false;
  }

  get socketSourceCount(): number {
    return this.hierarchy?.socketSourceCount ?? 0;
  }

  /** Whether some row, of this crowd or of an ancestor, has not been uploaded. */
  get hasChanges(): boolean {
    return this.table.changedCount > 0 || (this.hierarchy?.ancestorsHaveChanges ?? false);
  }

  parentGpus(): CrowdGpu[] {
    return this.hierarchy?.parentGpus() ?? [];
  }

  /** Undefined for a character that has no parent. */
  socketOf(slot: number): Socket | undefined {
    return this.hierarchy?.socketOf(slot);
  }

  /** The first ancestor, or the character itself if it has no parent. Undefined if it or any ancestor is hidden. */
  shownRootOf(slot: number): Pick<Socket, 'parent' | 'slot'> | undefined {
    if (this.isHidden(slot)) return undefined;
    const socket = this.socketOf(slot);
    return socket ? socket.parent.shownRootOf(socket.slot) : { parent: this, slot };
  }

  isHidden(slot: number): boolean {
    return slot < this.table.capacity && this.table.u32[slot * ATTACHMENT.words + ATTACHMENT.isHidden] !== 0;
  }

  setHidden(slot: number, isHidden: boolean): void {
    if (isHidden === this.isHidden(slot)) return;
    const at = this.table.edit(slot);
    this.table.u32[at + ATTACHMENT.isHidden] = Number(isHidden);
    this.hiddenCount += isHidden ? 1 : -1;
  }

  childReach(): number {
    return this.hierarchy?.childReach() ?? 0;
  }

  destroy(): void {
    this.isDestroyed = true;
    this.hierarchy?.destroy();
  }

  private forget(slot: number): void {
    this.hierarchy?.detach(slot);
    this.setHidden(slot, false);
    this.hierarchy?.despawnChildren(slot);
  }
}
