import { PhalanxError } from '../../common/errors.js';
import { grown } from '../../common/grow.js';
import type { Sliced } from '../../common/sliced.js';
import { NO_POLYGON } from '../surface/layout.js';
import type { PolygonTable } from '../surface/polygon-table.js';
import type { WordHeap } from '../surface/word-heap.js';
import { cornerClearance } from './corner-clearance.js';
import { MAX_VERTICES, ROUTES, VERTEX } from './layout.js';
import { length } from './polygon-geometry.js';

/** The polygons round a vertex. */
interface Fan {
  lowestY: number;
  /** The sum of the unit vectors that lead from the vertex along its two walls, if it has walls. */
  wallsX: number;
  wallsZ: number;
  /** The sum of those walls' unit normals, which point into the mesh. */
  normalsX: number;
  normalsZ: number;
}

/** In metres. */
const SAME_VERTEX = 2e-3;
/** Ends the walk round a vertex if portals do not match up. */
const MAX_FAN = 64;
/** Walls that bend by less than about this many radians make no corner. */
const MIN_BEND = 1e-3;

/**
 * Numbers the vertices of the mesh. A vertex keeps its index when its tile is rebuilt, so a field goes on leading agents
 * until it has been built again.
 */
export class VertexTable {
  /** Every vertex's index is below this. */
  limit = 0;
  private polygonCapacity = 0;
  private vertexCapacity = 0;
  private readonly indexByKey = new Map<string, number>();
  private readonly keys: string[] = [];
  /** By vertex: how many polygons list it. */
  private useCounts = new Uint32Array(0);
  /** By polygon: the length of its list. */
  private listLengths = new Uint16Array(0);
  private readonly unused = new Set<number>();
  private readonly freeIndices: number[] = [];
  /** The corners whose clearance is out of date, each with a polygon that it touches. */
  private readonly unmeasured = new Map<number, number>();

  constructor(
    readonly table: PolygonTable,
    readonly heap: WordHeap,
  ) {}

  /** The address of the index of each edge's first vertex, or 0 if there is no such polygon. */
  listOf(polygon: number): number {
    const { u32 } = this.heap;
    return polygon < this.polygonCapacity ? u32[u32[ROUTES.polygons] + polygon] : 0;
  }

  /** The address of a `VERTEX`. It holds until the mesh changes. */
  addressOf(vertex: number): number {
    return this.heap.u32[ROUTES.vertices] + vertex * VERTEX.words;
  }

  /** Lists a polygon's vertices as they are now. The polygon need not exist any more. */
  refresh(polygon: number): void {
    const { heap, table } = this;
    this.reservePolygons(Math.max(table.polygonLimit, polygon + 1));
    const old = this.listOf(polygon);
    for (let edge = 0; edge < this.listLengths[polygon]; edge++) {
      const vertex = heap.u32[old + edge];
      if (--this.useCounts[vertex] === 0) this.unused.add(vertex);
    }
    heap.release(old);

    const record = table.record(polygon);
    const count = record ? table.edgeCount(record) : 0;
    const list = record ? heap.allocate(count) : 0;
    for (let edge = 0; edge < count; edge++) {
      const vertex = this.indexOf(polygon, edge);
      heap.u32[list + edge] = vertex;
      if (this.useCounts[vertex]++ === 0) this.unused.delete(vertex);
      if (this.isCorner(vertex)) this.unmeasured.set(vertex, polygon);
    }
    this.listLengths[polygon] = count;
    heap.u32[heap.u32[ROUTES.polygons] + polygon] = list;
    heap.touch(heap.u32[ROUTES.polygons] + polygon);
  }

  /** Gives the corners of refreshed polygons their clearance. */
  *measureCorners(): Sliced<void> {
    for (const [vertex, polygon] of this.unmeasured) {
      this.unmeasured.delete(vertex);
      if (this.useCounts[vertex] === 0) continue;
      const { f32 } = this.heap;
      const at = this.addressOf(vertex);
      const corner = { x: f32[at], y: f32[at + 1], z: f32[at + 2], polygon };
      const outward = at + VERTEX.outward;
      f32[at + VERTEX.clearance] = cornerClearance(this.table, corner, f32[outward], f32[outward + 1]);
      this.heap.touch(at + VERTEX.clearance);
      yield;
    }
  }

  /** Lets the indices of vertices that have gone be used again. No field may still name them. */
  freeUnused(): void {
    for (const vertex of this.unused) {
      this.indexByKey.delete(this.keys[vertex]);
      this.freeIndices.push(vertex);
    }
    this.unused.clear();
  }

  isCorner(vertex: number): boolean {
    const outward = this.addressOf(vertex) + VERTEX.outward;
    return this.heap.f32[outward] !== 0 || this.heap.f32[outward + 1] !== 0;
  }

  private indexOf(polygon: number, edge: number): number {
    const { table, heap } = this;
    const record = table.record(polygon);
    const [x, z] = [table.vertex(record, edge, 0), table.vertex(record, edge, 2)];
    const { lowestY, wallsX, wallsZ, normalsX, normalsZ } = walkFan(table, polygon, edge);
    // The walls tell apart two fans that only touch.
    const key = [x * 256, lowestY * 16, z * 256, wallsX * 256, wallsZ * 256, normalsX, normalsZ]
      .map(Math.round)
      .join();
    let vertex = this.indexByKey.get(key);
    if (vertex !== undefined) return vertex;

    vertex = this.freeIndices.pop() ?? this.addIndex();
    this.indexByKey.set(key, vertex);
    this.keys[vertex] = key;
    // At a corner both walls lead away behind their normals. The normals cancel at the end of a wall with no thickness.
    const bend = length(wallsX, wallsZ);
    const scale = bend > MIN_BEND && wallsX * normalsX + wallsZ * normalsZ < 1e-6 ? -1 / bend : 0;
    heap.f32.set([x, lowestY, z, wallsX * scale, wallsZ * scale, 0], this.addressOf(vertex));
    heap.touch(this.addressOf(vertex), VERTEX.words);
    return vertex;
  }

  private addIndex(): number {
    if (this.limit === MAX_VERTICES) {
      throw new PhalanxError(
        'limit-exceeded',
        `The navigation mesh has more than ${MAX_VERTICES} vertices. Bake it with larger cells, or from a smaller level.`,
      );
    }
    if (this.limit === this.vertexCapacity) {
      this.useCounts = grown(this.useCounts, Math.max(this.limit + 1, this.table.polygonLimit));
      this.growBlock(ROUTES.vertices, this.limit * VERTEX.words, this.useCounts.length * VERTEX.words);
      this.vertexCapacity = this.useCounts.length;
    }
    return this.limit++;
  }

  private reservePolygons(count: number): void {
    if (count <= this.polygonCapacity) return;
    this.listLengths = grown(this.listLengths, count);
    this.growBlock(ROUTES.polygons, this.polygonCapacity, this.listLengths.length);
    this.polygonCapacity = this.listLengths.length;
  }

  private growBlock(headerWord: number, usedWords: number, words: number): void {
    const { heap } = this;
    const [old, address] = [heap.u32[headerWord], heap.allocate(words)];
    heap.u32.copyWithin(address, old, old + usedWords);
    heap.release(old);
    heap.u32[headerWord] = address;
    heap.touch(headerWord);
  }
}

/** Goes round the start of an edge, from portal to portal, to the wall on each side. */
function walkFan(table: PolygonTable, firstPolygon: number, firstEdge: number): Fan {
  const first = table.record(firstPolygon);
  const [x, z] = [table.vertex(first, firstEdge, 0), table.vertex(first, firstEdge, 2)];
  const fan = { lowestY: Infinity, wallsX: 0, wallsZ: 0, normalsX: 0, normalsZ: 0 };
  // 1 crosses the edges that start at the vertex, and -1 those that end there.
  for (const way of [1, -1]) {
    let [record, edge] = [first, firstEdge];
    for (let steps = 0; steps < MAX_FAN && edge >= 0; steps++) {
      fan.lowestY = Math.min(fan.lowestY, table.vertex(record, edge, 1));
      const count = table.edgeCount(record);
      const other = (edge + way + count) % count;
      const neighbor = table.neighbor(record, way > 0 ? edge : other);
      if (neighbor === firstPolygon) return fan;
      if (neighbor === NO_POLYGON) {
        const [alongX, alongZ] = [table.vertex(record, other, 0) - x, table.vertex(record, other, 2) - z];
        const size = length(alongX, alongZ) || 1;
        fan.wallsX += alongX / size;
        fan.wallsZ += alongZ / size;
        fan.normalsX += (way * alongZ) / size;
        fan.normalsZ -= (way * alongX) / size;
        break;
      }
      record = table.record(neighbor);
      edge = record ? edgeStartingAt(table, record, x, z) : -1;
    }
  }
  return fan;
}

function edgeStartingAt(table: PolygonTable, record: number, x: number, z: number): number {
  for (let edge = table.edgeCount(record) - 1; edge >= 0; edge--)
    if (length(table.vertex(record, edge, 0) - x, table.vertex(record, edge, 2) - z) < SAME_VERTEX)
      return edge;
  return -1;
}
