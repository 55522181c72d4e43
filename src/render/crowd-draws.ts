import { MAX_LEVELS } from '../adapter-support/contract-limits.js';
import { BUFFER } from '../adapter-support/gpu-flags.js';
import { IndirectDraws, type DrawSource, type IndirectPage } from '../adapter-support/indirect-draws.js';
import { partRanges } from '../adapter-support/part-ranges.js';
import type { CrowdGeometry } from '../geometry/index.js';
import type { Crowd } from '../index.js';
import type { CharacterModel } from './character-model.js';
import { Resources } from './resources.js';

/** Which batches a call draws, and with which of their pipelines. */
export type Phase = 'shadow' | 'solid' | 'blended';

/** The stride of the `recordsAt` uniforms: the alignment of dynamic offsets that every device allows. */
const LIST_BYTES = 256;

/** Records one crowd's draws. View 0 is the camera, and the shadow cascades follow. */
export class CrowdDraws {
  readonly indirect: IndirectDraws;
  /** Holds the pages' `recordsAt` uniforms. */
  private readonly resources: Resources;
  private pageGroups: GPUBindGroup[] = [];

  constructor(
    device: GPUDevice,
    private readonly pageLayout: GPUBindGroupLayout,
    readonly crowd: Crowd,
    readonly geometry: CrowdGeometry,
    readonly model: CharacterModel,
    lists: DrawSource = crowd,
  ) {
    this.indirect = new IndirectDraws(device, lists, geometry.batches.map(partRanges));
    this.resources = new Resources(device);
  }

  /** Call after each pose. Returns whether the draws must be recorded again. */
  readPose(): boolean {
    if (!this.indirect.readPose()) return false;
    this.resources.destroy();
    this.pageGroups = this.indirect.pages.map((page) => this.bindPage(page));
    return true;
  }

  record(encoder: GPURenderBundleEncoder, view: number, phase: Phase): void {
    const { indirect } = this;
    if (indirect.pages.length === 0) return;
    this.model.batches.forEach(({ level, isBlended, buffers, material, pipelines }, batch) => {
      if (phase !== 'shadow' && isBlended !== (phase === 'blended')) return;
      const offsets = indirect.offsets(view, batch);
      if (offsets.length === 0) return;
      encoder.setPipeline(phase === 'shadow' ? (pipelines.shadow as GPURenderPipeline) : pipelines.color);
      encoder.setBindGroup(2, material);
      encoder.setVertexBuffer(0, buffers.shape);
      encoder.setVertexBuffer(1, buffers.surface);
      encoder.setIndexBuffer(buffers.indices, buffers.indexFormat);
      indirect.pages.forEach((page, index) => {
        encoder.setBindGroup(1, this.pageGroups[index], [(view * MAX_LEVELS + level) * LIST_BYTES]);
        for (const offset of offsets) encoder.drawIndexedIndirect(page.indirect, offset);
      });
    });
  }

  destroy(): void {
    this.indirect.destroy();
    this.resources.destroy();
  }

  private bindPage({ buffers, recordsAt }: IndirectPage): GPUBindGroup {
    const listCount = this.crowd.drawing.viewCount * MAX_LEVELS;
    const uniforms = new Uint32Array((listCount * LIST_BYTES) / 4);
    for (let list = 0; list < listCount; list++) uniforms[(list * LIST_BYTES) / 4] = recordsAt[list];
    const { palette, previousPalette = palette, lists } = buffers;
    return this.resources.bindGroup(this.pageLayout, [
      ...[palette, previousPalette, this.model.morphs, lists].map((buffer) => ({ buffer })),
      { buffer: this.resources.buffer('list starts', uniforms, BUFFER.uniform), size: 16 },
    ]);
  }
}
