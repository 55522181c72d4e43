import { grown } from '../../common/grow.js';
import type { Sliced } from '../../common/sliced.js';
import { NO_POLYGON } from '../surface/layout.js';
import type { PolygonTable } from '../surface/polygon-table.js';

const POLYGONS_PER_SLICE = 512;

/** Numbers the parts of the mesh between which there is no way, as they are asked for. No number is used twice. */
export class Islands {
  /** By polygon. Numbers below `firstValid` are from before the last change. */
  private islands = new Float64Array(0);
  private firstValid = 1;
  private next = 1;

  constructor(private readonly table: PolygonTable) {}

  forget(): void {
    this.firstValid = this.next;
  }

  has(island: number, polygon: number): boolean {
    return this.islands[polygon] === island;
  }

  *islandOf(first: number): Sliced<number> {
    if (this.islands[first] >= this.firstValid) return this.islands[first];
    const { table } = this;
    const island = this.next++;
    this.islands = grown(this.islands, table.polygonLimit);
    this.islands[first] = island;
    const open = [first];
    for (let count = 1; open.length > 0; count++) {
      const record = table.record(open.pop() as number);
      for (let edge = 0; record && edge < table.edgeCount(record); edge++) {
        const neighbor = table.neighbor(record, edge);
        if (neighbor === NO_POLYGON || this.has(island, neighbor)) continue;
        this.islands[neighbor] = island;
        open.push(neighbor);
      }
      if (count % POLYGONS_PER_SLICE !== 0) continue;
      yield;
      this.islands = grown(this.islands, table.polygonLimit);
    }
    return island;
  }
}
