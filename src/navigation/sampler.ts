import type { NavMesh } from 'navcat';
import type { Point } from './queries.js';
import { areaFromAbove, polygonOf, trianglesOf } from './tile.js';

interface Triangle {
  readonly vertices: readonly number[];
  /** Offsets into `vertices`. */
  readonly corners: readonly number[];
  /** Of this triangle and all before it. */
  readonly areaSoFar: number;
}

/**
 * Picks points evenly by area from all that can be walked to from one polygon, as the mesh was when it was made. navcat's
 * `findRandomPoint` gives each tile the same chance, however little floor it has, and visits them all for each point.
 */
export class Sampler {
  readonly polygons: ReadonlySet<number>;
  private readonly triangles: Triangle[] = [];

  constructor({ nodes, links, tiles }: NavMesh, start: number) {
    const reached = (this.polygons = new Set([start]));
    let area = 0;
    for (const node of reached) {
      for (const link of nodes[node].links) reached.add(links[link].toNodeIndex);
      const polygon = polygonOf(tiles[nodes[node].tileId], nodes[node].polyIndex);
      for (const corners of trianglesOf(polygon)) {
        area += areaFromAbove(polygon.vertices, corners[0], corners[1], corners[2]);
        this.triangles.push({ vertices: polygon.vertices, corners, areaSoFar: area });
      }
    }
  }

  /** In level space. */
  sample(random: () => number): Point {
    const { triangles } = this;
    let [low, high] = [0, triangles.length - 1];
    const chosen = random() * triangles[high].areaSoFar;
    while (low < high) {
      const middle = (low + high) >> 1;
      if (triangles[middle].areaSoFar <= chosen) low = middle + 1;
      else high = middle;
    }
    const { vertices, corners } = triangles[low];
    const [a, b, c] = corners;
    const [out, across] = [Math.sqrt(random()), random()];
    const mix = (axis: number): number =>
      vertices[a + axis] * (1 - out) +
      (vertices[b + axis] * (1 - across) + vertices[c + axis] * across) * out;
    return [mix(0), mix(1), mix(2)];
  }
}
