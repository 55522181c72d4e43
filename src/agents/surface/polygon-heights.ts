// The height over a polygon: one plane, or the triangles of navcat's detail mesh in a grid.
import type { NavMesh, NavMeshNode } from 'navcat';
import { HEIGHTS, TRIANGLE } from './layout.js';
import { polygonVertices, type Vertex } from './polygon-edges.js';
import type { WordHeap } from './word-heap.js';

/** Its x and z are relative to the polygon's centre. */
type Triangle = readonly [Vertex, Vertex, Vertex];
/** A rate along x, a rate along z, and the value at the polygon's centre. */
type Linear = readonly [number, number, number];

/** The first fields of `HEIGHTS`. */
interface Grid {
  readonly side: number;
  readonly corner: readonly number[];
  readonly scale: readonly number[];
}

/** What a polygon's record holds besides its edges. */
export interface PolygonShape {
  readonly center: Vertex;
  readonly min: readonly [x: number, z: number];
  readonly max: readonly [x: number, z: number];
  readonly slope: readonly [x: number, z: number];
  /** The address of its `HEIGHTS`, or 0. */
  readonly heights: number;
}

/** A polygon is planar if no vertex is farther than this above or below one plane. In metres. */
const PLANE_TOLERANCE = 0.002;
/** A triangle with less area than this, seen from above, has no slope to speak of. In square metres. */
const MIN_AREA = 1e-6;

/** Measures a polygon, and adds its triangles to the heap unless it is planar. */
export function addShape(heap: WordHeap, navMesh: NavMesh, node: NavMeshNode): PolygonShape {
  const vertices = polygonVertices(navMesh, node);
  const [xs, ys, zs] = [0, 1, 2].map((axis) => vertices.map((vertex) => vertex[axis]));
  const center: Vertex = [mean(xs), mean(ys), mean(zs)];
  const min = [Math.min(...xs), Math.min(...zs)] as const;
  const max = [Math.max(...xs), Math.max(...zs)] as const;

  const triangles = detailTriangles(navMesh, node, vertices, center).filter((each) => area(each) > MIN_AREA);
  if (triangles.length === 0) return { center, min, max, slope: [0, 0], heights: 0 };
  const plane = heightOver(triangles.reduce((a, b) => (area(b) > area(a) ? b : a)));
  const isInPlane = ([x, y, z]: Vertex): boolean =>
    Math.abs(plane[0] * x + plane[1] * z + plane[2] - y) <= PLANE_TOLERANCE;
  const shape = { center, min, max, slope: [plane[0], plane[1]], heights: 0 } as const;
  if (triangles.every((triangle) => triangle.every(isInPlane))) return shape;
  return { ...shape, heights: addGrid(heap, triangles, shape) };
}

function detailTriangles(
  navMesh: NavMesh,
  node: NavMeshNode,
  vertices: Vertex[],
  center: Vertex,
): Triangle[] {
  const { detailMeshes, detailVertices, detailTriangles } = navMesh.tiles[node.tileId];
  const { verticesBase, verticesCount, trianglesBase, trianglesCount } = detailMeshes[node.polyIndex];
  // A detail mesh numbers the polygon's vertices first, and then its own.
  const all = [...vertices];
  for (let at = verticesBase * 3; at < (verticesBase + verticesCount) * 3; at += 3)
    all.push([detailVertices[at], detailVertices[at + 1], detailVertices[at + 2]]);
  const relative = all.map(([x, y, z]): Vertex => [x - center[0], y, z - center[2]]);

  const triangles: Triangle[] = [];
  for (let at = trianglesBase * 4; at < (trianglesBase + trianglesCount) * 4; at += 4)
    triangles.push([
      relative[detailTriangles[at]],
      relative[detailTriangles[at + 1]],
      relative[detailTriangles[at + 2]],
    ]);
  return triangles;
}

function addGrid(heap: WordHeap, triangles: Triangle[], { center, min, max }: PolygonShape): number {
  const side = Math.ceil(Math.sqrt(triangles.length));
  const corner = [min[0] - center[0], min[1] - center[2]];
  const scale = [side / (max[0] - min[0]), side / (max[1] - min[1])];
  const cells = sortIntoCells(triangles, { side, corner, scale });
  const firstList = HEIGHTS.cells + cells.length + 1;
  const firstTriangle = cells.reduce((sum, cell) => sum + cell.length, firstList);
  const address = heap.allocate(firstTriangle + triangles.length * TRIANGLE.words);

  const { u32, f32 } = heap;
  u32[address + HEIGHTS.side] = side;
  f32.set(corner, address + HEIGHTS.corner);
  f32.set(scale, address + HEIGHTS.scale);
  let offset = firstList;
  cells.forEach((cell, index) => {
    u32[address + HEIGHTS.cells + index] = offset;
    for (const triangle of cell) u32[address + offset++] = firstTriangle + triangle * TRIANGLE.words;
  });
  u32[address + HEIGHTS.cells + cells.length] = offset;
  triangles.forEach((triangle, index) => {
    const at = address + firstTriangle + index * TRIANGLE.words;
    f32.set(linearOver(triangle, 0, 1, 0), at + TRIANGLE.u);
    f32.set(linearOver(triangle, 0, 0, 1), at + TRIANGLE.v);
    f32.set(heightOver(triangle), at + TRIANGLE.height);
  });
  return address;
}

/** For each cell, the indices of the triangles whose bounds touch it. */
function sortIntoCells(triangles: Triangle[], { side, corner, scale }: Grid): number[][] {
  const cells = Array.from({ length: side * side }, (): number[] => []);
  const cellRange = ([a, b, c]: Triangle, axis: 0 | 1): number[] => {
    const at = axis * 2;
    const first = (Math.min(a[at], b[at], c[at]) - corner[axis]) * scale[axis];
    const last = (Math.max(a[at], b[at], c[at]) - corner[axis]) * scale[axis];
    // The margin covers the shader's rounding.
    return [Math.max(Math.floor(first - 0.01), 0), Math.min(Math.floor(last + 0.01), side - 1)];
  };
  triangles.forEach((triangle, index) => {
    const [[firstX, lastX], [firstZ, lastZ]] = [cellRange(triangle, 0), cellRange(triangle, 1)];
    for (let z = firstZ; z <= lastZ; z++)
      for (let x = firstX; x <= lastX; x++) cells[z * side + x].push(index);
  });
  return cells;
}

/** The linear function of x and z that has these values at a triangle's vertices. */
function linearOver([a, b, c]: Triangle, atA: number, atB: number, atC: number): Linear {
  const [bx, bz, cx, cz] = [b[0] - a[0], b[2] - a[2], c[0] - a[0], c[2] - a[2]];
  const determinant = bx * cz - bz * cx;
  const alongX = ((atB - atA) * cz - (atC - atA) * bz) / determinant;
  const alongZ = ((atC - atA) * bx - (atB - atA) * cx) / determinant;
  return [alongX, alongZ, atA - alongX * a[0] - alongZ * a[2]];
}

function heightOver(triangle: Triangle): Linear {
  return linearOver(triangle, triangle[0][1], triangle[1][1], triangle[2][1]);
}

function area([a, b, c]: Triangle): number {
  return Math.abs((b[0] - a[0]) * (c[2] - a[2]) - (b[2] - a[2]) * (c[0] - a[0])) / 2;
}

function mean(values: number[]): number {
  return values.reduce((sum, value) => sum + value) / values.length;
}
