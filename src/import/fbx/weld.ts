// In: the corners of triangles. Out: one vertex for all corners of a point that agree in every attribute.
import type { LoadJob } from '../load-job.js';
import type { Attribute, Polygons } from './polygons.js';

export interface Welded {
  /** Per vertex, the first corner that became it. */
  readonly corners: Uint32Array;
  /** Per corner that was given, its vertex. */
  readonly indices: Uint32Array;
}

/** Exporters compute each corner's normal anew, so equal ones differ in their last digits. */
const TOLERANCE = 1e-6;
/** Keeps the time linear at a point with very many different corners, such as the tip of a cone. */
const MAX_VERTICES_COMPARED = 32;
const CORNERS_PER_RANGE = 4096;

/** Welds the parts of one geometry, one after another. */
export class Welder {
  /** Per point, its newest vertex in the part that is being welded, or -1. */
  private readonly newest: Int32Array;

  constructor(
    private readonly job: LoadJob,
    private readonly polygons: Polygons,
  ) {
    job.spend('bytes of decoded data', polygons.pointCount * 4);
    this.newest = new Int32Array(polygons.pointCount).fill(-1);
  }

  async weld(triangleCorners: Uint32Array, attributes: readonly Attribute[]): Promise<Welded> {
    const { job, polygons, newest } = this;
    const indices = new Uint32Array(triangleCorners.length);
    const corners = new Uint32Array(triangleCorners.length);
    /** Per vertex, the one before it at the same point, or -1. */
    const older = new Int32Array(triangleCorners.length);
    let vertexCount = 0;
    const findVertex = (point: number, corner: number): number => {
      for (
        let vertex = newest[point], i = 0;
        vertex >= 0 && i < MAX_VERTICES_COMPARED;
        vertex = older[vertex], i++
      ) {
        if (attributes.every((attribute) => agree(attribute, corner, corners[vertex]))) return vertex;
      }
      corners[vertexCount] = corner;
      older[vertexCount] = newest[point];
      return (newest[point] = vertexCount++);
    };
    await job.inRanges(indices.length, CORNERS_PER_RANGE, (start, end) => {
      for (let at = start; at < end; at++)
        indices[at] = findVertex(polygons.pointOf(triangleCorners[at]), triangleCorners[at]);
    });
    for (let vertex = 0; vertex < vertexCount; vertex++) newest[polygons.pointOf(corners[vertex])] = -1;
    return { corners: corners.subarray(0, vertexCount), indices };
  }
}

function agree({ values, width, offset }: Attribute, corner: number, other: number): boolean {
  const a = offset(corner);
  const b = offset(other);
  for (let i = 0; i < width && a !== b; i++)
    if (!(Math.abs(values[a + i] - values[b + i]) <= TOLERANCE)) return false;
  return true;
}
