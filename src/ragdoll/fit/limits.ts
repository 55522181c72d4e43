// Builds the frames of joint limits from directions. Cross products give their axes, so a mirrored rig needs no care.
import { DEGREE } from '../../common/angles.js';
import { checkOptions, invalidArgument } from '../../common/check.js';
import { clamp } from '../../common/clamp.js';
import { quatd, vec3d } from '../../common/math/index.js';
import type { ModifierRig } from '../../modifiers/stack/modifier-rig.js';
import type { RagdollLimit, Rotation } from '../model.js';
import { perpendicular, type Vector } from './geometry.js';
import type { RagdollBodyOptions } from './options.js';

/** A bone's direction, and a direction across it that tells how it is twisted. */
export type Bearing = readonly [along: Vector, across: Vector];

/** Twist has no meaning at a swing of π, and is unsteady near it. */
const MAX_SWING = 2.1;
const DEFAULT_CONE = 0.5;
const DEFAULT_TWIST = 0.25;
const DEFAULT_MAX_BEND = 2.4;
const MIN_REST_BEND = 3 * DEGREE;
const X = [1, 0, 0];

function frameOf([along, across]: Bearing): Float64Array {
  const y = perpendicular(along, across);
  return quatd.normalize(quatd.fromMat([...along, 0, ...y, 0, ...vec3d.cross(along, y), 0, 0, 0, 0, 1]));
}

export const toRotation = ([x, y, z, w]: Float64Array): Rotation => [x, y, z, w];

/** @param min, max Radians about the unit vector `axis`, from the rest pose. */
export function hingeLimit(axis: Vector, bone: Vector, min: number, max: number): RagdollLimit {
  const across = perpendicular(axis, bone);
  const middle = vec3d.transformQuat(across, quatd.fromAxisAngle(axis, (min + max) / 2));
  return {
    parentFrame: toRotation(frameOf([axis, middle])),
    bodyFrame: toRotation(frameOf([axis, across])),
    twist: (max - min) / 2,
    swing: [0, 0],
  };
}

/**
 * A range that would leave out the rest pose is moved just far enough to include it.
 * @param middle The bone in the middle of its range.
 * @param toward, sideways Radians of swing toward `middle`'s second direction, and at right angles to that.
 */
export function ballLimit(
  rest: Bearing,
  middle: Bearing,
  [toward, sideways, twist]: readonly number[],
): RagdollLimit {
  const bodyFrame = frameOf(rest);
  const atRest = quatd.multiply(quatd.conjugate(frameOf(middle)), bodyFrame);
  const [x, y, z] = vec3d.transformQuat(X, atRest);
  const swing = quatd.rotationTo(X, [x, y, z]);
  const [sine, , , cosine] = quatd.multiply(quatd.conjugate(swing), atRest);
  const axis = perpendicular(X, [0, -z, y]);
  const maxSwing = 1 / Math.hypot(axis[1] / sideways, axis[2] / toward);
  const allowed = quatd.multiply(
    quatd.fromAxisAngle(axis, Math.min(Math.atan2(Math.hypot(y, z), x), maxSwing)),
    quatd.fromAxisAngle(X, clamp(2 * Math.atan(sine / cosine), -twist, twist)),
  );
  const parentFrame = quatd.multiply(bodyFrame, quatd.conjugate(allowed));
  return {
    parentFrame: toRotation(parentFrame),
    bodyFrame: toRotation(bodyFrame),
    twist,
    swing: [sideways, toward],
  };
}

export function coneLimit(bone: Vector, cone = DEFAULT_CONE, twist = DEFAULT_TWIST): RagdollLimit {
  const frame = toRotation(frameOf([bone, bone]));
  return { parentFrame: frame, bodyFrame: frame, twist, swing: [cone, cone] };
}

/** @param above, bone Unit vectors along the bone that ends at the joint, and the bone that starts there. */
export function givenLimit(
  rig: ModifierRig,
  joint: number,
  limit: NonNullable<RagdollBodyOptions['limit']>,
  above: Vector,
  bone: Vector,
): RagdollLimit {
  const what = `the limit of ${rig.quote(joint)}`;
  if (limit === 'hinge') {
    const axis = vec3d.cross(above, bone);
    if (vec3d.length(axis) < Math.sin(MIN_REST_BEND)) {
      throw rig.error(
        `${rig.quote(joint)} is straight at rest, so it does not show which way it bends. Give its limit an axis: { hinge: [x, y, z] }.`,
      );
    }
    const bend = vec3d.angle(above, bone);
    return hingeLimit(vec3d.normalize(axis), bone, -bend, Math.max(DEFAULT_MAX_BEND - bend, 0));
  }
  if (typeof limit !== 'object' || limit === null)
    throw invalidArgument(rig.operation, what, "'hinge', { hinge, min, max } or { cone, twist }", limit);
  if ('hinge' in limit) {
    checkOptions(`${rig.operation}: ${what}`, limit, ['hinge', 'min', 'max']);
    const min = rig.number(`min in ${what}`, limit.min ?? 0, -Math.PI, Math.PI);
    const max = rig.number(`max in ${what}`, limit.max ?? DEFAULT_MAX_BEND, min, Math.PI);
    return hingeLimit(rig.direction(`hinge in ${what}`, limit.hinge), bone, min, max);
  }
  checkOptions(`${rig.operation}: ${what}`, limit, ['cone', 'twist']);
  return coneLimit(
    bone,
    rig.number(`cone in ${what}`, limit.cone, 0, MAX_SWING),
    rig.number(`twist in ${what}`, limit.twist ?? DEFAULT_TWIST, 0, Math.PI),
  );
}
