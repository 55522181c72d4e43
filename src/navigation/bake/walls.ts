import type { Sliced } from '../../common/sliced.js';
import type { Bins } from '../bins.js';
import { footprint, type Shape } from '../shape.js';
import type { TileGeometry } from './tile-geometry.js';

/** Bins or tests between pauses. */
const BATCH = 2048;
/** An obstacle's side is two xyz, and the heights of the lowest and the highest floor that it blocks. */
const SIDE = { low: 6, high: 7, numbers: 8 } as const;

/** The heights of the floors that an obstacle blocks. It does not block a floor that is level with its top. */
export function blockedHeights({ position, size }: Shape, agentHeight: number): [number, number] {
  return [
    position[1] - 0.97 * agentHeight,
    position[1] + Math.max(size[1] - agentHeight / 90, agentHeight / 20),
  ];
}

/**
 * Finds the nearest thing that an agent must keep away from, in the true geometry and not in voxels: a wall at the
 * height of its body, a ledge, or an obstacle. Distances are level ones.
 */
export class Walls {
  /** The point that `nearest` found last. */
  x = 0;
  z = 0;
  /** Whether that point is at the end of a wall, and not on its face. */
  isCorner = false;
  /** The farthest that `nearest` looks. */
  readonly reach: number;
  private distanceSquared = 0;
  private tests = 0;
  private readonly triangleBins: Bins;
  private readonly rimBins: Bins;
  private readonly sideBins: Bins;
  private readonly sides: number[] = [];
  /** What `approach` found: a point's xyz, its share of the way along the segment, and its squared distance. */
  private readonly found = { x: 0.5, y: 0.5, z: 0.5, share: 0.5, distanceSquared: 0.5 };
  private readonly clipped = new Float64Array(18);

  constructor(
    private readonly geometry: TileGeometry,
    private readonly climb: number,
  ) {
    const { agentRadius, cellSize } = geometry.level.settings;
    this.reach = Math.max(agentRadius, 0.75 * cellSize) + cellSize;
    this.triangleBins = geometry.createBins(this.reach);
    this.rimBins = geometry.createBins(this.reach);
    this.sideBins = geometry.createBins(this.reach);
  }

  *read(obstacles: readonly Shape[]): Sliced<void> {
    const { level, walls, rims } = this.geometry;
    const { positions, indices, settings } = level;
    for (const triangle of walls) {
      const at = triangle * 3;
      this.tests += this.triangleBins.add(
        at,
        positions,
        indices[at] * 3,
        indices[at + 1] * 3,
        indices[at + 2] * 3,
      );
      if (this.isPauseDue()) yield;
    }
    for (let at = 0; at < rims.length; at += 2) {
      this.tests += this.rimBins.add(at, positions, rims[at], rims[at + 1], rims[at + 1]);
      if (this.isPauseDue()) yield;
    }
    for (const shape of obstacles) {
      const corners = footprint(shape, 0, settings.cellSize);
      for (let corner = 0; corner < corners.length; corner += 3) {
        const [next, at] = [(corner + 3) % corners.length, this.sides.length];
        this.sides.push(...corners.slice(corner, corner + 3), ...corners.slice(next, next + 3));
        this.sides.push(...blockedHeights(shape, settings.agentHeight));
        this.tests += this.sideBins.add(at, this.sides, at, at + 3, at + 3);
      }
      if (this.isPauseDue()) yield;
    }
  }

  /** True now and then, after about the same amount of work however dense the geometry is. */
  isPauseDue(): boolean {
    if (++this.tests < BATCH) return false;
    this.tests = 0;
    return true;
  }

  /** The distance to the nearest wall from an agent that stands at a point, or Infinity if none is in reach. */
  nearest(x: number, y: number, z: number): number {
    const { sides } = this;
    const limit = (this.distanceSquared = this.reach ** 2);
    for (const at of this.triangleBins.at(x, z)) this.tryTriangle(at, x, y, z);
    for (const at of this.rimBins.at(x, z)) this.tryRim(at, x, y, z);
    for (const at of this.sideBins.at(x, z)) {
      const isBlocked = y >= sides[at + SIDE.low] && y <= sides[at + SIDE.high];
      if (isBlocked && this.approach(sides, at, at + 3, x, z)) this.accept();
    }
    return this.distanceSquared < limit ? Math.sqrt(this.distanceSquared) : Infinity;
  }

  private tryTriangle(at: number, x: number, y: number, z: number): void {
    const { geometry, climb, clipped, found } = this;
    const { positions, indices, settings } = geometry.level;
    const a = indices[at] * 3;
    const b = indices[at + 1] * 3;
    const c = indices[at + 2] * 3;
    this.tests++;
    const top = Math.max(positions[a + 1], positions[b + 1], positions[c + 1]);
    const low = y + climb;
    const high = y + 0.95 * settings.agentHeight;
    let end = clipEdge(positions, a, b, low, high, clipped, 0);
    end = clipEdge(positions, b, c, low, high, clipped, end);
    end = clipEdge(positions, c, a, low, high, clipped, end);
    for (let from = 0; from < end; from += 3) {
      if (!this.approach(clipped, from, (from + 3) % end, x, z)) continue;
      // A riser two steps up is as high as the body, but it is only a step for the tread in front of it.
      const mayBeStep = top <= y + 3 * climb;
      const [frontX, frontZ] = [found.x + (x - found.x) / 16, found.z + (z - found.z) / 16];
      if (mayBeStep && geometry.floorAt(frontX, frontZ, top - climb, top) > -Infinity) return;
      this.accept();
    }
  }

  /** A rim is a ledge unless another floor goes on from it, as at a seam or a step, or beyond a crack. */
  private tryRim(at: number, x: number, y: number, z: number): void {
    const { geometry, climb, found } = this;
    const { positions, settings } = geometry.level;
    const a = geometry.rims[at];
    const b = geometry.rims[at + 1];
    if (!this.approach(positions, a, b, x, z)) return;
    if (found.y < y - 1.5 * climb || found.y > y + 0.95 * settings.agentHeight) return;
    const scale =
      settings.cellSize / Math.hypot(positions[b] - positions[a], positions[b + 2] - positions[a + 2]);
    const outX = (positions[a + 2] - positions[b + 2]) * scale;
    const outZ = (positions[b] - positions[a]) * scale;
    const low = found.y - climb;
    const high = Math.max(found.y, y) + climb;
    if (geometry.floorAt(found.x + outX / 16, found.z + outZ / 16, low, high) > -Infinity) return;
    if (geometry.floorAt(found.x + outX / 2, found.z + outZ / 2, low, high) > -Infinity) return;
    this.accept();
  }

  /** Finds a segment's nearest point to (x, z). Returns whether it is nearer than any wall so far. */
  private approach(points: ArrayLike<number>, a: number, b: number, x: number, z: number): boolean {
    const { found } = this;
    const dx = points[b] - points[a];
    const dz = points[b + 2] - points[a + 2];
    const along = ((x - points[a]) * dx + (z - points[a + 2]) * dz) / (dx * dx + dz * dz || 1);
    const share = (found.share = Math.min(Math.max(along, 0), 1));
    found.x = points[a] + dx * share;
    found.y = points[a + 1] + (points[b + 1] - points[a + 1]) * share;
    found.z = points[a + 2] + dz * share;
    found.distanceSquared = (found.x - x) ** 2 + (found.z - z) ** 2;
    this.tests++;
    return found.distanceSquared < this.distanceSquared;
  }

  private accept(): void {
    const { found } = this;
    this.x = found.x;
    this.z = found.z;
    this.isCorner = found.share === 0 || found.share === 1;
    this.distanceSquared = found.distanceSquared;
  }
}

/** Appends both ends of the part of an edge whose y is between `low` and `high`, if any. Returns the new end of `out`. */
function clipEdge(
  positions: Float32Array,
  a: number,
  b: number,
  low: number,
  high: number,
  out: Float64Array,
  end: number,
): number {
  const ay = positions[a + 1];
  const by = positions[b + 1];
  if (Math.max(ay, by) < low || Math.min(ay, by) > high) return end;
  const from = ay === by ? 0 : (Math.min(Math.max(ay, low), high) - ay) / (by - ay);
  const to = ay === by ? 1 : (Math.min(Math.max(by, low), high) - ay) / (by - ay);
  for (let axis = 0; axis < 3; axis++) {
    const length = positions[b + axis] - positions[a + axis];
    out[end + axis] = positions[a + axis] + length * from;
    out[end + 3 + axis] = positions[a + axis] + length * to;
  }
  return end + 6;
}
