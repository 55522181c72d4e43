import { grown } from '../../../common/grow.js';
import type { Sliced } from '../../../common/sliced.js';
import type { Point } from '../nearest-point.js';
import { length } from '../polygon-geometry.js';

/** Metres between two spots. */
export const MIN_SPACING = 0.02;
export const MAX_SPACING = 100;

/** A unit vector, seen from above. */
export type Heading = readonly [x: number, z: number];

/** The distance between two rows of a hexagonal lattice, in spacings. */
const ROW_PITCH = Math.sqrt(3) / 2;

export function headingOf(from: Point, to: Point): Heading {
  const distance = length(to.x - from.x, to.z - from.z);
  return distance > 0 ? [(to.x - from.x) / distance, (to.z - from.z) / distance] : [0, 1];
}

/** The radius of a disc that holds more than this many spots. */
export function radiusFor(count: number, spacing: number): number {
  return (Math.sqrt((count * ROW_PITCH) / Math.PI) + 1) * spacing;
}

/** Places to stand round a group's goal, from a hexagonal lattice whose rows lie across the group's way. */
export class Spots {
  count = 0;
  /** Metres from the centre. */
  along = new Float32Array(0);
  across = new Float32Array(0);
  heights = new Float32Array(0);
  /** Metres of walking from the centre. */
  distances = new Float32Array(0);

  constructor(
    readonly center: Point,
    readonly heading: Heading,
    readonly spacing: number,
  ) {}

  /** Calls `visit` for each row between two distances along the way. `first` is how far across one of its spots is. */
  *eachRow(least: number, greatest: number, visit: (along: number, first: number) => void): Sliced<void> {
    const pitch = this.spacing * ROW_PITCH;
    for (let row = Math.ceil(least / pitch); row * pitch <= greatest; row++) {
      visit(row * pitch, ((row & 1) * this.spacing) / 2);
      yield;
    }
  }

  add(along: number, across: number, height: number, distance: number): void {
    const spot = this.count++;
    if (spot === this.along.length) {
      this.along = grown(this.along, this.count);
      this.across = grown(this.across, this.count);
      this.heights = grown(this.heights, this.count);
      this.distances = grown(this.distances, this.count);
    }
    this.along[spot] = along;
    this.across[spot] = across;
    this.heights[spot] = height;
    this.distances[spot] = distance;
  }

  xOf(along: number, across: number): number {
    return this.center.x + along * this.heading[0] - across * this.heading[1];
  }

  zOf(along: number, across: number): number {
    return this.center.z + along * this.heading[1] + across * this.heading[0];
  }
}

/** Where a group is to stand, and how it gets there. */
export interface Destination {
  /** At least one. Their centre is in world space, and their heights count from it. */
  readonly spots: Spots;
  /** The direction in which the group sets off. */
  readonly departure: Heading;
  /** The spots are round the nearest point to a goal that cannot be reached. */
  readonly isShort: boolean;
}

export function* openDestination(
  start: Point,
  goal: Point,
  count: number,
  spacing: number,
): Sliced<Destination> {
  const spots = new Spots(goal, headingOf(start, goal), spacing);
  const radius = radiusFor(count, spacing);
  yield* spots.eachRow(-radius, radius, (along, first) => {
    for (let across = first - Math.ceil(radius / spacing) * spacing; across <= radius; across += spacing)
      spots.add(along, across, 0, length(along, across));
  });
  return { spots, departure: spots.heading, isShort: false };
}
