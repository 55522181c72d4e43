import type { TileGeometry } from './tile-geometry.js';
import { spanHeight, type Voxels } from './voxels.js';

/** The cell of a point, and then those round it. */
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

  /**
   * The mean of the floor over a square of three cells. That is exact on any plane, and makes a slope of stairs.
   *
   * @param guess Chooses between floors where the point is outside the region's cells.
   */
  at(x: number, z: number, guess: number): number {
    const { geometry } = this;
    const { climb, field } = this.voxels;
    const { cellSize, maxHeightError } = geometry.level.settings;
    const rough = this.voxelHeight(x, z, guess);
    const middle = geometry.floorAt(x, z, rough - 2 * climb, rough + climb);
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

  private voxelHeight(x: number, z: number, guess: number): number {
    const { field } = this.voxels;
    const { bounds, cellSize, width, cells, spans } = field;
    const column = Math.floor((x - bounds[0]) / cellSize) + Math.floor((z - bounds[2]) / cellSize) * width;
    let nearest = Infinity;
    for (let at = 0; at < AROUND.length; at += 2) {
      const cell = cells[column + AROUND[at] + AROUND[at + 1] * width];
      for (let span = cell?.index; span < cell?.index + cell?.count; span++) {
        const height = spanHeight(field, span);
        if (spans[span].region === this.region) return height;
        if (at === 0 && Math.abs(height - guess) < Math.abs(nearest - guess)) nearest = height;
      }
    }
    return Math.abs(nearest - guess) < this.geometry.level.settings.agentHeight ? nearest : guess;
  }
}
