import { paletteBytes } from '../bake/rig/record-layout.js';
import { shrinkBuffer } from '../gpu/buffers/shrink-buffer.js';
import type { CrowdGpu } from '../gpu/crowd-gpu.js';
import type { PoseTarget } from '../gpu/pose/pose-target.js';

/** The palette slots that the last pose could fill, pinned ones included. */
export function lastSlotCount({ pages }: PoseTarget): number {
  return pages.reduce((sum, page) => sum + page.slotCount, 0);
}

/**
 * Frees the palette slots past those of the last pose, whose records and modifier state the next pose still reads.
 * Call just before the palette is sized for a pose.
 */
export function shrinkPalette({ target, stack, data }: CrowdGpu): void {
  const { pages } = target;
  for (const page of pages.splice(pages.filter(({ slotCount }) => slotCount > 0).length)) page.destroy();
  const last = pages[pages.length - 1];
  last.uniform.set({ capacity: (last.capacity = last.slotCount) });
  for (const buffer of [last.records, last.previous])
    if (buffer) shrinkBuffer(buffer, paletteBytes(data.layout, last.capacity));
  // Each pose fills the lists anew.
  last.lists.release();
  target.visibleList.release();
  target.capacity = 0;
  target.count = -1;
  target.batches = [];
  stack?.shrink(target);
}
