import stateSlotsWgsl from '../../../shaders/modifiers/stack/state-slots.wgsl?raw';
import { cached } from '../../common/cached.js';
import type { ModifierProgram } from '../../modifiers/stack/modifier-program.js';
import { GrowingBuffer } from '../buffers/growing-buffer.js';
import { rowsPerPage } from '../buffers/paged-buffer.js';
import { shrinkBuffer } from '../buffers/shrink-buffer.js';
import type { UniformBlock } from '../buffers/uniform-block.js';
import type { CrowdGpu } from '../crowd-gpu.js';
import { joinBindings, type Bindings } from '../passes/bindings.js';
import type { Commands } from '../passes/commands.js';
import type { Kernel } from '../passes/kernel.js';
import type { PalettePage } from '../pose/palette-page.js';
import type { PoseTarget } from '../pose/pose-target.js';
import { carryStateShader, inWholeBlocks } from './stack-shaders.js';

interface StatePage {
  /** Palette slots with room. */
  capacity: number;
  readonly storage: GrowingBuffer;
  readonly uniform: UniformBlock;
  readonly bindings: Bindings;
  readonly asSource: Bindings;
}

/**
 * One modifier's state, for each palette slot: see state-slots.wgsl. The drawn pose's lasts from one pose to the next.
 * A readback pose gets a copy.
 */
export class ModifierState {
  private readonly pagesByTarget = new Map<PoseTarget, StatePage[]>();
  /** To each page of state. There are as few of those as fit, since every pair of them takes a dispatch. */
  private readonly palettePages: number;
  private readonly carry: Kernel;

  constructor(
    private readonly gpu: CrowdGpu,
    private readonly program: ModifierProgram,
  ) {
    const { context, slotsPerPage } = gpu;
    const maxSlots = rowsPerPage(context.pageBytes, program.stateStride * 16);
    this.palettePages = Math.max(Math.floor(maxSlots / slotsPerPage), 1);
    this.carry = context.kernelOnDemand('modifier state', carryStateShader());
  }

  /**
   * Call before the modifier runs for any batch of the target. It makes room, and fetches the state that is in other buffers.
   *
   * @param clock Has `stackClock`.
   */
  prepare(commands: Commands, target: PoseTarget, clock: Bindings): void {
    const pages = this.reserve(target);
    const sources = target.isReadback ? this.pagesOf(this.gpu.target) : pages;
    const shared = joinBindings(target.bindings, clock);
    for (const page of pages) {
      const destination = joinBindings(shared, page.bindings);
      for (const source of sources)
        if (source !== page)
          commands.dispatch('modifier state', this.carry, page.capacity, destination, source.asSource);
    }
  }

  /** `stackState` and `statePage`. */
  bindingsFor(target: PoseTarget, palettePage: PalettePage): Bindings {
    return this.pagesOf(target)[Math.floor(target.pages.indexOf(palettePage) / this.palettePages)].bindings;
  }

  /** Frees the slots that the target's palette has given up. */
  shrink(target: PoseTarget): void {
    const pages = this.pagesOf(target);
    const lastIndex = target.pages.length - 1;
    pages.splice(Math.floor(lastIndex / this.palettePages) + 1).forEach(destroyPage);
    const page = pages[pages.length - 1];
    page.capacity = Math.min(page.capacity, this.capacityUpTo(target, lastIndex));
    page.uniform.set({ capacity: page.capacity });
    if (page.capacity > 0) shrinkBuffer(page.storage, this.bytesOf(page.capacity));
  }

  release(target: PoseTarget): void {
    this.pagesByTarget.get(target)?.forEach(destroyPage);
    this.pagesByTarget.delete(target);
  }

  destroy(): void {
    for (const target of this.pagesByTarget.keys()) this.release(target);
  }

  private reserve(target: PoseTarget): StatePage[] {
    const pages = this.pagesOf(target);
    target.pages.forEach((palettePage, index) => {
      const pageIndex = Math.floor(index / this.palettePages);
      const page = (pages[pageIndex] ??= this.createPage(pageIndex));
      const capacity = this.capacityUpTo(target, index);
      if (palettePage.capacity === 0 || capacity <= page.capacity) return;
      page.storage.reserve(this.bytesOf(capacity));
      page.uniform.set({ capacity: (page.capacity = capacity) });
    });
    return pages;
  }

  /** The slots that a page of state needs, to the end of one of its palette pages. */
  private capacityUpTo({ pages }: PoseTarget, index: number): number {
    return (index % this.palettePages) * this.gpu.slotsPerPage + pages[index].capacity;
  }

  private bytesOf(capacity: number): number {
    return inWholeBlocks(capacity) * this.program.stateStride * 16;
  }

  /** At least one. */
  private pagesOf(target: PoseTarget): StatePage[] {
    return cached(this.pagesByTarget, target, () => [this.createPage(0)]);
  }

  private createPage(index: number): StatePage {
    const { context, slotsPerPage } = this.gpu;
    const storage = new GrowingBuffer(context.memory, 'modifier state', true);
    const uniform = context.uniforms
      .create(stateSlotsWgsl, 'StatePage')
      .set({ first: index * this.palettePages * slotsPerPage, bankVectors: this.program.setup.state ?? 0 });
    return {
      capacity: 0,
      storage,
      uniform,
      bindings: { stackState: storage, statePage: uniform },
      asSource: { sourceState: storage, sourcePage: uniform },
    };
  }
}

function destroyPage({ storage, uniform }: StatePage): void {
  storage.destroy();
  uniform.destroy();
}
