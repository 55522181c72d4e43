import { ccdIk, fabrikIk, jacobianIk, splineIk } from 'phalanx-gpu';
import { Vector3 } from 'three';
import { describe, expect, test } from 'vitest';
import { useEngine } from '../support/engine.js';
import { maxDifference } from '../support/numbers.js';
import { seededRandom } from '../support/random.js';
import { randomRotation } from '../support/random-rig.js';
import {
  AWKWARD_SCALES,
  chainOf,
  crowdWith,
  flat,
  isFinitePose,
  parts,
  pose,
  randomDirection,
  straightChain,
  stretchBetween,
  turn,
  vector,
  worst,
} from './posing.js';

const gpu = useEngine();

/** j0 is a Z-up root with the given scale. The chain runs from j1 to j(bones + 1). */
function crookedChain(bones, bend, scale = [1, 1, 1]) {
  const random = seededRandom(bones);
  const links = Array.from({ length: bones + 1 }, () => ({
    translation: [0, 0.8 + 0.4 * random(), 0],
    rotation: randomRotation(random, bend),
  }));
  return chainOf([{ rotation: turn([1, 0, 0], -Math.PI / 2).toArray(), scale }, ...links]);
}

const degenerateChains = [
  straightChain(3),
  chainOf([[0, 0, 0], [0, 1, 0], [0, 0, 0], [0, 1, 0]]),
  chainOf([[0, 0, 0], [0, 0, 0], [0, 0, 0], [0, 0, 0]]),
  chainOf([[0, 0, 0], { translation: [0, 1, 0], scale: [0, 0, 0] }, [0, 1, 0], [0, 1, 0]]),
]; // prettier-ignore
const degenerateTargets = [[0, 0, 0], [0, 1, 0], [0, -1, 0], [0, 3, 0], [0, -9, 0], [3e38, 3e38, -3e38]]; // prettier-ignore

describe.each([
  ['FABRIK', fabrikIk],
  ['CCD', ccdIk],
  ['the Jacobian solver', jacobianIk],
])('%s', (_, solver) => {
  test.each([
    [3, 0, AWKWARD_SCALES[0]],
    [5, 1, AWKWARD_SCALES[1]],
    [8, 0.5, AWKWARD_SCALES[2]],
    [16, 0, AWKWARD_SCALES[0]],
  ])(
    'comes within 0.005 of its length for 99 in 100 targets: %i bones, bent by %f, at scale %j',
    async (bones, bend, scale) => {
      const tip = bones + 1;
      const modifier = solver({ root: 'j1', tip: `j${tip}` });
      const { crowd, ids, handle, before } = await crowdWith(
        gpu,
        crookedChain(bones, bend, scale),
        modifier,
        300,
        { scale: 2 },
      );
      let length = 0;
      for (let joint = 1; joint < tip; joint++) length += before.line(joint, joint + 1).length();
      const random = seededRandom(7);
      // Half are spread through the ball, and so lie near full stretch; half crowd toward the root.
      const radius = (index) => length * (index % 2 ? Math.cbrt(random()) : random());
      const targets = Array.from(ids, (_, i) =>
        before.at(1).addScaledVector(randomDirection(random), radius(i)),
      );
      handle.setTarget(ids, flat(targets));
      const poses = await pose(crowd, ids);
      const misses = poses.filter((after, i) => !(after.at(tip).distanceTo(targets[i]) < 0.005 * length));
      expect(misses.length).toBeLessThanOrEqual(ids.length / 100);
      expect(worst(poses.slice(0, 20).map((after) => stretchBetween(before, after)))).toBeLessThan(1e-4);
    },
  );

  test('a straight chain reaches targets on its own line, and points at those out of reach', async () => {
    const cases = [[0, 2, 0], [0, 3.9, 0], [0, -2, 0], [0, 0, 0], [0, -9, 0], [6, 8, 0], [0, 0, 1e6]]; // prettier-ignore
    const { crowd, ids, handle } = await crowdWith(
      gpu,
      straightChain(4),
      solver({ root: 'j0', tip: 'j4' }),
      cases.length,
    );
    handle.setTarget(ids, cases.flat());
    const poses = await pose(crowd, ids);
    expect(
      worst(poses.map((after, i) => after.at(4).distanceTo(vector(cases[i]).clampLength(0, 4)))),
    ).toBeLessThan(0.02);
  });

  test('a tip offset reaches in place of the tip', async () => {
    const modifier = solver({ root: 'j0', tip: 'j2', tipOffset: [0.6, 0.8, 0] });
    const { crowd, id, handle } = await crowdWith(gpu, straightChain(2), modifier);
    handle.setTarget(id, [0, 0.5, 2.8]);
    const reached = vector([0.6, 0.8, 0]).applyMatrix4((await pose(crowd, id)).matrix(2));
    expect(reached.distanceTo(vector([0, 0.5, 2.8]))).toBeLessThan(0.015);
  });

  test('degenerate input gives finite poses', async () => {
    for (const character of degenerateChains) {
      for (const limit of [undefined, { cone: 1 }]) {
        const modifier = solver({ root: 'j0', tip: 'j3', limit });
        const { crowd, ids, handle } = await crowdWith(gpu, character, modifier, degenerateTargets.length);
        handle.setTarget(ids, degenerateTargets.flat());
        expect((await pose(crowd, ids)).every(isFinitePose)).toBe(true);
      }
    }
  });

  test.each([1, -3])(
    'hinge and cone limits hold, and what they allow is reached, at scale %i',
    async (size) => {
      const character = chainOf([{ scale: [size, Math.abs(size), Math.abs(size)] }, [0, 0, 0], [0, 1, 0], [0, 1, 0], [0, 1, 0], [0, 1, 0]]); // prettier-ignore
      const limits = { j2: { hinge: [0, 0, 1], min: -0.2, max: 1.4 } };
      const modifier = solver({ root: 'j1', tip: 'j5', limit: { cone: 0.7, twist: 0.3 }, limits });
      const { crowd, ids, handle } = await crowdWith(gpu, character, modifier, 200);
      const random = seededRandom(2);
      const allowed = () =>
        [4, 3, 2, 1].reduce((point, joint) => {
          const axis = joint === 2 ? vector([0, 0, 1]) : randomDirection(random).setY(0).normalize();
          return point
            .setY(point.y + Math.abs(size))
            .applyAxisAngle(axis, random() * (joint === 2 ? 1.4 : 0.7));
        }, new Vector3());
      const targets = Array.from(ids, (_, i) =>
        i < 100 ? allowed() : randomDirection(random).multiplyScalar(3 * size),
      );
      handle.setTarget(ids, flat(targets));
      const poses = await pose(crowd, ids);
      const hits = poses
        .slice(0, 100)
        .filter((after, i) => after.at(5).distanceTo(targets[i]) < 0.02 * Math.abs(size));
      expect(hits.length).toBeGreaterThanOrEqual(95);
      for (const after of poses) {
        const hinge = parts(after.local('j2')).rotation;
        const angle = 2 * Math.atan(hinge.z / hinge.w) * Math.sign(size);
        expect(Math.hypot(hinge.x, hinge.y) < 1e-4 && angle > -0.2001 && angle < 1.4001).toBe(true);
        const cones = ['j1', 'j3', 'j4'].map((joint) => parts(after.local(joint)).rotation);
        expect(worst(cones.map((q) => 2 * Math.asin(Math.hypot(q.x, q.z))))).toBeLessThan(0.7001);
        expect(worst(cones.map((q) => 2 * Math.abs(Math.atan(q.y / q.w))))).toBeLessThan(0.3001);
      }
    },
  );
});

test.each([
  ['FABRIK', fabrikIk],
  ['the Jacobian solver', jacobianIk],
])('with a warm start, %s goes on from frame to frame, until a teleport', async (_, solver) => {
  const modifier = solver({ root: 'j0', tip: 'j6', iterations: 1, start: 'warm' });
  const { crowd, id, handle } = await crowdWith(gpu, straightChain(6), modifier);
  const target = vector([5, 2.5, 1]);
  const errorAfter = async (dt) => (await pose(crowd, id, dt)).at(6).distanceTo(target);
  handle.setTarget(id, target.toArray());
  const first = await errorAfter(0);
  expect(first).toBeGreaterThan(0.05);
  expect(await errorAfter(0)).toBe(first);
  for (let frame = 0; frame < 80; frame++) gpu.engine.update(1 / 60);
  expect(await errorAfter(1 / 60)).toBeLessThan(0.03);
  crowd.teleport(id, { position: [0, 0, 0] });
  expect(await errorAfter(1 / 60)).toBeCloseTo(first, 5);
});

describe('the Jacobian solver with two tips', () => {
  const branch = (name, x) => [
    { name: `${name}Arm`, parent: 'j2', translation: [x / 2, 0, 0] },
    { name: `${name}Elbow`, parent: `${name}Arm`, translation: [x, 0, 0] },
    { name, parent: `${name}Elbow`, translation: [x, 0, 0] },
  ];
  const character = chainOf([[0, 0, 0], [0, 1, 0], [0, 1, 0]], [...branch('left', 1), ...branch('right', -1)]); // prettier-ignore
  const modifier = jacobianIk({ root: 'j0', tips: ['left', 'right'], iterations: 100 });

  test('reaches both at once, where the shared joints must help', async () => {
    const { crowd, id, handle } = await crowdWith(gpu, character, modifier);
    handle.setTarget(id, [1, 1, 3], { target: 'left' });
    expect((await pose(crowd, id)).at('left').distanceTo(vector([1, 1, 3]))).toBeLessThan(0.02);
    handle.setTarget(id, [-1, 0, 3], { target: 'right' });
    const after = await pose(crowd, id);
    expect(after.at('left').distanceTo(vector([1, 1, 3]))).toBeLessThan(0.02);
    expect(after.at('right').distanceTo(vector([-1, 0, 3]))).toBeLessThan(0.02);
  });

  test('shares the error of a tug of war inversely to the weights', async () => {
    const { crowd, ids, handle } = await crowdWith(gpu, character, modifier, 2);
    handle.setTarget(ids, [3.5, 1, 0], { target: 'left' });
    handle.setTarget(ids, [-3.5, 1, 0], { target: 'right' });
    handle.set(ids, 'weights', [1, 1, 3, 1]);
    const errors = (await pose(crowd, ids)).flatMap((after) => [
      3.5 - after.at('left').x,
      3.5 + after.at('right').x,
    ]);
    expect(maxDifference(errors, [1, 1, 0.5, 1.5])).toBeLessThan(0.05);
  });
});

describe('spline IK', () => {
  const setPoints = (handle, ids, points) =>
    points.forEach((point, i) => handle.setTarget(ids, point.toArray(), { target: `point${i}` }));

  test.each(AWKWARD_SCALES.map((scale) => [scale]))(
    'lays a chain along an arc at scale %j',
    async (scale) => {
      const modifier = splineIk({ root: 'j1', tip: 'j11', points: 6 });
      const { crowd, id, handle, before } = await crowdWith(gpu, crookedChain(10, 0.4, scale), modifier);
      const radius = 4 * scale[1];
      const centre = before.at(1).add(vector([radius, 0, 0]));
      const arc = [1, 2, 3, 4, 5, 6].map((i) =>
        vector([-Math.cos(i / 2), Math.sin(i / 2), 0])
          .multiplyScalar(radius)
          .add(centre),
      );
      setPoints(handle, id, arc);
      const after = await pose(crowd, id);
      for (let joint = 2; joint <= 11; joint++) {
        expect(Math.abs(after.at(joint).distanceTo(centre) / radius - 1)).toBeLessThan(0.025);
        expect(after.at(joint).x).toBeGreaterThan(after.at(joint - 1).x);
      }
      expect(stretchBetween(before, after)).toBeLessThan(1e-4);
    },
  );

  test('runs straight past the last point, skips unset ones, and twists by the tilt', async () => {
    const { crowd, id, handle } = await crowdWith(
      gpu,
      straightChain(6),
      splineIk({ root: 'j0', tip: 'j6', points: 6 }),
    );
    handle.setTarget(id, [0, 0, 4], { target: 'point2' });
    handle.set(id, 'tilt', [9, 9, 2, 9, 9, 9]);
    const after = await pose(crowd, id);
    for (let joint = 0; joint < 6; joint++) {
      expect(after.at(joint + 1).distanceTo(vector([0, 0, joint + 1]))).toBeLessThan(1e-3);
      const side = vector([1, 0, 0]).applyQuaternion(turn([0, 0, 1], Math.min((joint + 1) / 2, 2)));
      expect(after.axis(joint, [1, 0, 0]).distanceTo(side)).toBeLessThan(1e-3);
    }
  });

  test('degenerate input gives finite poses', async () => {
    for (const character of degenerateChains) {
      const modifier = splineIk({ root: 'j0', tip: 'j3', points: 6 });
      const { crowd, ids, handle } = await crowdWith(gpu, character, modifier, degenerateTargets.length);
      handle.setTarget(ids, degenerateTargets.flat());
      handle.setTarget(ids, [0, 0, 0], { target: 'point1' });
      expect((await pose(crowd, ids)).every(isFinitePose)).toBe(true);
    }
  });
});
