/** What an obstacle blocks: an upright box or cylinder, in level space. It never changes. */
export interface Shape {
  /** The middle of its base. */
  readonly position: readonly number[];
  readonly yaw: number;
  /** Along its own x, y and z. For a cylinder, x and z are its diameter. */
  readonly size: readonly number[];
  readonly isCylinder: boolean;
}

/** A cylinder's sides, for a radius of one cell and for a large one. */
const MIN_SIDES = 8;
const MAX_SIDES = 64;

/** xyz of the corners of a convex outline that holds the shape's base and `margin` round it. */
export function footprint(
  { position, yaw, size, isCylinder }: Shape,
  margin: number,
  cellSize: number,
): number[] {
  const [halfX, halfZ] = [size[0] / 2 + margin, size[2] / 2 + margin];
  // With this many sides, a cylinder's corners stand out by about a quarter of a cell.
  const cylinderSides = Math.ceil(Math.PI * Math.sqrt(size[0] / cellSize));
  const sides = isCylinder ? Math.min(Math.max(cylinderSides, MIN_SIDES), MAX_SIDES) : 4;
  const toCorner = 1 / Math.cos(Math.PI / sides);
  const [sin, cos] = [Math.sin(yaw), Math.cos(yaw)];
  const corners: number[] = [];
  for (let side = 0; side < sides; side++) {
    const angle = ((2 * side + 1) * Math.PI) / sides;
    const [x, z] = [halfX * toCorner * Math.cos(angle), halfZ * toCorner * Math.sin(angle)];
    corners.push(position[0] + x * cos + z * sin, position[1], position[2] + z * cos - x * sin);
  }
  return corners;
}

/** The heights of the floors that an obstacle blocks. It does not block a floor that is level with its top. */
export function blockedHeights({ position, size }: Shape, agentHeight: number): [number, number] {
  return [
    position[1] - 0.97 * agentHeight,
    position[1] + Math.max(size[1] - agentHeight / 90, agentHeight / 20),
  ];
}
