// Fits navcat's contours, which follow the sides of cells, to the true walls. Each side of a cell is moved to exactly
// one radius from its wall, and the result is simplified. So a straight wall becomes one edge at any angle.
import { CONTOUR_REG_MASK, type Contour } from 'navcat';
import type { Sliced } from '../../common/sliced.js';
import { TILE_CELLS } from '../settings.js';
import { borderTolerance } from '../tile.js';
import { areSimple, isSamePlace, ringArea, turn, type Ring, type RingPoint } from './rings.js';
import { simplify } from './simplify.js';
import type { TileGeometry } from './tile-geometry.js';
import type { Voxels } from './voxels.js';
import type { Walls } from './walls.js';

/** Outlines are in *units*, from the tile's corner. Their points end up on whole units. */
const CELL = 256;
export const TILE_UNITS = TILE_CELLS * CELL;

/** The farthest that a point is moved to its wall. A wall that is farther off is not why the voxels end there. */
const MAX_MOVE = 0.85 * CELL;
/** How far an edge may stray from points that lie at a wall, in radii. */
const FITTED_TOLERANCE = 0.12;

/**
 * The ways to fit a region, in the order that they are tried. The next is used if outlines cross. 'mitred' keeps a
 * corner as one point, 'rounded' goes round it, and 'cells' keeps to the voxels.
 */
const STYLES = ['mitred', 'rounded', 'cells'] as const;
type Style = (typeof STYLES)[number];

export interface Fit {
  /** The outline and then the holes, or nothing if no area is left. */
  readonly rings: readonly Ring[];
  /** Whether they lie at the walls, and do not cross. */
  readonly isSound: boolean;
}

interface Mark extends RingPoint {
  /** What it was fitted to. */
  readonly wall: 'face' | 'corner' | 'none';
  /** The unit direction away from that wall. */
  readonly normalX: number;
  readonly normalZ: number;
}

/** A corner of a cell, on a contour. */
interface RawPoint extends RingPoint {
  /** The region beyond the side that ends here. 0 is a wall. */
  readonly neighbor: number;
}

const unfitted = (x: number, y: number, z: number): Mark => ({
  x,
  y,
  z,
  wall: 'none',
  normalX: 0,
  normalZ: 0,
});
const isBorder = (value: number): boolean => value === 0 || value === TILE_UNITS;
const clampToTile = (value: number): number => Math.min(Math.max(value, 0), TILE_UNITS);
const distance = (a: RingPoint, b: RingPoint): number => Math.sqrt((a.x - b.x) ** 2 + (a.z - b.z) ** 2);
const rounded = (mark: Mark): Mark => ({
  ...mark,
  x: Math.round(clampToTile(mark.x)),
  z: Math.round(clampToTile(mark.z)),
});

export class Outlines {
  /** World units in a unit. */
  private readonly unit: number;
  /** In units. */
  private readonly radius: number;
  /** By their place on the contours, with one for each floor. */
  private readonly anchors = new Map<number, Mark[]>();

  constructor(
    private readonly geometry: TileGeometry,
    private readonly voxels: Voxels,
    private readonly walls: Walls,
  ) {
    const { cellSize, agentRadius } = geometry.level.settings;
    this.unit = cellSize / CELL;
    this.radius = agentRadius / this.unit;
  }

  /** Fits the contours of one region. */
  *fit(contours: readonly Contour[]): Sliced<Fit> {
    const [outline, ...holes] = contours
      .map((contour) => this.read(contour))
      .sort((a, b) => ringArea(b) - ringArea(a));
    let rings: Ring[] = [];
    for (const style of STYLES) {
      rings = [];
      for (const points of [outline, ...holes]) rings.push(yield* this.fitRing(points, style));
      const isWound = rings.every((ring, index) => ringArea(ring) * (index === 0 ? 1 : -1) > 0);
      if (isWound && (yield* areSimple(rings))) return { rings, isSound: style !== 'cells' };
    }
    return { rings: ringArea(rings[0]) > 0 ? rings.filter((ring) => ring.length >= 3) : [], isSound: false };
  }

  private read({ rawVertices, nRawVertices }: Contour): RawPoint[] {
    const { bounds, cellHeight, cellSize } = this.voxels.field;
    const scale = Math.round(cellSize / this.unit);
    return Array.from({ length: nRawVertices }, (_, index) => ({
      x: rawVertices[index * 4] * scale,
      y: bounds[1] + rawVertices[index * 4 + 1] * cellHeight,
      z: rawVertices[index * 4 + 2] * scale,
      neighbor: rawVertices[index * 4 + 3] & CONTOUR_REG_MASK,
    }));
  }

  /** An *anchor* is a point where the neighbour changes. Between two anchors is a wall, a tile's border or a region. */
  private *fitRing(points: readonly RawPoint[], style: Style): Sliced<Ring> {
    const { length } = points;
    const anchors = [...points.keys()].filter(
      (at) => points[at].neighbor !== points[(at + 1) % length].neighbor,
    );
    if (anchors.length === 0) return tidy(yield* this.fitLoop(points, style), []);
    const fixed = anchors.map((at) => this.fitAnchor(points[at]));
    const ring: RingPoint[] = [];
    for (const [index, from] of anchors.entries()) {
      const next = (index + 1) % anchors.length;
      const run =
        next > 0
          ? points.slice(from, anchors[next] + 1)
          : [...points.slice(from), ...points.slice(0, anchors[0] + 1)];
      const [start, end] = [fixed[index], fixed[next]];
      const between =
        run[1].neighbor === 0
          ? yield* this.fitWall(run, start, end, style)
          : this.followBorder(run, start, end);
      ring.push(start, ...between);
    }
    return tidy(ring, fixed);
  }

  private *fitWall(run: readonly RawPoint[], start: Mark, end: Mark, style: Style): Sliced<RingPoint[]> {
    // A point close to an anchor may have been moved past it.
    const marks = (yield* this.fitSides(run, style)).filter(
      (mark) => style === 'cells' || Math.min(distance(mark, start), distance(mark, end)) > CELL / 2,
    );
    const points = this.simplify(this.addCorners([start, ...marks, end], style), style);
    // An anchor cannot be fitted to a wall that runs nearly along the border. That leaves a notch, in which an agent that
    // slides along the wall would catch.
    const isNotch = (at: number, anchor: Mark): boolean =>
      anchor.wall === 'none' &&
      distance(points[at], anchor) < CELL &&
      turn(points[at - 1], points[at], points[at + 1]) > 0;
    return points.filter(
      (_, at) => at > 0 && at < points.length - 1 && !isNotch(at, start) && !isNotch(at, end),
    );
  }

  private *fitLoop(points: readonly RawPoint[], style: Style): Sliced<RingPoint[]> {
    const from = (marks: Mark[], first: number): Mark[] => [
      ...marks.slice(first),
      ...marks.slice(0, first + 1),
    ];
    const sides = yield* this.fitSides([...points, points[0]], style);
    const face = Math.max(
      sides.findIndex((mark) => mark.wall === 'face'),
      0,
    );
    const marks = this.addCorners(from(sides, face), style).slice(1);
    // The simplification keeps its first point, so that should be a corner, as the farthest from any other point is.
    const farthest = marks.reduce(
      (best, mark, at) => (distance(mark, sides[0]) > distance(marks[best], sides[0]) ? at : best),
      0,
    );
    return this.simplify(from(marks, farthest), style).slice(1);
  }

  /** A mark for each side of a cell. */
  private *fitSides(run: readonly RawPoint[], style: Style): Sliced<Mark[]> {
    const marks: Mark[] = [];
    for (let at = 1; at < run.length; at++) {
      const [from, to] = [run[at - 1], run[at]];
      const middle = unfitted((from.x + to.x) / 2, Math.min(from.y, to.y), (from.z + to.z) / 2);
      marks.push(style === 'cells' ? middle : this.project(middle, true, true));
      if (this.walls.isPauseDue()) yield;
    }
    return marks;
  }

  /** Marks between two others, where the straight way between them would cut a corner. */
  private goRound(a: Mark, b: Mark, depth: number): Mark[] {
    if (depth === 0 || a.normalX * b.normalX + a.normalZ * b.normalZ > 0.95) return [];
    const middle = unfitted((a.x + b.x) / 2, a.y, (a.z + b.z) / 2);
    if (this.clearance(middle) > (1 - FITTED_TOLERANCE) * this.radius) return [];
    const mark = this.project(middle, true, true);
    return mark === middle
      ? []
      : [...this.goRound(a, mark, depth - 1), mark, ...this.goRound(mark, b, depth - 1)];
  }

  /**
   * Regions that meet at an anchor get the same one, although their heights for it may differ by a step. On a border it
   * stays there.
   */
  private fitAnchor({ x, y, z }: RawPoint): Mark {
    const key = z * (TILE_UNITS + 1) + x;
    const floors = this.anchors.get(key) ?? [];
    let anchor = floors.find((other) => Math.abs(other.y - y) < this.geometry.level.settings.agentHeight / 2);
    if (!anchor) floors.push((anchor = rounded(this.project(unfitted(x, y, z), !isBorder(x), !isBorder(z)))));
    this.anchors.set(key, floors);
    return anchor;
  }

  /** Moves a point to one radius from the nearest wall. In a room's corner, that takes a move for each wall. */
  private project(start: Mark, mayMoveX: boolean, mayMoveZ: boolean): Mark {
    const { walls, geometry, unit, radius } = this;
    let mark = start;
    for (let moves = 0; moves < 4; moves++) {
      const { x, y, z } = mark;
      const clearance = this.clearance(mark);
      if (moves > 0 && clearance > radius - 2) return mark;
      const normalX = (x - (walls.x - geometry.minX) / unit) / clearance;
      const normalZ = (z - (walls.z - geometry.minZ) / unit) / clearance;
      const [alongX, alongZ] = [mayMoveX ? normalX : 0, mayMoveZ ? normalZ : 0];
      const step = (radius - clearance) / (alongX ** 2 + alongZ ** 2);
      const wall = walls.isCorner ? 'corner' : 'face';
      mark = { x: x + alongX * step, y, z: z + alongZ * step, wall, normalX, normalZ };
      if (!(distance(mark, start) <= MAX_MOVE)) break;
    }
    return start;
  }

  private clearance({ x, y, z }: RingPoint): number {
    const { geometry, unit } = this;
    return this.walls.nearest(geometry.minX + x * unit, y, geometry.minZ + z * unit) / unit;
  }

  /** Adds the point where the edges along two walls meet, in place of any marks that go round the corner. */
  private addCorners(marks: readonly Mark[], style: Style): Mark[] {
    const result = [marks[0]];
    for (let from = 0; from < marks.length - 1;) {
      let to = from + 1;
      while (style === 'mitred' && marks[to].wall === 'corner' && to < marks.length - 1) to++;
      let corner = this.mayMitre(marks, from, to) ? this.intersect(marks[from], marks[to]) : undefined;
      if (!corner && to > from + 1) corner = this.intersect(marks[from], marks[(to = from + 1)]);
      if (corner) result.push(corner);
      else if (style !== 'cells') result.push(...this.goRound(marks[from], marks[to], 2));
      result.push(marks[(from = to)]);
    }
    return result;
  }

  /** Whether the marks between two others are behind both their edges. They are not where something juts out. */
  private mayMitre(marks: readonly Mark[], from: number, to: number): boolean {
    const isBehind = (mark: Mark, { x, z, normalX, normalZ }: Mark): boolean =>
      (mark.x - x) * normalX + (mark.z - z) * normalZ < (FITTED_TOLERANCE / 4) * this.radius;
    return marks
      .slice(from + 1, to)
      .every((mark) => isBehind(mark, marks[from]) && isBehind(mark, marks[to]));
  }

  private intersect(a: Mark, b: Mark): Mark | undefined {
    const sine = a.normalX * b.normalZ - a.normalZ * b.normalX;
    const cosine = a.normalX * b.normalX + a.normalZ * b.normalZ;
    if (Math.abs(sine) < 0.05 || cosine < -0.3) return undefined;
    const along = ((b.x - a.x) * b.normalX + (b.z - a.z) * b.normalZ) / sine;
    const corner: Mark = { ...a, x: a.x - a.normalZ * along, z: a.z + a.normalX * along };
    const onward = (b.z - corner.z) * b.normalX - (b.x - corner.x) * b.normalZ;
    if (Math.min(along, onward) < 0 || Math.max(along, onward) > 1.4 * this.radius + 1.5 * CELL)
      return undefined;
    if (corner.x !== clampToTile(corner.x) || corner.z !== clampToTile(corner.z)) return undefined;
    // A mitre stands out from a corner, so there must be room beyond it.
    const [outX, outZ] = [((a.normalX + b.normalX) * CELL) / 2, ((a.normalZ + b.normalZ) * CELL) / 2];
    const beyond = unfitted(corner.x + outX, corner.y, corner.z + outZ);
    return Math.min(this.clearance(corner), this.clearance(beyond)) > this.radius - 2 ? corner : undefined;
  }

  private simplify(marks: readonly Mark[], style: Style): RingPoint[] {
    const fitted = FITTED_TOLERANCE * this.radius;
    const loose = style === 'cells' ? CELL / 4 : CELL / 2;
    const error = (mark: Mark, from: Mark, to: Mark): number =>
      distanceToSegment(mark, from, to) / (mark.wall === 'none' ? loose : fitted);
    return simplify(marks, error).map(rounded);
  }

  /** An edge between regions is straight. One on the tile's border follows hills, or navcat would not link it. */
  private followBorder(run: readonly RawPoint[], start: Mark, end: Mark): RingPoint[] {
    if (!(isBorder(start.x) && start.x === end.x) && !(isBorder(start.z) && start.z === end.z)) return [];
    const tolerance = 0.6 * borderTolerance(this.geometry.level.settings.agentHeight);
    const error = (point: RingPoint, from: RingPoint, to: RingPoint): number =>
      Math.abs(from.y + ((to.y - from.y) * distance(from, point)) / distance(from, to) - point.y) / tolerance;
    return simplify<RingPoint>([start, ...run.slice(1, -1), end], error).slice(1, -1);
  }
}

function distanceToSegment(point: RingPoint, from: RingPoint, to: RingPoint): number {
  const dx = to.x - from.x;
  const dz = to.z - from.z;
  const along = ((point.x - from.x) * dx + (point.z - from.z) * dz) / (dx * dx + dz * dz || 1);
  const share = Math.min(Math.max(along, 0), 1);
  return Math.sqrt((from.x + dx * share - point.x) ** 2 + (from.z + dz * share - point.z) ** 2);
}

/** Removes repeated points, and the tips of spikes that have next to no width. It keeps one of each anchor. */
function tidy(points: readonly RingPoint[], anchors: readonly RingPoint[]): Ring {
  const ring = [...points];
  for (let at = 0; at < ring.length && ring.length >= 3; at++) {
    const [before, point, after] = [ring.at(at - 1)!, ring[at], ring[(at + 1) % ring.length]];
    const forward = (point.x - before.x) * (after.x - point.x) + (point.z - before.z) * (after.z - point.z);
    const isSpike = Math.abs(turn(before, point, after)) < -forward / 32;
    const isRepeated = isSamePlace(point, after) || isSamePlace(point, before);
    const isInnerAnchor = anchors.includes(point) && !isBorder(point.x) && !isBorder(point.z);
    if (!isRepeated && (!isSpike || isInnerAnchor)) continue;
    ring.splice(at, 1);
    at = Math.max(at - 2, -1);
  }
  return ring;
}
