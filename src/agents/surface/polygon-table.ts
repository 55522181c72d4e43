import type { NavMesh, NavMeshTile } from 'navcat';
import type { Sliced } from '../../common/sliced.js';
import type { TileChange } from '../../navigation/navigation.js';
import { DIRECTORY, EDGE, POLYGON, SURFACE } from './layout.js';
import { polygonEdges } from './polygon-edges.js';
import { addShape } from './polygon-heights.js';
import { TileGrid } from './tile-grid.js';
import { MAX_WORDS, WordHeap } from './word-heap.js';

/** The tiles that share an edge with a tile, as steps along x and z. */
const SIDES = [
  [1, 0],
  [0, 1],
  [-1, 0],
  [0, -1],
] as const;

/**
 * A navigation mesh as one array of words, for shaders and for CPU code that needs exact portals. layout.ts has the format.
 * A polygon's index is navcat's node index. Indices have gaps, and a change reuses them.
 */
export class PolygonTable {
  readonly heap = new WordHeap(SURFACE.words);
  /** Whether anything has changed since the last upload. */
  hasChanged = true;
  private readonly tiles: TileGrid;
  /** The polygons whose current record is not their previous one. */
  private readonly rewritten = new Set<number>();

  /** It is empty until `fill` has run. `origin` is that of level space, in whole metres. */
  constructor(
    readonly navMesh: NavMesh,
    origin: readonly number[] = [0, 0, 0],
  ) {
    this.heap.u32.set(origin, SURFACE.origin);
    this.tiles = new TileGrid(this.heap, navMesh);
  }

  /** Every polygon's index is below this. */
  get polygonLimit(): number {
    return this.heap.u32[SURFACE.polygonLimit];
  }

  /** Adds every tile. Changes that come meanwhile must be passed to `apply`, as ever. */
  *fill(): Sliced<void> {
    const tiles = Object.values(this.navMesh.tiles);
    // Growing would copy the whole table in one slice.
    this.heap.reserve(
      Math.min(
        tiles.reduce((sum, tile) => sum + maxWordsOf(tile), 0),
        MAX_WORDS,
      ),
    );
    this.tiles.cover(tiles);
    this.reserveDirectory();
    for (const tile of tiles) {
      const isAdded = this.tiles.polygons(tile.tileX, tile.tileY).length > 0;
      if (this.navMesh.tiles[tile.id] === tile && !isAdded) this.addTile(tile);
      yield;
    }
  }

  /** Follows one commit of the navigation mesh, at a cost in proportion to the changed tiles. */
  apply(changes: readonly TileChange[]): void {
    this.tiles.cover(changes);
    this.reserveDirectory();
    // New polygons may reuse the indices of any tile of the commit, so all the old ones go first.
    for (const { tileX, tileY } of changes) this.removeTile(tileX, tileY);
    const beside = new Set<number>();
    for (const { tileX, tileY } of changes)
      for (const [x, z] of SIDES)
        for (const polygon of this.tiles.polygons(tileX + x, tileY + z)) beside.add(polygon);
    for (const { tile } of changes) if (tile) this.addTile(tile);
    for (const polygon of beside) this.relink(polygon);
    this.hasChanged = true;
  }

  /** Calls `write` for each run of changed words. The records that they replace are still there, as the previous ones. */
  upload(write: (address: number, words: number) => void): void {
    this.heap.upload(write);
    const { u32 } = this.heap;
    for (const polygon of this.rewritten) {
      const entry = this.entry(polygon);
      u32[entry + DIRECTORY.previous] = u32[entry + DIRECTORY.current];
      this.heap.touch(entry, DIRECTORY.words);
    }
    this.rewritten.clear();
    this.hasChanged = false;
  }

  /** Makes the next upload send everything. */
  touchAll(): void {
    this.heap.touch(0, this.heap.usedWords);
    this.hasChanged = true;
  }

  /** The address of a polygon's record, or 0 if no polygon has this index. It holds until the next change. */
  record(polygon: number): number {
    return polygon < this.polygonLimit ? this.heap.u32[this.entry(polygon) + DIRECTORY.current] : 0;
  }

  edgeCount(record: number): number {
    return this.heap.u32[record + POLYGON.edgeCount];
  }

  /** The polygon beyond an edge, or `NO_POLYGON` for a wall. */
  neighbor(record: number, edge: number): number {
    return this.heap.u32[record + POLYGON.words + edge * EDGE.words + EDGE.neighbor];
  }

  /** A coordinate of an edge's start. Its end is the start of `edge + 1`, even for the last edge. */
  vertex(record: number, edge: number, axis: 0 | 1 | 2): number {
    return this.heap.f32[record + POLYGON.words + edge * EDGE.words + EDGE.start + axis];
  }

  /** A coordinate of the mean of the polygon's vertices. */
  center(record: number, axis: 0 | 1 | 2): number {
    return this.heap.f32[record + POLYGON.center + axis];
  }

  private entry(polygon: number): number {
    return this.heap.u32[SURFACE.directory] + polygon * DIRECTORY.words;
  }

  private reserveDirectory(): void {
    const { heap, polygonLimit } = this;
    const wanted = this.navMesh.nodes.length;
    if (wanted <= polygonLimit) return;
    const limit = Math.ceil(wanted * 1.25);
    const [old, address] = [heap.u32[SURFACE.directory], heap.allocate(limit * DIRECTORY.words)];
    heap.u32.copyWithin(address, old, old + polygonLimit * DIRECTORY.words);
    heap.release(old);
    heap.u32[SURFACE.directory] = address;
    heap.u32[SURFACE.polygonLimit] = limit;
    heap.touch(0, SURFACE.words);
  }

  private addTile({ tileX, tileY, polyNodes }: NavMeshTile): void {
    const { heap, navMesh } = this;
    for (const polygon of polyNodes) {
      const { heights, center, slope, min, max } = addShape(heap, navMesh, navMesh.nodes[polygon]);
      const record = this.addRecord(polygon);
      heap.u32[record + POLYGON.heights] = heights;
      heap.f32.set(center, record + POLYGON.center);
      heap.f32.set(slope, record + POLYGON.slope);
      heap.f32.set(min, record + POLYGON.min);
      heap.f32.set(max, record + POLYGON.max);
      this.setRecord(polygon, record);
    }
    this.tiles.set(tileX, tileY, polyNodes);
    this.hasChanged = true;
  }

  private removeTile(tileX: number, tileY: number): void {
    for (const polygon of this.tiles.polygons(tileX, tileY)) {
      this.heap.release(this.heap.u32[this.record(polygon) + POLYGON.heights]);
      this.setRecord(polygon, 0);
    }
    this.tiles.set(tileX, tileY, []);
  }

  /** Gives a polygon its present edges. It keeps its shape. */
  private relink(polygon: number): void {
    const [old, record] = [this.record(polygon), this.addRecord(polygon)];
    this.heap.u32.copyWithin(record + POLYGON.heights, old + POLYGON.heights, old + POLYGON.words);
    this.setRecord(polygon, record);
  }

  /** Allocates a record, and writes the polygon's edges into it. */
  private addRecord(polygon: number): number {
    const edges = polygonEdges(this.navMesh, this.navMesh.nodes[polygon]);
    const record = this.heap.allocate(POLYGON.words + (edges.length + 1) * EDGE.words);
    const { u32, f32 } = this.heap;
    u32[record + POLYGON.edgeCount] = edges.length;
    for (let edge = 0; edge <= edges.length; edge++) {
      const { start, neighbor } = edges[edge % edges.length];
      const at = record + POLYGON.words + edge * EDGE.words;
      f32.set(start, at + EDGE.start);
      u32[at + EDGE.neighbor] = neighbor;
    }
    return record;
  }

  private setRecord(polygon: number, record: number): void {
    const { heap } = this;
    const at = this.entry(polygon) + DIRECTORY.current;
    heap.release(heap.u32[at]);
    heap.u32[at] = record;
    heap.touch(at);
    this.rewritten.add(polygon);
  }
}

/** A generous estimate, which leaves room for changes too. */
function maxWordsOf({ polys, detailTriangles }: NavMeshTile): number {
  return polys.length * 64 + (detailTriangles.length / 4) * 24;
}
