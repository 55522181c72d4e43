import type { Sliced } from '../../common/sliced.js';
import { TRANSFORM_ROW } from '../../control/characters/transform-table.js';
import type { Navigation } from '../../navigation/navigation.js';
import type { Members } from '../members.js';
import type { PolygonTable } from '../surface/polygon-table.js';
import { Islands } from './islands.js';
import { nearestPoint, type Point } from './nearest-point.js';
import { INSET, inset, length, type MeshPoint } from './polygon-geometry.js';

/** Where an order really leads. */
export interface Goal extends MeshPoint {
  /** 0 if the point that was asked for can be reached. Otherwise the metres between the two. */
  readonly gap: number;
}

/** The mesh stops short of a wall by the agent's radius, and by up to this many of the bake's cells. */
const MARGIN_CELLS = 3;

/** Finds points of the world on the navigation mesh. */
export class Level {
  readonly islands: Islands;
  /** Metres. A goal that is no farther than this from the mesh, seen from above, counts as on it. */
  readonly margin: number;

  constructor(
    readonly navigation: Navigation,
    readonly table: PolygonTable,
  ) {
    this.islands = new Islands(table);
    const [tile] = Object.values(navigation.navMesh.tiles);
    this.margin = navigation.agentRadius + MARGIN_CELLS * (tile?.cellSize ?? 0);
  }

  fromWorld({ x, y, z }: Point): Point {
    const { origin } = this.navigation;
    return { x: x - origin[0], y: y - origin[1], z: z - origin[2] };
  }

  toWorld({ x, y, z }: Point): Point {
    const { origin } = this.navigation;
    return { x: x + origin[0], y: y + origin[1], z: z + origin[2] };
  }

  /** In level space, as the CPU last knew it. */
  positionOf({ controller }: Members, slot: number): Point {
    const row = controller.transformCommands.rowAt(slot);
    const at = TRANSFORM_ROW.position;
    return this.fromWorld({ x: row[at], y: row[at + 1], z: row[at + 2] });
  }

  /** Undefined if there is no mesh at all. */
  locate(point: Point): Sliced<MeshPoint | undefined> {
    return nearestPoint(this.table, point, this.margin);
  }

  /** 0 if there is no mesh at all. */
  *islandAt(point: Point): Sliced<number> {
    const found = yield* this.locate(point);
    return found ? yield* this.islands.islandOf(found.polygon) : 0;
  }

  /** @param island Where the agent is, or 0 to assume that it can get anywhere. */
  *goalFor(point: Point, island: number): Sliced<Goal | undefined> {
    const { table, islands } = this;
    const nearest = yield* this.locate(point);
    if (!nearest) return undefined;
    if (island === 0 || islands.has(island, nearest.polygon)) {
      const gap = length(nearest.x - point.x, nearest.z - point.z);
      const { x, y, z, polygon } = gap > 0 ? inset(table, nearest) : nearest;
      return { x, y, z, polygon, gap: gap > this.margin ? gap : 0 };
    }
    const standIn = yield* nearestPoint(table, point, 0, (polygon) => islands.has(island, polygon));
    if (!standIn) return undefined;
    const gap = Math.hypot(standIn.x - point.x, standIn.y - nearest.y, standIn.z - point.z);
    return { ...inset(table, standIn), gap: Math.max(gap, INSET) };
  }
}
