// Measures a sole from the mesh, and levels it. The last moving part of a foot, either the toes or the whole foot,
// touches the ground at an edge that the joints alone do not show.
import { footVertices, outlineOf } from '../assets/foot-outline.js';
import { mat4d, quatd, vec3d } from '../common/math/index.js';
import { isWithin } from '../humanoid/joint-tree.js';
import { smoothstep } from './smoothstep.js';
import type { Rotation, Vector } from './posture.js';
import type { Hull, Legs, Sole, Stance } from './rig.js';

/** As in follow-footing.wgsl. An exact answer would jump where a foot points straight down; a few steps never do. */
const LEVELLING_STEPS = 4;

const [tilted, levelled] = [/* @__PURE__ */ new Float64Array(3), /* @__PURE__ */ new Float64Array(3)];
const scratch = /* @__PURE__ */ new Float64Array(4);

/** From the vertices of `joint`, of `toe` and of their descendants. `toe` need not be a descendant of `joint`. */
function soleOf({ rig, neutral, reference }: Stance, joint: number, toe: number): Sole | undefined {
  const { parents } = rig.skeleton;
  const flatten = mat4d.fromQuat(quatd.multiply(neutral[joint], quatd.conjugate(reference.rotations[joint])));
  const matrices = reference.positions.map((position, part) => {
    if (!isWithin(parents, part, joint) && !isWithin(parents, part, toe)) return false;
    const matrix = mat4d.scale(mat4d.fromQuat(reference.rotations[part]), reference.scales[part]);
    matrix.set(vec3d.subtract(position, reference.positions[joint]), 12);
    return mat4d.multiply(flatten, matrix);
  });
  const outline = outlineOf(footVertices(rig.meshes, matrices), joint, [0, 0, 1]);
  const toJoint = (vector: ArrayLike<number>): Vector =>
    vec3d.transformQuat(Array.from(vector), quatd.conjugate(neutral[joint]));
  return (
    outline && {
      joint,
      points: outline.map(({ position }) => toJoint(position)),
      up: toJoint([0, 1, 0]),
      depth: -Math.min(...outline.map(({ position }) => position[1])),
    }
  );
}

/** A humanoid's legs, with soles if both have a mesh: the toes' soles if `onToes`, or else the whole feet's. */
export function withSoles(stance: Stance, onToes: boolean): Legs {
  const legs = stance.legs!;
  const [left, right] = legs.joints.map(([, , ankle, toe]) => soleOf(stance, onToes ? toe : ankle, toe));
  return { ...legs, soles: left && right && [left, right] };
}

/** The part of a foot's hull that is behind its ankle. Undefined for a foot without a mesh. */
export function heelOf({ neutral }: Stance, { joint, points }: Hull): Sole | undefined {
  const inBody = (point: Vector): Vector => vec3d.transformQuat(point, neutral[joint]);
  const behind = points.filter((point) => inBody(point)[2] <= 0);
  const depth = -Math.min(...points.map((point) => inBody(point)[1]));
  const up = vec3d.transformQuat([0, 1, 0], quatd.conjugate(neutral[joint]));
  return depth > 0 ? { joint, points: behind, up, depth } : undefined;
}

/** `up` is in the joint's axes. */
function dipAlong({ points, depth }: Sole, up: Vector): number {
  let lowest = Infinity;
  for (const point of points) lowest = Math.min(lowest, vec3d.dot(point, up));
  return -lowest - depth;
}

const inAxesOf = (rotation: Rotation, up: Vector): Vector =>
  vec3d.transformQuat(up, quatd.conjugate(rotation, scratch), tilted);

/** How much further below its joint the sole reaches than when flat, given the joint's model-space rotation. */
export function soleDip(sole: Sole, rotation: Rotation, up: Vector): number {
  return dipAlong(sole, inAxesOf(rotation, up));
}

/**
 * How far a sole dips once it is levelled to `maxDip`.
 * A sole that is upside down has no shortest way back, and is left alone.
 *
 * @param weight From 0, for no levelling, to 1.
 */
export function levelledDip(sole: Sole, rotation: Rotation, up: Vector, maxDip: number, weight = 1): number {
  const dip = soleDip(sole, rotation, up);
  if (dip <= maxDip) return dip;
  return dip + (maxDip - dip) * weight * smoothstep(vec3d.dot(inAxesOf(rotation, up), sole.up), -0.98, -0.7);
}

/**
 * Rotates a joint's model-space `rotation` towards flat, until its sole dips by about `maxDip`, which is above 0.
 * @returns Whether `rotation` was changed.
 */
export function levelSole(
  sole: Sole,
  rotation: Rotation,
  up: Vector,
  maxDip: number,
  weight: number,
): boolean {
  let dip = soleDip(sole, rotation, up);
  const limit = dip > maxDip ? levelledDip(sole, rotation, up, maxDip, weight) : dip;
  if (dip <= limit) return false;
  const cosine = vec3d.dot(inAxesOf(rotation, up), sole.up);
  const across = vec3d.normalize(vec3d.addScaled(tilted, sole.up, -cosine));
  const tilt = Math.acos(Math.min(cosine, 1));
  let angle = tilt;
  for (let step = 0; step < LEVELLING_STEPS && dip > limit; step++) {
    angle *= limit / dip;
    vec3d.addScaled(vec3d.scale(sole.up, Math.cos(angle), levelled), across, Math.sin(angle), levelled);
    dip = dipAlong(sole, levelled);
  }
  quatd.fromAxisAngle(vec3d.cross(sole.up, across, across), tilt - angle, scratch);
  quatd.multiply(rotation, scratch, rotation);
  return true;
}
