// In: a mesh's indices. Out: the same triangles, in an order in which the GPU reuses more of the vertices that it has shaded.
//
// The method is Tipsify (Sander, Nehab and Barczak 2007), and takes linear time. meshoptimizer has another, but in one
// blocking call, and in WebAssembly that `lod: false` does not download.
import type { Mesh } from '../index.js';

/** In vertices. An order for a small cache is also good for a larger one. */
const CACHE_SIZE = 16;
const FANS_PER_PAUSE = 4096;

/** Separate pieces of surface keep their order, so a decal is still drawn after what it lies on. A blended mesh keeps all of it. */
export async function orderForCache(
  mesh: Mesh,
  indices: Uint32Array,
  pause: () => Promise<void>,
): Promise<Uint32Array> {
  if (mesh.material.alphaMode === 'blend') return indices;
  const fans = new FanWriter(indices, mesh.positions.length / 3);
  for (let count = 0; !fans.isDone; count++) {
    fans.writeFan(fans.nextCenter());
    if (count % FANS_PER_PAUSE === 0) await pause();
  }
  return fans.ordered;
}

/** Writes the triangles a fan at a time: all that are left around one vertex. */
class FanWriter {
  readonly ordered: Uint32Array;
  /** Lists of each vertex's corners, which are positions in `indices`. They end with -1. */
  private readonly firstCorner: Int32Array;
  private readonly nextCorner: Int32Array;
  /** Per vertex, how many of its corners are not yet written. */
  private readonly remaining: Uint32Array;
  /** Per vertex, the value of `misses` when it entered a first-in, first-out cache. */
  private readonly cachedAt: Uint32Array;
  private readonly isWritten: Uint8Array;
  /** The written vertices, to go back through from a dead end. */
  private readonly recent: number[] = [];
  private misses = CACHE_SIZE + 1;
  private length = 0;
  private lastFanAt = 0;
  private firstUnwritten = 0;

  constructor(
    private readonly indices: Uint32Array,
    vertexCount: number,
  ) {
    this.ordered = new Uint32Array(indices.length);
    this.firstCorner = new Int32Array(vertexCount).fill(-1);
    this.nextCorner = new Int32Array(indices.length);
    this.remaining = new Uint32Array(vertexCount);
    this.cachedAt = new Uint32Array(vertexCount);
    this.isWritten = new Uint8Array(indices.length / 3);
    for (let corner = indices.length - 1; corner >= 0; corner--) {
      const vertex = indices[corner];
      this.nextCorner[corner] = this.firstCorner[vertex];
      this.firstCorner[vertex] = corner;
      this.remaining[vertex]++;
    }
  }

  get isDone(): boolean {
    return this.length === this.indices.length;
  }

  writeFan(center: number): void {
    this.lastFanAt = this.length;
    for (let corner = this.firstCorner[center]; corner >= 0; corner = this.nextCorner[corner]) {
      const triangle = Math.floor(corner / 3);
      if (this.isWritten[triangle]) continue;
      this.isWritten[triangle] = 1;
      for (let at = triangle * 3; at < triangle * 3 + 3; at++) this.writeVertex(this.indices[at]);
    }
  }

  /** Of the last fan's vertices, the oldest that would stay in the cache while its own fan is written. */
  nextCenter(): number {
    let [best, bestAge] = [-1, -1];
    for (let at = this.lastFanAt; at < this.length; at++) {
      const vertex = this.ordered[at];
      if (this.remaining[vertex] === 0) continue;
      const age = this.misses - this.cachedAt[vertex];
      const usefulAge = age + 2 * this.remaining[vertex] <= CACHE_SIZE ? age : 0;
      if (usefulAge > bestAge) [best, bestAge] = [vertex, usefulAge];
    }
    return best >= 0 ? best : this.leaveDeadEnd();
  }

  private writeVertex(vertex: number): void {
    this.ordered[this.length++] = vertex;
    if (--this.remaining[vertex] > 0) this.recent.push(vertex);
    if (this.misses - this.cachedAt[vertex] > CACHE_SIZE) this.cachedAt[vertex] = this.misses++;
  }

  private leaveDeadEnd(): number {
    for (let vertex = this.recent.pop(); vertex !== undefined; vertex = this.recent.pop()) {
      if (this.remaining[vertex] > 0) return vertex;
    }
    while (this.isWritten[this.firstUnwritten]) this.firstUnwritten++;
    return this.indices[this.firstUnwritten * 3];
  }
}
