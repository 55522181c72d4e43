// In: a bone, and the points of the mesh that move with it. Out: its capsule.
import { clamp } from '../../common/clamp.js';
import { vec3d } from '../../common/math/index.js';
import type { Bone } from './bone.js';
import {
  distanceToAxis,
  joined,
  perpendicular,
  principalAxis,
  quantiles,
  type Capsule,
  type Vector,
} from './geometry.js';

/** The points that a body moves. */
export interface BodySurface {
  /** Of the joints that are surely flesh. */
  readonly flesh: readonly Vector[];
  /** A group for each other joint: a helmet or a twist bone, but also a cape or a sword. */
  readonly extras: readonly (readonly Vector[])[];
}

/** A box's extent along a unit vector. */
interface Side {
  readonly axis: Vector;
  readonly middle: number;
  readonly half: number;
}

const MIN_POINTS = 8;
/** The share of points that is ignored on each side of a box. */
const OUTLIERS = 0.01;
/** A limb's points lie within this many times the distance from the bone of their nearest quarter. */
const MAX_STRAY = 3;
/** An extra is worn if nearly all of it is within this many radii of the flesh's axis. */
const MAX_EXTRA_DISTANCE = 1.5;
/** An extra around the bone counts too, unless its longest side is this many times its shortest, as a shield's is. */
const MAX_EXTRA_ASPECT = 2;
/** In radii: how far extras may go lengthwise beyond the flesh, as fingers do. */
const MAX_TIP_GROWTH = 2;
/** In radii: how far a limb's caps may reach beyond its mesh, so that a bent knee is neither hollow nor swollen. */
const LIMB_OVERLAP = 0.5;
/** A radius, over half the mesh's height. */
const MAX_TRUNK_OVERHANG = 1.5;

export function fitCapsule(bone: Bone, { flesh, extras }: BodySurface): Capsule {
  const guess = { start: bone.from, end: bone.to, radius: bone.radius };
  const groups = extras.filter((points) => points.length >= MIN_POINTS);
  let core = [withoutStrays(bone, flesh), ...groups.filter((points) => surrounds(points, bone))];
  // A rigid mesh is a node of its own under its bone, so a robot has only extras.
  if (joined(core).length < MIN_POINTS)
    core = groups.sort((a, b) => reach(guess, a) - reach(guess, b)).slice(0, 1);
  const first = capsuleAround(bone, joined(core)) ?? guess;
  const growth = bone.shape === 'lengthwise' ? MAX_TIP_GROWTH * first.radius : 0;
  const room = { ...first, end: vec3d.addScaled(first.end, bone.bearing[0], growth) };
  const worn = extras.filter(
    (points) => !core.includes(points) && reach(room, points) < MAX_EXTRA_DISTANCE * first.radius,
  );
  return worn.length === 0 ? first : (capsuleAround(bone, joined([...core, ...worn])) ?? first);
}

/** Leaves out what is skinned to the bone itself but is no part of it: a sword, or long hair, or a cape's hem. */
function withoutStrays({ shape, from, bearing }: Bone, points: readonly Vector[]): readonly Vector[] {
  if (shape === 'free' || points.length < MIN_POINTS) return points;
  const [along] = bearing;
  if (shape === 'trunk') {
    const [, depth, width] = boxAround(points, ...bearing);
    const lowest = vec3d.dot(from, along) - Math.max(depth.half, width.half);
    return points.filter((point) => vec3d.dot(point, along) >= lowest);
  }
  const offset = vec3d.create();
  const distances = points.map((point) =>
    vec3d.length(vec3d.cross(vec3d.subtract(point, from, offset), along, offset)),
  );
  const [near] = quantiles(distances, 0.25);
  return points.filter((_, index) => distances[index] <= MAX_STRAY * near);
}

function reach(capsule: Capsule, points: readonly Vector[]): number {
  const distances = points.map((point) => distanceToAxis(capsule, point));
  return quantiles(distances, 0.9)[0];
}

function surrounds(points: readonly Vector[], { from, to, bearing }: Bone): boolean {
  const sides = boxAround(points, ...bearing);
  const center = vec3d.lerp(from, to, 0.5);
  const longest = Math.max(...sides.map(({ half }) => half));
  return sides.every(
    ({ axis, middle, half }) =>
      Math.abs(vec3d.dot(center, axis) - middle) < half && longest < MAX_EXTRA_ASPECT * half,
  );
}

function boxAround(points: readonly Vector[], along: Vector, hint: Vector): Side[] {
  const across = perpendicular(along, hint);
  return [along, across, vec3d.cross(along, across)].map((axis) => {
    const coordinates = points.map((point) => vec3d.dot(point, axis));
    const [low, high] = quantiles(coordinates, OUTLIERS, 1 - OUTLIERS);
    return { axis, middle: (low + high) / 2, half: (high - low) / 2 };
  });
}

function capsuleAround({ shape, bearing, from, to }: Bone, points: readonly Vector[]): Capsule | undefined {
  if (points.length < MIN_POINTS) return undefined;
  const sides = boxAround(
    points,
    shape === 'free' ? principalAxis(points, bearing[0]) : bearing[0],
    bearing[1],
  );
  const center = sides.reduce((sum, { axis, middle }) => vec3d.addScaled(sum, axis, middle), vec3d.create());
  const [thin, thick] = sides
    .slice(1)
    .map(({ half }) => half)
    .sort((a, b) => a - b);
  const { axis, half } = shape === 'trunk' ? sides.reduce((a, b) => (b.half > a.half ? b : a)) : sides[0];
  // A body comes to rest on its flat side, so the thinner side counts for more. A trunk that is wider than it is
  // tall still lies on its front or its back, so its capsule may be taller than its mesh.
  const radius =
    axis === sides[0].axis ? 0.75 * thin + 0.25 * thick : Math.min(thin, MAX_TRUNK_OVERHANG * sides[0].half);
  if (!(radius > 0)) return undefined;
  const offsetOf = (point: Vector): number => vec3d.dot(vec3d.subtract(point, center), axis);
  const halfLength = Math.max(half - (shape === 'limb' ? 1 - LIMB_OVERLAP : 1) * radius, 0);
  const offsets = shape === 'limb' ? [from, to].map(offsetOf) : [-halfLength, halfLength];
  const [start, end] = offsets.map((offset) =>
    vec3d.addScaled(center, axis, clamp(offset, -halfLength, halfLength)),
  );
  return { start, end, radius };
}
