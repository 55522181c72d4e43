// Measures ragdolls as they are drawn: from `readJoints` and the published bodies, with three.js's maths.
import type { Crowd, RagdollBody } from 'phalanx-gpu';
import { Line3, Matrix4, Quaternion, Vector3 } from 'three';
import { ModifierRig } from '../../src/modifiers/stack/modifier-rig.js';

/** World space. */
export interface DrawnBody {
  readonly axis: Line3;
  readonly radius: number;
  readonly pivot: Vector3;
  /** From the rest pose. */
  readonly rotation: Quaternion;
}

/** The distance from a point to something solid, negative inside it. */
export type Distance = (point: Vector3) => number;

const X = new Vector3(1, 0, 0);
const vector = (values: ArrayLike<number>): Vector3 => new Vector3().fromArray(values);

/** For each character, its bodies. */
export async function readBodies(crowd: Crowd, ids: Uint32Array | number[]): Promise<DrawnBody[][]> {
  const { bodies } = crowd.ragdoll();
  const rig = new ModifierRig(crowd.character, 'test');
  const fromRest = bodies.map(({ joint }) => new Matrix4().fromArray(rig.restMatrix(joint)).invert());
  const numbers = await crowd.readJoints(ids, { joints: bodies.map(({ name }) => name), space: 'world' });
  const [matrix, position, scale] = [new Matrix4(), new Vector3(), new Vector3()];
  return Array.from(ids, (_, character) =>
    bodies.map(({ start, end, radius, pivot }, body) => {
      matrix.fromArray(numbers, (character * bodies.length + body) * 16).multiply(fromRest[body]);
      const axis = new Line3(vector(start), vector(end)).applyMatrix4(matrix);
      const at = vector(pivot).applyMatrix4(matrix);
      const rotation = new Quaternion();
      if (matrix.determinant() < 0) matrix.scale(scale.setScalar(-1));
      matrix.decompose(position, rotation, scale);
      return { axis, radius: radius * scale.x, pivot: at, rotation: rotation.normalize() };
    }),
  );
}

/** How deep the deepest capsule is in something. Negative if all are clear of it. */
export function depthIn(distance: Distance, drawn: readonly DrawnBody[]): number {
  const point = new Vector3();
  let depth = -Infinity;
  for (const { axis, radius } of drawn)
    for (let i = 0; i <= 8; i++) depth = Math.max(depth, radius - distance(axis.at(i / 8, point)));
  return depth;
}

/** The largest change of the distance between a body's joint and its parent's, as a share of that distance. */
export function stretchOf(
  bodies: readonly RagdollBody[],
  before: readonly DrawnBody[],
  after: readonly DrawnBody[],
): number {
  const changes = bodies.slice(1).map(({ parent }, i) => {
    const [was, is] = [before, after].map((drawn) => drawn[i + 1].pivot.distanceTo(drawn[parent].pivot));
    return Math.abs(is - was) / Math.max(was, before[parent].radius);
  });
  return Math.max(...changes);
}

/** Degrees by which the worst joint is past its twist, or past its swing along the line from the middle of its range. */
export function limitExcessOf(bodies: readonly RagdollBody[], drawn: readonly DrawnBody[]): number {
  const excesses = bodies.map(({ limit, parent }, body) => {
    if (!limit) return 0;
    const relative = new Quaternion(...limit.parentFrame)
      .premultiply(drawn[parent].rotation)
      .invert()
      .multiply(drawn[body].rotation)
      .multiply(new Quaternion(...limit.bodyFrame));
    const bone = X.clone().applyQuaternion(relative);
    const axis = X.clone().cross(bone).normalize();
    const [y, z] = limit.swing;
    const allowed = y * z > 0 ? 1 / Math.hypot(axis.y / y, axis.z / z) : 0;
    return Math.max(
      bone.angleTo(X) - allowed,
      2 * Math.atan(Math.abs(relative.x / relative.w)) - limit.twist,
    );
  });
  return (Math.max(...excesses) * 180) / Math.PI;
}

export function centerOfMass(bodies: readonly RagdollBody[], drawn: readonly DrawnBody[]): Vector3 {
  const sum = new Vector3();
  drawn.forEach(({ axis }, body) => sum.addScaledVector(axis.getCenter(new Vector3()), bodies[body].mass));
  return sum.divideScalar(bodies.reduce((total, { mass }) => total + mass, 0));
}

/** The deepest overlap of a colliding pair, as a share of their distance. At 1, their axes cross. */
export function overlapOf(
  bodies: readonly RagdollBody[],
  pairs: readonly (readonly [number, number, number])[],
  drawn: readonly DrawnBody[],
): number {
  const scale = drawn[0].radius / bodies[0].radius;
  const shares = pairs.map(([a, b, distance]) => {
    const [onA, onB] = [new Vector3(), new Vector3()];
    drawn[a].axis.distanceSqToLine3(drawn[b].axis, onA, onB);
    return 1 - onA.distanceTo(onB) / (distance * scale);
  });
  return Math.max(...shares);
}
