import type { CrowdGpu } from '../crowd-gpu.js';
import { TABLE_USAGE } from '../buffers/memory.js';
import { Commands } from '../passes/commands.js';
import { encodePasses } from '../passes/pass.js';
import { ReadbackPose } from './readback-pose.js';
import { readAffine, readPlacement } from './read-record.js';
import { entryOffset, paletteBytes, poseOfSlot, recordOfSlot } from '../../bake/rig/record-layout.js';
import type { VertexSkinner } from './vertex-skinner.js';
import { mat4d } from '../../common/math/index.js';

/** Reads poses back. Each call submits its work before it first waits, so later commands do not change its result. */
export class PoseReader {
  /** From the first `readVertices` on. */
  skinner: VertexSkinner | undefined = undefined;
  isDestroyed = false;
  private readonly pose: ReadbackPose;

  constructor(readonly gpu: CrowdGpu) {
    this.pose = new ReadbackPose(gpu);
  }

  /** Per character, a column-major 4x4 for each of `joints`. */
  async joints(
    slots: Uint32Array,
    joints: readonly number[],
    space: 'world' | 'model',
  ): Promise<Float32Array> {
    const { layout } = this.gpu.data;
    const out = new Float32Array(slots.length * joints.length * 16);
    const toWorld = mat4d.identity();
    const matrix = mat4d.identity();
    await this.forEachRecord(slots, (palette, slot, character) => {
      if (space === 'world') readPlacement(palette, recordOfSlot(layout, slot), toWorld);
      const pose = poseOfSlot(layout, slot);
      joints.forEach((joint, index) => {
        readAffine(palette, pose + entryOffset(layout, joint), matrix);
        mat4d.multiply(matrix, layout.frames[joint].bind, matrix);
        out.set(mat4d.multiply(toWorld, matrix, matrix), (character * joints.length + index) * 16);
      });
    });
    return out;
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

  /** Visits each character with a palette, its slot there, and its index in `slots`. */
  private async forEachRecord(
    slots: Uint32Array,
    visit: (palette: Float32Array, slot: number, index: number) => void,
  ): Promise<void> {
    const { context, data } = this.gpu;
    const { maxSlots } = this.pose;
    const reads = [];
    for (let first = 0; first < slots.length; first += maxSlots) {
      const count = Math.min(slots.length - first, maxSlots);
      const commands = this.encodePose(slots.subarray(first, first + count));
      const read = context.channel.read(commands, this.pose.records.buffer, paletteBytes(data.layout, count));
      commands.submit();
      const visitAll = (bytes: ArrayBuffer): void => {
        const palette = new Float32Array(bytes);
        for (let i = 0; i < count; i++) visit(palette, i, first + i);
      };
      reads.push(read.then(visitAll));
    }
    await Promise.all(reads);
  }

  private encodePose(slots: ArrayLike<number>): Commands {
    const commands = new Commands(this.gpu.context);
    encodePasses(commands, this.pose.inputPasses);
    this.pose.encode(commands, slots);
    return commands;
  }
}
