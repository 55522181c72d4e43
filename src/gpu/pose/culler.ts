import cullingWgsl from '../../../shaders/cull/culling.wgsl?raw';
import { USAGE } from '../buffers/memory.js';
import { createPageUniform } from '../buffers/paged-buffer.js';
import type { UniformBlock } from '../buffers/uniform-block.js';
import type { MeshLod } from '../crowd-data.js';
import type { CrowdGpu } from '../crowd-gpu.js';
import type { Bindings } from '../passes/bindings.js';
import type { Commands } from '../passes/commands.js';
import type { Kernel } from '../passes/kernel.js';
import { CullCounters } from './cull-counters.js';
import { MAX_LEVELS, MAX_LISTS, NO_LISTS, type ListShape } from './draw-lists.js';
import { layOutMarks, MAX_SMALL_CROWD, SCAN_WIDTH } from './mark-layout.js';

/** The size of the shaders' `VisibilityRecord`. */
const VISIBILITY_BYTES = 16;

/** Zeroes what culling counts into, and the draw lists of the pages that no kernel will fill. */
export function clearCounters({ encoder }: Commands, crowds: readonly CrowdGpu[]): void {
  for (const buffer of new Set(crowds.map(({ culler }) => culler.counters.buffer)))
    encoder.clearBuffer(buffer);
  for (const { target } of crowds)
    for (const { slotCount, lists } of target.pages)
      if (slotCount === 0) encoder.clearBuffer(lists.buffer, 0, MAX_LISTS * 4);
}

/** A range of the marks that has a prefix sum of its own. */
interface Scan {
  readonly chunks: UniformBlock;
  readonly bindings: Bindings;
  chunkCount: number;
}

/**
 * In: every character's world transform, and the views. Out: the visible list, with each character's mesh LOD, and the
 * marks from which the draw lists are filled.
 */
export class Culler {
  readonly counters: CullCounters;
  /** For the kernels that read what culling has counted. */
  readonly countBindings: Bindings;
  /** The draw lists of this pose's far pages. Undefined if it does not share. */
  farLists: ListShape | undefined = undefined;
  private readonly uniform: UniformBlock;
  private readonly levelBuffer: GPUBuffer;
  private bindings: Bindings | undefined = undefined;
  private levels: readonly MeshLod[] = [];
  private lists = NO_LISTS;
  private hasBudget = false;
  /** The free character slots, while each character has the palette slot of the same number. Otherwise undefined. */
  private sameSlotGaps: number | undefined = undefined;
  /** Of the slot classes, and of the draw lists. A small crowd has none. */
  private readonly scans: Scan[] = [];

  constructor(private readonly gpu: CrowdGpu) {
    const { context, store } = gpu;
    this.counters = new CullCounters(context.memory, context.cullCounters);
    this.uniform = context.uniforms.create(cullingWgsl, 'Culling');
    this.countBindings = {
      culling: this.uniform,
      cullCounters: this.counters,
      visibleCount: this.counters.head,
    };
    this.levelBuffer = context.memory.create('mesh levels', MAX_LEVELS * 8, USAGE.uniform | USAGE.copyTo);
    store.addState({ label: 'visibility records', binding: 'visibility' }, VISIBILITY_BYTES);
    // src/still adds the real table.
    store.addState({ label: 'pinned slots', binding: 'pinnedSlots' }, 0);
  }

  /**
   * Chooses the kernels of one pose, and sizes the palette. Call before the crowd's frame is copied.
   *
   * @param characterCount Slots, free ones included.
   */
  prepare(liveCount: number, characterCount: number): void {
    const { context, data, frame, target, pinned, far, slotsPerPage } = this.gpu;
    const { levels, minOwnPoseSize, isMaxVisibleGiven, keepsPrevious, maxVisible: limit } = data.settings;
    const { views } = context;
    const triangleBudget = views.count > 0 ? data.settings.triangleBudget : 0;
    this.setLevels(levels, views.count || 1);

    let maxPosed = Math.min(liveCount, limit);
    const ownPoses = far?.preparePose(maxPosed, liveCount);
    this.farLists = ownPoses === undefined ? undefined : far?.listShape();
    // The default limit is there for the palette's sake, and a shared pose takes no room in it.
    const maxVisible = this.farLists && !isMaxVisibleGiven ? liveCount : maxPosed;
    maxPosed = ownPoses ?? maxPosed;
    let slotCount = pinned?.preparePose(maxPosed, liveCount) ?? maxPosed;
    this.hasBudget = maxVisible < liveCount || triangleBudget > 0;
    const keepsSlots =
      characterCount <= Math.min(MAX_SMALL_CROWD, slotsPerPage, limit) &&
      !(this.hasBudget || this.farLists || pinned?.hasPins);
    if (keepsSlots) maxPosed = slotCount = characterCount;
    this.sameSlotGaps = keepsSlots ? characterCount - liveCount : undefined;
    frame.set({ maxPosed, levelCount: levels.length, viewCount: views.count });
    target.reserve(slotCount, this.lists, keepsPrevious);

    const { layout, words } = layOutMarks({
      characterCount,
      slotCount,
      pageCount: Math.ceil(slotCount / slotsPerPage),
      hasTies: maxVisible < liveCount,
      splitsBlending: this.gpu.kernelChoice.isSplit,
      lists: this.lists,
      farLists: this.farLists,
    });
    this.counters.reserve(words);
    this.uniform.set(layout).set({
      maxVisible,
      triangleBudget,
      minOwnPoseSize,
      shadowViews: views.shadowBits,
      firstFarLevel: this.farLists?.firstLevel ?? 0,
      unusedShadowLevels: this.farLists?.unusedShadowLevels ?? 0,
    });
    this.prepareScans(layout.listsAt / 32 / SCAN_WIDTH, layout.scannedWords / SCAN_WIDTH);
  }

  encode(commands: Commands): void {
    const { pinned, far, kernels, target } = this.gpu;
    const { classify, classifyAndAdmit } = (this.farLists && far?.cullKernels) ?? kernels;
    const bindings = (this.bindings ??= {
      ...target.bindings,
      levels: { buffer: this.levelBuffer },
    });
    const dispatch = (kernel: Kernel): void => {
      for (const page of this.gpu.store.pages)
        commands.dispatch('cull', kernel, page.rowCount, page.bindings, bindings);
    };
    const scan = (range: Scan | undefined): void => {
      if (!range) return;
      for (const kernel of [kernels.sumMarks, kernels.startChunks])
        commands.dispatch('cull', kernel, range.chunkCount, bindings, range.bindings);
    };

    if (this.sameSlotGaps !== undefined) {
      dispatch(kernels.cull);
    } else {
      if (this.hasBudget) {
        dispatch(classify);
        commands.dispatch('cull', kernels.budget, 1, bindings);
      }
      dispatch(this.hasBudget ? kernels.admit : classifyAndAdmit);
      scan(this.scans[0]);
      dispatch(this.hasBudget ? kernels.compactInBudget : kernels.compact);
      scan(this.scans[1]);
    }
    target.pages[0].gapCount = 0;
    pinned?.encode(commands);
    target.pages[0].gapCount += this.sameSlotGaps ?? 0;
    if (this.farLists) far?.encodeAfterCull(commands);
  }

  release(): void {
    this.counters.release();
    this.farLists = undefined;
  }

  destroy(): void {
    this.gpu.context.memory.retire(this.levelBuffer);
    for (const part of [this.counters, this.uniform, ...this.scans.map(({ chunks }) => chunks)])
      part.destroy();
  }

  private setLevels(levels: readonly MeshLod[], viewCount: number): void {
    if (this.lists.viewCount !== viewCount || this.lists.levelCount !== levels.length)
      this.lists = { viewCount, levelCount: levels.length, firstLevel: 0 };
    if (levels === this.levels) return;
    this.levels = levels;
    const floats = new Float32Array(MAX_LEVELS * 2);
    let shadowLevels = 0;
    levels.forEach(({ minScreenSize, triangles, shadowLevel }, level) => {
      floats[level] = level + 1 < levels.length ? minScreenSize : 0;
      floats[MAX_LEVELS + level] = triangles;
      shadowLevels |= (shadowLevel ?? level) << (level * 4);
    });
    this.uniform.set({ shadowLevels });
    this.gpu.context.memory.write(this.levelBuffer, 0, floats);
  }

  /** In chunks. `end` is 0 for a small crowd. */
  private prepareScans(listsAt: number, end: number): void {
    const { scans } = this;
    if (end === 0) return scans.splice(0).forEach(({ chunks }) => chunks.destroy());
    while (scans.length < 2) {
      const chunks = createPageUniform(this.gpu.context.uniforms, 0, 0);
      scans.push({ chunks, bindings: { chunks }, chunkCount: 0 });
    }
    scans[0].chunks.set({ capacity: (scans[0].chunkCount = listsAt) });
    scans[1].chunks.set({ first: listsAt, capacity: (scans[1].chunkCount = end - listsAt) });
  }
}
