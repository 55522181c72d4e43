import type { Sliced } from '../../common/sliced.js';
import type { PolygonTable } from '../surface/polygon-table.js';
import type { Field } from './field.js';
import type { Fields } from './fields.js';
import type { Point } from './nearest-point.js';
import { inset, type MeshPoint } from './polygon-geometry.js';
import { tilesOutward } from './tiles.js';

/** Threats share a field if they are in one cell. Its side is this share of the distance to flee, and at least a metre. */
const CELL_SHARE = 1 / 8;
/** An agent is cornered if its way out is longer than this many times the distance to flee. */
const REACH_SHARE = 3;

/** The fields of agents that flee. Each leads by the shortest way out of a circle, and so never into a dead end within it. */
export class Escapes {
  private readonly byCircle = new Map<string, Field>();

  constructor(
    private readonly table: PolygonTable,
    private readonly fields: Fields,
  ) {}

  *from(threat: Point, distance: number): Sliced<Field> {
    const side = Math.ceil(Math.max(distance * CELL_SHARE, 1));
    const [x, z] = [threat.x, threat.z].map((value) => Math.round(value / side) * side);
    const radius = (Math.ceil(distance / side) + 1) * side;
    const key = `${x},${z},${radius}`;
    let field = this.byCircle.get(key);
    if (!field || field.isRetired) {
      field = yield* this.fields.from(yield* this.crossings(x, z, radius), radius * REACH_SHARE);
      // A door within the circle may open, even if there is no way out yet.
      field.include(x - radius, z - radius);
      field.include(x + radius, z + radius);
      this.byCircle.set(key, field);
    }
    return field;
  }

  forgetRetired(): void {
    for (const [key, field] of this.byCircle) if (field.isRetired) this.byCircle.delete(key);
  }

  /** The points at which the edges of polygons cross a circle. */
  private *crossings(x: number, z: number, radius: number): Sliced<MeshPoint[]> {
    const { table } = this;
    const sources: MeshPoint[] = [];
    for (const tile of tilesOutward(table, x, z, (gap) => gap > radius)) {
      for (const polygon of tile) {
        const record = table.record(polygon);
        for (let edge = 0; edge < table.edgeCount(record); edge++) {
          const start = [0, 1, 2].map((axis) => table.vertex(record, edge, axis as 0));
          const along = start.map((value, axis) => table.vertex(record, edge + 1, axis as 0) - value);
          for (const share of sharesAtRadius(start[0] - x, start[2] - z, along[0], along[2], radius)) {
            const [atX, atY, atZ] = start.map((value, axis) => value + along[axis] * share);
            sources.push(inset(table, { x: atX, y: atY, z: atZ, polygon }));
          }
        }
      }
      yield;
    }
    return sources;
  }
}

/** The shares of a segment at which it is `radius` from (0, 0). */
function sharesAtRadius(x: number, z: number, alongX: number, alongZ: number, radius: number): number[] {
  const squared = alongX * alongX + alongZ * alongZ;
  const middle = -(x * alongX + z * alongZ) / squared;
  const half = Math.sqrt(middle * middle - (x * x + z * z - radius * radius) / squared);
  return [middle - half, middle + half].filter((share) => share >= 0 && share <= 1);
}
