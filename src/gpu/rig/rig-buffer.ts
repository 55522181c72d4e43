import type { ClipSlots } from '../../recipe/clip-slots.js';
import { REST_CLIP } from '../../recipe/layout.js';
import { packedClip } from '../clips/clip-store.js';
import { vectorsOffset, type PackedClip } from '../clips/pack-clip.js';
import type { GpuContext } from '../context.js';
import { GrowingBuffer } from '../growing-buffer.js';
import type { UniformBlock } from '../uniform-block.js';
import { buildRig, type RigSource } from './rig-data.js';

/** Keeps a crowd's rig buffer, and its hold on the shared clip tables, in step with the clips that it uses. */
export class RigBuffer {
  /** See `RigData`. */
  boundsRadius = 0;
  stretches = false;
  jointScales: Float64Array = new Float64Array(0);
  /** The buffer that the uploaded addresses point into. Making another crowd may have replaced the store's since. */
  clipTables: GPUBuffer | undefined;
  private readonly storage: GrowingBuffer;
  private held: PackedClip[] = [];
  private slotsVersion = -1;
  private storeVersion = -1;
  private pinnedCount = 0;

  constructor(
    private readonly context: GpuContext,
    private readonly source: RigSource,
    private readonly slots: ClipSlots,
  ) {
    this.storage = new GrowingBuffer(context.memory, 'rig');
  }

  get buffer(): GPUBuffer {
    return this.storage.buffer;
  }

  /** Puts the clips in use on the GPU. This may move the tables of every crowd. */
  holdClips(): void {
    if (this.slotsVersion === this.slots.version) return;
    const tables = this.slots.clips.map((clip) => packedClip(this.source.shape, clip));
    this.context.clips.acquire(tables);
    this.context.clips.release(this.held);
    this.held = tables;
    this.slotsVersion = this.slots.version;
    this.storeVersion = -1;
  }

  /** Call once every crowd holds its clips. */
  upload(frame: UniformBlock): void {
    const { clips, memory } = this.context;
    if (this.storeVersion === clips.version && this.pinnedCount === this.source.pinnedJoints.size) return;
    this.pinnedCount = this.source.pinnedJoints.size;
    this.storeVersion = clips.version;
    this.clipTables = clips.buffer;
    const located = this.held.map((table) => ({ table, address: clips.address(table) }));
    const { words, sections, boundsRadius, stretches, jointScales } = buildRig(this.source, located);
    this.storage.reserve(words.byteLength);
    memory.write(this.buffer, 0, words);
    this.boundsRadius = boundsRadius;
    this.stretches = stretches;
    this.jointScales = jointScales;
    const restVectors = (located[REST_CLIP].address + vectorsOffset(this.source.shape.skeleton)) / 4;
    frame.set({ ...sections, restVectors });
  }

  destroy(): void {
    this.context.clips.release(this.held);
    this.storage.destroy();
  }
}
