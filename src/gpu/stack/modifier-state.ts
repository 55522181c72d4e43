import stateSlotsWgsl from '../../../shaders/modifiers/stack/state-slots.wgsl?raw';
import { cached } from '../../common/cached.js';
import type { ModifierProgram } from '../../modifiers/stack/modifier-program.js';
import { GrowingBuffer } from '../buffers/growing-buffer.js';
import { rowsPerPage } from '../buffers/paged-buffer.js';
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

  release(target: PoseTarget): void {
    for (const { storage, uniform } of this.pagesByTarget.get(target) ?? []) {
      storage.destroy();
      uniform.destroy();
    }
    this.pagesByTarget.delete(target);
  }

  destroy(): void {
    for (const target of this.pagesByTarget.keys()) this.release(target);
  }

  /** It never shrinks, since the state of the last pose may be in any slot. */
  private reserve(target: PoseTarget): StatePage[] {
    const pages = this.pagesOf(target);
    target.pages.forEach((palettePage, index) => {
      const pageIndex = Math.floor(index / this.palettePages);
      const page = (pages[pageIndex] ??= this.createPage(pageIndex));
      const capacity = (index % this.palettePages) * this.gpu.slotsPerPage + palettePage.capacity;
      if (palettePage.capacity === 0 || capacity <= page.capacity) return;
      page.storage.reserve(inWholeBlocks(capacity) * this.program.stateStride * 16);
      page.uniform.set({ capacity: (page.capacity = capacity) });
    });
    return pages;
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
