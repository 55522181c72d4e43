// Levels of turned boxes and hills, and the true distances to check a mesh against.
import { seededRandom } from '../support/random.js';
import { levelOf, slab } from '../agents/levels.js';

export interface TurnedBox {
  position: [number, number, number];
  size: [number, number, number];
  yaw: number;
}

export interface Triangles {
  positions: number[];
  indices: number[];
}

/** Square ground with boxes on it, which are placed as obstacles are. */
export function groundWith(size: number, boxes: readonly TurnedBox[]): Triangles {
  const floor = levelOf([slab(size, size)]);
  const level = { positions: [...floor.positions], indices: [...floor.indices] };
  const cube = levelOf([{ min: [-0.5, 0, -0.5], max: [0.5, 1, 0.5] }]);
  for (const { position, size, yaw } of boxes) {
    level.indices.push(...cube.indices.map((index) => index + level.positions.length / 3));
    for (let at = 0; at < 24; at += 3) {
      const [x, y, z] = size.map((length, axis) => length * cube.positions[at + axis]);
      const [sin, cos] = [Math.sin(yaw), Math.cos(yaw)];
      level.positions.push(position[0] + x * cos + z * sin, position[1] + y, position[2] + z * cos - x * sin);
    }
  }
  return level;
}

/** The level distance to a box. It is 0 inside. */
export function distanceToBox({ position, size, yaw }: TurnedBox, x: number, z: number): number {
  const [dx, dz, sin, cos] = [x - position[0], z - position[2], Math.sin(yaw), Math.cos(yaw)];
  const across = Math.abs(dx * cos - dz * sin) - size[0] / 2;
  const along = Math.abs(dx * sin + dz * cos) - size[2] / 2;
  return Math.hypot(Math.max(across, 0), Math.max(along, 0));
}

/** Posts, walls and sheds at any angle, which may overlap. */
export function clutter(seed: number, size: number, count: number): TurnedBox[] {
  const random = seededRandom(seed);
  return Array.from({ length: count }, () => ({
    position: [(random() - 0.5) * size, 0, (random() - 0.5) * size],
    size: [0.05 + 6 * random() ** 2, 2.5, 0.05 + 3 * random() ** 3],
    yaw: random() < 0.3 ? 0 : random() * 7,
  }));
}

/** A wall across the ground, with a door at `center`. Along the wall is the box's own x. */
export function wallWithDoor(
  width: number,
  yaw: number,
  [x, z]: readonly number[],
  thickness = 0.2,
): TurnedBox[] {
  return [-1, 1].map((side) => {
    const offset = side * (20 + width / 2);
    return {
      position: [x + offset * Math.cos(yaw), 0, z - offset * Math.sin(yaw)],
      size: [40, 3, thickness],
      yaw,
    };
  });
}

/** A heightfield of hills with slopes of up to 30°, with a height for each metre. */
export function hills(size: number) {
  const columns = size + 1;
  const heights = Float32Array.from({ length: columns ** 2 }, (_, index) => {
    const [x, z] = [index % columns, Math.floor(index / columns)];
    return 4 * Math.sin(x / 13) * Math.cos(z / 17) + 0.8 * Math.sin(x / 5 + z / 7);
  });
  return { heights, columns, origin: [-size / 2, -size / 2] };
}
