// The spheres that culling uses, on the CPU, for picking and bounds.
import { TRANSFORM } from '../blend-list/layout.js';
import type { CrowdGpu } from '../gpu/crowd-gpu.js';
import { withAncestors } from '../gpu/readback/readback-pose.js';
import type { Attachments } from './attachments.js';

export type SphereVisitor = (id: number, x: number, y: number, z: number, radius: number) => void;

/** Rows that start like `TRANSFORM`, for the crowds whose transforms the GPU changes. */
export type GpuTransforms = ReadonlyMap<CrowdGpu | undefined, Float32Array | void>;

/** Reads back what `forEachSphere` needs. Undefined if the CPU already knows where the crowd and its ancestors are. */
export function readGpuTransforms(gpu: CrowdGpu): Promise<GpuTransforms> | undefined {
  const reads = withAncestors(gpu).flatMap(
    (each) =>
      (each.worldTransforms?.read() ?? each.stack?.fetchPositions?.())?.then(
        (rows) => [each, rows] as const,
      ) ?? [],
  );
  return reads.length > 0 ? Promise.all(reads).then((entries) => new Map(entries)) : undefined;
}

/**
 * Visits a sphere around each character that is not hidden. An attached character gets the sphere of its root ancestor.
 *
 * @param slots Default: all.
 */
export function forEachSphere(
  crowd: Attachments,
  fromGpu: GpuTransforms | undefined,
  visit: SphereVisitor,
  slots?: Uint32Array,
): void {
  const radii = new Map<Attachments, number>();
  for (let index = 0; index < (slots?.length ?? crowd.controller.source.slotCount); index++) {
    const slot = slots?.[index] ?? index;
    const id = crowd.controller.idOf(slot);
    const shown = id !== 0 && crowd.shownRootOf(slot);
    if (!shown) continue;
    const { parent: root, slot: rootSlot } = shown;
    if (!radii.has(root)) radii.set(root, root.gpu?.boundsRadius ?? root.crowd.drawing.size);
    const gpuRows = fromGpu?.get(root.gpu);
    const [x, y, z, scale] = gpuRows
      ? readRow(gpuRows, rootSlot * TRANSFORM.words)
      : root.controller.transformCommands.rowAt(rootSlot);
    visit(id, x, y, z, (radii.get(root) as number) * Math.abs(scale));
  }
}

/** World xyz and the scale. The remainder holds all that the GPU has carried the character forward. */
function readRow(rows: Float32Array, at: number): number[] {
  const position = [0, 1, 2].map((i) => rows[at + i] + rows[at + TRANSFORM.positionRemainder + i]);
  return [...position, rows[at + TRANSFORM.scale]];
}
