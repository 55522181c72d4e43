import type { CrowdGpu } from '../crowd-gpu.js';
import { TABLE_USAGE } from '../buffers/memory.js';
import { Commands } from '../passes/commands.js';
import { encodePasses } from '../passes/pass.js';
import { ReadbackPose } from './readback-pose.js';
import { paletteBytes } from '../../bake/rig/record-layout.js';
import type { VertexSkinner } from './vertex-skinner.js';

/** Reads poses back. Each call submits its work before it first waits, so later commands do not change its result. */
export class PoseReader {
  /** From the first `readVertices` on. */
  skinner: VertexSkinner | undefined = undefined;
  isDestroyed = false;
  private readonly pose: ReadbackPose;

  constructor(readonly gpu: CrowdGpu) {
    this.pose = new ReadbackPose(gpu);
  }

  /** Visits palettes that hold the characters in order. `first` is an index into `slots`. */
  async forEachPalette(
    slots: Uint32Array,
    visit: (palette: Float32Array, first: number, count: number) => Promise<void>,
  ): Promise<void> {
    const { context, data } = this.gpu;
    const { maxSlots } = this.pose;
    const reads = [];
    for (let first = 0; first < slots.length; first += maxSlots) {
      const count = Math.min(slots.length - first, maxSlots);
      const commands = this.encodePose(slots.subarray(first, first + count));
      const read = context.channel.read(commands, this.pose.records.buffer, paletteBytes(data.layout, count));
      commands.submit();
      reads.push(read.then((bytes) => visit(new Float32Array(bytes), first, count)));
    }
    await Promise.all(reads);
  }

  /** A palette whose first record is the character's. The caller destroys it. */
  copyPose(slot: number): GPUBuffer {
    const { context, data } = this.gpu;
    const size = paletteBytes(data.layout, 1);
    const copy = context.device.createBuffer({ size, usage: TABLE_USAGE });
    const commands = this.encodePose([slot]);
    commands.encoder.copyBufferToBuffer(this.pose.records.buffer, 0, copy, 0, size);
    commands.submit();
    return copy;
  }

  destroy(): void {
    if (!this.isDestroyed) this.pose.destroy();
    this.skinner?.destroy();
    this.skinner = undefined;
    this.isDestroyed = true;
  }

  private encodePose(slots: ArrayLike<number>): Commands {
    const commands = new Commands(this.gpu.context);
    encodePasses(commands, this.pose.inputPasses);
    this.pose.encode(commands, slots);
    return commands;
  }
}
