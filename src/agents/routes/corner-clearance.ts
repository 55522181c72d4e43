import { NO_POLYGON } from '../surface/layout.js';
import type { PolygonTable } from '../surface/polygon-table.js';
import { distanceToSegment, type MeshPoint } from './polygon-geometry.js';

/** The widest band in which a crowd rounds a corner, in metres. */
export const MAX_CLEARANCE = 8;
/** Walls count from this far in front of the corner, which leaves out its own. In metres. */
const FRONT = 0.02;

/** The distance from a corner to the nearest wall in front of it: the width of the street or the door that it borders. */
export function cornerClearance(
  table: PolygonTable,
  { x, z, polygon }: MeshPoint,
  outwardX: number,
  outwardZ: number,
): number {
  let clearance = MAX_CLEARANCE;
  const polygons = new Set([polygon]);
  for (const each of polygons) {
    const record = table.record(each);
    for (let edge = 0; record && edge < table.edgeCount(record); edge++) {
      const startX = table.vertex(record, edge, 0) - x;
      const startZ = table.vertex(record, edge, 2) - z;
      const endX = table.vertex(record, edge + 1, 0) - x;
      const endZ = table.vertex(record, edge + 1, 2) - z;
      const distance = distanceToSegment(startX, startZ, endX, endZ);
      if (distance >= clearance) continue;
      const neighbor = table.neighbor(record, edge);
      if (neighbor !== NO_POLYGON) {
        polygons.add(neighbor);
        continue;
      }
      const startAhead = startX * outwardX + startZ * outwardZ - FRONT;
      const endAhead = endX * outwardX + endZ * outwardZ - FRONT;
      const facesCorner = startX * endZ - startZ * endX < 0;
      if (!facesCorner || Math.max(startAhead, endAhead) <= 0) continue;
      const share = startAhead / (startAhead - endAhead);
      const [cutX, cutZ] = [startX + (endX - startX) * share, startZ + (endZ - startZ) * share];
      let front = distance;
      if (startAhead < 0) front = distanceToSegment(cutX, cutZ, endX, endZ);
      if (endAhead < 0) front = distanceToSegment(startX, startZ, cutX, cutZ);
      clearance = Math.min(clearance, front);
    }
  }
  return clearance;
}
