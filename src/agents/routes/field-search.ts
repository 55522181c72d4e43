import { grown } from '../../common/grow.js';
import type { Sliced } from '../../common/sliced.js';
import { NO_POLYGON } from '../surface/layout.js';
import { Cones } from './cones.js';
import { VERTEX } from './layout.js';
import { distanceToSegment, length, type MeshPoint } from './polygon-geometry.js';
import { PriorityQueue } from './priority-queue.js';
import type { VertexTable } from './vertex-table.js';

/** Ways that differ by less are equally long, and a portal that a cone meets for less is missed. In metres. */
const TOLERANCE = 1e-4;
const NONE = -1;
const CONES_PER_SLICE = 128;

/**
 * Finds the shortest way to the nearest source from every vertex, nearest first, at any angle. Cones of sight spread from
 * each source through the portals, and each corner that they reach casts a cone into its own shadow. This is the
 * *continuous Dijkstra* method. A *root* is a vertex's index, or the bitwise complement of a source's.
 *
 * The mesh may change during a search. The result is then wrong near the change, but safe to read.
 */
export class FieldSearch {
  /** By vertex: the length of its way, or Infinity. It is final if it is at most `reach`. */
  distances = new Float64Array(0);
  /** By vertex: where its way next bends or ends. */
  roots = new Int32Array(0);
  /** The first `vertexCount` have a distance. */
  vertices = new Uint32Array(0);
  vertexCount = 0;
  /** The first `polygonCount` have been entered, in this order. */
  polygons = new Uint32Array(0);
  polygonCount = 0;
  /** By polygon: the distance at which it was entered, or Infinity. */
  polygonDistances = new Float64Array(0);
  sources: readonly MeshPoint[] = [];

  /** Holds cones, and the bitwise complements of corners. */
  private readonly queue = new PriorityQueue();
  private readonly cones = new Cones();
  /** By corner: the polygon in which it got its distance, or `NONE` once it has cast its cone. */
  private cornerPolygons = new Int32Array(0);
  /** By polygon: the latest cone that waits to enter it. */
  private waiting = new Int32Array(0);
  /** How many of `polygons` are known to have had all their neighbours entered. */
  private checkedCount = 0;
  private readonly fan: number[] = [];
  private frontier = 0;

  constructor(private readonly mesh: VertexTable) {}

  /** Every way up to this length has been found. Infinity once the search has ended. */
  get reach(): number {
    return this.frontier;
  }

  start(sources: readonly MeshPoint[]): void {
    const { cones } = this;
    for (let i = 0; i < this.vertexCount; i++) this.distances[this.vertices[i]] = Infinity;
    for (let i = 0; i < this.polygonCount; i++) this.polygonDistances[this.polygons[i]] = Infinity;
    for (let cone = 0; cone < cones.count; cone++) this.waiting[cones.polygons[cone]] = NONE;
    this.vertexCount = this.polygonCount = this.checkedCount = this.frontier = 0;
    this.queue.size = cones.count = 0;
    this.sources = sources;
    this.reserve();
    sources.forEach(({ polygon }, index) => this.queue.push(cones.add(~index, polygon, NONE), 0));
  }

  /** Goes on until it has this reach, or else this many vertices. */
  *extend(reach: number, vertexCount = Infinity): Sliced<void> {
    for (; this.frontier < reach && this.vertexCount < vertexCount; yield) this.advance(reach);
  }

  private advance(until: number): void {
    const { queue } = this;
    this.reserve();
    for (let step = 0; step < CONES_PER_SLICE && this.frontier < until; step++) {
      if (queue.size > 0) {
        this.frontier = Math.max(this.frontier, queue.leastKey);
        const item = queue.pop();
        if (item < 0) this.castShadow(~item);
        else this.follow(item);
      } else if (this.checkedCount < this.polygonCount) this.enterMissed(this.polygons[this.checkedCount++]);
      else this.frontier = Infinity;
    }
  }

  /** The length of a way from a point through a vertex of its polygon. No shortest way is longer. */
  distanceAt({ x, z, polygon }: MeshPoint): number {
    const { table, heap } = this.mesh;
    const record = table.record(polygon);
    let least = Infinity;
    for (let edge = 0; record && edge < table.edgeCount(record); edge++) {
      const stretch = length(table.vertex(record, edge, 0) - x, table.vertex(record, edge, 2) - z);
      const distance = stretch + this.distances[heap.u32[this.mesh.listOf(polygon) + edge]];
      if (distance < least) least = distance;
    }
    return least;
  }

  private reserve(): void {
    const { limit, table } = this.mesh;
    if (limit > this.distances.length) {
      const known = this.distances.length;
      this.distances = grown(this.distances, limit).fill(Infinity, known);
      this.roots = grown(this.roots, this.distances.length);
      this.vertices = grown(this.vertices, this.distances.length);
      this.cornerPolygons = grown(this.cornerPolygons, this.distances.length);
    }
    if (table.polygonLimit > this.waiting.length) {
      const known = this.waiting.length;
      this.waiting = grown(this.waiting, table.polygonLimit).fill(NONE, known);
      this.polygonDistances = grown(this.polygonDistances, this.waiting.length).fill(Infinity, known);
      this.polygons = grown(this.polygons, this.waiting.length);
    }
  }

  /** Sends a cone from a corner, between the way by which the corner was reached and its walls. */
  private castShadow(corner: number): void {
    const polygon = this.cornerPolygons[corner];
    if (polygon === NONE) return;
    this.cornerPolygons[corner] = NONE;
    const { mesh, cones } = this;
    const { f32 } = mesh.heap;
    const at = mesh.addressOf(corner);
    const root = this.roots[corner];
    const onwardX = f32[at] - (root < 0 ? this.sources[~root].x : f32[mesh.addressOf(root)]);
    const onwardZ = f32[at + 2] - (root < 0 ? this.sources[~root].z : f32[mesh.addressOf(root) + 2]);
    const inwardX = -f32[at + VERTEX.outward];
    const inwardZ = -f32[at + VERTEX.outward + 1];
    const cone = cones.add(corner, polygon, corner);
    if (onwardX * inwardZ - onwardZ * inwardX < 0) cones.setSides(cone, onwardX, onwardZ, inwardX, inwardZ);
    else cones.setSides(cone, inwardX, inwardZ, onwardX, onwardZ);
    this.follow(cone);
  }

  /** Rounding, or a polygon that is not quite convex, can hide a portal from every cone. It is then passed at its end. */
  private enterMissed(polygon: number): void {
    const { table, heap } = this.mesh;
    const record = table.record(polygon);
    for (let edge = 0; record && edge < table.edgeCount(record); edge++) {
      const neighbor = table.neighbor(record, edge);
      if (neighbor === NO_POLYGON || this.polygonDistances[neighbor] < Infinity) continue;
      const vertex = heap.u32[this.mesh.listOf(polygon) + edge];
      const distance = this.distances[vertex];
      if (distance < Infinity) this.queue.push(this.cones.add(vertex, neighbor, vertex), distance);
    }
  }

  /** Takes a cone through its polygon, and through all others that touch its root. */
  private follow(cone: number): void {
    const { fan } = this;
    const polygon = this.cones.polygons[cone];
    if (this.waiting[polygon] === cone) this.waiting[polygon] = NONE;
    fan[0] = polygon;
    for (let i = 0, size = 1; i < size; i++) size = this.cross(cone, fan[i], size);
  }

  /** Gives distances to a polygon's vertices, and passes the cone on through its portals. Returns the size of `fan`. */
  private cross(cone: number, polygon: number, fanSize: number): number {
    const { mesh, cones, distances, fan } = this;
    const { table } = mesh;
    const record = table.record(polygon);
    if (!record) return fanSize;
    if (this.polygonDistances[polygon] === Infinity) {
      this.polygonDistances[polygon] = this.frontier;
      this.polygons[this.polygonCount++] = polygon;
    }
    const { u32, f32 } = mesh.heap;
    const root = cones.roots[cone];
    const rootX = root < 0 ? this.sources[~root].x : f32[mesh.addressOf(root)];
    const rootZ = root < 0 ? this.sources[~root].z : f32[mesh.addressOf(root) + 2];
    const rootDistance = root < 0 ? 0 : distances[root];
    const firstX = cones.sides[cone * 4];
    const firstZ = cones.sides[cone * 4 + 1];
    const lastX = cones.sides[cone * 4 + 2];
    const lastZ = cones.sides[cone * 4 + 3];
    const firstSlack = TOLERANCE * (Math.abs(firstX) + Math.abs(firstZ));
    const lastSlack = TOLERANCE * (Math.abs(lastX) + Math.abs(lastZ));
    const list = mesh.listOf(polygon);
    const count = table.edgeCount(record);

    for (let edge = 0; edge < count; edge++) {
      const vertex = u32[list + edge];
      const x = table.vertex(record, edge, 0) - rootX;
      const z = table.vertex(record, edge, 2) - rootZ;
      if (firstX * z - firstZ * x <= firstSlack && x * lastZ - z * lastX <= lastSlack)
        this.improve(vertex, root, rootDistance + length(x, z), polygon);
      else if (distances[vertex] === Infinity) this.reachIndirectly(vertex, cones.entrances[cone], polygon);
    }

    for (let edge = 0; edge < count; edge++) {
      const neighbor = table.neighbor(record, edge);
      if (neighbor === NO_POLYGON) continue;
      const start = u32[list + edge];
      const end = u32[list + (edge + 1 < count ? edge + 1 : 0)];
      if (start === root || end === root) {
        if (fan.lastIndexOf(neighbor, fanSize - 1) < 0) fan[fanSize++] = neighbor;
        continue;
      }
      // The edge, relative to the root. The cone leaves only through edges that face away.
      const startX = table.vertex(record, edge, 0) - rootX;
      const startZ = table.vertex(record, edge, 2) - rootZ;
      const alongX = table.vertex(record, edge + 1, 0) - rootX - startX;
      const alongZ = table.vertex(record, edge + 1, 2) - rootZ - startZ;
      if (startX * alongZ - startZ * alongX >= 0) continue;

      // The shares of the edge between which it is inside both sides of the cone.
      const pastFirst = firstX * startZ - firstZ * startX;
      const firstRate = firstX * alongZ - firstZ * alongX;
      const pastLast = startX * lastZ - startZ * lastX;
      const lastRate = alongX * lastZ - alongZ * lastX;
      if (Math.min(pastFirst, pastFirst + firstRate) > 0 || Math.min(pastLast, pastLast + lastRate) > 0)
        continue;
      const from = pastFirst > 0 ? -pastFirst / firstRate : 0;
      const to = pastLast + lastRate > 0 ? -pastLast / lastRate : 1;
      const edgeLength = length(alongX, alongZ);
      if ((to - from) * edgeLength < TOLERANCE) continue;
      const fromX = startX + alongX * from;
      const fromZ = startZ + alongZ * from;
      const toX = startX + alongX * to;
      const toZ = startZ + alongZ * to;

      // If walking along the edge from one end beats the cone at its far side, it does so everywhere between.
      if (distances[start] + to * edgeLength < rootDistance + length(toX, toZ) - TOLERANCE) continue;
      if (distances[end] + (1 - from) * edgeLength < rootDistance + length(fromX, fromZ) - TOLERANCE)
        continue;

      // Every vertex splits a cone, and on open ground the halves meet again in the next polygon.
      const other = this.waiting[neighbor];
      if (other !== NONE && cones.roots[other] === root && cones.join(other, fromX, fromZ, toX, toZ))
        continue;
      const next = cones.add(root, neighbor, distances[start] <= distances[end] ? start : end);
      cones.setSides(next, fromX, fromZ, toX, toZ);
      this.waiting[neighbor] = next;
      this.queue.push(next, rootDistance + distanceToSegment(fromX, fromZ, toX, toZ));
    }
    return fanSize;
  }

  /** Gives a vertex some way, so that every vertex of an entered polygon has one. A later cone finds the shortest. */
  private reachIndirectly(vertex: number, entrance: number, polygon: number): void {
    const { mesh } = this;
    const { f32 } = mesh.heap;
    const at = mesh.addressOf(vertex);
    const from = mesh.addressOf(entrance);
    const stretch = length(f32[at] - f32[from], f32[at + 2] - f32[from + 2]);
    this.improve(vertex, entrance, this.distances[entrance] + stretch + 2 * TOLERANCE, polygon);
  }

  private improve(vertex: number, root: number, distance: number, polygon: number): void {
    const known = this.distances[vertex];
    if (!(distance < known - TOLERANCE)) return;
    if (known === Infinity) this.vertices[this.vertexCount++] = vertex;
    this.distances[vertex] = distance;
    this.roots[vertex] = root;
    if (!this.mesh.isCorner(vertex)) return;
    this.cornerPolygons[vertex] = polygon;
    this.queue.push(~vertex, distance);
  }
}
