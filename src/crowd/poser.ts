import { PhalanxError } from '../common/errors.js';
import { createTimeSlicer } from '../common/time-slicer.js';
import type { TableSizes } from '../control/clips/clip-budget.js';
import type { Controller } from '../control/controller.js';
import { ClipTables, restTable } from '../bake/clips/clip-tables.js';
import type { GpuContext } from '../gpu/context.js';
import type { CrowdGpu, CrowdPlan, PoseSettings } from '../gpu/crowd-gpu.js';
import type { PassRecorder } from '../gpu/pass-recorder.js';
import type { PoseReader } from '../gpu/readback/pose-reader.js';
import type { VisibilityCounts } from '../gpu/readback/read-counts.js';
import type { CharacterShape } from '../bake/rig/character-shape.js';
import type { Attachments } from './attachments.js';
import type { PosingCode } from './crowd-code.js';
import { Drivers } from './drivers.js';
import { lacksMemory, PoseGuard } from './pose-guard.js';
import { packInSlices } from './preload.js';

/** What a crowd needs of its engine. */
export interface PoserHost {
  /** Whether a renderer is still to ask for the pose that the last `update` left to it. */
  readonly isPoseDeferred: boolean;
  /** Sends every crowd's pending changes to the GPU, without posing. */
  upload(): void;
  /** See `CrowdDrawing.deferPosing`. */
  deferPosing(): () => void;
  remove(poser: Poser): void;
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

/** Joins one crowd's controller to its GPU side, which it can build again on another device. */
export class Poser {
  /** Undefined while there is no device, and once destroyed. */
  gpu: CrowdGpu | undefined;
  /** What the draw lists of the last pose were made for. */
  lastPose: { viewCount: number; levels: PoseSettings['levels'] };
  isDestroyed = false;
  readonly settings: PoseSettings;
  readonly drivers: Drivers;
  private reader: PoseReader | undefined;
  private hasUnposedCharacters = false;
  private isUploaded = false;
  private readonly guard = new PoseGuard();

  constructor(
    readonly host: PoserHost,
    readonly controller: Controller,
    readonly plan: CrowdPlan & { links: Attachments },
    private readonly code: PosingCode,
  ) {
    this.settings = plan.settings;
    this.drivers = new Drivers(plan.links);
    this.lastPose = { viewCount: 1, levels: plan.settings.levels };
    controller.watchSlots({ spawned: () => (this.hasUnposedCharacters = true) });
  }

  /**
   * Builds the GPU side without using it yet.
   *
   * @param isNew A new crowd's clips are packed here, in slices, and must fit. A rebuild refuses nothing, since
   * that would keep every other crowd from recovering.
   */
  async build(context: GpuContext, isNew = false): Promise<CrowdGpu> {
    const { source, shape } = this.plan;
    this.controller.setClipSizes(tableSizes(shape, context.clips.maxBytes));
    if (isNew) {
      const pause = createTimeSlicer();
      for (const clip of [...source.clips.clips])
        if (clip) await packInSlices('createCrowd', shape, clip, pause);
      this.controller.checkClipBudget('createCrowd');
    }
    const gpu = await this.code.CrowdGpu.create(context, this.plan);
    if (isNew) gpu.rig.streamer.followClipIds();
    return gpu;
  }

  /** Replaces the GPU side. */
  use(gpu: CrowdGpu | undefined): void {
    this.reader?.destroy();
    this.gpu?.destroy();
    this.reader = undefined;
    this.gpu = gpu;
    this.hasUnposedCharacters = true;
  }

  updateDrivers(): void {
    this.guard.run(this.gpu, 'drivers', () => this.drivers.update());
  }

  /** Brings the blend lists up to date, and loads the clips that they sample. This may move the tables of every crowd. */
  loadClips(): void {
    const { gpu, controller } = this;
    this.guard.run(gpu, 'clips', () => {
      controller.flush();
      this.plan.links.measureLoads();
      gpu?.rig.holdClips();
      if (gpu?.rig.streamer.error) throw gpu.rig.streamer.error;
    });
  }

  /** Call once every crowd has loaded its clips. */
  upload(): void {
    const { gpu } = this;
    this.isUploaded =
      gpu !== undefined && !lacksMemory(gpu) && this.guard.run(gpu, 'upload', () => gpu.upload());
  }

  encode(passes: PassRecorder, viewCount: number): void {
    const { gpu } = this;
    if (!gpu || !this.isUploaded) return;
    this.guard.run(gpu, 'encode', () => gpu.encode(passes, this.controller.count));
    this.lastPose = { viewCount: Math.max(viewCount, 1), levels: this.settings.levels };
    this.hasUnposedCharacters = false;
  }

  liveGpu(operation: string): CrowdGpu {
    if (this.isDestroyed) throw new PhalanxError('invalid-state', `${operation}: the crowd was destroyed.`);
    if (this.gpu) return this.gpu;
    throw new PhalanxError(
      'gpu-failed',
      `${operation}: the device was lost. Wait for onDeviceRestored. An engine that was given its device needs engine.recover(newDevice) first.`,
    );
  }

  /** A reader for the last pose, or where that does not cover everyone, for the characters as they are now. */
  prepareToRead(operation: string): PoseReader {
    const gpu = this.liveGpu(operation);
    // A peek finds carriers by the CPU's links, so the GPU must have the same ones.
    if (this.hasUnposedCharacters || this.plan.links.hasChanges || this.host.isPoseDeferred)
      this.host.upload();
    return (this.reader ??= new this.code.PoseReader(gpu));
  }

  async readCounts(): Promise<VisibilityCounts> {
    return this.code.readCounts(this.liveGpu('readCounts'), this.lastPose.viewCount, this.lastPose.levels);
  }

  destroy(): void {
    if (this.isDestroyed) return;
    this.isDestroyed = true;
    this.drivers.stopAll();
    this.plan.links.destroy();
    this.use(undefined);
    this.host.remove(this);
    this.controller.destroy();
  }
}
