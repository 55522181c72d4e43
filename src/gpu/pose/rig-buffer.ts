import type { ClipMotion } from '../../bake/clips/clip-motion.js';
import { vectorsOffset } from '../../bake/clips/pack-clip.js';
import { buildRig, type RigData, type RigSource } from '../../bake/rig/rig-data.js';
import { GrowingBuffer, grownCapacity } from '../buffers/growing-buffer.js';
import { ClipStreamer } from '../clips/clip-streamer.js';
import type { GpuContext } from '../context.js';
import type { CrowdData } from '../crowd-data.js';
import type { Bindings } from '../passes/bindings.js';

/** Keeps a crowd's rig buffer, and its share of the engine's clip tables, in step with the clips that it uses. */
export class RigBuffer {
  /** See `RigData`. */
  boundsRadius = 0;
  stretches = false;
  jointScales: Float64Array = new Float64Array(0);
  /** `rig`, `clipWords` and `clipDescriptors`. */
  readonly bindings: Bindings;
  readonly streamer: ClipStreamer;
  /** The buffer that the uploaded addresses point into. Making another crowd may have replaced the store's since. */
  private readonly clipTables: { buffer: GPUBuffer };
  private readonly source: RigSource;
  private readonly storage: GrowingBuffer;
  /** The last rig, with what it was built from. */
  private built: { rig: RigData; motion: ClipMotion; socketJointCount: number } | undefined;
  private directoryVersion = -1;

  /** @param first For a crowd's second rig, which reads the clip tables that the first has loaded. */
  constructor(
    private readonly context: GpuContext,
    { source, shape, layout, stack, attachments, gaits }: CrowdData,
    private readonly first?: RigBuffer,
  ) {
    const { masks, hasAdditive } = source;
    const stackJoints = stack?.joints ?? new Set();
    this.source = {
      shape,
      layout,
      masks,
      hasAdditive,
      stackJoints,
      stackBlendsWeights: stack?.blendsWeights,
      writeStackSections: stack?.writeStackSections,
      socketJoints: attachments.socketJoints,
    };
    this.storage = new GrowingBuffer(context.memory, 'rig');
    this.streamer = first?.streamer ?? new ClipStreamer(context.clips, shape, source, gaits);
    this.clipTables = { buffer: this.streamer.resident.store.buffer };
    this.bindings = { rig: this.storage, clipWords: this.clipTables, clipDescriptors: this.clipTables };
  }

  /** Call once every crowd's streamer has loaded its clips. */
  upload(frame: { set(values: Record<string, number>): unknown }): void {
    const { memory } = this.context;
    const { resident } = this.streamer;
    const { motion, store } = resident;
    const socketJointCount = this.source.socketJoints.size;
    const oldRig = this.built?.rig;
    if (this.built?.motion !== motion || this.built.socketJointCount !== socketJointCount)
      this.built = { rig: buildRig(this.source, motion), motion, socketJointCount };
    const { rig } = this.built;
    if (
      rig === oldRig &&
      this.directoryVersion === resident.version &&
      this.clipTables.buffer === store.buffer
    )
      return;

    const directory = resident.directory();
    const oldBuffer = this.storage.buffer;
    const bytes = rig.words.byteLength + directory.byteLength;
    this.storage.reserve(grownCapacity(oldBuffer.size, bytes));
    const { buffer } = this.storage;
    if (rig !== oldRig || buffer !== oldBuffer) memory.write(buffer, 0, rig.words);
    memory.write(buffer, rig.words.byteLength, directory);
    this.directoryVersion = resident.version;
    this.clipTables.buffer = store.buffer;
    this.boundsRadius = rig.boundsRadius;
    this.stretches = rig.stretches;
    this.jointScales = rig.jointScales;
    const restVectors = (store.address(resident.rest) + vectorsOffset(this.source.shape.skeleton)) / 4;
    frame.set({ ...rig.sections, restVectors });
  }

  destroy(): void {
    if (!this.first) this.streamer.resident.destroy();
    this.storage.destroy();
  }
}
