import {
  aim,
  boneOverride,
  ccdIk,
  defineModifier,
  footPlacement,
  lookAt,
  springBones,
  twoBoneIk,
} from 'phalanx-gpu';
import { Euler } from 'three';
import { expect, test } from 'vitest';
import { yaw } from '../control/rig.js';
import { chainOf } from '../modifiers/posing.js';
import { useEngine } from '../support/engine.js';
import { maxDifference } from '../support/numbers.js';
import { MAKERS, NUMBERS, THREE_VECTORS } from './hosts.js';

const gpu = useEngine();
const leg = chainOf([[0, 2, 0], [0.1, -0.1, 0], [0, -0.9, 0.2], [0, -0.9, -0.2]]); // prettier-ignore

/** Moves j1 by a weighted sum of vector settings and inputs. */
const sum = defineModifier({
  kind: 'sum',
  options: ['shift', 'tint'],
  setup: ({ shift, tint }, rig) => ({
    wgsl: `struct Settings { joint: Joint, shift: vec2f }
      struct Inputs { tint: vec4f, pair: array<vec3f, 2> }
      fn modify() {
        let moved = vec3f(settings.shift, inputs.tint.w) + inputs.tint.xyz + inputs.pair[0] + 2 * inputs.pair[1];
        setLocalTranslation(settings.joint, moved);
      }`,
    writes: [rig.joint('j1')],
    settings: { joint: rig.joint('j1'), shift },
    inputs: { tint },
  }),
});

/** Each gives a modifier, and what to do with its handle and two characters. */
const SCENES = {
  twoBoneIk: ({ vector3, quaternion }, list) => [
    twoBoneIk({ tip: 'j3', bend: vector3([1, 0, 0]), pole: { position: vector3([3, 1, 1]) } }),
    (handle, ids) => {
      handle.setTarget(ids, list(vector3([0.5, 0.6, 0]), vector3([0, 1, 0.7])));
      handle.setRotation(ids, quaternion(yaw(1)));
    },
  ],
  aim: ({ vector3 }) => [
    aim({
      joint: 'j2',
      axis: vector3([0, 0, 2]),
      origin: vector3([0, 0.1, 0]),
      upAxis: vector3([0, 1, 0]),
      target: { joint: 'j0', offset: vector3([2, 0, 1]) },
    }),
    (handle, ids) => handle.followJoint(ids[1], 'j0', { offset: vector3([-1, 0, 3]) }),
  ],
  lookAt: ({ vector3 }) => [
    lookAt({
      joints: ['j1'],
      forward: vector3([1, 0, 0]),
      up: vector3([0, 1, 0]),
      eyeOffset: vector3([0, 0.2, 0]),
    }),
    (handle, ids) => handle.setTarget(ids, vector3([3, 1, 2])),
  ],
  ccdIk: ({ vector3 }) => [
    ccdIk({
      root: 'j1',
      tip: 'j3',
      tipOffset: vector3([0, 0, 0.3]),
      limits: { j2: { hinge: vector3([1, 0, 0]) } },
    }),
    (handle, ids) => handle.setTarget(ids, vector3([0.5, 0.8, 0.5])),
  ],
  boneOverride: ({ vector3 }, list) => [
    boneOverride({ joint: 'j1' }),
    (handle, ids) => handle.set(ids, 'scale', list(vector3([1, 2, 3]), vector3([2, 1, 1]))),
  ],
  springBones: ({ vector3 }) => [
    springBones({
      chains: [{ root: 'j1', tail: vector3([0, -0.2, 0]) }],
      gravity: 1,
      gravityDirection: vector3([1, 0, 0]),
      wind: vector3([0, 0, 1]),
      colliders: [
        { shape: 'capsule', offset: vector3([0.5, 0, -1]), tail: vector3([0.5, 0, 1]), radius: 0.3 },
        { shape: 'plane', normal: vector3([0, 1, 0.1]) },
      ],
    }),
    (handle, ids) => {
      handle.configure({ wind: vector3([0, 0, 3]) });
      handle.set(ids[1], 'wind', vector3([-4, 0, 0]));
    },
  ],
  footPlacement: ({ vector2, vector3 }) => [
    footPlacement({
      ground: { heights: [0, 0.4, 0.2, 0.6], columns: 2, cellSize: 4, origin: vector2([-2, -1]) },
      legs: [{ tip: 'j3', sole: [vector3([0.1, 0, -0.1]), vector3([0.1, 0, 0.2])] }],
    }),
  ],
  'a custom modifier': ({ vector2, vector3, vector4 }, list) => [
    sum({ shift: vector2([1, 2]), tint: vector4([0.1, 0.2, 0.3, 0.4]) }),
    (handle, ids) => handle.set(ids, 'pair', list(vector3([1, 0, 3]), vector3([0, 5, 0]))),
  ],
};

async function jointsAfter(modifier, command) {
  const crowd = await gpu.crowd({ character: leg, modifiers: modifier ? [modifier] : [] });
  const ids = crowd.spawnMany(2);
  command?.(crowd.modifier(modifier.name), ids);
  for (let step = 0; step < 4; step++) gpu.engine.update(1 / 16);
  const joints = await crowd.readJoints(ids);
  crowd.destroy();
  return joints;
}

test.each(Object.keys(SCENES))('%s poses the same from objects as from numbers', async (name) => {
  const expected = await jointsAfter(...SCENES[name](NUMBERS, (...items) => items.flat()));
  expect(maxDifference(expected, await jointsAfter())).toBeGreaterThan(0.05);
  for (const [, make] of MAKERS)
    expect(
      maxDifference(await jointsAfter(...SCENES[name](make, (...items) => items)), expected),
    ).toBeLessThan(1e-6);
});

test('setRotation takes a yaw for all, or one per id', async () => {
  const turned = (rotations) =>
    jointsAfter(twoBoneIk({ tip: 'j3' }), (handle, ids) => {
      handle.setTarget(ids, [0.5, 0.6, 0]);
      handle.setRotation(ids, rotations);
    });
  const [same, different] = [await turned(yaw(1)), await turned([...yaw(1), ...yaw(-2)])];
  expect(maxDifference(same, different)).toBeGreaterThan(0.5);
  expect(maxDifference(await turned({ yaw: 1 }), same)).toBeLessThan(1e-6);
  expect(maxDifference(await turned({ yaw: [1, -2] }), different)).toBeLessThan(1e-6);
  await expect(turned({ yaw: [1, 2, 3] })).rejects.toThrow('setRotation: yaw must be 2 numbers');
  await expect(turned({ yaw: 1, pitch: 1 })).rejects.toThrow('setRotation: unknown option "pitch"');
});

test('options and handles refuse objects of the wrong kind or number', async () => {
  const { vector2, vector3 } = THREE_VECTORS;
  await expect(jointsAfter(aim({ joint: 'j2', axis: vector2([0, 1]) }))).rejects.toThrow(
    /axis must be 3 numbers or a Vector3/,
  );
  const crowd = await gpu.crowd({ character: leg, modifiers: [twoBoneIk({ name: 'leg', tip: 'j3' })] });
  const [handle, ids, point] = [crowd.modifier('leg'), crowd.spawnMany(3), vector3([0, 1, 0])];
  expect(() => handle.setRotation(ids, new Euler())).toThrow(/setRotation: rotation must be .*Euler/);
  expect(() => handle.setTarget(ids, [point, point])).toThrow(/one value or a list of 3, not a list of 2/);
  expect(() => handle.setInfluence(ids, point)).toThrow(/not \{ x: 0, y: 1, z: 0 \}/);
});
