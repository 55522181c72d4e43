// In: a bone, and the points of the mesh that move with it. Out: its capsule.
import { vec3d } from '../../common/math/index.js';
import type { Bone } from './bone.js';
import { distanceToAxis, perpendicular, quantiles, type Capsule, type Vector } from './geometry.js';

/** The points that a body moves, in a group for each joint. */
export interface BodySurface {
  /** Of the joints that are surely flesh. */
  readonly flesh: readonly Vector[];
  /** Of the others: a helmet or a twist bone, but also a cape or a sword. */
  readonly extras: readonly (readonly Vector[])[];
}

const MIN_POINTS = 8;
/** The share of points that is ignored on each side of a box. */
const OUTLIERS = 0.02;
/** An extra counts if nearly all of it is within this many radii of the flesh's axis. */
const MAX_EXTRA_DISTANCE = 1.6;

export function fitCapsule(bone: Bone, { flesh, extras }: BodySurface): Capsule {
  const guess = { start: bone.from, end: bone.to, radius: bone.radius };
  const reach = (capsule: Capsule, points: readonly Vector[]): number =>
    quantiles(points.map((point) => distanceToAxis(capsule, point)), 0.9)[0]; // prettier-ignore
  // A rigid mesh is a node of its own under its bone, so a robot has only extras.
  const [nearest] = extras
    .filter((points) => flesh.length < MIN_POINTS && points.length >= MIN_POINTS)
    .sort((a, b) => reach(guess, a) - reach(guess, b));
  const core = nearest ?? flesh;
  const first = capsuleAround(bone, core) ?? guess;
  const worn = extras.filter(
    (points) => points !== core && reach(first, points) < MAX_EXTRA_DISTANCE * first.radius,
  );
  return worn.length === 0 ? first : (capsuleAround(bone, [core, ...worn].flat()) ?? first);
}

function capsuleAround(bone: Bone, points: readonly Vector[]): Capsule | undefined {
  if (points.length < MIN_POINTS) return undefined;
  const [along, hint] = bone.bearing;
  const across = perpendicular(along, hint);
  const sides = [along, across, vec3d.cross(along, across)].map((axis) => {
    const [low, high] = quantiles(points.map((point) => vec3d.dot(point, axis)), OUTLIERS, 1 - OUTLIERS); // prettier-ignore
    return { axis, middle: (low + high) / 2, half: (high - low) / 2 };
  });
  const center = sides.reduce((sum, { axis, middle }) => vec3d.addScaled(sum, axis, middle), vec3d.create());
  if (bone.shape === 'block') sides.sort((a, b) => b.half - a.half);
  const [{ axis, half }, ...others] = sides;
  const [thin, thick] = others.map((side) => side.half).sort((a, b) => a - b);
  // A body comes to rest on its flat side, so the thinner side counts for more.
  const radius = 0.75 * thin + 0.25 * thick;
  if (!(radius > 0)) return undefined;
  const halfLength = Math.max(half - radius, 0);
  const onAxis = (point: Vector): Vector =>
    vec3d.addScaled(center, axis, vec3d.dot(vec3d.subtract(point, center), axis));
  if (bone.shape === 'limb') return { start: onAxis(bone.from), end: onAxis(bone.to), radius };
  return {
    start: vec3d.addScaled(center, axis, -halfLength),
    end: vec3d.addScaled(center, axis, halfLength),
    radius,
  };
}
