import { GrowingBuffer } from '../buffers/growing-buffer.js';
import type { GpuMemory } from '../buffers/memory.js';
import { MAX_VIEWS } from '../views.js';

export const MAX_LEVELS = 8;
/** A draw list per view and mesh LOD. Their counts fill the first words of the list buffer. */
export const MAX_LISTS = MAX_VIEWS * MAX_LEVELS;

/** Which draw lists have room: in each view, those of the mesh LODs from `firstLevel` on. */
export interface ListShape {
  readonly viewCount: number;
  readonly levelCount: number;
  readonly firstLevel: number;
  /** A bit per view that draws shadow levels. In those, this many more of the first lists have no room. */
  readonly shadowViews?: number;
  readonly unusedShadowLevels?: number;
}

export const NO_LISTS: ListShape = { viewCount: 0, levelCount: 0, firstLevel: 0 };

/** The draw lists of one page. */
export class DrawLists extends GrowingBuffer {
  /** The records that a list has room for. */
  capacity = 0;
  private shape = NO_LISTS;

  constructor(memory: GpuMemory) {
    super(memory, 'draw lists');
  }

  /** Makes room for `capacity` records in each list. */
  arrange(shape: ListShape, capacity: number): void {
    this.shape = shape;
    this.capacity = capacity;
    this.reserve(Math.max(this.recordsAt(shape.viewCount, 0), MAX_LISTS + 1) * 4);
  }

  /** The word at which a list starts. A list without room is empty. */
  recordsAt(view: number, level: number): number {
    let listsBefore = Math.max(level - this.firstLevelIn(view), 0);
    for (let earlier = 0; earlier < view; earlier++)
      listsBefore += this.shape.levelCount - this.firstLevelIn(earlier);
    return MAX_LISTS + listsBefore * this.capacity;
  }

  private firstLevelIn(view: number): number {
    const { firstLevel, shadowViews = 0, unusedShadowLevels = 0 } = this.shape;
    return firstLevel + ((shadowViews >> view) & 1) * unusedShadowLevels;
  }
}
