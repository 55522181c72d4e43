import { mat4d } from 'wgpu-matrix';
import type { CrowdGpu } from '../crowd-gpu.js';
import { TABLE_USAGE, USAGE } from '../buffers/memory.js';
import { PassRecorder } from '../pass-recorder.js';
import { Peeker } from './readback-pose.js';
import { RECORD } from '../../bake/rig/palette-layout.js';
import { packVertexData } from '../../bake/rig/vertex-data.js';

/** Words in read-vertices.wgsl's `Vertex`. */
const VERTEX = { position: 0, morphFirst: 3, weights: 4, joints: 8, morphCount: 10, words: 12 } as const;

interface VertexBuffers {
  readonly vertices: GPUBuffer;
  readonly phalanxMorphs: GPUBuffer;
  readonly positions: GPUBuffer;
}

/** Reads poses back. Each call takes its snapshot at once, before it first waits. */
export class PoseReader {
  readonly peeker: Peeker;
  private vertexBuffers: VertexBuffers | undefined;

  constructor(private readonly gpu: CrowdGpu) {
    this.peeker = new Peeker(gpu);
  }

  /** Per character, a column-major 4x4 for each of `joints`. */
  async joints(
    slots: Uint32Array,
    joints: readonly number[],
    space: 'world' | 'model',
  ): Promise<Float32Array> {
    const { frames, matricesAt } = this.gpu.plan.layout;
    const out = new Float32Array(slots.length * joints.length * 16);
    const placement = mat4d.identity();
    const matrix = mat4d.identity();
    await this.forEachRecord(slots, (record, character) => {
      if (space === 'world') {
        readAffine(record, RECORD.placement, placement);
        for (let axis = 0; axis < 3; axis++) placement[12 + axis] += record[RECORD.remainder * 4 + axis];
      }
      joints.forEach((joint, index) => {
        mat4d.multiply(readAffine(record, matricesAt + joint * 3, matrix), frames[joint].bind, matrix);
        out.set(mat4d.multiply(placement, matrix, matrix), (character * joints.length + index) * 16);
      });
    });
    return out;
  }

  /** World xyz of every vertex of every mesh. */
  async vertices(slot: number): Promise<Float32Array> {
    const { context, kernels, plan } = this.gpu;
    if (plan.shape.meshes.every((mesh) => mesh.positions.length === 0)) return new Float32Array(0);
    const buffers = (this.vertexBuffers ??= this.createVertexBuffers());
    const passes = new PassRecorder(context.device.createCommandEncoder());
    this.peeker.encode(passes, [slot]);
    const bindings = { ...buffers, phalanxPalette: this.peeker.page.records.buffer };
    kernels.readVertices.dispatch(passes.pass('peek'), bindings, buffers.positions.size / 12);
    return new Float32Array(
      await context.memory.read(passes.end(), buffers.positions, buffers.positions.size),
    );
  }

  /** Visits each character's palette record, with its place in `slots`. */
  async forEachRecord(
    slots: Uint32Array,
    visit: (record: Float32Array, index: number) => void,
  ): Promise<void> {
    const { context, recordBytes } = this.gpu;
    const { mostSlots } = this.peeker;
    const batches = [];
    for (let first = 0; first < slots.length; first += mostSlots) {
      const batch = slots.subarray(first, first + mostSlots);
      const passes = new PassRecorder(context.device.createCommandEncoder());
      this.peeker.encode(passes, batch);
      const read = context.memory.read(
        passes.end(),
        this.peeker.page.records.buffer,
        batch.length * recordBytes,
      );
      batches.push(
        read.then((bytes) =>
          batch.forEach((_, i) =>
            visit(new Float32Array(bytes, i * recordBytes, recordBytes / 4), first + i),
          ),
        ),
      );
    }
    await Promise.all(batches);
  }

  destroy(): void {
    this.peeker.destroy();
    for (const buffer of Object.values(this.vertexBuffers ?? {}))
      this.gpu.context.memory.retire(buffer as GPUBuffer);
  }

  private createVertexBuffers(): VertexBuffers {
    const { memory } = this.gpu.context;
    const { layout, shape } = this.gpu.plan;
    const data = packVertexData(layout, shape.meshes);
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
      vertices: memory.createFilled('vertices', words, USAGE.storage),
      phalanxMorphs: memory.createFilled('morph offsets', data.morphs, USAGE.storage),
      positions: memory.create('skinned positions', vertexCount * 12, TABLE_USAGE),
    };
  }
}

/** Three rows, at a place in vec4s, into a column-major 4x4 whose last row is already 0 0 0 1. */
function readAffine(record: Float32Array, at: number, out: Float64Array): Float64Array {
  for (let row = 0; row < 3; row++) {
    for (let column = 0; column < 4; column++) out[column * 4 + row] = record[(at + row) * 4 + column];
  }
  return out;
}
