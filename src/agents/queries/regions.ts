// The parts of the world that a query can ask about, and whether a character is within one.
import { checkNumber, checkOptions, invalidArgument } from '../../common/check.js';
import { readVector, type MatrixInput, type Vector2Input, type Vector3Input } from '../../common/vectors.js';
import { checkViews } from '../../gpu/views.js';

/** In world space. */
export interface SphereRegion {
  center: Vector3Input;
  radius: number;
}

/** In world space, along its axes. A `Box3` of three.js is one. */
export interface BoxRegion {
  min: Vector3Input;
  max: Vector3Input;
}

/** What a camera sees through a rectangle of its picture, between its near and far planes. */
export interface ScreenRegion {
  /** Column-major, from world space to clip space with depth from 0 to 1. Reversed and infinite depth work. */
  viewProjection: MatrixInput;
  /** Any corner of the rectangle, in pixels from the top left of the picture. */
  from: Vector2Input;
  /** The opposite corner. */
  to: Vector2Input;
  /** The picture's width and height, in the same pixels. */
  size: Vector2Input;
}

/** A part of the world to search for characters. */
export type Region = SphereRegion | BoxRegion | ScreenRegion;

/** World space, seen from above. Any side may be infinite. */
export interface Footprint {
  readonly minX: number;
  readonly maxX: number;
  readonly minZ: number;
  readonly maxZ: number;
}

/** A checked `Region`. */
export interface Volume {
  readonly footprint: Footprint;
  /** Characters that are not drawn do not count. */
  readonly skipsHidden: boolean;
  /**
   * Whether it holds any of the upright line that stands for a character at this position.
   *
   * @param margin Moves its surface outward, or inward if negative.
   */
  holds(x: number, y: number, z: number, margin: number): boolean;
}

const EVERYWHERE: Footprint = { minX: -Infinity, maxX: Infinity, minZ: -Infinity, maxZ: Infinity };

class Sphere implements Volume {
  readonly footprint: Footprint;
  readonly skipsHidden = false;
  private readonly x: number;
  private readonly y: number;
  private readonly z: number;

  constructor(
    center: ArrayLike<number>,
    private readonly radius: number,
    private readonly height: number,
  ) {
    const [x, z] = [center[0], center[2]];
    this.x = x;
    this.y = center[1];
    this.z = z;
    this.footprint = { minX: x - radius, maxX: x + radius, minZ: z - radius, maxZ: z + radius };
  }

  holds(x: number, y: number, z: number, margin: number): boolean {
    const radius = this.radius + margin;
    const dx = x - this.x;
    const dz = z - this.z;
    const fromAbove = dx * dx + dz * dz;
    if (radius < 0 || fromAbove > radius * radius) return false;
    const dy = Math.max(y - this.y, this.y - y - this.height, 0);
    return fromAbove + dy * dy <= radius * radius;
  }
}

class Box implements Volume {
  readonly footprint: Footprint;
  readonly skipsHidden = false;
  private readonly minY: number;
  private readonly maxY: number;

  constructor(min: ArrayLike<number>, max: ArrayLike<number>, height: number) {
    this.footprint = { minX: min[0], maxX: max[0], minZ: min[2], maxZ: max[2] };
    this.minY = min[1] - height;
    this.maxY = max[1];
  }

  holds(x: number, y: number, z: number, margin: number): boolean {
    const { minX, maxX, minZ, maxZ } = this.footprint;
    if (x < minX - margin || x > maxX + margin || z < minZ - margin || z > maxZ + margin) return false;
    return y >= this.minY - margin && y <= this.maxY + margin;
  }
}

class Frustum implements Volume {
  readonly footprint = EVERYWHERE;
  readonly skipsHidden = true;

  /** @param planes Four numbers each: a unit normal that points inward, and the world origin's distance along it. */
  constructor(
    private readonly planes: Float64Array,
    private readonly height: number,
  ) {}

  holds(x: number, y: number, z: number, margin: number): boolean {
    const { planes } = this;
    // The part of the line that is inside all planes so far, as heights above the position.
    let low = 0;
    let high = this.height;
    for (let at = 0; at < planes.length; at += 4) {
      const slope = planes[at + 1];
      const distance = planes[at] * x + slope * y + planes[at + 2] * z + planes[at + 3] + margin;
      const isLowInside = distance + slope * low >= 0;
      const isHighInside = distance + slope * high >= 0;
      if (!isLowInside && !isHighInside) return false;
      if (!isLowInside) low = -distance / slope;
      if (!isHighInside) high = -distance / slope;
    }
    return true;
  }
}

/** @param height Of the upright line that stands for a character. */
export function toVolume(operation: string, region: Region, height: number): Volume {
  if (typeof region === 'object' && region !== null) {
    if ('viewProjection' in region) return new Frustum(screenPlanes(operation, region), height);
    // Other fields are let through, so that three.js's Sphere and Box3 can be given as they are.
    if ('radius' in region) {
      const center = readVector(operation, 'center', region.center, 'vector3');
      return new Sphere(center, checkNumber(operation, 'radius', region.radius, 0), height);
    }
    if ('min' in region) {
      const min = readVector(operation, 'min', region.min, 'vector3');
      const max = readVector(operation, 'max', region.max, 'vector3');
      if (min[0] <= max[0] && min[1] <= max[1] && min[2] <= max[2]) return new Box(min, max, height);
      throw invalidArgument(operation, 'max', 'at least min on each axis', max);
    }
  }
  const expected = '{ center, radius }, { min, max } or { viewProjection, from, to, size }';
  throw invalidArgument(operation, 'the region', expected, region);
}

function screenPlanes(operation: string, region: ScreenRegion): Float64Array {
  checkOptions(operation, region, ['viewProjection', 'from', 'to', 'size']);
  checkViews(operation, [{ viewProjection: region.viewProjection }]);
  const matrix = readVector(operation, 'viewProjection', region.viewProjection, 'matrix');
  const from = readVector(operation, 'from', region.from, 'vector2');
  const to = readVector(operation, 'to', region.to, 'vector2');
  const size = readVector(operation, 'size', region.size, 'vector2');
  if (!(size[0] > 0 && size[1] > 0)) throw invalidArgument(operation, 'size', 'above 0', size);

  // From -1 to 1. A drag may leave the picture, and must not then select what is out of sight.
  const span = (axis: number): number[] =>
    [from[axis], to[axis]]
      .map((pixel) => Math.min(Math.max(pixel / size[axis], 0), 1) * 2 - 1)
      .sort((a, b) => a - b);
  const [[left, right], [top, bottom]] = [span(0), span(1)];
  // In clip space, whose y points up. The last two give 0 ≤ z ≤ w, which nothing behind the camera meets.
  const clipPlanes = [
    [1, 0, 0, -left],
    [-1, 0, 0, right],
    [0, -1, 0, -top],
    [0, 1, 0, bottom],
    [0, 0, 1, 0],
    [0, 0, -1, 1],
  ];
  const planes = clipPlanes.flatMap((clipPlane) => {
    const plane = [0, 4, 8, 12].map((column) =>
      clipPlane.reduce((sum, factor, row) => sum + factor * matrix[column + row], 0),
    );
    const length = Math.hypot(plane[0], plane[1], plane[2]);
    // An infinite far plane has no normal.
    return length > 1e-12 ? plane.map((value) => value / length) : [];
  });
  return Float64Array.from(planes);
}
