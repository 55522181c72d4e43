import { TABLE_USAGE, USAGE } from '../buffers/memory.js';
import type { CrowdGpu } from '../crowd-gpu.js';
import type { Commands } from '../passes/commands.js';
import type { Bindings } from '../passes/bindings.js';
import type { Kernel } from '../passes/kernel.js';
import type { MeshLod } from '../crowd-data.js';
import { MAX_LEVELS, MAX_LISTS } from './palette-page.js';
import { VISIBLE_CHARACTER_WORDS } from './pose-target.js';

/** Sizes of the shaders' `VisibilityRecord`, and of `CullCounters` without and with its histogram. */
const VISIBILITY_BYTES = 16;
const COUNTER_BYTES = 8 * 4;
const COUNTER_AND_HISTOGRAM_BYTES = COUNTER_BYTES + 1024 * 2 * 4;

/** In: every character's world transform, and the views. Out: the visible list, with each character's mesh LOD. */
export class Culler {
  /** Starts with the numbers of characters that were accepted and dropped. */
  readonly counters: GPUBuffer;
  private readonly levelBuffer: GPUBuffer;
  private readonly bindings: Bindings;
  private levels: readonly MeshLod[] = [];
  private maxPosed = 0;
  private hasBudget = false;

  constructor(private readonly gpu: CrowdGpu) {
    const { memory } = gpu.context;
    this.counters = memory.create('cull counters', COUNTER_AND_HISTOGRAM_BYTES, TABLE_USAGE);
    this.levelBuffer = memory.create('mesh levels', MAX_LEVELS * 16, USAGE.uniform | USAGE.copyTo);
    gpu.store.addState({ label: 'visibility records', binding: 'visibility' }, VISIBILITY_BYTES);
    this.bindings = {
      frame: gpu.frame,
      levels: { buffer: this.levelBuffer },
      cullCounters: { buffer: this.counters },
      visibleList: gpu.target.visibleList,
    };
  }

  /** @param hasBudget Whether `maxPosed` or the triangle budget may be exceeded. */
  prepare(levels: readonly MeshLod[], maxPosed: number, hasBudget: boolean): void {
    this.maxPosed = maxPosed;
    this.hasBudget = hasBudget;
    if (levels === this.levels) return;
    this.levels = levels;
    const floats = levels.flatMap(({ minScreenSize, triangles }) => [minScreenSize, triangles, 0, 0]);
    this.gpu.context.memory.write(this.levelBuffer, 0, Float32Array.from(floats));
  }

  clear({ encoder }: Commands): void {
    const { visibleList, pages } = this.gpu.target;
    encoder.clearBuffer(this.counters, 0, this.hasBudget ? COUNTER_AND_HISTOGRAM_BYTES : COUNTER_BYTES);
    encoder.clearBuffer(visibleList.buffer, 0, this.maxPosed * VISIBLE_CHARACTER_WORDS * 4);
    for (const { lists } of pages) encoder.clearBuffer(lists.buffer, 0, MAX_LISTS * 4);
  }

  encode(commands: Commands): void {
    const { cull, classify, budget, compact } = this.gpu.kernels;
    if (!this.hasBudget) return this.dispatch(commands, cull);
    this.dispatch(commands, classify);
    commands.dispatch('cull', budget, 1, this.bindings);
    this.dispatch(commands, compact);
  }

  destroy(): void {
    this.gpu.context.memory.retire(this.counters);
    this.gpu.context.memory.retire(this.levelBuffer);
  }

  private dispatch(commands: Commands, kernel: Kernel): void {
    for (const { rowCount, bindings } of this.gpu.store.pages)
      commands.dispatch('cull', kernel, rowCount, bindings, this.bindings);
  }
}
