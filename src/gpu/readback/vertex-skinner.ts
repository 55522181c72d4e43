import drawingRecord from '../../../shaders/drawing/record.wgsl?raw';
import skinning from '../../../shaders/drawing/skinning.wgsl?raw';
import readVertices from '../../../shaders/readback/read-vertices.wgsl?raw';
import { recordOfSlot } from '../../bake/rig/record-addresses.js';
import { packVertexData } from '../../bake/rig/vertex-data.js';
import { TABLE_USAGE, USAGE } from '../buffers/memory.js';
import type { CrowdGpu } from '../crowd-gpu.js';
import { Commands } from '../passes/commands.js';
import type { Kernel } from '../passes/kernel.js';
import type { PoseReader } from './pose-reader.js';

/** Words in read-vertices.wgsl's `Vertex`. */
const enum VERTEX {
  position = 0,
  morphFirst = 3,
  weights = 4,
  joints = 8,
  morphCount = 10,
  record = 11,
  words = 12,
}

/** World xyz of every vertex of every mesh. @param palette From `reader.copyPose`. It is destroyed. */
export async function skinVertices(reader: PoseReader, palette: GPUBuffer): Promise<Float32Array> {
  const { gpu } = reader;
  try {
    if (gpu.data.shape.meshes.every((mesh) => mesh.positions.length === 0)) return new Float32Array(0);
    const skinner = (reader.skinner ??= new VertexSkinner(gpu));
    const bytes = skinner.read(palette);
    if (reader.isDestroyed) reader.destroy();
    return new Float32Array(await bytes);
  } finally {
    palette.destroy();
  }
}

/** A character's meshes on the GPU, and the kernel that skins them with the functions that drawing uses. */
export class VertexSkinner {
  private readonly kernel: Kernel;
  private readonly buffers: Record<'vertices' | 'phalanxMorphs' | 'positions', { buffer: GPUBuffer }>;

  constructor(private readonly gpu: CrowdGpu) {
    const { context } = gpu;
    const { layout, shape, packMorphDeltas } = gpu.data;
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
        words[at + VERTEX.record] = recordOfSlot(layout, 0);
      }
    });
    this.kernel = context.kernelOnDemand('readVertices', [drawingRecord, skinning, readVertices].join('\n'));
    this.buffers = {
      vertices: { buffer: context.memory.createFilled('vertices', words, USAGE.storage) },
      phalanxMorphs: { buffer: context.memory.createFilled('morph offsets', data.morphs, USAGE.storage) },
      positions: { buffer: context.memory.create('skinned positions', vertexCount * 12, TABLE_USAGE) },
    };
  }

  read(palette: GPUBuffer): Promise<ArrayBuffer> {
    const { context } = this.gpu;
    const positions = this.buffers.positions.buffer;
    const commands = new Commands(context);
    commands.dispatch('readback', this.kernel, positions.size / 12, {
      ...this.buffers,
      phalanxPalette: { buffer: palette },
    });
    const bytes = context.channel.read(commands, positions, positions.size);
    commands.submit();
    return bytes;
  }

  destroy(): void {
    for (const { buffer } of Object.values(this.buffers)) this.gpu.context.memory.retire(buffer);
  }
}
