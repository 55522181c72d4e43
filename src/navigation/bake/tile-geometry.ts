import type { Sliced } from '../../common/sliced.js';
import { Bins } from '../bins.js';
import type { Level } from '../level.js';
import { borderCells, TILE_CELLS } from '../settings.js';
import { areaFromAbove } from '../tile.js';

/** Cells across a bin. */
const BIN_CELLS = 4;
/** Triangles or bins between pauses. */
const BATCH = 1024;
/** More than any vertex index. */
const EDGE_KEY = 2 ** 26;
/** A slope exactly at the limit is walkable, in spite of rounding. In radians. */
const SLOPE_TOLERANCE = 0.002;
/** A point this far outside a triangle, as a share of its size, is still on it. */
const EDGE_TOLERANCE = 1e-6;

/** The level's triangles in one tile and its border, sorted into floors and walls. Level space. */
export class TileGeometry {
  /** The tile's corner, without the border. */
  readonly minX: number;
  readonly minZ: number;
  /** The triangles that are level enough to stand on, whichever way they face. */
  readonly floors: number[] = [];
  readonly walls: number[] = [];
  /** Whether a floor has an edge that no other floor shares. */
  hasLedge = false;
  /** The heights of the floors' vertices. */
  lowest = Infinity;
  highest = -Infinity;
  isLevel = true;
  /** Of the floor that `floorAt` found last. */
  facesUp = true;
  private readonly floorBins: Bins;

  constructor(
    readonly level: Level,
    readonly tileX: number,
    readonly tileY: number,
  ) {
    this.minX = level.tiles.minX + tileX * level.tiles.size;
    this.minZ = level.tiles.minZ + tileY * level.tiles.size;
    this.floorBins = this.createBins(BIN_CELLS);
  }

  /** Bins that cover the tile and its border. */
  private createBins(binCells: number): Bins {
    const { settings } = this.level;
    const border = borderCells(settings);
    const count = Math.ceil((TILE_CELLS + 2 * border) / binCells);
    const [offset, size] = [border * settings.cellSize, binCells * settings.cellSize];
    return new Bins(this.minX - offset, this.minZ - offset, size, count, count, 0);
  }

  *read(): Sliced<void> {
    const { positions, indices, settings, tiles } = this.level;
    const minUp = Math.cos(settings.maxSlope + SLOPE_TOLERANCE);
    /** For each edge, the floors on its left less those on its right. */
    const sides = new Map<number, number>();
    let work = 0;
    for (const triangle of tiles.list(this.tileX, this.tileY)) {
      if (++work > BATCH) {
        work = 0;
        yield;
      }
      const a = indices[triangle * 3] * 3;
      const b = indices[triangle * 3 + 1] * 3;
      const c = indices[triangle * 3 + 2] * 3;
      const area = areaOf(positions, a, b, c);
      if (area === 0) continue;
      const up = areaFromAbove(positions, a, b, c) / area;
      if (Math.abs(up) < minUp) {
        this.walls.push(triangle);
        continue;
      }
      this.floors.push(triangle);
      work += this.floorBins.add(triangle, positions, a, b, c);
      const low = Math.min(positions[a + 1], positions[b + 1], positions[c + 1]);
      const high = Math.max(positions[a + 1], positions[b + 1], positions[c + 1]);
      this.lowest = Math.min(this.lowest, low);
      this.highest = Math.max(this.highest, high);
      this.isLevel &&= low === high;
      countSide(sides, a, b, Math.sign(up));
      countSide(sides, b, c, Math.sign(up));
      countSide(sides, c, a, Math.sign(up));
    }
    yield* this.findLedge(sides);
  }

  /** The height of the highest floor at a point that is between `low` and `high`, or -Infinity. */
  floorAt(x: number, z: number, low: number, high: number): number {
    const { positions, indices } = this.level;
    let best = -Infinity;
    for (const triangle of this.floorBins.at(x, z)) {
      const a = indices[triangle * 3] * 3;
      const b = indices[triangle * 3 + 1] * 3;
      const c = indices[triangle * 3 + 2] * 3;
      const y = heightOnTriangle(positions, a, b, c, x, z);
      if (y >= low && y <= high && y > best) {
        best = y;
        this.facesUp = areaFromAbove(positions, a, b, c) > 0;
      }
    }
    return best;
  }

  private *findLedge(sides: Map<number, number>): Sliced<void> {
    // An edge outside the border may have a second floor that is not among this tile's triangles.
    const whole = this.createBins(TILE_CELLS + 2 * borderCells(this.level.settings));
    let work = 0;
    for (const [key, balance] of sides) {
      if (++work % (4 * BATCH) === 0) yield;
      if (balance === 0) continue;
      const [a, b] = [Math.floor(key / EDGE_KEY) * 3, (key % EDGE_KEY) * 3];
      if (whole.add(0, this.level.positions, a, b, b) > 0) this.hasLedge = true;
    }
  }
}

function countSide(sides: Map<number, number>, a: number, b: number, side: number): void {
  const key = (Math.min(a, b) / 3) * EDGE_KEY + Math.max(a, b) / 3;
  sides.set(key, (sides.get(key) ?? 0) + (a < b ? side : -side));
}

function areaOf(positions: Float32Array, a: number, b: number, c: number): number {
  const ux = positions[b] - positions[a];
  const uy = positions[b + 1] - positions[a + 1];
  const uz = positions[b + 2] - positions[a + 2];
  const vx = positions[c] - positions[a];
  const vy = positions[c + 1] - positions[a + 1];
  const vz = positions[c + 2] - positions[a + 2];
  return Math.sqrt((uy * vz - uz * vy) ** 2 + (uz * vx - ux * vz) ** 2 + (ux * vy - uy * vx) ** 2) / 2;
}

/** A triangle's y at a point, or NaN if the point is outside it. `a`, `b` and `c` are offsets into `positions`. */
function heightOnTriangle(
  positions: ArrayLike<number>,
  a: number,
  b: number,
  c: number,
  x: number,
  z: number,
): number {
  const ux = positions[b] - positions[a];
  const uz = positions[b + 2] - positions[a + 2];
  const vx = positions[c] - positions[a];
  const vz = positions[c + 2] - positions[a + 2];
  const scale = 1 / (ux * vz - uz * vx);
  const u = ((x - positions[a]) * vz - (z - positions[a + 2]) * vx) * scale;
  const v = ((z - positions[a + 2]) * ux - (x - positions[a]) * uz) * scale;
  if (!(Math.min(u, v, 1 - u - v) >= -EDGE_TOLERANCE)) return NaN;
  return (
    positions[a + 1] + u * (positions[b + 1] - positions[a + 1]) + v * (positions[c + 1] - positions[a + 1])
  );
}
