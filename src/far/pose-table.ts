import { BLOCK_SLOTS } from '../bake/rig/record-layout.js';
import { GrowingBuffer } from '../gpu/buffers/growing-buffer.js';
import { TABLE_USAGE, USAGE } from '../gpu/buffers/memory.js';
import { createPageUniform } from '../gpu/buffers/paged-buffer.js';
import type { UniformBlock } from '../gpu/buffers/uniform-block.js';
import type { CrowdGpu } from '../gpu/crowd-gpu.js';
import { joinBindings, type Bindings } from '../gpu/passes/bindings.js';
import type { Commands } from '../gpu/passes/commands.js';
import { poseKernel } from '../gpu/pose/pose-steps.js';
import { VISIBLE_CHARACTER_WORDS } from '../gpu/pose/pose-target.js';
import { RigBuffer } from '../gpu/pose/rig-buffer.js';
import { FRAME_WGSL } from '../gpu/shader-library.js';
import { ATTEMPT_COUNT, MAX_SHARED_POSES, POSE_TABLE_WGSL, type FarKernels } from './far-shaders.js';
import { poseMemory } from './pose-memory.js';

const BUCKETS_PER_POSE = 2;
/** Steps per second of clip time. The first attempt has as many. */
const MAX_RATE = 120;
/** Of the shaders' `PoseTable`, in bytes. */
const TABLE_HEAD_BYTES = (5 + MAX_SHARED_POSES) * 4;
const BUCKET_BYTES = 12;

const bucketCountFor = (poseCount: number): number => 2 ** Math.ceil(Math.log2(poseCount)) * BUCKETS_PER_POSE;

/** The most shared poses that a crowd can have. */
export function maxSharedPoses(gpu: CrowdGpu): number {
  const bytes = Math.min(poseMemory(gpu).sharedBytes, gpu.context.pageBytes / 4);
  const poses = bytes / (gpu.data.layout.recordStride * 16);
  return Math.min(Math.floor(poses / BLOCK_SLOTS) * BLOCK_SLOTS, MAX_SHARED_POSES);
}

/** The most steps per second at which every clip, played alone, fits in that many poses. Not above 0 if none does. */
export function fittingRate({ rig }: CrowdGpu, poseCount: number): number {
  let seconds = 0;
  // The rest pose, and then each table's first and last frame.
  let room = poseCount - 1;
  for (const resident of rig.streamer.resident.clips) {
    seconds += resident?.tables.clip.duration ?? 0;
    room -= 2 * (resident?.tables.segmentCount ?? 0);
  }
  return room > 0 ? Math.min(room / seconds, MAX_RATE) : 0;
}

/**
 * In: the blend lists of the characters that share. Out: the distinct poses among them once they are quantised, and each
 * character's bucket in the table of those. The crowd's own pose kernel poses them, as if they were characters.
 */
export class PoseTable {
  /** `sharing` and `poseTable`, with the crowd's rig and clips. */
  readonly bindings: Bindings;
  /** Poses that the table has room for. */
  capacity = 0;
  readonly maxCapacity: number;
  private readonly sharing: UniformBlock;
  private readonly table: GPUBuffer;
  /** Of the next attempt. */
  private readonly workgroups: GPUBuffer;
  private readonly blendLists: GrowingBuffer;
  private readonly visibleList: GrowingBuffer;
  private readonly frame: UniformBlock;
  private readonly page: UniformBlock;
  /** In a crowd with modifiers, a rig that leaves no joint to them. */
  private readonly rig: RigBuffer | undefined;
  private readonly rigSections: Record<string, number> = {};
  private readonly attemptBindings: Bindings;
  private readonly poseBindings: Bindings;
  private attemptCount = 0;

  constructor(
    private readonly gpu: CrowdGpu,
    private readonly kernels: FarKernels,
  ) {
    const { context, data, target } = gpu;
    const { memory, uniforms } = context;
    this.maxCapacity = maxSharedPoses(gpu);
    const tableBytes = TABLE_HEAD_BYTES + bucketCountFor(this.maxCapacity) * BUCKET_BYTES;
    this.sharing = uniforms.create(POSE_TABLE_WGSL, 'Sharing');
    this.table = memory.create('table of shared poses', tableBytes, TABLE_USAGE | USAGE.uniform);
    this.workgroups = memory.create('workgroups', 12, TABLE_USAGE | USAGE.indirect);
    this.blendLists = new GrowingBuffer(memory, 'shared blend lists');
    this.visibleList = new GrowingBuffer(memory, 'shared visible list');
    this.frame = uniforms.create(FRAME_WGSL, 'Frame');
    this.page = createPageUniform(uniforms, 0, MAX_SHARED_POSES);
    this.rig = data.stack && new RigBuffer(context, { ...data, stack: undefined }, gpu.rig);

    const { frame, page, blendLists, visibleList } = this;
    const table = { sharing: this.sharing, poseTable: { buffer: this.table } };
    this.bindings = { ...gpu.rig.bindings, ...table, sharedBlendLists: blendLists, visibleList };
    this.attemptBindings = { ...table, frame: target.frame, workgroups: { buffer: this.workgroups } };
    this.poseBindings = {
      ...(this.rig ?? gpu.rig).bindings,
      ...{ frame, blendLists, visibleList, characterPage: page, palettePage: page },
      visibleCount: { buffer: this.table, size: 16 },
    };
  }

  /** @param liveCount The most characters that can share. */
  prepare(liveCount: number): void {
    const { gpu } = this;
    const { source, settings } = gpu.data;
    // It only grows, and seldom, since the headers come after the poses.
    const wanted = 2 ** Math.ceil(Math.log2(liveCount));
    const capacity = (this.capacity = Math.min(Math.max(wanted, this.capacity), this.maxCapacity));
    this.attemptCount = liveCount > capacity ? ATTEMPT_COUNT : 1;
    this.sharing.set({
      poseCapacity: capacity,
      bucketCount: bucketCountFor(capacity),
      lastRate: fittingRate(gpu, capacity),
      rowCount: gpu.store.pages[0].rowCount,
      screenSize: settings.minOwnPoseSize,
    });
    this.blendLists.reserve(capacity * source.blendLists.stride * 4);
    this.visibleList.reserve(capacity * VISIBLE_CHARACTER_WORDS * 4);
    this.rig?.upload({ set: (sections) => Object.assign(this.rigSections, sections) });
  }

  /** After culling: fills the table, and writes a blend list for each of its poses. */
  findPoses(commands: Commands): void {
    const { kernels, bindings } = this;
    const { pages } = this.gpu.store;
    for (let attempt = 0; attempt < this.attemptCount; attempt++) {
      const begin = attempt === 0 ? kernels.beginFirstAttempt : kernels.beginNextAttempt;
      commands.dispatch('shared poses', begin, 1, this.attemptBindings);
      for (const page of pages) {
        const invocations = attempt === 0 ? page.rowCount : this.workgroups;
        commands.dispatch('shared poses', kernels.findPoses, invocations, page.bindings, bindings);
      }
    }
    for (const page of pages)
      commands.dispatch('shared poses', kernels.writeLists, this.capacity, page.bindings, bindings);
  }

  /** After `findPoses`. @param destination Its `palette` gets the poses. */
  pose(commands: Commands, destination: Bindings): void {
    const { gpu, capacity } = this;
    this.frame.copy(gpu.frame).set(this.rigSections);
    this.frame.set({ maxPosed: capacity, pinnedSlotCount: 0, hasPackedBlendLists: 0, splitsBlending: 0 });
    const kernel = poseKernel(gpu, this.rig ?? gpu.rig);
    commands.dispatch('pose', kernel, capacity, joinBindings(this.poseBindings, destination));
  }

  destroy(): void {
    const { context } = this.gpu;
    for (const part of [this.sharing, this.blendLists, this.visibleList, this.frame, this.page, this.rig])
      part?.destroy();
    for (const buffer of [this.table, this.workgroups]) context.memory.retire(buffer);
  }
}
