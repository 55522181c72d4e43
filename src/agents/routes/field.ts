import type { Sliced } from '../../common/sliced.js';
import type { WordHeap } from '../surface/word-heap.js';
import type { FieldSearch } from './field-search.js';
import { ENTRY, FIELD, SOURCE } from './layout.js';
import type { Bounds, MeshPoint } from './polygon-geometry.js';
import type { VertexTable } from './vertex-table.js';

/** Up to this many vertices are sorted at once, and more are handled in slices of this many. */
const VERTICES_PER_SLICE = 2048;
const HALF_MASK = 2 ** ENTRY.distanceBits - 1;
const MAX_DISTANCE_UNITS = 2 ** (2 * ENTRY.distanceBits) - 1;
/** Stands for a reach without end. WGSL has no infinity. */
const ENDLESS = 1e30;

/** One `FIELD` in the routes' buffer. With no entries, it only leads to its parent. */
export class Field {
  readonly address: number;
  parent: Field | undefined = undefined;
  /** Holds its vertices and sources. A change of the mesh outside them leaves it as good as it was. */
  readonly bounds: Bounds = { minX: Infinity, minZ: Infinity, maxX: -Infinity, maxZ: -Infinity };
  /** The size of its entries and sources. */
  words = 0;
  /** It has not been built since the mesh changed within its bounds. */
  isStale = true;
  /** It will not be built again, so whoever uses it needs another. */
  isRetired = false;
  /** The last collection that found it in use. */
  mark = 0;

  /** @param level The size of the cell whose goals it serves, as an index. -1 if it serves one goal. */
  constructor(
    private readonly heap: WordHeap,
    readonly sources: readonly MeshPoint[],
    readonly level: number,
  ) {
    this.address = heap.allocate(FIELD.words);
    for (const { x, z } of sources) this.include(x, z);
  }

  include(x: number, z: number): void {
    const { bounds } = this;
    bounds.minX = Math.min(bounds.minX, x);
    bounds.minZ = Math.min(bounds.minZ, z);
    bounds.maxX = Math.max(bounds.maxX, x);
    bounds.maxZ = Math.max(bounds.maxZ, z);
  }

  setParent(parent: Field | undefined): void {
    this.parent = parent;
    this.set(FIELD.parent, parent?.address ?? 0);
  }

  /** @param isCurrent Whether an agent that it does not cover should report that. */
  setCurrent(isCurrent: boolean): void {
    this.set(FIELD.isCurrent, Number(isCurrent));
  }

  /** Replaces the entries by a search's result. The GPU keeps the old ones until the last slice. */
  *store(search: FieldSearch, mesh: VertexTable, entryOfVertex: Uint32Array): Sliced<void> {
    const { heap, sources } = this;
    const { distances, roots, vertexCount: count } = search;
    const vertices = yield* sortedVertices(search);
    let longest = 1;
    for (let entry = 0; entry < count; entry++) {
      const vertex = vertices[entry];
      entryOfVertex[vertex] = entry;
      longest = Math.max(longest, distances[vertex]);
      this.include(heap.f32[mesh.addressOf(vertex)], heap.f32[mesh.addressOf(vertex) + 2]);
      if (entry % VERTICES_PER_SLICE === VERTICES_PER_SLICE - 1) yield;
    }
    const unit = longest / MAX_DISTANCE_UNITS;
    const words = new Uint32Array(count * ENTRY.words + sources.length * SOURCE.words);
    for (let entry = 0; entry < count; entry++) {
      const vertex = vertices[entry];
      const units = Math.round(distances[vertex] / unit);
      const root = roots[vertex] < 0 ? count + ~roots[vertex] : entryOfVertex[roots[vertex]];
      words[entry * ENTRY.words] = (vertex << ENTRY.distanceBits) | (units >> ENTRY.distanceBits);
      words[entry * ENTRY.words + 1] = (root << ENTRY.distanceBits) | (units & HALF_MASK);
      if (entry % VERTICES_PER_SLICE === VERTICES_PER_SLICE - 1) yield;
    }

    const entries = heap.allocate(words.length + 1);
    heap.u32.set(words, entries);
    sources.forEach(({ x, y, z, polygon }, index) => {
      const at = entries + count * ENTRY.words + index * SOURCE.words;
      heap.f32.set([x, y, z], at + SOURCE.position);
      heap.u32[at + SOURCE.polygon] = polygon;
    });
    heap.release(heap.u32[this.address + FIELD.entries]);
    this.words = words.length;
    this.set(FIELD.entries, entries);
    this.set(FIELD.entryCount, count);
    this.set(FIELD.sourceCount, sources.length);
    heap.f32[this.address + FIELD.reach] = Math.min(search.reach, ENDLESS);
    heap.f32[this.address + FIELD.distanceUnit] = unit;
    heap.touch(this.address, FIELD.words);
  }

  free(): void {
    this.isRetired = true;
    this.heap.release(this.heap.u32[this.address + FIELD.entries]);
    this.heap.release(this.address);
  }

  private set(word: number, value: number): void {
    this.heap.u32[this.address + word] = value;
    this.heap.touch(this.address + word);
  }
}

function* sortedVertices({ vertices, vertexCount, distances }: FieldSearch): Sliced<Uint32Array> {
  if (vertexCount <= VERTICES_PER_SLICE) return vertices.subarray(0, vertexCount).sort();
  const sorted = new Uint32Array(vertexCount);
  for (let vertex = 0, count = 0; count < vertexCount; vertex++) {
    if (distances[vertex] < Infinity) sorted[count++] = vertex;
    if (vertex % (16 * VERTICES_PER_SLICE) === 0) yield;
  }
  return sorted;
}
