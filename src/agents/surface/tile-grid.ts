import type { NavMesh } from 'navcat';
import { SURFACE } from './layout.js';
import type { WordHeap } from './word-heap.js';

/** The part of a `PolygonTable` that lists the polygons of each tile, for finding the polygon at a point. */
export class TileGrid {
  private address = 0;
  /** In navcat's tile coordinates. */
  private first = [0, 0];
  private counts = [0, 0];

  constructor(
    private readonly heap: WordHeap,
    private readonly navMesh: NavMesh,
  ) {
    heap.f32[SURFACE.tileSize] = navMesh.tileWidth;
  }

  /** Grows, if need be, to hold all these tiles. */
  cover(tiles: readonly { readonly tileX: number; readonly tileY: number }[]): void {
    const first = this.address ? [...this.first] : [Infinity, Infinity];
    const end = this.address ? first.map((start, axis) => start + this.counts[axis]) : [-Infinity, -Infinity];
    for (const { tileX, tileY } of tiles) {
      [first[0], first[1]] = [Math.min(first[0], tileX), Math.min(first[1], tileY)];
      [end[0], end[1]] = [Math.max(end[0], tileX + 1), Math.max(end[1], tileY + 1)];
    }
    const counts = [end[0] - first[0], end[1] - first[1]];
    if (counts[0] > this.counts[0] || counts[1] > this.counts[1]) this.resize(first, counts);
  }

  /** The tile must be covered. */
  set(tileX: number, tileY: number, polygons: readonly number[]): void {
    const { heap } = this;
    const cell = this.cell(tileX, tileY);
    const list = polygons.length > 0 ? heap.allocate(polygons.length + 1) : 0;
    if (list) heap.u32.set([polygons.length, ...polygons], list);
    heap.release(heap.u32[cell]);
    heap.u32[cell] = list;
    heap.touch(cell);
  }

  /** A copy of a tile's polygon indices. It is empty outside the grid. */
  polygons(tileX: number, tileY: number): Uint32Array {
    const [x, z] = [tileX - this.first[0], tileY - this.first[1]];
    const { u32 } = this.heap;
    const list =
      x >= 0 && x < this.counts[0] && z >= 0 && z < this.counts[1] ? u32[this.cell(tileX, tileY)] : 0;
    return list ? u32.slice(list + 1, list + 1 + u32[list]) : new Uint32Array(0);
  }

  private cell(tileX: number, tileY: number): number {
    return this.address + (tileY - this.first[1]) * this.counts[0] + tileX - this.first[0];
  }

  private resize(first: number[], counts: number[]): void {
    const { heap, navMesh } = this;
    const old = { address: this.address, first: this.first, counts: this.counts };
    this.address = heap.allocate(counts[0] * counts[1]);
    [this.first, this.counts] = [first, counts];
    for (let row = 0; row < old.counts[1]; row++) {
      const from = old.address + row * old.counts[0];
      heap.u32.copyWithin(this.cell(old.first[0], old.first[1] + row), from, from + old.counts[0]);
    }
    heap.release(old.address);

    heap.u32[SURFACE.tiles] = this.address;
    heap.u32.set(counts, SURFACE.tileCounts);
    heap.f32[SURFACE.tileOrigin] = navMesh.origin[0] + first[0] * navMesh.tileWidth;
    heap.f32[SURFACE.tileOrigin + 1] = navMesh.origin[2] + first[1] * navMesh.tileWidth;
    heap.touch(0, SURFACE.words);
  }
}
