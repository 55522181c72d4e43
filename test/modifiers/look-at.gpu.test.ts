import { aim, breathing, lean, lookAt } from 'phalanx-gpu';
import { Euler, Quaternion, Ray } from 'three';
import { describe, expect, test } from 'vitest';
import { useEngine } from '../support/engine.js';
import { humanoidRig } from '../support/humanoid-rig.js';
import { maxDifference } from '../support/numbers.js';
import { seededRandom } from '../support/random.js';
import { randomRotation } from '../support/random-rig.js';
import {
  AWKWARD_SCALES,
  chainOf,
  crowdWith,
  flat,
  isFinitePose,
  pose,
  randomDirection,
  straightChain,
  stretchBetween,
  vector,
  worst,
} from './posing.js';

const gpu = useEngine();
const scales = AWKWARD_SCALES.map((scale) => [scale]);
const facing = (yaw, pitch) => new Quaternion().setFromEuler(new Euler(-pitch, yaw, 0, 'YXZ'));
const toward = (yaw, pitch, distance = 1) => vector([0, 0, distance]).applyQuaternion(facing(yaw, pitch));

/** Where a direction that was fixed to a joint in one pose points in another. */
const carried = (before, after, joint, direction) =>
  vector(direction).transformDirection(after.matrix(joint).multiply(before.matrix(joint).invert()));

/** Five joints with random axes, under a root with the given scale. */
function randomSpine(scale) {
  const random = seededRandom(4);
  const links = Array.from({ length: 4 }, () => ({
    translation: [0, 0.2, 0],
    rotation: randomRotation(random),
  }));
  return chainOf([{ scale, rotation: randomRotation(random) }, ...links]);
}

describe('lookAt', () => {
  test.each(scales)(
    'puts the gaze on the target, from the eyes, with the head level, at scale %j',
    async (scale) => {
      const eyeOffset = [0, 0.1 * scale[1], 0.08 * scale[1]];
      const modifier = lookAt({ joints: { j1: 1, j3: 1, j4: 2 }, eyeOffset, yaw: 2, pitch: 1.3 });
      const { crowd, ids, handle, before } = await crowdWith(gpu, randomSpine(scale), modifier, 50);
      const random = seededRandom(1);
      const targets = Array.from(ids, () =>
        toward(random() * 3 - 1.5, random() * 1.6 - 0.8, 2 * scale[1]).add(before.at('j4')),
      );
      handle.setTarget(ids, flat(targets));
      (await pose(crowd, ids)).forEach((after, i) => {
        const eye = after
          .at('j4')
          .addScaledVector(carried(before, after, 'j4', eyeOffset), Math.hypot(...eyeOffset));
        expect(carried(before, after, 'j4', [0, 0, 1]).angleTo(targets[i].sub(eye))).toBeLessThan(1e-3);
        expect(carried(before, after, 'j4', [1, 0, 0]).y).toBeCloseTo(0, 3);
        expect(stretchBetween(before, after)).toBeLessThan(1e-4);
      });
    },
  );

  test.each(scales)('shares the turn, and stops at uneven limits, at scale %j', async (scale) => {
    const modifier = lookAt({ joints: { j2: 1, j3: 1, j4: 2 }, yaw: [-0.4, 1], pitch: [-0.2, 0.6] });
    const { crowd, ids, handle, before } = await crowdWith(gpu, randomSpine(scale), modifier, 3);
    handle.setTarget(ids, flat([toward(0.8, 0.4, 1e7), toward(3, 1, 1e7), toward(-3, -1, 1e7)]));
    const reached = [[0.8, 0.4], [1, 0.6], [-0.4, -0.2]]; // prettier-ignore
    (await pose(crowd, ids)).forEach((after, i) => {
      for (const [joint, share] of Object.entries({ j1: 0, j2: 0.25, j3: 0.5, j4: 1 })) {
        const expected = toward(reached[i][0] * share, reached[i][1] * share);
        expect(carried(before, after, joint, [0, 0, 1]).distanceTo(expected)).toBeLessThan(1e-3);
      }
    });
  });

  test.each(['halfLife', 'smoothing'])(
    '%s is a half-life at any frame rate: in, across and out',
    async (name) => {
      const modifier = lookAt({ joints: ['j1'], [name]: 0.2 });
      for (const frames of [1, 12]) {
        const { crowd, id, handle } = await crowdWith(gpu, straightChain(1), modifier);
        const yawAfter = async (seconds) => {
          for (let frame = 0; frame < frames; frame++) gpu.engine.update(seconds / frames);
          return Math.asin((await pose(crowd, id, 0)).axis('j1', [0, 0, 1]).x);
        };
        handle.setTarget(id, toward(1, 0, 1e5).toArray());
        expect(await yawAfter(0.2)).toBeCloseTo(0.5, 3);
        expect(await yawAfter(3600)).toBeCloseTo(1, 3);
        handle.setTarget(id, toward(-1, 0, 1e5).toArray());
        expect(await yawAfter(0.4)).toBeCloseTo(-0.5, 3);
        handle.clearTarget(id);
        expect(await yawAfter(0.2)).toBeCloseTo(-0.25, 3);
        expect(await yawAfter(10)).toBe(0);
      }
    },
  );

  test('finds the head and the facing of an animated Z-up humanoid', async () => {
    const { character } = humanoidRig({ randomAxes: true, orientation: [Math.PI / 2, 0, 0] });
    const { crowd, id, handle, before } = await crowdWith(gpu, character, lookAt());
    crowd.play(id, 'motion', { time: 0.4 });
    const target = vector([1, -4, 2]);
    handle.setTarget(id, target.toArray());
    const after = await pose(crowd, id);
    expect(carried(before, after, 'Head', [0, -1, 0]).angleTo(target.sub(after.at('Head')))).toBeLessThan(
      1e-3,
    );
  });
});

describe('aim', () => {
  const missBy = (after, joint, origin, axis, target) =>
    new Ray(vector(origin).applyMatrix4(after.matrix(joint)), after.axis(joint, axis)).distanceToPoint(
      target,
    );

  test.each([...scales, [[1, 2, 0.7]]])(
    'a chain puts an offset ray through the target at scale %j',
    async (scale) => {
      const [origin, axis] = [[0.1, 0.05, 0], [0, 0.6, 0.8]]; // prettier-ignore
      const modifier = aim({ joint: 'j4', origin, axis, chain: { j1: 1, j2: 1, j3: 2 }, upAxis: [1, 0, 0] });
      const { crowd, ids, handle, before } = await crowdWith(gpu, randomSpine(scale), modifier, 50);
      const random = seededRandom(1);
      const targets = Array.from(ids, () => randomDirection(random).multiplyScalar(3 * scale[1]));
      handle.setTarget(ids, flat(targets));
      const poses = await pose(crowd, ids);
      expect(worst(poses.map((after, i) => missBy(after, 'j4', origin, axis, targets[i])))).toBeLessThan(
        1e-4 * scale[1],
      );
      expect(worst(poses.map((after) => stretchBetween(before, after)))).toBeLessThan(1e-4);
    },
  );

  test('one bone takes the shortest arc, as far as maxAngle', async () => {
    const { crowd, ids, handle } = await crowdWith(
      gpu,
      straightChain(1),
      aim({ joint: 'j0', maxAngle: 1 }),
      2,
    );
    handle.setTarget(ids, [1, 2, 1, 0, -1, 5]);
    const [near, far] = await pose(crowd, ids);
    const arc = new Quaternion().setFromUnitVectors(vector([0, 1, 0]), vector([1, 2, 1]).normalize());
    expect(near.rotation('j0').angleTo(arc)).toBeLessThan(1e-3);
    expect(far.at('j1').distanceTo(vector([0, Math.cos(1), Math.sin(1)]))).toBeLessThan(1e-4);
  });

  test('rolls its up axis upright, or toward the pole', async () => {
    const { crowd, ids, handle } = await crowdWith(
      gpu,
      straightChain(1),
      aim({ joint: 'j0', upAxis: [1, 0, 0] }),
      2,
    );
    handle.setTarget(ids, [0, 0, 5]);
    handle.setTarget(ids[1], [-2, 0, 1], { target: 'pole' });
    const ups = (await pose(crowd, ids)).map((after) => after.axis('j0', [1, 0, 0]));
    expect(maxDifference(flat(ups), [0, 1, 0, -1, 0, 0])).toBeLessThan(1e-4);
  });
});

test('lookAt and aim stay finite for a target on the joint, straight above, or behind a scale of zero', async () => {
  for (const character of [straightChain(2), chainOf([{ scale: [0, 0, 0] }, [0, 1, 0], [0, 1, 0]])]) {
    const modifiers = [
      lookAt({ joints: ['j1', 'j2'], eyeOffset: [0, 0, 0.1] }),
      aim({ joint: 'j1', upAxis: [0, 1, 0] }),
    ];
    const crowd = await gpu.crowd({ character, modifiers });
    const ids = crowd.spawnMany(4);
    for (const { name } of modifiers)
      crowd.modifier(name).setTarget(ids, [0, 1, 0, 0, 2, 0, 0, 9, 0, 0, -9, 0]);
    expect((await pose(crowd, ids)).every(isFinitePose)).toBe(true);
  }
});

test('lean tilts the spine by its inputs, in shares', async () => {
  const { character } = humanoidRig({ randomAxes: true });
  const { crowd, id, handle, before } = await crowdWith(gpu, character, lean());
  handle.set(id, 'forward', 0.3);
  handle.set(id, 'left', 0.4);
  const after = await pose(crowd, id);
  for (const [joint, angle] of Object.entries({ Hips: 0, Spine: 0.5 / 3, Head: 0.5 })) {
    const expected = vector([0.8 * Math.sin(angle), Math.cos(angle), 0.6 * Math.sin(angle)]);
    expect(carried(before, after, joint, [0, 1, 0]).distanceTo(expected)).toBeLessThan(1e-4);
  }
});

test('breathing rocks each chest at its own phase, holds the gaze, and takes a new rate without a jump', async () => {
  const { character } = humanoidRig();
  const { crowd, ids, handle } = await crowdWith(gpu, character, breathing({ depth: 0.1, rate: 0.5 }), 2);
  const tilts = async (dt) => {
    const poses = await pose(crowd, ids, dt);
    expect(
      worst(poses.map((after) => after.axis('Head', [0, 0, 1]).distanceTo(vector([0, 0, 1])))),
    ).toBeLessThan(1e-5);
    return poses.map((after) => Math.asin(after.axis('humanoid:Chest', [0, 0, 1]).y));
  };
  const [start, quarterOn] = [await tilts(100.3), await tilts(0.5)];
  expect(Math.abs(start[0] - start[1])).toBeGreaterThan(0.01);
  for (const i of [0, 1]) expect(Math.hypot(start[i], quarterOn[i])).toBeCloseTo(0.1, 4);
  handle.set(ids, 'rate', 2);
  expect(maxDifference(await tilts(0), quarterOn)).toBeLessThan(1e-6);
  expect(
    maxDifference(
      await tilts(0.25),
      quarterOn.map((tilt) => -tilt),
    ),
  ).toBeLessThan(1e-4);
});
