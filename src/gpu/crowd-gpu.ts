import { morphEntryCount } from '../bake/clips/table-layout.js';
import { BLOCK_SLOTS, HEADER_COLUMN } from '../bake/rig/record-layout.js';
import { ALIVE, BLEND_ENTRY, BLEND_LIST, clockStamp } from '../blend-list/layout.js';
import type { PoseSource } from '../blend-list/pose-source.js';
import type { AttachmentKernels } from './attach/attachment-kernels.js';
import type { SocketTable } from './attach/socket-table.js';
import { AppearanceRows } from './buffers/appearance-rows.js';
import { CharacterStore, type StateTable } from './buffers/character-store.js';
import { rowsPerPage } from './buffers/paged-buffer.js';
import type { UniformValues } from './buffers/uniform-block.js';
import type { UploadedTable } from './buffers/uploaded-table.js';
import type { GpuContext } from './context.js';
import type { CrowdData } from './crowd-data.js';
import type { Commands } from './passes/commands.js';
import { FailureGuard } from './passes/failure-guard.js';
import type { Pass } from './passes/pass.js';
import { Culler } from './pose/culler.js';
import { MAX_LISTS, NO_LISTS } from './pose/draw-lists.js';
import type { FarField } from './pose/far-field.js';
import { KernelChoice } from './pose/kernel-choice.js';
import type { PinnedRecords } from './pose/pinned-records.js';
import { PoseTarget } from './pose/pose-target.js';
import { RigBuffer } from './pose/rig-buffer.js';
import { compileCrowdKernels, FRAME_WGSL, type CrowdKernels } from './shader-library.js';
import type { GpuStack } from './stack/gpu-stack.js';
import type { WorldTransforms } from './simulate/world-transforms.js';

/** No table of the store with a fixed layout has longer rows. */
const MAX_FIXED_ROW_BYTES = 80;

/** One crowd's buffers and kernels on one device. frame-passes.ts says what runs on them, and in which order. */
export class CrowdGpu {
  /**
   * The shaders' `Frame`, as of the last upload. Each kind of pose copies it to a uniform of its own, so that the upload
   * for a readback cannot change a pose that still waits in the user's encoder.
   */
  readonly frame: UniformValues;
  readonly store: CharacterStore;
  readonly rig: RigBuffer;
  /** The pose that is drawn. */
  readonly target: PoseTarget;
  readonly culler: Culler;
  readonly guard: FailureGuard;
  readonly worldTransformTable: StateTable;
  /** Bits of `HEADER_COLUMN`, as of the last upload. A column that has come into use stays. */
  headerColumns = 0;
  /** Of a palette page. */
  readonly slotsPerPage: number;
  /** As of the last upload. */
  kernelChoice = new KernelChoice();
  /** In a very large crowd, src/far replaces this with a table that can pack its pages. */
  blendLists: UploadedTable & { readonly packedPages?: unknown };
  stack: GpuStack | undefined;
  /** Only in a crowd whose transforms the GPU changes. */
  worldTransforms: WorldTransforms | undefined;
  /** Only in a crowd that has had still characters. */
  pinned: PinnedRecords | undefined;
  /** Only in a crowd whose far characters can share poses. */
  far: FarField | undefined;
  /** Destroyed with this. */
  readonly dependants: { destroy(): void }[] = [];

  /** Whether the GPU's tables are up to date. False for an empty crowd, and after a failed upload. */
  isUploaded = false;
  /** Whether the cull counters and the draw lists hold a pose. */
  isPosed = false;
  /** As of the last upload. */
  hasMorphOverrides = false;
  /** Whether the pose being recorded leaves out no character and no detail. */
  posesEveryone = false;
  /** Whether every character has a record, in full detail, that is as new as the GPU's tables. */
  isPaletteComplete = false;
  /** One more than the highest slot that was alive at the last upload. Infinity when not known. */
  slotEnd = Infinity;
  private readonly appearances: AppearanceRows;
  private attachmentKernels: AttachmentKernels | undefined;
  private lastPoseTime: number;

  private constructor(
    readonly context: GpuContext,
    readonly data: CrowdData,
    readonly kernels: CrowdKernels,
  ) {
    const { source, shape, layout, morphOverrides, attachments, stack } = data;
    this.lastPoseTime = source.time;
    this.guard = new FailureGuard(context.memory, shape.skeleton.name);
    const slotBytes = Math.max(layout.recordStride * 16, stack?.scratchBytesPerSlot ?? 0, MAX_LISTS * 4 + 16);
    const slots = rowsPerPage(context.pageBytes, slotBytes);
    // Whole blocks. Only a test's pages are smaller than one.
    this.slotsPerPage = slots - (slots % BLOCK_SLOTS) || slots;
    this.frame = context.uniforms.createValues(FRAME_WGSL, 'Frame');
    const drawnFrame = context.uniforms.create(FRAME_WGSL, 'Frame');
    const { recordStride, poseLength, outfitLength, weightCells } = layout;
    this.frame.set({ recordStride, poseLength, outfitLength, weightCells, size: shape.size });
    this.frame.set({
      weightEntryCount: morphEntryCount(shape.skeleton.morphs.length),
      morphCount: (shape.meshes[0] ?? shape).skeleton.morphs.length,
    });

    const pageRows = rowsPerPage(context.pageBytes, widestRowBytes(data));
    this.store = new CharacterStore(context, pageRows, { frame: drawnFrame, views: context.views });
    const { blendLists, transforms } = source;
    this.appearances = new AppearanceRows(data.appearances);
    const appearances = this.appearances.table;
    this.blendLists = this.store.addUploaded({ label: 'blendLists', binding: 'blendLists' }, blendLists);
    const uploaded = { transforms, appearances, morphOverrides, attachments: attachments.table };
    for (const [name, table] of Object.entries(uploaded))
      this.store.addUploaded({ label: name, binding: name }, table);
    this.worldTransformTable = this.store.addState(
      { label: 'world transforms', binding: 'worldTransforms' },
      0,
    );

    this.rig = new RigBuffer(context, data);
    this.culler = new Culler(this);
    this.target = new PoseTarget(this, drawnFrame, false);
  }

  static async create(context: GpuContext, data: CrowdData): Promise<CrowdGpu> {
    const gpu = new CrowdGpu(context, data, await compileCrowdKernels(context, data));
    try {
      await data.gaits?.createGpu(gpu);
      gpu.stack = await data.stack?.createGpu(gpu);
    } catch (error) {
      gpu.destroy();
      throw error;
    }
    return gpu;
  }

  /** Only for a crowd that has a `hierarchy`. */
  get attachments(): AttachmentKernels {
    return (this.attachmentKernels ??= (this.context.sockets as SocketTable).addCrowd(this));
  }

  /** A buffer that could not be allocated would invalidate the commands of every crowd, so its users are left out. */
  get isOutOfMemory(): boolean {
    const { attachments } = this.data;
    const usesSockets = attachments.hasParents || attachments.socketSourceCount > 0;
    return (
      this.guard.isOutOfMemory ||
      (usesSockets && this.context.sockets?.isOutOfMemory) ||
      attachments.parentGpus().some((parent) => parent.isOutOfMemory)
    );
  }

  /** Model space: no part of a character or of its children is farther from its origin. As of the last upload. */
  get boundsRadius(): number {
    const { settings, stack, attachments } = this.data;
    return (
      this.rig.boundsRadius + settings.boundsMargin + (stack?.boundsMargin ?? 0) + attachments.childReach()
    );
  }

  /** The passes that any pose of the crowd reads: its world transforms, and the poses of its leaders. */
  get inputPasses(): readonly Pass[] {
    const leaderPoses = this.stack?.leaderPoses ?? [];
    return this.worldTransforms ? [this.worldTransforms, ...leaderPoses] : leaderPoses;
  }

  /** Brings the GPU's tables up to the CPU's. Every crowd must have loaded its clips first. */
  upload(): void {
    const { source, morphOverrides, attachments } = this.data;
    const { appearances } = this;
    const hasAttachments = attachments.table.capacity > 0;
    this.hasMorphOverrides = morphOverrides.capacity > 0;
    this.isPaletteComplete = false;
    this.slotEnd = findSlotEnd(source, this.slotEnd);
    this.rig.upload(this.frame);
    this.kernelChoice.update(source, this.rig.stretches);
    this.stack?.upload();
    if (attachments.hierarchy) this.attachments.upload();
    this.worldTransforms?.invalidate();
    appearances.update();
    this.headerColumns |= appearances.columns | (hasAttachments ? HEADER_COLUMN.matrix : 0);
    this.store.update(this.slotEnd);
    this.frame.set({
      now: clockStamp(source.time),
      characterCount: this.slotEnd,
      blendListStride: source.blendLists.stride,
      hasPackedBlendLists: Number(this.blendLists.packedPages !== undefined),
      splitsBlending: Number(this.kernelChoice.isSplit),
      headerColumns: this.headerColumns,
      appearanceStride: appearances.table.stride / 4,
      hasAttachments: Number(hasAttachments),
    });
  }

  /** In place of a pose, for a crowd with no characters: frees the memory that grows with them. */
  release(): void {
    const { source, settings } = this.data;
    if (this.store.pages.length > 0)
      for (const part of [
        this.store,
        this.target,
        this.culler,
        this.attachmentKernels,
        this.pinned,
        this.far,
      ])
        part?.release();
    this.worldTransforms?.release();
    this.target.reserve(0, NO_LISTS, settings.keepsPrevious);
    this.lastPoseTime = source.time;
    this.isPosed = this.isPaletteComplete = false;
    // The next upload sends every row, so the changes so far need not be kept.
    this.slotEnd = Infinity;
    this.kernelChoice = new KernelChoice();
    source.blendLists.markClean();
  }

  /**
   * Sizes the palette and uploads the settings of one pose. Call after every crowd's `upload`, since the bounds
   * include the children's.
   *
   * @param liveCount Characters spawned and not despawned.
   */
  preparePose(liveCount: number): void {
    const { source, settings, attachments } = this.data;
    const { minJointSize, minBlendSize, minModifierSize } = settings;
    this.frame.set({
      dt: Math.max(source.time - this.lastPoseTime, 0),
      boundsRadius: this.boundsRadius,
      minJointSize,
      minBlendSize,
      minModifierSize,
    });
    this.culler.prepare(liveCount, this.slotEnd);
    this.target.frame.copy(this.frame);
    this.lastPoseTime = source.time;
    this.isPosed = true;
    this.posesEveryone =
      this.context.views.count === 0 && liveCount <= settings.maxVisible && attachments.hiddenCount === 0;
  }

  /** In a pose, an error goes to the engine's `onError`, and the result is false. In a readback, the caller gets it. */
  attempt(commands: Commands, step: string, work: () => void): boolean {
    if (commands.isPose) return this.guard.run(step, work);
    work();
    return true;
  }

  destroy(): void {
    const { store, rig, target, culler, stack } = this;
    for (const part of [
      store,
      rig,
      target,
      culler,
      this.attachmentKernels,
      stack,
      this.worldTransforms,
      this.pinned,
      this.far,
      ...this.dependants,
    ])
      part?.destroy();
    this.isUploaded = false;
  }
}

function widestRowBytes({ source, appearances, morphOverrides, stack }: CrowdData): number {
  const blendListWords = BLEND_LIST.words + source.maxBlendEntries * BLEND_ENTRY.words;
  return Math.max(
    blendListWords * 4,
    appearances.stride * 4,
    morphOverrides.stride * 4,
    stack?.widestRowBytes ?? 0,
    MAX_FIXED_ROW_BYTES,
  );
}

/** One more than the highest live slot. Free slots above it are neither uploaded nor culled. */
function findSlotEnd({ blendLists, slotCount }: PoseSource, lastEnd: number): number {
  const { u32, stride, changedRows, changedCount, changedBelow } = blendLists;
  // A slot above the last end can be alive only if its blend list has changed.
  let end = Math.max(lastEnd, changedBelow);
  for (let i = 0; i < changedCount && end < slotCount; i++) end = Math.max(end, changedRows[i] + 1);
  end = Math.min(end, slotCount);
  while (end > 0 && (u32[(end - 1) * stride + BLEND_LIST.count] & ALIVE) === 0) end--;
  return end;
}
