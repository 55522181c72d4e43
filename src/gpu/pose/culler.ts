import { USAGE } from '../buffers/memory.js';
import type { MeshLod } from '../crowd-data.js';
import type { CrowdGpu } from '../crowd-gpu.js';
import type { Bindings } from '../passes/bindings.js';
import type { Commands } from '../passes/commands.js';
import type { Kernel } from '../passes/kernel.js';
import { MAX_LEVELS, MAX_LISTS } from './draw-lists.js';

/** The size of the shaders' `VisibilityRecord`. */
const VISIBILITY_BYTES = 16;

/** Zeroes what culling counts into. The cull kernel itself empties the draw lists of the first palette page. */
export function clearCounters({ encoder }: Commands, crowds: readonly CrowdGpu[]): void {
  for (const buffer of new Set(crowds.map(({ cullCounters }) => cullCounters.buffer)))
    encoder.clearBuffer(buffer);
  for (const { target } of crowds)
    for (let page = 1; page < target.pages.length; page++)
      encoder.clearBuffer(target.pages[page].lists.buffer, 0, MAX_LISTS * 4);
}

/** In: every character's world transform, and the views. Out: the visible list, with each character's mesh LOD. */
export class Culler {
  private readonly levelBuffer: GPUBuffer;
  private readonly bindings: Bindings;
  private levels: readonly MeshLod[] = [];
  private hasBudget = false;

  constructor(private readonly gpu: CrowdGpu) {
    const { context, store, cullCounters, target } = gpu;
    this.levelBuffer = context.memory.create('mesh levels', MAX_LEVELS * 16, USAGE.uniform | USAGE.copyTo);
    store.addState({ label: 'visibility records', binding: 'visibility' }, VISIBILITY_BYTES);
    this.bindings = {
      frame: target.frame,
      levels: { buffer: this.levelBuffer },
      cullCounters,
      visibleList: target.visibleList,
      drawCounts: target.pages[0].lists,
    };
  }

  /** @param hasBudget Whether `maxVisible` or the triangle budget may be exceeded. */
  prepare(levels: readonly MeshLod[], hasBudget: boolean): void {
    this.hasBudget = hasBudget;
    if (levels === this.levels) return;
    this.levels = levels;
    const floats = levels.flatMap(({ minScreenSize, triangles }) => [minScreenSize, triangles, 0, 0]);
    this.gpu.context.memory.write(this.levelBuffer, 0, Float32Array.from(floats));
  }

  encode(commands: Commands): void {
    const { pinned, kernels } = this.gpu;
    const { cull, classify, budget, compact } = pinned?.cullKernels ?? kernels;
    if (this.hasBudget) {
      this.dispatch(commands, classify);
      commands.dispatch('cull', budget, 1, this.bindings);
    }
    this.dispatch(commands, this.hasBudget ? compact : cull);
    pinned?.encode(commands);
  }

  destroy(): void {
    this.gpu.context.memory.retire(this.levelBuffer);
  }

  private dispatch(commands: Commands, kernel: Kernel): void {
    for (const { rowCount, bindings } of this.gpu.store.pages)
      commands.dispatch('cull', kernel, rowCount, bindings, this.bindings);
  }
}
