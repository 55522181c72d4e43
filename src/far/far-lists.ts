import farLists from '../../shaders/far/far-lists.wgsl?raw';
import { grownRowCapacity } from '../gpu/buffers/growing-buffer.js';
import type { UniformBlock } from '../gpu/buffers/uniform-block.js';
import type { CrowdGpu } from '../gpu/crowd-gpu.js';
import type { Bindings } from '../gpu/passes/bindings.js';
import type { Commands } from '../gpu/passes/commands.js';
import type { Kernel } from '../gpu/passes/kernel.js';
import type { ListShape } from '../gpu/pose/draw-lists.js';
import type { DrawLists } from '../gpu/pose/draw-lists.js';
import type { FarPage } from '../gpu/pose/far-field.js';

interface PageState {
  readonly lists: DrawLists;
  readonly uniform: UniformBlock;
  readonly bindings: Bindings;
  invocations: number;
}

/** In: the marks that culling has set. Out: the draw lists of a crowd's far pages. */
export class FarLists {
  private readonly states: PageState[] = [];

  constructor(
    private readonly gpu: CrowdGpu,
    private readonly kernel: Kernel,
  ) {}

  /** Sizes each page's `lists` for this pose. */
  arrange(pages: readonly FarPage[]): void {
    const shape = farListShape(this.gpu);
    pages.forEach(({ first, slotCount, firstRecord, recordStep, lists }, index) => {
      const state = this.stateOf(index, lists);
      const listCount = shape.viewCount * (shape.levelCount - shape.firstLevel);
      const capacity = grownRowCapacity(lists.capacity, slotCount);
      const wordCount = Math.ceil((first + slotCount) / 32) - Math.floor(first / 32);
      lists.arrange(shape, capacity);
      state.uniform.set({ first, slotCount, firstRecord, recordStep, capacity, wordCount });
      state.invocations = listCount * wordCount;
    });
  }

  /** After culling. */
  encode(commands: Commands, pages: readonly FarPage[]): void {
    for (const { invocations, bindings } of this.states.slice(0, pages.length))
      commands.dispatch('cull', this.kernel, invocations, bindings);
  }

  destroy(): void {
    for (const { uniform } of this.states) uniform.destroy();
  }

  private stateOf(index: number, lists: DrawLists): PageState {
    const known = this.states[index] as PageState | undefined;
    if (known?.lists === lists) return known;
    const uniform = known?.uniform ?? this.gpu.context.uniforms.create(farLists, 'FarListPage');
    const bindings = { ...this.gpu.target.bindings, listPage: uniform, drawLists: lists };
    return (this.states[index] = { lists, uniform, bindings, invocations: 0 });
  }
}

/** Far pages have room only for the mesh LODs that serve sizes below the threshold, and for their shadows. */
export function farListShape({ context, data }: CrowdGpu): ListShape {
  const { levels, minOwnPoseSize } = data.settings;
  const finer = levels.filter(({ minScreenSize }) => minScreenSize >= minOwnPoseSize).length;
  const firstLevel = Math.min(finer, levels.length - 1);
  const shadowLevels = levels.map(({ shadowLevel }, level) => shadowLevel ?? level).slice(firstLevel);
  return {
    viewCount: context.views.count,
    levelCount: levels.length,
    firstLevel,
    shadowViews: context.views.shadowBits,
    unusedShadowLevels: Math.min(...shadowLevels) - firstLevel,
  };
}
