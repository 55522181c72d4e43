import { grown } from '../../common/grow.js';
import type { Footprint } from './regions.js';

/** Metres. */
const CELL_SIZE = 2;
const NONE = -1;

/** A uniform grid over x and z, with a linked list of slots in each cell. It repeats, so a world of any size fits. */
export class PositionGrid {
  /** Cells along each axis: a power of two. */
  private side = 0;
  private firstByCell = new Int32Array(0);
  private nextBySlot = new Int32Array(0);

  /** @param positions xyz by slot. */
  build(positions: Float64Array, slotCount: number): void {
    const side = (this.side = sideFor(slotCount));
    const first = (this.firstByCell = grown(this.firstByCell, side * side).fill(NONE));
    const next = (this.nextBySlot = grown(this.nextBySlot, slotCount));
    const mask = side - 1;
    for (let slot = 0; slot < slotCount; slot++) {
      const cell = (cellOf(positions[slot * 3 + 2]) & mask) * side + (cellOf(positions[slot * 3]) & mask);
      next[slot] = first[cell];
      first[cell] = slot;
    }
  }

  /** Visits every slot within a footprint once, and some others. The footprint must suit the grid. */
  forEachNear({ minX, maxX, minZ, maxZ }: Footprint, visit: (slot: number) => void): void {
    const { side, firstByCell, nextBySlot } = this;
    const mask = side - 1;
    const columns = Math.min(cellOf(maxX) - cellOf(minX) + 1, side);
    const rows = Math.min(cellOf(maxZ) - cellOf(minZ) + 1, side);
    const firstColumn = cellOf(minX) & mask;
    const firstRow = cellOf(minZ) & mask;
    for (let row = firstRow; row < firstRow + rows; row++) {
      for (let column = firstColumn; column < firstColumn + columns; column++) {
        const cell = (row & mask) * side + (column & mask);
        for (let slot = firstByCell[cell]; slot !== NONE; slot = nextBySlot[slot]) visit(slot);
      }
    }
  }
}

/** False for a footprint so large that testing every slot in order is quicker. */
export function suitsGrid({ minX, maxX, minZ, maxZ }: Footprint, slotCount: number): boolean {
  const cells = ((maxX - minX) / CELL_SIZE + 1) * ((maxZ - minZ) / CELL_SIZE + 1);
  return cells < sideFor(slotCount) ** 2 / 16;
}

/** There are one to four slots for each cell. */
function sideFor(slotCount: number): number {
  return 2 ** Math.floor(Math.log2(Math.max(slotCount, 1)) / 2);
}

function cellOf(coordinate: number): number {
  return Math.floor(coordinate / CELL_SIZE);
}
