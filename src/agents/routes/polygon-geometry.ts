// Small sums on the polygons of a `PolygonTable`, seen from above.
import { POLYGON } from '../surface/layout.js';
import type { PolygonTable } from '../surface/polygon-table.js';

/** A point on the mesh, in level space. */
export interface MeshPoint {
  readonly x: number;
  readonly y: number;
  readonly z: number;
  readonly polygon: number;
}

export interface Bounds {
  minX: number;
  minZ: number;
  maxX: number;
  maxZ: number;
}

/** Metres. Enough to keep a point clear of an edge, whatever the rounding. */
export const INSET = 0.02;

/** `Math.hypot` is several times slower, because it guards against overflow. */
export function length(x: number, z: number): number {
  return Math.sqrt(x * x + z * z);
}

/** The distance from (0, 0) to a segment. */
export function distanceToSegment(startX: number, startZ: number, endX: number, endZ: number): number {
  const alongX = endX - startX;
  const alongZ = endZ - startZ;
  const share = -(startX * alongX + startZ * alongZ) / (alongX * alongX + alongZ * alongZ);
  const clamped = share > 0 ? Math.min(share, 1) : 0;
  return length(startX + alongX * clamped, startZ + alongZ * clamped);
}

/** The distance to a polygon's bounding box, which is at most the distance to the polygon. */
export function distanceToBounds(
  { heap: { f32 } }: PolygonTable,
  record: number,
  x: number,
  z: number,
): number {
  const min = record + POLYGON.min;
  const max = record + POLYGON.max;
  return length(Math.max(f32[min] - x, x - f32[max], 0), Math.max(f32[min + 1] - z, z - f32[max + 1], 0));
}

export function contains({ minX, minZ, maxX, maxZ }: Bounds, { x, z }: MeshPoint): boolean {
  return x >= minX && x <= maxX && z >= minZ && z <= maxZ;
}

export function overlaps(a: Bounds, b: Bounds): boolean {
  return a.minX <= b.maxX && b.minX <= a.maxX && a.minZ <= b.maxZ && b.minZ <= a.maxZ;
}

/** The point of a polygon that is nearest to (x, z). It has the `planeHeight`. */
export function nearestInPolygon(table: PolygonTable, polygon: number, x: number, z: number): MeshPoint {
  const record = table.record(polygon);
  let isInside = true;
  let [least, nearestX, nearestZ] = [Infinity, x, z];
  for (let edge = 0, count = table.edgeCount(record); edge < count; edge++) {
    const startX = table.vertex(record, edge, 0) - x;
    const startZ = table.vertex(record, edge, 2) - z;
    const alongX = table.vertex(record, edge + 1, 0) - x - startX;
    const alongZ = table.vertex(record, edge + 1, 2) - z - startZ;
    if (startX * alongZ - startZ * alongX > 0) isInside = false;
    const share = -(startX * alongX + startZ * alongZ) / (alongX * alongX + alongZ * alongZ);
    const clamped = share > 0 ? Math.min(share, 1) : 0;
    const offsetX = startX + alongX * clamped;
    const offsetZ = startZ + alongZ * clamped;
    const squared = offsetX * offsetX + offsetZ * offsetZ;
    if (squared >= least) continue;
    least = squared;
    nearestX = x + offsetX;
    nearestZ = z + offsetZ;
  }
  if (isInside) return { x, y: planeHeight(table, record, x, z), z, polygon };
  return { x: nearestX, y: planeHeight(table, record, nearestX, nearestZ), z: nearestZ, polygon };
}

/** Moves a point a little towards its polygon's centre, so that it lies on no edge. */
export function inset(table: PolygonTable, { x, y, z, polygon }: MeshPoint, metres = INSET): MeshPoint {
  const record = table.record(polygon);
  const toCenterX = table.center(record, 0) - x;
  const toCenterZ = table.center(record, 2) - z;
  const share = Math.min(metres / length(toCenterX, toCenterZ), 1);
  return { x: x + toCenterX * share, y, z: z + toCenterZ * share, polygon };
}

/** The height of a polygon's plane, which is rough on a hill. */
export function planeHeight(table: PolygonTable, record: number, x: number, z: number): number {
  const { f32 } = table.heap;
  const rise =
    f32[record + POLYGON.slope] * (x - table.center(record, 0)) +
    f32[record + POLYGON.slope + 1] * (z - table.center(record, 2));
  return table.center(record, 1) + rise;
}
