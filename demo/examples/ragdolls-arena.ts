// Rolling ground, with a mound of steps in the middle and a ring of boulders.
import { createHeightfield } from 'phalanx-gpu';

export const RADIUS = 13;
const [COLUMNS, CELL_SIZE, CORNER] = [257, 0.125, -16];

export function heightAt(x: number, z: number): number {
  const distance = Math.max(Math.abs(x), Math.abs(z));
  const steps = Math.min(Math.max(Math.ceil((5.5 - distance) / 0.5), 0), 8);
  const hills = Math.max(Math.sin(((distance - 6) / 10) * Math.PI), 0);
  return steps * 0.18 + hills * (0.3 + 0.25 * Math.sin(x * 0.6) * Math.cos(z * 0.5));
}

export const ground = createHeightfield({
  heights: Float32Array.from({ length: COLUMNS ** 2 }, (_, at) =>
    heightAt(CORNER + CELL_SIZE * (at % COLUMNS), CORNER + CELL_SIZE * Math.floor(at / COLUMNS)),
  ),
  columns: COLUMNS,
  cellSize: CELL_SIZE,
  origin: [CORNER, CORNER],
});

export const boulders = Array.from({ length: 7 }, (_, index) => {
  const [x, z] = [9.5 * Math.sin(index * 0.9 + 0.5), 9.5 * Math.cos(index * 0.9 + 0.5)];
  return { center: [x, heightAt(x, z) + 0.3, z], radius: 0.7 + 0.15 * (index % 3) };
});

/** Agents stay at y = 0, and standOnGround lifts them. */
export function randomPoint(): number[] {
  const [angle, distance] = [2 * Math.PI * Math.random(), RADIUS * Math.sqrt(Math.random())];
  return [distance * Math.sin(angle), 0, distance * Math.cos(angle)];
}

/** Where a ray meets the ground, if it does within 200 m. */
export function groundHit(origin: number[], direction: number[]): number[] | undefined {
  for (let distance = 0; distance < 200; distance += 0.05) {
    const [x, y, z] = origin.map((part, axis) => part + direction[axis] * distance);
    if (y < (Math.max(Math.abs(x), Math.abs(z)) < -CORNER ? heightAt(x, z) : 0)) return [x, y, z];
  }
  return undefined;
}
