import { BUFFER } from '../adapter-support/gpu-flags.js';
import type { MaterialPipelines, Pipelines } from './pipelines.js';
import { Resources } from './resources.js';
import type { Terrain } from './terrain.js';

/** Records the draws of the sky, the ground and the debug lines. */
export class SceneryDraws {
  private terrain: { source: Terrain; vertices: GPUBuffer; indices: GPUBuffer } | undefined;
  private lines: GPUBuffer | undefined;
  private lineEnds = 0;
  private readonly terrainResources: Resources;
  private readonly lineResources: Resources;

  private constructor(
    private readonly device: GPUDevice,
    private readonly backdropPipeline: GPURenderPipeline,
    private readonly terrainPipelines: MaterialPipelines,
    private readonly linePipeline: GPURenderPipeline,
  ) {
    this.terrainResources = new Resources(device);
    this.lineResources = new Resources(device);
  }

  static async create(device: GPUDevice, pipelines: Pipelines): Promise<SceneryDraws> {
    const compiled = await Promise.all([pipelines.backdrop(), pipelines.terrain(), pipelines.lines()]);
    return new SceneryDraws(device, ...compiled);
  }

  /** @param lines xyz and rgb for each end. */
  prepare(terrain: Terrain | undefined, lines: Float32Array<ArrayBuffer>): void {
    if (terrain !== this.terrain?.source) {
      this.terrainResources.destroy();
      this.terrain = terrain && {
        source: terrain,
        vertices: this.terrainResources.buffer('heightfield', terrain.vertices, BUFFER.vertex),
        indices: this.terrainResources.buffer('heightfield', terrain.indices, BUFFER.index),
      };
    }
    this.lineEnds = lines.length / 6;
    if (lines.length === 0) return;
    if (!this.lines || this.lines.size < lines.byteLength) {
      this.lineResources.destroy();
      this.lines = this.lineResources.buffer('debug lines', lines.byteLength * 2, BUFFER.vertex);
    }
    this.device.queue.writeBuffer(this.lines, 0, lines);
  }

  /** Draw it after all that is solid, so that it is shaded only where it shows. */
  drawBackdrop(pass: GPURenderPassEncoder): void {
    pass.setPipeline(this.backdropPipeline);
    pass.draw(6);
  }

  drawTerrain(pass: GPURenderPassEncoder, into: keyof MaterialPipelines): void {
    if (!this.terrain) return;
    pass.setPipeline(this.terrainPipelines[into] as GPURenderPipeline);
    pass.setVertexBuffer(0, this.terrain.vertices);
    pass.setIndexBuffer(this.terrain.indices, 'uint32');
    pass.drawIndexed(this.terrain.source.indices.length);
  }

  drawLines(pass: GPURenderPassEncoder): void {
    if (this.lineEnds === 0) return;
    pass.setPipeline(this.linePipeline);
    pass.setVertexBuffer(0, this.lines);
    pass.draw(this.lineEnds);
  }

  destroy(): void {
    this.terrainResources.destroy();
    this.lineResources.destroy();
  }
}
