import type { NavMesh } from 'navcat';
import { polygonOf, trianglesOf } from './tile.js';

/** A navigation mesh, for drawing. */
export interface NavigationMesh {
  /** The world position that `positions` are measured from, so that they are exact in a level far from the origin. */
  readonly origin: [number, number, number];
  /** xyz for each vertex. */
  readonly positions: Float32Array<ArrayBuffer>;
  /** Three vertices for each triangle, counter-clockwise from above. */
  readonly triangles: Uint32Array<ArrayBuffer>;
  /** Two vertices for each piece of a polygon's outline. */
  readonly lines: Uint32Array<ArrayBuffer>;
}

export function debugMesh(navMesh: NavMesh, [x, y, z]: readonly number[]): NavigationMesh {
  const positions: number[] = [];
  const triangles: number[] = [];
  const lines: number[] = [];
  for (const tile of Object.values(navMesh.tiles)) {
    for (let index = 0; index < tile.polys.length; index++) {
      const polygon = polygonOf(tile, index);
      let flagsAt = 3;
      for (const offsets of trianglesOf(polygon)) {
        const vertices = offsets.map((offset) => (positions.length + offset) / 3);
        triangles.push(...vertices);
        for (let side = 0; side < 3; side++)
          if ((polygon.triangles[flagsAt] >> (2 * side)) & 1)
            lines.push(vertices[side], vertices[(side + 1) % 3]);
        flagsAt += 4;
      }
      positions.push(...polygon.vertices);
    }
  }
  return {
    origin: [x, y, z],
    positions: new Float32Array(positions),
    triangles: new Uint32Array(triangles),
    lines: new Uint32Array(lines),
  };
}
