import type { Batch, CrowdGeometry } from '../../geometry/index.js';
import { MAX_HIDABLE_PARTS } from '../contract-limits.js';

/** A user's mesh. Without `indices`, every three vertices are a triangle. */
export type OverlayShape = Pick<Batch, 'positions' | 'normals' | 'uvs' | 'colors'> & {
  readonly indices: Batch['indices'] | undefined;
};

/**
 * A geometry that has the same mesh at each of a crowd's levels, so that the code that draws crowds draws it once for
 * each character. The overlay's shader places the vertices, and reads neither their joints nor their weights.
 */
export function overlayGeometry(shape: OverlayShape, { batches, levels }: CrowdGeometry): CrowdGeometry {
  const vertexCount = shape.positions.length / 3;
  const batch: Omit<Batch, 'level'> = {
    ...shape,
    // Only its alpha mode is read: the mesh's vertex colours may have alpha.
    material: { ...batches[0]?.material, alphaMode: 'blend' },
    indices: shape.indices ?? new Uint32Array(vertexCount).map((_, vertex) => vertex),
    joints: new Uint16Array(vertexCount * 4),
    weights: new Float32Array(vertexCount * 4).map((_, at) => Number(at % 4 === 0)),
    morphRanges: undefined,
    parts: new Uint32Array(vertexCount).fill(MAX_HIDABLE_PARTS),
  };
  return { batches: levels.map((_, level) => ({ ...batch, level })), levels, morphs: new Float32Array(8) };
}
