import { BUFFER } from '../adapter-support/gpu-flags.js';
import { FilteredLists } from '../adapter-support/overlay/filtered-lists.js';
import type { CharacterModel } from './character-model.js';
import { CrowdDraws } from './crowd-draws.js';
import type { OutlineSettings } from './outline.js';
import type { Pipelines } from './pipelines.js';
import { Resources } from './resources.js';

/** One outline on one device: its crowd's batches with another pipeline, drawn from lists of the selected characters. */
export class OutlineDraws {
  /** The crowd's own draws. */
  readonly base: CrowdDraws;
  readonly lists: FilteredLists;
  readonly draws: CrowdDraws;
  private readonly resources: Resources;

  /** @param byBatch From `OutlineDraws.compile`. */
  constructor(
    device: GPUDevice,
    { layouts }: Pipelines,
    base: CrowdDraws,
    { selection, uniform }: OutlineSettings,
    byBatch: readonly GPURenderPipeline[],
  ) {
    const { crowd, geometry, model } = (this.base = base);
    const resources = (this.resources = new Resources(device));
    const material = resources.bindGroup(layouts.outline, [
      { buffer: resources.buffer('outline', uniform, BUFFER.uniform) },
    ]);
    const outlined: CharacterModel = {
      ...model,
      batches: model.batches.map((batch, at) => ({
        ...batch,
        isBlended: false,
        material,
        pipelines: { color: byBatch[at], shadow: undefined },
      })),
    };
    this.lists = new FilteredLists(device, crowd, selection, crowd.drawing.hiddenCounts);
    this.draws = new CrowdDraws(device, layouts.page, crowd, geometry, outlined, this.lists.asDrawSource());
  }

  static compile(pipelines: Pipelines, { crowd, model }: CrowdDraws): Promise<GPURenderPipeline[]> {
    return Promise.all(model.batches.map(({ format }) => pipelines.outline(crowd.drawing, format)));
  }

  destroy(): void {
    for (const part of [this.draws, this.lists, this.resources]) part.destroy();
  }
}
