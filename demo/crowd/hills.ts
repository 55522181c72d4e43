import { createHeightfield, type Heightfield } from 'phalanx-gpu';

/** Metres: no ground is higher than this, or lower than its negative. */
export const HILL_HEIGHT = 4.5;
const EDGE_WIDTH = 50;

/** A hollow at the origin, among rolling hills that sink to a plain at the edges. */
export function createHills(columns: number, cellSize: number): Heightfield {
  const half = ((columns - 1) * cellSize) / 2;
  const heights = new Float32Array(columns * columns).map((_, index) => {
    const x = (index % columns) * cellSize - half;
    const z = Math.floor(index / columns) * cellSize - half;
    const swell = -Math.cos(x / 19 + Math.sin(z / 41)) * Math.cos(z / 17 - Math.sin(x / 37));
    const knolls = Math.sin(x / 5.3 + 1) * Math.sin(z / 6.1 + x / 17);
    const inland = Math.min((half - Math.max(Math.abs(x), Math.abs(z))) / EDGE_WIDTH, 1);
    return HILL_HEIGHT * ((1 + 0.8 * swell + 0.2 * knolls) * inland - 1);
  });
  return createHeightfield({ heights, columns, cellSize, origin: [-half, -half] });
}
