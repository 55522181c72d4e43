import { BUFFER } from '../adapter-support/gpu-flags.js';
import { shadingOf } from '../adapter-support/shading/shading.js';
import { createTimeSlicer } from '../common/time-slicer.js';
import type { CrowdGeometry } from '../geometry/index.js';
import { packBatch, type PackedBatch } from '../geometry/pack-batch.js';
import type { Crowd } from '../index.js';
import { MaterialBinder } from './materials.js';
import type { BatchFormat, MaterialPipelines, Pipelines } from './pipelines.js';
import { Resources } from './resources.js';

/** A batch on the GPU. */
export interface ModelBatch {
  readonly level: number;
  readonly isBlended: boolean;
  readonly buffers: Record<'shape' | 'surface' | 'indices', GPUBuffer> & { indexFormat: GPUIndexFormat };
  readonly format: BatchFormat;
  readonly material: GPUBindGroup;
  readonly pipelines: MaterialPipelines;
}

/** A character's geometry and materials on one device. Crowds of that character share its buffers and textures. */
export interface CharacterModel {
  /** In the geometry's order. */
  readonly batches: readonly ModelBatch[];
  readonly morphs: GPUBuffer;
}

/** A model without its pipelines, which depend on how each crowd numbers its curves. */
interface UploadedModel {
  readonly batches: readonly Omit<ModelBatch, 'pipelines'>[];
  readonly morphs: GPUBuffer;
}

interface Shared {
  readonly formats: Promise<BatchFormat[]>;
  readonly model: Promise<UploadedModel>;
  readonly resources: Resources;
  users: number;
}

/** Uploads each character once, and frees it when its last crowd goes. */
export class ModelStore {
  private readonly byGeometry = new Map<CrowdGeometry, Shared>();

  constructor(
    private readonly device: GPUDevice,
    private readonly pipelines: Pipelines,
    private readonly warn: (message: string) => void,
  ) {}

  /** Pair each call with `release`, even if it rejects. */
  async acquire(crowd: Crowd, geometry: CrowdGeometry): Promise<CharacterModel> {
    let shared = this.byGeometry.get(geometry);
    if (!shared) {
      const resources = new Resources(this.device);
      const packing = packBatches(geometry);
      const formats = packing.then((batches) => batches.map(formatOf));
      shared = { resources, users: 0, formats, model: this.upload(resources, crowd, geometry, packing) };
      this.byGeometry.set(geometry, shared);
    }
    shared.users++;
    const { drawing } = crowd;
    const { formats } = shared;
    const compiling = geometry.batches.map(async ({ material }, index) =>
      this.pipelines.character(drawing, (await formats)[index], material, shadingOf(material, drawing)),
    );
    const [{ batches, morphs }, pipelines] = await Promise.all([shared.model, Promise.all(compiling)]);
    return { batches: batches.map((batch, index) => ({ ...batch, pipelines: pipelines[index] })), morphs };
  }

  release(geometry: CrowdGeometry): void {
    const shared = this.byGeometry.get(geometry);
    if (!shared || --shared.users > 0) return;
    this.byGeometry.delete(geometry);
    const destroy = (): void => shared.resources.destroy();
    shared.model.then(destroy, destroy);
  }

  private async upload(
    resources: Resources,
    crowd: Crowd,
    geometry: CrowdGeometry,
    packing: Promise<PackedBatch[]>,
  ): Promise<UploadedModel> {
    const { name } = crowd.character;
    const binder = new MaterialBinder(resources, this.pipelines, (message) =>
      this.warn(`${name}: ${message}`),
    );
    const shadings = geometry.batches.map(({ material }) => shadingOf(material, crowd.drawing));
    const bound = await Promise.all(
      geometry.batches.map(({ material }, index) => binder.bind(material, shadings[index])),
    );
    binder.finish();
    const packed = await packing;
    const pause = createTimeSlicer();
    const batches: Omit<ModelBatch, 'pipelines'>[] = [];
    for (const [index, batch] of geometry.batches.entries()) {
      const { shape, surface, indices, indexFormat } = packed[index];
      batches.push({
        level: batch.level,
        isBlended: batch.material.alphaMode === 'blend',
        buffers: {
          shape: resources.buffer('vertex shapes', shape.data, BUFFER.vertex),
          surface: resources.buffer('vertex surfaces', surface.data, BUFFER.vertex),
          indices: resources.buffer('indices', indices, BUFFER.index),
          indexFormat,
        },
        format: formatOf(packed[index]),
        material: bound[index],
      });
      await pause();
    }
    return { batches, morphs: resources.buffer('morphs', geometry.morphs, BUFFER.storage) };
  }
}

async function packBatches({ batches }: CrowdGeometry): Promise<PackedBatch[]> {
  const pause = createTimeSlicer();
  const packed: PackedBatch[] = [];
  for (const batch of batches) {
    packed.push(packBatch(batch));
    await pause();
  }
  return packed;
}

/** Leaves out the arrays, so that they can be freed once they are uploaded. */
function formatOf({ shape, surface, wgsl, previousWgsl }: PackedBatch): BatchFormat {
  return { buffers: [shape.layout, surface.layout], wgsl, previousWgsl };
}
