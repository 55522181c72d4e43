import { Line3, Matrix4, Vector3 } from 'three';
import { expect, test } from 'vitest';
import { sampleClip } from '../../src/assets/sample-pose.js';
import { DebugLines } from '../../src/render/debug-lines.js';
import { bodyTransforms, vector } from './fit-measures.js';
import { fit, fleshedHumanoid, matricesOf } from './fixtures.js';

function pointsOf(debug) {
  const ends = debug.take([0, 0, 0]);
  return Array.from({ length: ends.length / 6 }, (_, end) => new Vector3().fromArray(ends, end * 6));
}

function expectOnCapsule(points, start, end, radius) {
  const axis = new Line3(start, end.clone().addScalar(1e-9));
  const distances = points.map((point) =>
    axis.closestPointToPoint(point, true, new Vector3()).distanceTo(point),
  );
  expect([Math.min(...distances), Math.max(...distances)]).toEqual([
    expect.closeTo(radius, 4),
    expect.closeTo(radius, 4),
  ]);
  const farthest = Math.max(...points.map((point) => point.distanceTo(start)));
  expect(farthest).toBeCloseTo(start.distanceTo(end) + radius, 4);
}

test.each([[[1, 2, 3]], [[4, 2, 3]], [[0, -1, 5]]])(
  'a capsule that ends at %j is drawn on its surface',
  (end) => {
    const debug = new DebugLines();
    debug.capsule([1, 2, 3], end, 0.5);
    expectOnCapsule(pointsOf(debug), vector([1, 2, 3]), vector(end), 0.5);
  },
);

test("a ragdoll's capsules follow the joints and the scale of each character", () => {
  const character = fleshedHumanoid({ unit: 100, randomAxes: true, restPose: 'A' });
  const { skeleton } = character;
  const shin = fit(character).bodies.find(({ joint }) => joint === skeleton.joint('LeftLowerLeg'));
  const pose = sampleClip(character.clips.get('walk'), 0.5);
  const scales = [0.01, 0.03];
  const worlds = scales.map((scale) => new Matrix4().makeScale(scale, scale, scale).setPosition(1, 0, 2));
  const joints = worlds.flatMap((world) =>
    matricesOf(skeleton, pose).flatMap((m) => m.premultiply(world).elements),
  );
  const debug = new DebugLines();
  debug.ragdoll(skeleton, [shin], joints);
  const points = pointsOf(debug);
  const each = points.length / 2;
  worlds.forEach((world, i) => {
    const toWorld = bodyTransforms(skeleton, [shin], pose)[0].premultiply(world);
    const [start, end] = [shin.start, shin.end].map((point) => vector(point).applyMatrix4(toWorld));
    expectOnCapsule(points.slice(i * each, (i + 1) * each), start, end, shin.radius * scales[i]);
  });

  expect(() => debug.ragdoll(skeleton, [shin], [1, 2])).toThrow(/debug.ragdoll: matrices must be 16 numbers/);
  expect(() => debug.ragdoll(skeleton, [shin, { joint: 999 }], joints)).toThrow(
    /bodies must be the bodies of/,
  );
  expect(() => debug.capsule([0, 0, 0], [0, 1, 0], NaN)).toThrow(/debug.capsule: radius/);
  expect(pointsOf(debug)).toEqual([]);
});
