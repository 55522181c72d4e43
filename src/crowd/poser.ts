import { ClipTables, restTable } from '../bake/clips/clip-tables.js';
import { packInSlices } from '../bake/clips/pack-in-slices.js';
import type { CharacterShape } from '../bake/rig/character-shape.js';
import { PhalanxError } from '../common/errors.js';
import { loadCode } from '../common/load-code.js';
import { createTimeSlicer } from '../common/time-slicer.js';
import type { TableSizes } from '../control/clips/clip-budget.js';
import type { Controller } from '../control/controller.js';
import type { GpuContext } from '../gpu/context.js';
import type { CrowdData, MeshLod } from '../gpu/crowd-data.js';
import { CrowdGpu } from '../gpu/crowd-gpu.js';
import type { Commands } from '../gpu/passes/commands.js';
import { MIN_SHARING_COUNT } from '../gpu/pose/far-field.js';
import { PoseReader } from '../gpu/readback/pose-reader.js';
import { readCounters } from '../gpu/readback/read-counts.js';
import type { VisibilityCounts } from '../gpu/readback/visibility-counts.js';
import { withReadbackCode } from './load-readback-code.js';
import type { Attachments } from './attachments.js';
import type { Drivers } from './drivers.js';
import type { FrameLoop } from './frame-loop.js';

/** What src/simulation adds to a crowd's GPU side. */
export interface SimulatedPart {
  build(gpu: CrowdGpu): Promise<void>;
  /** Called after the crowd's own upload. */
  upload(gpu: CrowdGpu): void;
}

/** What src/still adds to a crowd. */
export interface StillPart {
  /** Called before the crowd's own upload. */
  upload(gpu: CrowdGpu): void;
}

/** What src/far adds to a crowd. */
export interface SharingPart {
  /** Call when a character has become a ragdoll, or has stopped being one. */
  recheck(slot: number): void;
  /** Compiles the kernels that a crowd of its present size runs. */
  compile(): Promise<void>;
  /** Called before the crowd's own upload. */
  upload(gpu: CrowdGpu): void;
}

/** Joins one crowd's controller to its GPU side, which it can build again on another device. */
export class Poser {
  /** Undefined while there is no device, and once destroyed. */
  gpu: CrowdGpu | undefined;
  /** What the draw lists of the last pose were made for. Each pose replaces the object. */
  lastPose: { readonly viewCount: number; readonly levels: readonly MeshLod[] };
  isDestroyed = false;
  simulated: SimulatedPart | undefined;
  still: StillPart | undefined;
  sharing: SharingPart | undefined;
  /** The last download or compilation that a synchronous call has set off. `engine.sync` waits for it. */
  loading: Promise<void> | undefined;
  /** The same for `sharing`. */
  loadingSharing: Promise<void> | undefined;
  /** Undefined until the crowd first drives a modifier. The code comes with the modifier stack. */
  drivers: Drivers | undefined = undefined;
  private reader: PoseReader | undefined;
  private hasUnposedCharacters = false;

  constructor(
    readonly frameLoop: FrameLoop,
    readonly controller: Controller,
    readonly data: CrowdData & { readonly attachments: Attachments },
  ) {
    this.lastPose = { viewCount: 1, levels: data.settings.levels };
    controller.watchSlots({
      spawned: () => {
        this.hasUnposedCharacters = true;
        this.loadSharingIfLarge();
      },
    });
  }

  /**
   * Builds the GPU side without using it yet.
   *
   * @param isNew A new crowd's clips are packed here, in slices, and must fit. A rebuild refuses nothing, since
   * that would keep every other crowd from recovering.
   */
  async build(context: GpuContext, isNew = false): Promise<CrowdGpu> {
    const { source, shape } = this.data;
    this.controller.bank.budget.setSizes(tableSizes(shape, context.clips.maxBytes));
    if (isNew) {
      const pause = createTimeSlicer();
      for (const clip of [...source.clips.clips])
        if (clip) await packInSlices('createCrowd', shape, clip, pause);
      this.controller.bank.budget.check('createCrowd');
    }
    await this.frameLoop.attachmentCode?.addSocketTable(context);
    const gpu = await CrowdGpu.create(context, this.data);
    await this.simulated?.build(gpu);
    if (isNew) gpu.rig.streamer.followClipIds();
    return gpu;
  }

  /** Replaces the GPU side. */
  use(gpu: CrowdGpu | undefined): void {
    this.closeReader();
    this.gpu?.destroy();
    this.gpu = gpu;
    this.hasUnposedCharacters = true;
  }

  /** Sets the modifier targets that `crowd.drive` has tied to this crowd's characters. */
  updateDrivenTargets(): void {
    const { drivers } = this;
    if (drivers?.count) this.gpu?.guard.run('drivers', () => drivers.update());
  }

  /** Brings the blend lists up to date, and loads the clips that they sample. This may move the tables of every crowd. */
  flushAndLoadClips(): void {
    const { gpu } = this;
    gpu?.guard.run('clips', () => {
      this.controller.flush();
      this.controller.mover.publish();
      this.data.attachments.hierarchy?.measureOffsets();
      gpu.rig.streamer.update();
      if (gpu.rig.streamer.error) throw gpu.rig.streamer.error;
    });
  }

  /** Until the code arrives, every character has a pose of its own. So it does if the code cannot be fetched. */
  async loadSharing(): Promise<void> {
    if (this.data.settings.minOwnPoseSize === 0) return;
    await (this.loadingSharing ??= loadCode('animationLod.poses', import('../far/pose-sharing.js')).then(
      ({ PoseSharing }) =>
        void (this.isDestroyed || (this.sharing = new PoseSharing(this.data.attachments.crowd))),
      (error) => this.gpu?.context.memory.onError?.(error),
    ));
  }

  loadSharingIfLarge(): void {
    if (this.controller.count >= MIN_SHARING_COUNT && !this.loadingSharing) void this.loadSharing();
  }

  /** Call once every crowd has loaded its clips. An empty crowd uploads nothing. */
  upload(commands: Commands): void {
    const { gpu } = this;
    if (!gpu) return;
    gpu.isUploaded =
      this.controller.count > 0 &&
      !gpu.isOutOfMemory &&
      gpu.guard.run('upload', () => {
        this.still?.upload(gpu);
        this.sharing?.upload(gpu);
        gpu.upload();
        this.simulated?.upload(gpu);
        gpu.stack?.encodeAfterUpload?.(commands);
      });
  }

  /** Call once every crowd has uploaded. Returns whether the crowd has passes to run. An empty crowd frees its memory. */
  preparePose(viewCount: number): boolean {
    const { gpu } = this;
    const { count } = this.controller;
    if (!gpu || (count > 0 && !gpu.isUploaded)) return false;
    this.lastPose = { viewCount: Math.max(viewCount, 1), levels: this.data.settings.levels };
    this.hasUnposedCharacters = false;
    if (count > 0) return (gpu.isUploaded = gpu.guard.run('prepare', () => gpu.preparePose(count)));
    this.closeReader();
    gpu.release();
    return false;
  }

  /** The GPU side, or an error that says why there is none. */
  liveGpu(operation: string): CrowdGpu {
    if (this.isDestroyed) throw new PhalanxError('invalid-state', `${operation}: the crowd was destroyed.`);
    if (this.gpu) return this.gpu;
    throw new PhalanxError(
      'gpu-failed',
      `${operation}: the device was lost. Wait for onDeviceRestored. An engine that was given its device needs engine.recover(newDevice) first.`,
    );
  }

  /** A reader for the last pose. If that pose does not cover every character, it reads them as they are now. */
  prepareToRead(operation: string): PoseReader {
    const gpu = this.liveGpu(operation);
    // A readback pose finds parents by the CPU's attachments, so the GPU must have the same ones.
    if (this.hasUnposedCharacters || this.data.attachments.hasChanges || this.frameLoop.isPoseDeferred)
      this.frameLoop.upload();
    return (this.reader ??= new PoseReader(gpu));
  }

  /** Resolves some time after `commands` is submitted. */
  async readCounts(commands: Commands): Promise<VisibilityCounts> {
    const { viewCount, levels } = this.lastPose;
    const counters = await readCounters(commands, this.liveGpu('readCounts'));
    return withReadbackCode('readCounts', ({ sumCounts }) => sumCounts(counters, viewCount, levels));
  }

  destroy(): void {
    if (this.isDestroyed) return;
    const { attachments } = this.data;
    this.isDestroyed = true;
    this.drivers?.stopAll();
    attachments.destroy();
    this.use(undefined);
    this.frameLoop.crowds.delete(attachments.crowd);
    this.controller.destroy();
  }

  private closeReader(): void {
    this.reader?.destroy();
    this.reader = undefined;
  }
}

function tableSizes(shape: CharacterShape, maxBytes: number): TableSizes {
  return {
    maxBytes,
    bytesToPlay: (operation, clip, isExact) =>
      clip
        ? ClipTables.of(operation, shape, clip).bytesToPlay(operation, isExact)
        : restTable(shape).words.byteLength,
  };
}
