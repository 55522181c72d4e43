import type { TileGeometry } from './tile-geometry.js';
import { spanHeight, type Voxels } from './voxels.js';

/** The cell of a point, and then those round it, in opposite pairs. */
const AROUND = [0, 0, 1, 0, -1, 0, 0, 1, 0, -1, 1, 1, -1, -1, 1, -1, -1, 1];

/** The height at which agents stand in one region. The voxels say which floor that is, and its triangles how high. */
export class FloorHeights {
  constructor(
    private readonly geometry: TileGeometry,
    private readonly voxels: Voxels,
    private readonly region: number,
    /** Whether all the region's spans are at one height. */
    readonly isLevel: boolean,
  ) {}

  /** @param guess May be metres out. It chooses between floors where the region's own cells do not. */
  at(x: number, z: number, guess: number): number {
    return this.near(x, z, this.voxelHeight(x, z, guess));
  }

  /**
   * The mean of the floor over a square of three cells. That is exact on any plane, and makes a slope of stairs. It does
   * not depend on the region, so regions agree on the corners that they share.
   *
   * @param rough The height of a span at or beside the point.
   */
  near(x: number, z: number, rough: number): number {
    const { geometry } = this;
    const { climb, field } = this.voxels;
    const { agentHeight, cellSize, maxHeightError } = geometry.level.settings;
    const middle = geometry.floorAt(x, z, rough - 2 * climb, rough + Math.min(2 * climb, agentHeight / 2));
    if (middle === -Infinity) return rough;
    // Coarse voxels are used only where there is no step.
    if (field.cellSize > cellSize) return middle;
    const [low, high] = [middle - 1.5 * climb, middle + 1.5 * climb];
    let sum = 0;
    for (let at = 2; at < AROUND.length; at += 4) {
      const dx = AROUND[at] * cellSize;
      const dz = AROUND[at + 1] * cellSize;
      const pair = geometry.floorAt(x + dx, z + dz, low, high) + geometry.floorAt(x - dx, z - dz, low, high);
      if (pair > -Infinity) sum += pair - 2 * middle;
    }
    // The fold at the end of a ramp needs no smoothing, which would tilt the whole of the level floor beside it.
    return Math.abs(sum / 9) < 0.75 * maxHeightError ? middle : middle + sum / 9;
  }

  /** A fitted outline strays from the region's cells, and a region may come round beside itself at another height. */
  private voxelHeight(x: number, z: number, guess: number): number {
    const { field } = this.voxels;
    const { bounds, cellSize, width, cells, spans } = field;
    const { agentHeight } = this.geometry.level.settings;
    const column = Math.floor((x - bounds[0]) / cellSize) + Math.floor((z - bounds[2]) / cellSize) * width;
    let own = Infinity;
    let other = Infinity;
    for (let at = 0; at < AROUND.length; at += 2) {
      const { index, count } = cells[column + AROUND[at] + AROUND[at + 1] * width] ?? { index: 0, count: 0 };
      for (let span = index; span < index + count; span++) {
        const height = spanHeight(field, span);
        const error = Math.abs(height - guess);
        if (spans[span].region !== this.region) {
          if (at === 0 && error < Math.abs(other - guess)) other = height;
        } else if (error < Math.abs(own - guess) - agentHeight) own = height;
      }
      if (Math.abs(own - guess) < agentHeight / 2) break;
    }
    if (own < Infinity) return own;
    return Math.abs(other - guess) < agentHeight ? other : guess;
  }
}
