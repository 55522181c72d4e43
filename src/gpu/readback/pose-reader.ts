import type { CrowdGpu } from '../crowd-gpu.js';
import { TABLE_USAGE, USAGE } from '../buffers/memory.js';
import { Commands } from '../passes/commands.js';
import { encodePasses } from '../passes/pass.js';
import { ReadbackPose } from './readback-pose.js';
import { readAffine, readPlacement } from './read-record.js';
import { entryOffset, paletteBytes, poseOfSlot, recordOfSlot } from '../../bake/rig/record-layout.js';
import { packVertexData } from '../../bake/rig/vertex-data.js';
import { mat4d } from '../../common/math/index.js';

/** Words in read-vertices.wgsl's `Vertex`. */
const enum VERTEX {
  position = 0,
  morphFirst = 3,
  weights = 4,
  joints = 8,
  morphCount = 10,
  words = 12,
}

type VertexBuffers = Readonly<Record<'vertices' | 'phalanxMorphs' | 'positions', { buffer: GPUBuffer }>>;

/** Reads poses back. Each call submits its work before it first waits, so later commands do not change its result. */
export class PoseReader {
  private readonly pose: ReadbackPose;
  private vertexBuffers: VertexBuffers | undefined;

  constructor(private readonly gpu: CrowdGpu) {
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

  /** World xyz of every vertex of every mesh. */
  async vertices(slot: number): Promise<Float32Array> {
    const { context, kernels, data } = this.gpu;
    if (data.shape.meshes.every((mesh) => mesh.positions.length === 0)) return new Float32Array(0);
    const buffers = (this.vertexBuffers ??= this.createVertexBuffers());
    const positions = buffers.positions.buffer;
    const commands = this.encodePose([slot]);
    commands.dispatch('readback', kernels.readVertices, positions.size / 12, buffers, {
      phalanxPalette: this.pose.records,
      frame: this.pose.target.frame,
    });
    const bytes = context.channel.read(commands, positions, positions.size);
    commands.submit();
    return new Float32Array(await bytes);
  }

  destroy(): void {
    this.pose.destroy();
    for (const { buffer } of Object.values(this.vertexBuffers ?? {})) this.gpu.context.memory.retire(buffer);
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

  private createVertexBuffers(): VertexBuffers {
    const { memory } = this.gpu.context;
    const { layout, shape, packMorphDeltas } = this.gpu.data;
    const data = packVertexData(layout, shape.meshes, packMorphDeltas);
    const vertexCount = shape.meshes.reduce((sum, mesh) => sum + mesh.positions.length / 3, 0);
    const words = new Uint32Array(vertexCount * VERTEX.words);
    const floats = new Float32Array(words.buffer);
    let at = 0;
    shape.meshes.forEach(({ positions, weights }, mesh) => {
      const { morphRanges } = data.meshes[mesh];
      const jointPairs = new Uint32Array(data.meshes[mesh].joints.buffer);
      for (let vertex = 0; vertex * 3 < positions.length; vertex++, at += VERTEX.words) {
        floats.set(positions.subarray(vertex * 3, vertex * 3 + 3), at + VERTEX.position);
        floats.set(weights.subarray(vertex * 4, vertex * 4 + 4), at + VERTEX.weights);
        words.set(jointPairs.subarray(vertex * 2, vertex * 2 + 2), at + VERTEX.joints);
        words[at + VERTEX.morphFirst] = morphRanges[vertex * 2];
        words[at + VERTEX.morphCount] = morphRanges[vertex * 2 + 1];
      }
    });
    return {
      vertices: { buffer: memory.createFilled('vertices', words, USAGE.storage) },
      phalanxMorphs: { buffer: memory.createFilled('morph offsets', data.morphs, USAGE.storage) },
      positions: { buffer: memory.create('skinned positions', vertexCount * 12, TABLE_USAGE) },
    };
  }
}
