// Reads a RagdollModel against a pose, with three.js's maths.
import { Line3, Matrix4, Quaternion, Vector3 } from 'three';
import { expect } from 'vitest';
import { matricesOf } from './fixtures.js';

export const DEGREE = Math.PI / 180;
export const vector = (point) => new Vector3(...point);
const X = new Vector3(1, 0, 0);

/** For each body, the rigid transform from where it rests to where a pose has it. */
export function bodyTransforms(skeleton, bodies, pose) {
  const [rest, posed] = [skeleton.rest, pose].map((each) => matricesOf(skeleton, each));
  return bodies.map(({ joint }) => posed[joint].clone().multiply(rest[joint].clone().invert()));
}

/** Radians by which a body's swing and its twist are outside its limit, given its and its parent's rotations from rest. */
export function excessOf(
  { parentFrame, bodyFrame, swing, twist },
  rotation,
  parentRotation = new Quaternion(),
) {
  const parent = parentRotation.clone().multiply(new Quaternion(...parentFrame));
  const relative = parent
    .invert()
    .multiply(rotation)
    .multiply(new Quaternion(...bodyFrame));
  const bone = X.clone().applyQuaternion(relative);
  const axis = X.clone().cross(bone).normalize();
  const allowed = swing[0] * swing[1] > 0 ? 1 / Math.hypot(axis.y / swing[0], axis.z / swing[1]) : 0;
  return {
    swing: Math.max(bone.angleTo(X) - allowed, 0),
    twist: Math.max(2 * Math.atan(Math.abs(relative.x / relative.w)) - twist, 0),
  };
}

/** `excessOf` for each body but the first. */
export function excessesOf(bodies, transforms) {
  const rotations = transforms.map((matrix) =>
    new Quaternion().setFromRotationMatrix(new Matrix4().extractRotation(matrix)),
  );
  return bodies
    .slice(1)
    .map(({ name, limit, parent }, i) => ({ name, ...excessOf(limit, rotations[i + 1], rotations[parent]) }));
}

/** The rotation from rest that puts a body at shares, from -1 to 1, of its twist and of its two swings. */
export function rotationAt({ parentFrame, bodyFrame, swing, twist }, [x, y, z]) {
  const axis = new Vector3(0, y * swing[0], z * swing[1]);
  return new Quaternion(...parentFrame)
    .multiply(new Quaternion().setFromAxisAngle(axis.clone().normalize(), axis.length()))
    .multiply(new Quaternion().setFromAxisAngle(X, x * twist))
    .multiply(new Quaternion(...bodyFrame).invert());
}

/** Points along a capsule's axis. */
export const axisPoints = ({ start, end }, transform = new Matrix4()) =>
  Array.from({ length: 13 }, (_, i) =>
    vector(start)
      .lerp(vector(end), i / 12)
      .applyMatrix4(transform),
  );

export const nearestOf = (some, others) =>
  Math.min(...some.flatMap((a) => others.map((b) => a.distanceTo(b))));

/** What the solver relies on, in any model whose bodies were all fitted. */
export function expectSound({ bodies, collidingPairs }, mass = 70) {
  expect(bodies.reduce((sum, body) => sum + body.mass, 0)).toBeCloseTo(mass, 6);
  bodies.forEach((body, index) => {
    const { name, parent, pivot, limit } = body;
    const holdsPivot = ({ start, end, radius }) =>
      new Line3(vector(start), vector(end).addScalar(radius * 1e-9))
        .closestPointToPoint(vector(pivot), true, new Vector3())
        .distanceTo(vector(pivot)) < radius;
    expect(holdsPivot(body) || holdsPivot(bodies[parent]), name).toBe(true);
    expect(parent).toBeLessThan(index);
    if (index === 0) return expect(limit).toBeUndefined();
    expect(Math.abs(Math.log(body.mass / bodies[parent].mass)), name).toBeLessThan(Math.log(4.001));
    expect(Math.max(...limit.swing)).toBeLessThan(121 * DEGREE);
    for (const frame of [limit.parentFrame, limit.bodyFrame]) expect(Math.hypot(...frame)).toBeCloseTo(1, 5);
  });
  expect(collidingPairs.length).toBeLessThanOrEqual(23);
  for (const [a, b, distance] of collidingPairs) {
    expect(bodies[b].parent).not.toBe(a);
    expect(distance).toBeGreaterThan(0);
    expect(distance).toBeLessThan(nearestOf(axisPoints(bodies[a]), axisPoints(bodies[b])));
  }
}
