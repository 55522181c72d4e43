// Prepares a region's outlines for navcat's `buildPolyMesh`, which takes no holes, and whose time grows with the cube of
// an outline's length.
import type { Sliced } from '../../common/sliced.js';

/** x and z are whole numbers, so every test here is exact. */
export interface RingPoint {
  readonly x: number;
  readonly z: number;
  /** Roughly the floor's height, in level space. */
  readonly y: number;
}

/** A closed outline. Seen from above, its region is on the left. */
export type Ring = readonly RingPoint[];

/** Longer rings are split. */
const MAX_RING_POINTS = 20;
/** The points of a ring from which a split is looked for. */
const SPLIT_TRIES = 8;

/** Positive if `c` is on the left of the way from `a` to `b`. */
export function turn(a: RingPoint, b: RingPoint, c: RingPoint): number {
  return (b.z - a.z) * (c.x - a.x) - (b.x - a.x) * (c.z - a.z);
}

export const isSamePlace = (a: RingPoint, b: RingPoint): boolean => a.x === b.x && a.z === b.z;
const lengthSquared = (a: RingPoint, b: RingPoint): number => (a.x - b.x) ** 2 + (a.z - b.z) ** 2;

/** Twice the area. It is negative for a hole. */
export function ringArea(ring: Ring): number {
  return ring.reduce((sum, point, index) => sum + turn(ring[0], point, ring[(index + 1) % ring.length]), 0);
}

/** Whether two segments cross or touch. */
function meet(a: RingPoint, b: RingPoint, c: RingPoint, d: RingPoint): boolean {
  if (Math.max(a.x, b.x) < Math.min(c.x, d.x) || Math.max(c.x, d.x) < Math.min(a.x, b.x)) return false;
  if (Math.max(a.z, b.z) < Math.min(c.z, d.z) || Math.max(c.z, d.z) < Math.min(a.z, b.z)) return false;
  return turn(a, b, c) * turn(a, b, d) <= 0 && turn(c, d, a) * turn(c, d, b) <= 0;
}

/** Whether a segment meets an edge of a ring, other than the edges at its own ends. */
function meetsRing(a: RingPoint, b: RingPoint, ring: Ring): boolean {
  for (let index = 0, c = ring[ring.length - 1]; index < ring.length; c = ring[index++]) {
    const d = ring[index];
    if (meet(a, b, c, d) && a !== c && a !== d && b !== c && b !== d) return true;
  }
  return false;
}

/** Whether no ring crosses or touches itself or another. */
export function* areSimple(rings: readonly Ring[]): Sliced<boolean> {
  for (const ring of rings) {
    for (const [index, point] of ring.entries()) {
      if (index % 32 === 0) yield;
      if (rings.some((other) => meetsRing(point, ring[(index + 1) % ring.length], other))) return false;
    }
  }
  return true;
}

/** Whether the way from a ring's point to `target` starts inside the region. */
function startsInside(ring: Ring, index: number, target: RingPoint): boolean {
  const [before, point, after] = [ring.at(index - 1)!, ring[index], ring[(index + 1) % ring.length]];
  const [isLeftOfBefore, isLeftOfAfter] = [turn(before, point, target) > 0, turn(point, after, target) > 0];
  return turn(before, point, after) > 0 ? isLeftOfBefore && isLeftOfAfter : isLeftOfBefore || isLeftOfAfter;
}

/** The nearest of some points of `to` that a straight cut from a point of `from` reaches, or undefined. */
function nearestCut(
  from: Ring,
  start: number,
  to: Ring,
  ends: number[],
  rings: readonly Ring[],
): number | undefined {
  const point = from[start];
  return ends
    .filter((end) => startsInside(from, start, to[end]) && startsInside(to, end, point))
    .sort((a, b) => lengthSquared(point, to[a]) - lengthSquared(point, to[b]))
    .find((end) => !rings.some((ring) => meetsRing(point, to[end], ring)));
}

/** The ring from one of its points onward, for `count` points. */
function walk(ring: Ring, start: number, count: number): RingPoint[] {
  return Array.from({ length: count }, (_, step) => ring[(start + step) % ring.length]);
}

/** Joins each hole to the outline by a cut. Going from left to right, there always is one. */
export function* joinHoles(outline: Ring, holes: readonly Ring[]): Sliced<Ring> {
  const leftmost = (ring: Ring): number =>
    ring.reduce((best, point, index) => (point.x < ring[best].x ? index : best), 0);
  const waiting = holes
    .map((hole) => walk(hole, leftmost(hole), hole.length))
    .sort((a, b) => a[0].x - b[0].x);
  for (; waiting.length > 0; waiting.shift()) {
    const [hole] = waiting;
    const end = nearestCut(hole, 0, outline, [...outline.keys()], [outline, ...waiting]);
    // Without a cut the hole cannot be kept free, and it is safer to have no floor than no wall.
    if (end === undefined) return [];
    outline = [...walk(outline, end, outline.length + 1), ...hole, hole[0]];
    yield;
  }
  return outline;
}

/**
 * Splits a ring along short cuts, until the pieces are small and none passes through a point twice. navcat's triangles
 * may overlap where one does.
 */
export function* splitRing(ring: Ring): Sliced<Ring[]> {
  const { length } = ring;
  const range = (from: number, to: number): number[] =>
    Array.from({ length: to - from }, (_, step) => (from + step) % length);
  const farFrom = (edges: number) => (start: number) => range(start + edges, start + length - edges + 1);
  const last = ring.findIndex((point, index) => ring.indexOf(point) < index);
  const first = ring.indexOf(ring[last]);
  let cut: Cut | undefined = undefined;
  if (last >= 0)
    cut = yield* shortestCut(ring, range(first + 1, last), () => range(last + 1, first + length));
  if (length > MAX_RING_POINTS) cut ??= yield* shortestCut(ring, range(0, length), farFrom(length >> 2));
  if (length > MAX_RING_POINTS || last >= 0) cut ??= yield* shortestCut(ring, range(0, length), farFrom(2));
  if (!cut) return [ring];
  const count = (cut.end - cut.start + length) % length;
  const pieces = yield* splitRing(walk(ring, cut.start, count + 1));
  return [...pieces, ...(yield* splitRing(walk(ring, cut.end, length - count + 1)))];
}

/** Between two points of a ring. */
interface Cut {
  readonly start: number;
  readonly end: number;
}

/** Tries a few of the starts, spread evenly. */
function* shortestCut(
  ring: Ring,
  starts: number[],
  endsFrom: (start: number) => number[],
): Sliced<Cut | undefined> {
  let best: Cut | undefined = undefined;
  let shortest = Infinity;
  for (let at = 0; at < starts.length; at += Math.ceil(starts.length / SPLIT_TRIES)) {
    const start = starts[at];
    const shorter = endsFrom(start).filter((end) => lengthSquared(ring[start], ring[end]) < shortest);
    const end = nearestCut(ring, start, ring, shorter, [ring]);
    yield;
    if (end === undefined) continue;
    best = { start, end };
    shortest = lengthSquared(ring[start], ring[end]);
  }
  return best;
}
