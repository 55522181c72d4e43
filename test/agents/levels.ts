// Small levels for the tests of navigation and agents. Each has its triangles, for `createNavigation`, and the boxes that
// they were made from, so that a test can check a position without the navigation mesh. Metres, with y up. The ground is
// centred on the origin, and its top is at y = 0.

export type Point = readonly [number, number, number];

/** An axis-aligned solid. */
export interface Box {
  readonly min: Point;
  readonly max: Point;
  /** Makes it a ramp: the height of its top at `min[0]` and at `max[0]`. Otherwise the top is level, at `max[1]`. */
  readonly top?: readonly [number, number];
}

export interface Level {
  readonly positions: Float64Array;
  readonly indices: Uint32Array;
  /** All of them, the ground included. */
  readonly boxes: readonly Box[];
}

const GROUND_THICKNESS = 0.2;
const WALL_HEIGHT = 3;
/** Counter-clockwise from outside. In a corner's number, 1 is +x, 2 is +y and 4 is +z. */
const BOX_TRIANGLES = [
  [2, 6, 7, 2, 7, 3],
  [0, 1, 5, 0, 5, 4],
  [0, 4, 6, 0, 6, 2],
  [1, 3, 7, 1, 7, 5],
  [0, 2, 3, 0, 3, 1],
  [4, 5, 7, 4, 7, 6],
].flat();

export function levelOf(boxes: readonly Box[]): Level {
  const positions = new Float64Array(boxes.length * 24);
  const indices = new Uint32Array(boxes.length * BOX_TRIANGLES.length);
  boxes.forEach((box, index) => {
    for (let corner = 0; corner < 8; corner++) {
      const x = (corner & 1 ? box.max : box.min)[0];
      const z = (corner & 4 ? box.max : box.min)[2];
      positions.set([x, corner & 2 ? topAt(box, x) : box.min[1], z], (index * 8 + corner) * 3);
    }
    indices.set(
      BOX_TRIANGLES.map((corner) => index * 8 + corner),
      index * BOX_TRIANGLES.length,
    );
  });
  return { positions, indices, boxes };
}

/** A slab of ground, `width` in x and `depth` in z, centred on (x, z). */
export function slab(width: number, depth: number, x = 0, z = 0): Box {
  return { min: [x - width / 2, -GROUND_THICKNESS, z - depth / 2], max: [x + width / 2, 0, z + depth / 2] };
}

/** A wall or a building that stands on the ground. */
export function wall(minX: number, minZ: number, maxX: number, maxZ: number, height = WALL_HEIGHT): Box {
  return { min: [minX, 0, minZ], max: [maxX, height, maxZ] };
}

/** Open ground, with any boxes on it. */
export function ground(width = 40, depth = width, boxes: readonly Box[] = []): Level {
  return levelOf([slab(width, depth), ...boxes]);
}

/** A corridor along x, between walls at z = ±width / 2, with a yard of `yard` by `yard` at each end. */
export function corridor({ length = 20, width = 3, yard = 12 } = {}): Level {
  const [x, z] = [length / 2, width / 2];
  const walls = [wall(-x, -z - 0.2, x, -z), wall(-x, z, x, z + 0.2)];
  const yards = yard > 0 ? [-1, 1].map((side) => slab(yard, yard, (side * (length + yard)) / 2)) : [];
  return levelOf([slab(length, width + 0.4), ...yards, ...walls]);
}

/** Square ground, cut in two by a wall at x = 0 that has a door at z = 0. A `width` of 0 leaves no door. */
export function door({ width = 1.6, size = 24, thickness = 0.2 } = {}): Level {
  const x = thickness / 2;
  return ground(size, size, [wall(-x, -size / 2, x, -width / 2), wall(-x, width / 2, x, size / 2)]);
}

/** A ramp that rises along x from 0 to `run`, between z = ±width / 2, and then a platform 6 m long. */
export function ramp({ run = 8, rise = 2, width = 4 } = {}): Level {
  const slope: Box = { ...wall(0, -width / 2, run, width / 2, rise), top: [0, rise] };
  return ground(2 * (run + 8), 16, [slope, wall(run, -width / 2, run + 6, width / 2, rise)]);
}

/** Stairs that rise along x from 0, between z = ±width / 2, and then a platform 6 m long. */
export function stairs({ steps = 12, tread = 0.3, riser = 0.17, width = 4 } = {}): Level {
  const boxes = Array.from({ length: steps }, (_, step) => {
    const length = step === steps - 1 ? 6 : tread;
    return wall(step * tread, -width / 2, step * tread + length, width / 2, (step + 1) * riser);
  });
  return ground(2 * (steps * tread + 8), 16, boxes);
}

/** A bridge along x, between z = ±width / 2, with a ramp at each end. The street passes under it along z. */
export function bridge({ span = 8, height = 3, run = 9, width = 4 } = {}): Level {
  const [x, z] = [span / 2, width / 2];
  return ground(span + 2 * run + 10, 20, [
    { ...wall(-x - run, -z, -x, z, height), top: [0, height] },
    { min: [-x, height - 0.3, -z], max: [x, height, z] },
    { ...wall(x, -z, x + run, z, height), top: [height, 0] },
  ]);
}

/**
 * `blocks` by `blocks` square buildings, with a street between them and all round. The ground is
 * `blocks * (block + street) + street` wide. With an even count, two streets cross at the origin.
 */
export function town({ blocks = 4, block = 8, street = 6, height = 6 } = {}): Level {
  const size = blocks * (block + street) + street;
  const start = (index: number): number => street + index * (block + street) - size / 2;
  const buildings = Array.from({ length: blocks * blocks }, (_, index) => {
    const [x, z] = [start(index % blocks), start(Math.floor(index / blocks))];
    return wall(x, z, x + block, z + block, height);
  });
  return ground(size, size, buildings);
}

/** Two squares of ground, one on each side of x = 0, with no way between them. */
export function islands({ size = 10, gap = 4 } = {}): Level {
  return levelOf([-1, 1].map((side) => slab(size, size, (side * (size + gap)) / 2)));
}

/** The same level somewhere else. */
export function moved({ boxes }: Level, [x, y, z]: Point): Level {
  const move = (point: Point): Point => [point[0] + x, point[1] + y, point[2] + z];
  return levelOf(
    boxes.map(({ min, max, top }) => ({
      min: move(min),
      max: move(max),
      top: top && [top[0] + y, top[1] + y],
    })),
  );
}

/** The height of the highest top at (x, z) that is at most `reach` above `y`, or -Infinity over a void. */
export function floorAt({ boxes }: Level, x: number, y: number, z: number, reach = 0.5): number {
  let floor = -Infinity;
  for (const box of boxes) {
    const top = topAt(box, x);
    if (top <= y + reach && distanceFromAbove(box, x, z) <= 0) floor = Math.max(floor, top);
  }
  return floor;
}

/**
 * The level distance from feet at (x, y, z) to the nearest box that is in the body's way, between 1 m and 1.7 m above the
 * feet. It is negative inside such a box, and Infinity if there is none.
 */
export function clearance({ boxes }: Pick<Level, 'boxes'>, x: number, y: number, z: number): number {
  let nearest = Infinity;
  for (const box of boxes) {
    if (topAt(box, x) > y + 1 && box.min[1] < y + 1.7)
      nearest = Math.min(nearest, distanceFromAbove(box, x, z));
  }
  return nearest;
}

function topAt({ min, max, top }: Box, x: number): number {
  if (!top) return max[1];
  const share = Math.min(Math.max((x - min[0]) / (max[0] - min[0]), 0), 1);
  return top[0] + (top[1] - top[0]) * share;
}

/** The signed distance to a box's outline, seen from above. */
function distanceFromAbove({ min, max }: Box, x: number, z: number): number {
  const [dx, dz] = [Math.max(min[0] - x, x - max[0]), Math.max(min[2] - z, z - max[2])];
  return dx > 0 && dz > 0 ? Math.hypot(dx, dz) : Math.max(dx, dz);
}
