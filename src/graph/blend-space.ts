// The geometry of a blend: from a position to the weights of at most three points.
import Delaunator from 'delaunator';
import { graphError } from './graph-error.js';

type Point = readonly [x: number, y: number];
type Triangle = readonly [number, number, number];

/** Triangles thinner than this, as height over length, count as lines. */
const MIN_THICKNESS = 1e-7;
/** Smaller weights are rounding noise, and not worth a blend entry. */
const MIN_WEIGHT = 1e-9;

/** The points of a 1D or 2D blend space. `weigh` leaves its result in `corners` and `weights`. */
export class BlendSpace {
  /** Points, and their weights, which are 0 or more and sum to 1. */
  readonly corners = new Int32Array(3);
  readonly weights = new Float64Array(3);
  private readonly points: Float64Array;
  private readonly triangles: Int32Array;
  /** Per triangle: its first corner, and the 2x2 matrix from an offset to the other two corners' weights. */
  private readonly frames: Float64Array;
  /** Pairs of points: the outline, or the line if there is no triangle. */
  private readonly edges: Int32Array;
  /** If all points lie on the x axis: their x in rising order. */
  private readonly stops: Float64Array | undefined;

  constructor(path: string, points: readonly Point[], manual?: readonly Triangle[]) {
    checkDistinct(path, points);
    if (manual) checkTriangles(path, points, manual);
    const triangles = manual ?? triangulate(points);
    this.points = Float64Array.from(points.flat());
    this.triangles = Int32Array.from(triangles.flat());
    this.frames = Float64Array.from(triangles.flatMap((triangle) => frameOf(points, triangle)));
    this.edges = Int32Array.from(triangles.length > 0 ? outline(triangles) : line(points));
    const isOnAxis = points.length > 1 && points.every(([, y]) => y === 0);
    this.stops = isOnAxis ? Float64Array.from(points, ([x]) => x).sort() : undefined;
  }

  weigh(x: number, y: number): void {
    if (this.stops !== undefined) this.weighOnAxis(this.stops, x);
    else this.weighInPlane(x, y);
  }

  private weighOnAxis(stops: Float64Array, x: number): void {
    const { edges, corners, weights } = this;
    let edge = 0;
    while (edge < stops.length - 2 && x > stops[edge + 1]) edge++;
    const dx = stops[edge + 1] - stops[edge];
    const t = snapToEnds(((x - stops[edge]) * dx) / (dx * dx || 1));
    corners[0] = edges[edge * 2];
    corners[1] = edges[edge * 2 + 1];
    weights[0] = 1 - t;
    weights[1] = t;
  }

  private weighInPlane(x: number, y: number): void {
    const { frames, corners, weights } = this;
    for (let at = 0, corner = 0; at < frames.length; at += 6, corner += 3) {
      const dx = x - frames[at];
      const dy = y - frames[at + 1];
      const b = frames[at + 2] * dx + frames[at + 3] * dy;
      const c = frames[at + 4] * dx + frames[at + 5] * dy;
      const a = 1 - b - c;
      if (a < -MIN_WEIGHT || b < -MIN_WEIGHT || c < -MIN_WEIGHT) continue;
      weights[0] = a > MIN_WEIGHT ? a : 0;
      weights[1] = b > MIN_WEIGHT ? b : 0;
      weights[2] = c > MIN_WEIGHT ? c : 0;
      for (let i = 0; i < 3; i++) corners[i] = this.triangles[corner + i];
      return;
    }
    this.weighNearestEdge(x, y);
  }

  /** The point nearest to a position; the first, in a tie. */
  nearest(x: number, y: number): number {
    const { points } = this;
    let best = 0;
    let minDistance = Infinity;
    for (let at = 0; at < points.length; at += 2) {
      const distance = (points[at] - x) ** 2 + (points[at + 1] - y) ** 2;
      if (distance < minDistance) {
        minDistance = distance;
        best = at >> 1;
      }
    }
    return best;
  }

  private weighNearestEdge(x: number, y: number): void {
    const { points, edges, corners, weights } = this;
    let minDistance = Infinity;
    for (let edge = 0; edge < edges.length; edge += 2) {
      const from = edges[edge] * 2;
      const to = edges[edge + 1] * 2;
      const dx = points[to] - points[from];
      const dy = points[to + 1] - points[from + 1];
      const offsetX = x - points[from];
      const offsetY = y - points[from + 1];
      const t = snapToEnds((offsetX * dx + offsetY * dy) / (dx * dx + dy * dy || 1));
      const distance = (offsetX - t * dx) ** 2 + (offsetY - t * dy) ** 2;
      if (distance >= minDistance) continue;
      minDistance = distance;
      corners[0] = edges[edge];
      corners[1] = corners[2] = edges[edge + 1];
      weights[0] = 1 - t;
      weights[1] = t;
      weights[2] = 0;
    }
  }
}

/** Clamps a share of an edge from 0 to 1. */
function snapToEnds(along: number): number {
  return along < MIN_WEIGHT ? 0 : along > 1 - MIN_WEIGHT ? 1 : along;
}

function checkDistinct(path: string, points: readonly Point[]): void {
  const seen = new Map<string, number>();
  points.forEach((point, i) => {
    const duplicate = seen.get(String(point));
    if (duplicate !== undefined)
      throw graphError(
        `${path}.points[${i}]`,
        `it lies where points[${duplicate}] does. Move or remove one.`,
      );
    seen.set(String(point), i);
  });
}

function checkTriangles(path: string, points: readonly Point[], triangles: readonly Triangle[]): void {
  triangles.forEach((triangle, i) => {
    const at = `${path}.triangles[${i}]`;
    if (triangle.some((corner) => corner >= points.length))
      throw graphError(at, `there are only points 0 to ${points.length - 1}, not [${triangle.join(', ')}].`);
    if (isFlat(points, triangle)) throw graphError(at, 'its corners lie in a line.');
  });
  const used = new Set(triangles.flat());
  const unused = points.findIndex((_, i) => !used.has(i));
  if (unused >= 0)
    throw graphError(`${path}.points[${unused}]`, 'it is in no triangle, so would never play.');
}

function sides(points: readonly Point[], [a, b, c]: Triangle): number[] {
  return [b, c].flatMap((corner) => [points[corner][0] - points[a][0], points[corner][1] - points[a][1]]);
}

function isFlat(points: readonly Point[], triangle: Triangle): boolean {
  const [bx, by, cx, cy] = sides(points, triangle);
  return (
    Math.abs(bx * cy - by * cx) <= MIN_THICKNESS * Math.max(bx * bx + by * by, cx * cx + cy * cy, 1e-200)
  );
}

function frameOf(points: readonly Point[], triangle: Triangle): number[] {
  const [bx, by, cx, cy] = sides(points, triangle);
  const area = bx * cy - by * cx;
  return [...points[triangle[0]], cy / area, -cx / area, -by / area, bx / area];
}

function triangulate(points: readonly Point[]): Triangle[] {
  if (points.length < 3) return [];
  const { triangles } = new Delaunator(Float64Array.from(points.flat()));
  return Array.from({ length: triangles.length / 3 }, (_, i): Triangle => [
    triangles[i * 3],
    triangles[i * 3 + 1],
    triangles[i * 3 + 2],
  ]).filter((triangle) => !isFlat(points, triangle));
}

/** The edges that belong to one triangle only. */
function outline(triangles: readonly Triangle[]): number[] {
  const edges = triangles.flatMap(([a, b, c]) =>
    [
      [a, b],
      [b, c],
      [c, a],
    ].map((edge) => edge.sort((from, to) => from - to)),
  );
  const uses = new Map<string, number>();
  for (const edge of edges) uses.set(String(edge), (uses.get(String(edge)) ?? 0) + 1);
  const outer = edges.filter((edge) => uses.get(String(edge)) === 1);
  // Manual triangles may overlap so that every edge is shared.
  return (outer.length > 0 ? outer : edges).flat();
}

/** Joins neighbours among points that lie in a line. */
function line(points: readonly Point[]): number[] {
  if (points.length === 1) return [0, 0];
  const extent = (axis: number): number =>
    Math.max(...points.map((point) => point[axis])) - Math.min(...points.map((point) => point[axis]));
  const axis = extent(0) >= extent(1) ? 0 : 1;
  const order = points.map((_, i) => i).sort((a, b) => points[a][axis] - points[b][axis]);
  return order.slice(1).flatMap((point, i) => [order[i], point]);
}
