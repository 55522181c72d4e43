// In: the bodies and their bones. Out: capsules that follow the mesh, cover every pivot, and stay above the soles.
import { statureOf } from '../../assets/stature.js';
import { invalidArgument } from '../../common/check.js';
import { vec3d } from '../../common/math/index.js';
import type { ModifierRig } from '../../modifiers/stack/modifier-rig.js';
import type { BodyNode } from './body-tree.js';
import type { Bone } from './bone.js';
import { fitCapsule, type BodySurface } from './capsule.js';
import { directionTo, distanceToAxis, joined, type Capsule, type Vector } from './geometry.js';
import { surfaceOf } from './surface.js';

/** A pivot lies within this share of a radius from a capsule's axis. */
const PIVOT_DEPTH = 0.95;
/** A share of the creature's size. A thinner body has next to no inertia about its axis, and spins. */
const MIN_RADIUS = 0.01;

export function fitCapsules(
  rig: ModifierRig,
  nodes: readonly BodyNode[],
  bones: readonly Bone[],
  up: Vector,
): Capsule[] {
  const surfaces = bodySurfaces(rig, nodes);
  const floor = floorOf(rig, up);
  const minRadius = MIN_RADIUS * statureOf(rig.skeleton).size;
  const capsules: Capsule[] = [];
  nodes.forEach(({ joint, parent, options }, index) => {
    const fitted = fitCapsule(bones[index], surfaces[index]);
    const radius =
      options.radius === undefined
        ? Math.max(fitted.radius, minRadius)
        : readRadius(rig, joint, options.radius);
    if (options.ends !== undefined) return capsules.push({ ...readEnds(rig, joint, options.ends), radius });
    const capsule = aboveFloor({ ...fitted, radius }, up, floor);
    const pivot = rig.restPosition(joint);
    const isCovered = parent >= 0 && overshoot(capsules[parent], pivot) <= 0;
    capsules.push(isCovered ? capsule : covering(capsule, pivot));
  });
  return capsules;
}

/** Each joint's points go to the nearest body at or above it. */
export function bodySurfaces(rig: ModifierRig, nodes: readonly BodyNode[]): BodySurface[] {
  const { parents, humanoid } = rig.skeleton;
  const owners = new Int32Array(parents.length);
  parents.forEach((parent, joint) => {
    const own = nodes.findIndex((node) => node.joint === joint);
    owners[joint] = own >= 0 || parent < 0 ? own : owners[parent];
  });
  // Flesh is the bodies' joints, the humanoid bones, and whatever lies between them.
  const flesh = new Set([...nodes.map(({ joint }) => joint), ...humanoid.values()]);
  for (const joint of flesh) if (parents[joint] >= 0) flesh.add(parents[joint]);
  const groups = [...surfaceOf(rig.character)];
  return nodes.map((_, index) => {
    // Nothing tells a horse's hoof from a sword, so all that hangs on a creature's last body counts.
    const isUnknownTip = humanoid.size === 0 && !nodes.some(({ parent }) => parent === index);
    const isFlesh = (joint: number): boolean => isUnknownTip || flesh.has(joint);
    const own = groups.filter(([joint]) => owners[joint] === index);
    return {
      flesh: joined(own.filter(([joint]) => isFlesh(joint)).map(([, points]) => points)),
      extras: own.filter(([joint]) => !isFlesh(joint)).map(([, points]) => points),
    };
  });
}

/** The height of the mesh's lowest point. With no mesh, nothing is too low. */
function floorOf(rig: ModifierRig, up: Vector): number {
  const heights = joined([...surfaceOf(rig.character).values()]).map((point) => vec3d.dot(point, up));
  return heights.length > 0 ? Math.min(...heights) : -Infinity;
}

/** A capsule that reached below the soles would lift a standing character as soon as it began to fall. */
function aboveFloor({ start, end, radius }: Capsule, up: Vector, floor: number): Capsule {
  const raised = (point: Vector): Vector =>
    vec3d.addScaled(point, up, Math.max(floor + radius - vec3d.dot(point, up), 0));
  return { start: raised(start), end: raised(end), radius };
}

const overshoot = (capsule: Capsule, point: Vector): number =>
  distanceToAxis(capsule, point) - PIVOT_DEPTH * capsule.radius;

/** Moves the nearer end toward a point, until the capsule holds the point. */
function covering(capsule: Capsule, point: Vector): Capsule {
  if (overshoot(capsule, point) <= 0) return capsule;
  const nearer = vec3d.distance(capsule.start, point) <= vec3d.distance(capsule.end, point) ? 'start' : 'end';
  const moved = vec3d.addScaled(point, directionTo(point, capsule[nearer]), PIVOT_DEPTH * capsule.radius);
  return { ...capsule, [nearer]: moved };
}

function readRadius(rig: ModifierRig, joint: number, radius: number): number {
  if (typeof radius === 'number' && radius > 0 && Number.isFinite(Math.fround(radius))) return radius;
  throw invalidArgument(
    rig.operation,
    `the radius of ${rig.quote(joint)}`,
    'a finite number above 0',
    radius,
  );
}

function readEnds(
  rig: ModifierRig,
  joint: number,
  ends: NonNullable<BodyNode['options']['ends']>,
): Omit<Capsule, 'radius'> {
  const what = `the ends of ${rig.quote(joint)}`;
  if (!Array.isArray(ends) || ends.length !== 2)
    throw invalidArgument(rig.operation, what, 'two points', ends);
  return { start: rig.vector(`each of ${what}`, ends[0]), end: rig.vector(`each of ${what}`, ends[1]) };
}
