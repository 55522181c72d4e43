// Gives a polygon the triangles that hold its height. navcat's `buildPolyMeshDetail` reads the voxels, which are above
// the floor, and cannot pause: it triangulates anew for each point that it adds.
import Delaunator from 'delaunator';
import type { Sliced } from '../../common/sliced.js';
import type { NavigationSettings } from '../settings.js';
import { areaFromAbove, type Polygon } from '../tile.js';
import type { FloorHeights } from './floor-heights.js';
import { simplify } from './simplify.js';
import { heightOnTriangle } from './tile-geometry.js';

/** Cells between the heights that are compared, inside a polygon. Along its edges there is one in each cell. */
const SAMPLE_CELLS = 2;
/** No vertex is added inside a polygon that has this many. It bounds the memory of very rough ground. */
const MAX_VERTICES = 512;

/** A polygon's vertices while they are being added. */
interface Vertices {
  readonly positions: number[];
  /** For each vertex, a bit for each of the polygon's edges that it lies on. */
  readonly edges: number[];
}

/** @param corners xyz in level space, counter-clockwise from above, with their final heights. */
export function* addDetail(
  corners: readonly number[],
  floor: FloorHeights,
  settings: NavigationSettings,
): Sliced<Polygon> {
  const cornerCount = corners.length / 3;
  const edges = Array.from(
    { length: cornerCount },
    (_, edge) => (1 << edge) | (1 << ((edge + cornerCount - 1) % cornerCount)),
  );
  const vertices: Vertices = { positions: [...corners], edges };
  let triangles = triangulate(vertices);
  if (!floor.isLevel) {
    for (let edge = 0; edge < cornerCount; edge++) {
      addEdgeVertices(vertices, edge, (edge + 1) % cornerCount, floor, settings);
      yield;
    }
    const samples = new Samples(corners, SAMPLE_CELLS * settings.cellSize);
    yield* samples.measure(floor);
    let count;
    do {
      count = edges.length;
      triangles = triangulate(vertices);
      for (let at = 0; at < triangles.length && edges.length < MAX_VERTICES; at += 4)
        samples.addWorst(vertices, triangles, at, settings.maxHeightError);
      yield;
    } while (edges.length > count);
  }
  return { cornerCount, vertices: vertices.positions, triangles };
}

/** The polygon beyond the edge adds the same vertices, since both go along it in the same direction. */
function addEdgeVertices(
  { positions, edges }: Vertices,
  edge: number,
  next: number,
  floor: FloorHeights,
  { cellSize, maxHeightError }: NavigationSettings,
): void {
  const [from, to] = [edge, next]
    .map((corner) => positions.slice(corner * 3, corner * 3 + 3))
    .sort((a, b) => a[0] - b[0] || a[2] - b[2]);
  const steps = Math.ceil(Math.hypot(to[0] - from[0], to[2] - from[2]) / cellSize);
  const points = Array.from({ length: steps + 1 }, (_, step) => {
    const [x, y, z] = from.map((start, axis) => start + ((to[axis] - start) * step) / steps);
    return { step, x, y: step % steps === 0 ? y : floor.at(x, z, y), z };
  });
  const kept = simplify(points, (point, a, b) => {
    const y = a.y + ((b.y - a.y) * (point.step - a.step)) / (b.step - a.step);
    return Math.abs(y - point.y) / maxHeightError;
  });
  for (const { x, y, z } of kept.slice(1, -1)) {
    positions.push(Math.fround(x), Math.fround(y), Math.fround(z));
    edges.push(1 << edge);
  }
}

/** In navcat's form: three vertices, and two bits for each side, which are 1 on the polygon's outline. */
function triangulate({ positions, edges }: Vertices): number[] {
  const { triangles } = new Delaunator(positions.filter((_, at) => at % 3 !== 1));
  const result: number[] = [];
  for (let at = 0; at < triangles.length; at += 3) {
    const a = triangles[at];
    const isReversed = areaFromAbove(positions, a * 3, triangles[at + 1] * 3, triangles[at + 2] * 3) < 0;
    const b = triangles[at + (isReversed ? 2 : 1)];
    const c = triangles[at + (isReversed ? 1 : 2)];
    // Rounding puts the vertices of an edge a little off its line, which makes slivers among them.
    if (edges[a] & edges[b] & edges[c]) continue;
    result.push(
      a,
      b,
      c,
      (edges[a] & edges[b] ? 1 : 0) | (edges[b] & edges[c] ? 4 : 0) | (edges[c] & edges[a] ? 16 : 0),
    );
  }
  return result;
}

/** The floor's heights on a grid inside a polygon. */
class Samples {
  private readonly minX: number;
  private readonly minZ: number;
  private readonly columns: number;
  private readonly rows: number;
  /** NaN outside the polygon, near its edges, and where a sample has become a vertex. */
  private readonly heights: Float32Array;

  constructor(
    private readonly corners: readonly number[],
    private readonly spacing: number,
  ) {
    const [xs, zs] = [0, 2].map((axis) => corners.filter((_, at) => at % 3 === axis));
    this.minX = Math.min(...xs);
    this.minZ = Math.min(...zs);
    this.columns = Math.ceil((Math.max(...xs) - this.minX) / spacing);
    this.rows = Math.ceil((Math.max(...zs) - this.minZ) / spacing);
    this.heights = new Float32Array(this.columns * this.rows).fill(NaN);
  }

  *measure(floor: FloorHeights): Sliced<void> {
    const { corners, columns, spacing } = this;
    for (let row = 0; row < this.rows; row++) {
      for (let column = 0; column < columns; column++) {
        const x = this.minX + column * spacing;
        const z = this.minZ + row * spacing;
        if (!this.isWellInside(x, z)) continue;
        let guess = NaN;
        for (let at = 6; at < corners.length && Number.isNaN(guess); at += 3)
          guess = heightOnTriangle(corners, 0, at - 3, at, x, z);
        this.heights[row * columns + column] = floor.at(x, z, guess);
      }
      yield;
    }
  }

  /** Makes a vertex of the sample that is farthest from a triangle, if that is too far. */
  addWorst({ positions, edges }: Vertices, triangles: readonly number[], at: number, maxError: number): void {
    const { minX, minZ, columns, spacing, heights } = this;
    const a = triangles[at] * 3;
    const b = triangles[at + 1] * 3;
    const c = triangles[at + 2] * 3;
    const firstColumn = Math.ceil((Math.min(positions[a], positions[b], positions[c]) - minX) / spacing);
    const lastColumn = Math.min(
      (Math.max(positions[a], positions[b], positions[c]) - minX) / spacing,
      columns - 1,
    );
    const firstRow = Math.ceil(
      (Math.min(positions[a + 2], positions[b + 2], positions[c + 2]) - minZ) / spacing,
    );
    const lastRow = (Math.max(positions[a + 2], positions[b + 2], positions[c + 2]) - minZ) / spacing;
    let worst = -1;
    for (let row = firstRow; row <= Math.min(lastRow, this.rows - 1); row++) {
      for (let column = firstColumn; column <= lastColumn; column++) {
        const y = heightOnTriangle(positions, a, b, c, minX + column * spacing, minZ + row * spacing);
        const error = Math.abs(y - heights[row * columns + column]);
        if (!(error > maxError)) continue;
        maxError = error;
        worst = row * columns + column;
      }
    }
    if (worst < 0) return;
    const [x, z] = [minX + (worst % columns) * spacing, minZ + Math.floor(worst / columns) * spacing];
    positions.push(Math.fround(x), heights[worst], Math.fround(z));
    edges.push(0);
    heights[worst] = NaN;
  }

  private isWellInside(x: number, z: number): boolean {
    const { corners } = this;
    for (let at = 0, from = corners.length - 3; at < corners.length; from = at, at += 3) {
      const dx = corners[at] - corners[from];
      const dz = corners[at + 2] - corners[from + 2];
      const inside = dz * (x - corners[from]) - dx * (z - corners[from + 2]);
      if (inside < (this.spacing / 4) * Math.sqrt(dx * dx + dz * dz)) return false;
    }
    return true;
  }
}
