import type { PoseSource } from '../../blend-list/pose-source.js';
import type { ClipMotion } from '../../bake/clips/clip-motion.js';
import { ClipStreamer } from '../clips/clip-streamer.js';
import { vectorsOffset } from '../../bake/clips/pack-clip.js';
import type { GpuContext } from '../context.js';
import { GrowingBuffer, grownCapacity } from '../buffers/growing-buffer.js';
import type { UniformBlock } from '../buffers/uniform-block.js';
import { buildRig, type RigData, type RigSource } from '../../bake/rig/rig-data.js';

/** Keeps a crowd's rig buffer, and its hold on the shared clip tables, in step with the clips that it uses. */
export class RigBuffer {
  /** See `RigData`. */
  boundsRadius = 0;
  stretches = false;
  jointScales: Float64Array = new Float64Array(0);
  /** The buffer that the uploaded addresses point into. Making another crowd may have replaced the store's since. */
  clipTables: GPUBuffer | undefined;
  readonly streamer: ClipStreamer;
  private readonly storage: GrowingBuffer;
  /** The last rig, with what it was built from. */
  private built: { rig: RigData; motion: ClipMotion; pinnedCount: number } | undefined;
  private directoryVersion = -1;

  constructor(
    private readonly context: GpuContext,
    private readonly source: RigSource,
    poses: PoseSource,
  ) {
    this.storage = new GrowingBuffer(context.memory, 'rig');
    this.streamer = new ClipStreamer(context.clips, source.shape, poses);
  }

  get buffer(): GPUBuffer {
    return this.storage.buffer;
  }

  /** Puts the tables that the blend lists need on the GPU. This may move the tables of every crowd. */
  holdClips(): void {
    this.streamer.update();
  }

  /** Call once every crowd holds its clips. */
  upload(frame: UniformBlock): void {
    const { memory } = this.context;
    const { resident } = this.streamer;
    const { motion, store } = resident;
    const pinnedCount = this.source.pinnedJoints.size;
    const oldRig = this.built?.rig;
    if (this.built?.motion !== motion || this.built.pinnedCount !== pinnedCount)
      this.built = { rig: buildRig(this.source, motion), motion, pinnedCount };
    const { rig } = this.built;
    if (rig === oldRig && this.directoryVersion === resident.version && this.clipTables === store.buffer)
      return;

    const directory = resident.directory();
    const oldBuffer = this.buffer;
    const bytes = rig.words.byteLength + directory.byteLength;
    this.storage.reserve(grownCapacity(oldBuffer.size, bytes, Infinity));
    if (rig !== oldRig || this.buffer !== oldBuffer) memory.write(this.buffer, 0, rig.words);
    memory.write(this.buffer, rig.words.byteLength, directory);
    this.directoryVersion = resident.version;
    this.clipTables = store.buffer;
    this.boundsRadius = rig.boundsRadius;
    this.stretches = rig.stretches;
    this.jointScales = rig.jointScales;
    const restVectors = (store.address(resident.rest) + vectorsOffset(this.source.shape.skeleton)) / 4;
    frame.set({ ...rig.sections, restVectors });
  }

  destroy(): void {
    this.streamer.resident.destroy();
    this.storage.destroy();
  }
}
