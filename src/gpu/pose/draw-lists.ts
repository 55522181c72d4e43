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
    const { levelCount, firstLevel } = this.shape;
    return MAX_LISTS + (view * (levelCount - firstLevel) + Math.max(level - firstLevel, 0)) * this.capacity;
  }
}
