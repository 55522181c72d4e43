import type { RowTable } from '../common/row-table.js';
import { clockStamp, TRANSFORM, BLEND_LIST, BLEND_ENTRY } from '../blend-list/layout.js';
import type { PoseSource } from '../blend-list/pose-source.js';
import { Carriers, type CarrierPage } from './attach/attachment-passes.js';
import { CharacterPages } from './buffers/character-store.js';
import type { GpuContext } from './context.js';
import { Culler, type MeshLevel } from './pose/culler.js';
import type { Bindings } from './passes/kernel.js';
import { MAX_LISTS, PalettePage } from './pose/palette-page.js';
import type { PassRecorder } from './pass-recorder.js';
import type { CharacterShape } from '../bake/rig/character-shape.js';
import type { PaletteLayout } from '../bake/rig/palette-layout.js';
import { RigBuffer } from './pose/rig-buffer.js';
import { compileCrowdKernels, FRAME_WGSL, hasPlainBlendLists, type CrowdKernels } from './shader-library.js';
import type { Stage, StagePlan } from './stack/gpu-stack.js';
import { UniformBlock } from './buffers/uniform-block.js';

/** How a crowd's characters hang on those of others. */
export interface LinkPlan {
  /** Above 0, and no other crowd's. */
  readonly crowdId: number;
  /** Laid out as `LINK`. */
  readonly table: RowTable;
  /** Its own joints that something hangs on. Only ever grows. */
  readonly pinnedJoints: ReadonlySet<number>;
  readonly hiddenCount: number;
  carrierGpus(): CrowdGpu[];
  /** Model space: the farthest from its joint that anything carried reaches. */
  carriedReach(): number;
}

/** All that the GPU side of a crowd is built from. It lives on the CPU, and outlives a device. */
export interface CrowdPlan {
  readonly source: PoseSource;
  readonly shape: CharacterShape;
  readonly layout: PaletteLayout;
  readonly appearances: RowTable;
  readonly morphOverrides: RowTable;
  readonly links: LinkPlan;
  readonly settings: PoseSettings;
  readonly stage?: StagePlan;
}

/** What may change from one pose to the next. See `CrowdOptions`, `AnimationLodOptions` and `CrowdDrawing`. */
export interface PoseSettings {
  maxVisible: number;
  /** 0 for none. */
  triangleBudget: number;
  boundsMargin: number;
  leastJointSize: number;
  leastBlendSize: number;
  leastModifierSize: number;
  /** Replaced, never edited. */
  levels: readonly MeshLevel[];
  keepsPrevious: boolean;
}

/** A dispatch holds 65,535 workgroups of 64. */
const MAX_PAGE_ROWS = 2 ** 21;

/** Poses one crowd: cull, then for each palette page place, modify and pose. */
export class CrowdGpu {
  readonly frame: UniformBlock;
  readonly characters: CharacterPages;
  readonly culler: Culler;
  readonly rig: RigBuffer;
  readonly palettePages: PalettePage[] = [];
  readonly recordBytes: number;
  readonly slotsPerPage: number;
  /** Whether every character has a record, in full detail, that is as new as the GPU's tables. */
  isPaletteComplete = false;
  /** Destroyed with this. */
  readonly dependants: { destroy(): void }[] = [];
  /** Counts calls of `upload`. */
  uploads = 0;
  private readonly carriers: Carriers;
  private lastPoseTime: number;
  private hasMorphOverrides = false;
  private levels: readonly MeshLevel[] = [];

  private constructor(
    readonly context: GpuContext,
    readonly plan: CrowdPlan,
    readonly kernels: CrowdKernels,
    private readonly stage: Stage | undefined,
    pageRows: number,
  ) {
    const { source, shape, layout, appearances, morphOverrides, links } = plan;
    const { blendLists, transforms, masks, hasAdditive } = source;
    this.lastPoseTime = source.time;
    this.recordBytes = layout.recordStride * 16;
    const slotBytes = Math.max(this.recordBytes, plan.stage?.scratchBytesPerSlot ?? 0, MAX_LISTS * 4 + 16);
    this.slotsPerPage = rowsPerPage(context, slotBytes);
    this.frame = new UniformBlock(context.memory, FRAME_WGSL, 'Frame');
    this.frame.set({
      recordStride: layout.recordStride,
      matricesAt: layout.matricesAt,
      size: shape.size,
      crowdId: links.crowdId,
    });
    this.characters = new CharacterPages(
      context,
      { blendLists, transforms, appearances, morphOverrides, links: links.table },
      pageRows,
    );
    this.culler = new Culler(context, kernels);
    this.carriers = new Carriers(this);
    const stagedJoints = plan.stage?.joints ?? new Set();
    this.rig = new RigBuffer(
      context,
      { shape, layout, masks, hasAdditive, stagedJoints, pinnedJoints: links.pinnedJoints },
      source,
    );
  }

  static async create(context: GpuContext, plan: CrowdPlan): Promise<CrowdGpu> {
    const { source, layout, appearances, morphOverrides } = plan;
    const rowWords = Math.max(
      BLEND_LIST.words + source.maxBlendEntries * BLEND_ENTRY.words,
      TRANSFORM.words,
      appearances.stride,
      morphOverrides.stride,
    );
    const pageRows = rowsPerPage(context, Math.max(rowWords * 4, plan.stage?.widestRowBytes ?? 0));
    const kernels = await compileCrowdKernels(context, source);
    const stage = await plan.stage?.create({ context, source, layout, pageRows });
    return new CrowdGpu(context, plan, kernels, stage, pageRows);
  }

  /** Brings the GPU's tables up to the controller's. Every crowd's `rig.holdClips` comes first. */
  upload(): void {
    const { source, appearances, morphOverrides, links } = this.plan;
    this.hasMorphOverrides = morphOverrides.capacity > 0;
    this.uploads++;
    this.isPaletteComplete = false;
    this.rig.upload(this.frame);
    this.characters.upload(source.slotCount);
    this.stage?.upload(source.slotCount);
    this.frame.set({
      now: clockStamp(source.time),
      characterCount: source.slotCount,
      blendListStride: source.blendLists.stride,
      hasAppearance: Number(appearances.capacity > 0),
      hasLinks: Number(links.table.capacity > 0),
    });
  }

  /** Model space: nothing of a character, or that it carries, is farther from its origin. As of the last upload. */
  get boundsRadius(): number {
    const { settings, stage, links } = this.plan;
    return this.rig.boundsRadius + settings.boundsMargin + (stage?.boundsMargin ?? 0) + links.carriedReach();
  }

  /**
   * Call after the crowds that carry this one.
   *
   * @param liveCount Characters spawned and not despawned.
   */
  encode(passes: PassRecorder, liveCount: number): void {
    const { source, settings, links } = this.plan;
    const carriers = links.carrierGpus();
    const { levels, triangleBudget, leastJointSize, leastBlendSize, leastModifierSize } = settings;
    const viewCount = this.context.views.count;
    const mostPosed = Math.min(liveCount, settings.maxVisible);
    const isRationed = mostPosed < liveCount || triangleBudget > 0;
    if (levels !== this.levels) this.culler.setLevels((this.levels = levels));
    this.frame
      .set({
        dt: Math.max(source.time - this.lastPoseTime, 0),
        boundsRadius: this.boundsRadius,
        isRationed: Number(isRationed),
        levelCount: levels.length,
        viewCount,
        mostPosed,
        triangleBudget,
        leastJointSize,
        leastBlendSize,
        leastModifierSize,
      })
      .upload();
    this.lastPoseTime = source.time;
    this.isPaletteComplete =
      viewCount === 0 &&
      mostPosed === liveCount &&
      links.hiddenCount === 0 &&
      carriers.every((carrier) => carrier.isPaletteComplete);

    const encoder = passes.end();
    this.culler.clear(encoder, mostPosed);
    while (this.palettePages.length * this.slotsPerPage < mostPosed) {
      this.palettePages.push(this.createPalettePage(this.palettePages.length * this.slotsPerPage));
    }
    for (const page of this.palettePages) {
      page.reserve(mostPosed, Math.max(viewCount, 1) * levels.length, settings.keepsPrevious);
      encoder.clearBuffer(page.lists.buffer, 0, MAX_LISTS * 4);
    }
    for (const carrier of carriers) this.carriers.classify(passes.pass('cull'), carrier);
    this.culler.encode(passes.pass('cull'), this.frame.buffer, this.characters, isRationed);

    const shared = { frame: this.frame.buffer, roster: this.culler.roster.buffer };
    for (const page of this.palettePages) {
      if (page.previous) this.copyLastPose(passes.pass('previous pose'), shared, page, page.previous.buffer);
    }
    const carrierPages = carriers.flatMap((carrier) =>
      carrier.palettePages.map((page) => ({ carrier, page, frame: carrier.frame.buffer })),
    );
    for (const page of this.palettePages) {
      this.posePage(passes, shared, page, carrierPages, false);
      if (!page.previous) continue;
      const buffers = {
        sourcePage: page.uniform.buffer,
        sourceRecords: page.records.buffer,
        copiedRecords: page.previous.buffer,
      };
      this.kernels.copyNewcomers.dispatch(
        passes.pass('previous pose'),
        { ...shared, ...page.bindings, ...buffers },
        page.slots,
      );
    }
  }

  /** Whether the crowd has so far needed no more than a cross-fade on a rig that is scaled evenly. */
  private get isPlain(): boolean {
    return hasPlainBlendLists(this.plan.source) && !this.rig.stretches;
  }

  createPalettePage(first: number): PalettePage {
    return new PalettePage(this.context.memory, first, this.slotsPerPage, this.recordBytes);
  }

  /** @param shared The `frame` and `roster` buffers. */
  posePage(
    passes: PassRecorder,
    shared: Bindings,
    page: PalettePage,
    carrierPages: readonly CarrierPage[],
    isPeek: boolean,
  ): void {
    const { place, morphOverrides } = this.kernels;
    const pose = this.isPlain ? this.kernels.plainPose : this.kernels.pose;
    const { slots, capacity } = page;
    const clips = this.rig.clipTables;
    const common = {
      ...shared,
      ...page.bindings,
      rig: this.rig.buffer,
      clipWords: clips,
      clipDescriptors: clips,
    };
    for (let characterPage = 0; characterPage < this.characters.count && slots > 0; characterPage++) {
      const bindings = { ...common, ...this.characters.bindings(characterPage) };
      place.dispatch(passes.pass('place'), bindings, slots);
      for (const each of carrierPages)
        this.carriers.place(passes.pass('place'), bindings, characterPage, slots, each);
      this.stage?.encode(passes, { bindings, characterPage, slots, capacity, isPeek });
      pose.dispatch(passes.pass('pose'), bindings, slots);
      if (this.hasMorphOverrides) morphOverrides.dispatch(passes.pass('pose'), bindings, slots);
    }
  }

  /** For each slot of `page`, copies to `copiedRecords` the record that its character had in the last pose. */
  copyLastPose(
    pass: GPUComputePassEncoder,
    shared: Bindings,
    page: PalettePage,
    copiedRecords: GPUBuffer,
  ): void {
    for (const source of this.palettePages) {
      const buffers = {
        sourcePage: source.uniform.buffer,
        sourceRecords: source.records.buffer,
        copiedRecords,
      };
      this.kernels.copyPrevious.dispatch(pass, { ...shared, ...page.bindings, ...buffers }, page.slots);
    }
  }

  destroy(): void {
    for (const part of [
      this.frame,
      this.characters,
      this.culler,
      this.carriers,
      this.rig,
      this.stage,
      ...this.palettePages,
      ...this.dependants,
    ])
      part?.destroy();
  }
}

function rowsPerPage(context: GpuContext, rowBytes: number): number {
  return Math.min(Math.max(Math.floor((context.pageBytes - 16) / rowBytes), 1), MAX_PAGE_ROWS);
}
