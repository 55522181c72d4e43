import type { CharacterPage } from '../buffers/character-store.js';
import { GrowingBuffer, grownCapacity } from '../buffers/growing-buffer.js';
import type { UniformBlock } from '../buffers/uniform-block.js';
import type { CrowdGpu } from '../crowd-gpu.js';
import type { Commands } from '../passes/commands.js';
import type { Bindings } from '../passes/bindings.js';
import type { Kernel } from '../passes/kernel.js';
import { NO_LISTS } from './draw-lists.js';
import { PalettePage } from './palette-page.js';

/** The size of the shaders' `VisibleCharacter`. */
export const VISIBLE_CHARACTER_WORDS = 4;

/** The characters of one character page that have a slot in one palette page. See shaders/common/each-visible.wgsl. */
export interface Batch {
  readonly characterPage: CharacterPage;
  readonly palettePage: PalettePage;
  /** The buffers of both pages, the visible list, `frame`, the rig and the clip tables. */
  readonly bindings: Bindings;
}

/**
 * Where a pose goes: a visible list, which gives each palette slot its character, and the palette. A crowd has one
 * target that is drawn, and one more for each readback pose.
 */
export class PoseTarget {
  readonly visibleList: GrowingBuffer;
  /** At least one. */
  readonly pages: PalettePage[] = [];
  /** Every pair of a character page and a palette page. Most crowds have one. */
  batches: readonly Batch[] = [];
  /** `frame`, `visibleList`, and the culler's `countBindings`. */
  readonly bindings: Bindings;
  /** Of a readback pose: the characters of its visible list. */
  listedSlots: ArrayLike<number> = [];
  /** Whether it has ever had room for a character. */
  wasUsed = false;
  /** Of the visible list. */
  capacity = 0;
  /** The arguments of the last `reserve`. A count of -1 makes the next one size every buffer. */
  count = -1;
  private lists = NO_LISTS;
  private keepsPrevious = false;
  private characterPages: readonly CharacterPage[] = [];

  /** @param frame The uniform that the pose reads as `frame`. It is destroyed with the target. */
  constructor(
    private readonly gpu: CrowdGpu,
    readonly frame: UniformBlock,
    readonly isReadback: boolean,
  ) {
    this.visibleList = new GrowingBuffer(gpu.context.memory, 'visible list');
    this.bindings = { frame, visibleList: this.visibleList, ...gpu.culler.countBindings };
    this.reserve(0);
  }

  /** Makes room for `count` characters, and their draw lists. Call after the store's update. */
  reserve(count: number, lists = NO_LISTS, keepsPrevious = false): void {
    const { context, store, slotsPerPage, data } = this.gpu;
    const { pages } = this;
    const isSame = count === this.count && lists === this.lists && keepsPrevious === this.keepsPrevious;
    if (isSame && this.characterPages === store.pages) return;
    Object.assign(this, { count, lists, keepsPrevious });
    this.wasUsed ||= count > 0;
    this.capacity = grownCapacity(this.capacity, count);
    this.visibleList.reserve(this.capacity * VISIBLE_CHARACTER_WORDS * 4);
    while (pages.length * slotsPerPage < Math.max(count, 1))
      pages.push(new PalettePage(context, pages.length * slotsPerPage, slotsPerPage, data.layout));
    for (const page of pages) page.reserve(count, lists, keepsPrevious);
    if (this.characterPages !== store.pages || this.batches.length !== pages.length * store.pages.length)
      this.batches = this.listBatches((this.characterPages = store.pages));
  }

  /** Runs a kernel with an invocation per palette slot. */
  dispatch(commands: Commands, label: string, kernel: Kernel, moreBindings?: Bindings): void {
    for (const { palettePage, bindings } of this.batches)
      commands.dispatch(label, kernel, palettePage.slotCount, bindings, moreBindings);
  }

  release(): void {
    this.capacity = 0;
    this.count = -1;
    this.visibleList.release();
    for (const page of this.pages) page.release();
    this.gpu.stack?.releaseScratch(this);
  }

  destroy(): void {
    for (const part of [this.frame, this.visibleList, ...this.pages]) part.destroy();
    this.gpu.stack?.releaseScratch(this);
  }

  private listBatches(characterPages: readonly CharacterPage[]): Batch[] {
    return this.pages.flatMap((palettePage) =>
      characterPages.map((characterPage) => ({
        characterPage,
        palettePage,
        bindings: {
          ...this.gpu.rig.bindings,
          ...characterPage.bindings,
          ...palettePage.bindings,
          ...this.bindings,
        },
      })),
    );
  }
}
