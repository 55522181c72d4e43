import type { CrowdDrawing, DrawPage } from '../crowd/index.js';
import { BUFFER, DrawArguments, type CrowdGeometry } from '../drawing/index.js';
import type { CharacterModel } from './character-model.js';
import { Resources } from './resources.js';

/** Which batches a call draws, and with which of their pipelines. */
export type Phase = 'shadow' | 'solid' | 'blended';

interface BoundPage {
  readonly page: DrawPage;
  readonly group: GPUBindGroup;
  /** Its own, since they go when the page's buffers are replaced. */
  readonly resources: Resources;
  /** Where its last list starts. That changes whenever any list moves. */
  readonly lastListAt: number;
}

/** Between the values of `recordsAt`: the least that every device allows for a dynamic offset. */
const LIST_BYTES = 256;

/** Records one crowd's draws. View 0 is the camera, and the cascades follow. */
export class CrowdPainter {
  private readonly drawArguments: DrawArguments;
  private readonly pages: BoundPage[] = [];

  constructor(
    private readonly device: GPUDevice,
    private readonly pageLayout: GPUBindGroupLayout,
    private readonly drawing: CrowdDrawing,
    readonly geometry: CrowdGeometry,
    private readonly model: CharacterModel,
  ) {
    this.drawArguments = new DrawArguments(device, drawing, geometry);
  }

  /** Call between the pose and the render passes. */
  prepare(encoder: GPUCommandEncoder): void {
    const { drawing } = this;
    const { pages } = drawing;
    this.drawArguments.update(encoder);
    for (const { resources } of this.pages.splice(pages.length)) resources.destroy();
    pages.forEach((page, index) => {
      const lastListAt = drawing.list(index, drawing.viewCount - 1, drawing.levelCount - 1).recordsAt;
      const old: BoundPage | undefined = this.pages[index];
      if (old?.lastListAt === lastListAt && hasSameBuffers(old.page, page)) {
        this.pages[index] = { ...old, page };
      } else {
        old?.resources.destroy();
        this.pages[index] = { ...this.bind(page, index), page, lastListAt };
      }
    });
  }

  draw(pass: GPURenderPassEncoder, view: number, phase: Phase): void {
    const { drawArguments } = this;
    this.model.batches.forEach(({ level, isBlended, vertices, indices, material, pipelines }, batch) => {
      if (phase !== 'shadow' && isBlended !== (phase === 'blended')) return;
      pass.setPipeline(phase === 'shadow' ? (pipelines.shadow as GPURenderPipeline) : pipelines.color);
      pass.setBindGroup(2, material);
      pass.setVertexBuffer(0, vertices);
      pass.setIndexBuffer(indices, 'uint32');
      this.pages.forEach(({ page, group }, index) => {
        if (page.maxInstances === 0) return;
        pass.setBindGroup(1, group, [(view * this.drawing.levelCount + level) * LIST_BYTES]);
        pass.drawIndexedIndirect(drawArguments.buffer(index), drawArguments.offset(view, batch));
      });
    });
  }

  destroy(): void {
    this.drawArguments.destroy();
    for (const { resources } of this.pages.splice(0)) resources.destroy();
  }

  private bind(page: DrawPage, index: number): Pick<BoundPage, 'group' | 'resources'> {
    const { viewCount, levelCount } = this.drawing;
    const starts = new Uint32Array((viewCount * levelCount * LIST_BYTES) / 4);
    for (let list = 0; list < viewCount * levelCount; list++) {
      const { recordsAt } = this.drawing.list(index, Math.floor(list / levelCount), list % levelCount);
      starts[(list * LIST_BYTES) / 4] = recordsAt;
    }
    const resources = new Resources(this.device);
    const stored = [page.palette, page.previousPalette ?? page.palette, this.model.morphs, page.lists];
    const group = resources.bindGroup(this.pageLayout, [
      ...stored.map((buffer) => ({ buffer })),
      { buffer: resources.buffer('list starts', starts, BUFFER.uniform), size: 16 },
    ]);
    return { group, resources };
  }
}

function hasSameBuffers(a: DrawPage, b: DrawPage): boolean {
  return a.palette === b.palette && a.previousPalette === b.previousPalette && a.lists === b.lists;
}
